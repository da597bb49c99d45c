"""Answers the rules' questions: True, False, or None for unknown."""

from __future__ import annotations

from collections.abc import Iterator
from functools import cached_property
from typing import assert_never

from spirolo.engine.scans import Scans
from spirolo.model import questions as q
from spirolo.model.maybe import any_of, negated
from spirolo.model.patterns import lazy_regex
from spirolo.project import layout, snapshots, versions
from spirolo.project.ci.jobs import GITHUB_FOLDER, GITLAB_FILE
from spirolo.project.project import Project
from spirolo.project.symbols import Found, Outside, Symbol, Symbols

Answer = bool | None
_HAS_NO_TESTS = lazy_regex(r"TestCase$|^(builtins|abc|typing)\.")


class Answers:
    def __init__(
        self, project: Project, scans: Scans, symbols: Symbols, runners: dict[str, str]
    ) -> None:
        self._project = project
        self._scans = scans
        self._symbols = symbols
        self._runners = runners
        self._given: dict[tuple[q.Question, str], Answer] = {}

    def to(self, question: q.Question, path: str) -> Answer:
        key = question, path
        if key not in self._given:
            self._given[key] = False  # What a cycle of helpers gets.
            self._given[key] = self._work_out(question, path)
        return self._given[key]

    def _work_out(self, question: q.Question, path: str) -> Answer:
        match question:
            case q.Not(inner):
                return negated(self.to(inner, path))
            case q.AnyOf(choices):
                return any_of(self.to(choice, path) for choice in choices)
            case q.IsAsync(origin):
                if path.endswith(".py") and not self._project.python_index.may_be_async(origin):
                    return False
                symbol = self._symbols.resolve(origin, path)
                return symbol.definition.is_async if isinstance(symbol, Found) else _no(symbol)
            case q.IsFunction(origin):
                symbol = self._symbols.resolve(origin, path)
                return (
                    symbol.definition.kind == "function"
                    if isinstance(symbol, Found)
                    else _no(symbol)
                )
            case q.Asserts(origin):
                return self._asserts(origin, path)
            case q.ToolingMentions(text):
                files = self._project.files
                scripts = files.above(path, "package.json", "Makefile", GITLAB_FILE)
                return text in self._workflows or any(text in files.text(s) for s in scripts)
            case q.IsProjectCode(origin):
                return isinstance(self._symbols.resolve(origin, path), Found)
            case q.ComesFrom(origin, prefixes):
                return self._comes_from(origin, prefixes, path)
            case q.MemberIsDefined(name):
                return any(
                    name in (cls.definition.members or ()) for cls in self._classes_near(path)
                )
            case q.IsInherited(owner, name):
                return self._is_inherited(owner, name, path)
            case q.RunsUnder(runners):
                runner = self._runners.get(path, "unknown")
                # Playwright's tests always import it.
                return (
                    runner in runners if runner != "unknown" or runners == ("playwright",) else None
                )
            case q.AllowsVersionBelow(package, version):
                oldest = versions.oldest(package, path, self._project.files)
                return None if oldest is None else (*oldest, 0, 0)[: len(version)] < version
            case q.SetupRequiresAssertions():
                return self._project.javascript_runners.requires_assertions(path)
            case q.IsInTestPaths():
                config = self._project.pytest.applying_to(path)
                return None if config.is_broken else config.looks_in(path)
            case q.XfailIsStrict():
                config = self._project.pytest.applying_to(path)
                return None if config.is_broken else config.strict_xfail
            case q.WarningIsError(category):
                config = self._project.pytest.applying_to(path)
                return None if config.is_broken else config.fails_on(category)
            case q.SameSnapshots(first, second):
                one, other = (
                    snapshots.stored_for(path, n, self._project.files) for n in (first, second)
                )
                return one == other if one and other and first != second else None
            case _:
                assert_never(question)

    @cached_property
    def _workflows(self) -> str:
        files = self._project.files
        return "\n".join(files.text(p) for p in files.under(GITHUB_FOLDER))

    def _asserts(self, origin: str, path: str) -> Answer:
        hop = self._symbols.first_hop(origin, path)
        if hop is None or not (hop[0] == path or layout.is_test_support(hop[0])):
            return False
        helper = self._symbols.resolve(origin, path)
        if not isinstance(helper, Found):
            return _no(helper)
        if helper.path != path and not layout.is_test_support(helper.path):
            return False
        called = (self.to(q.Asserts(call), helper.path) for call in helper.definition.calls)
        return helper.definition.asserts or any_of(called)

    def _comes_from(self, origin: str, prefixes: tuple[str, ...], path: str) -> Answer:
        symbol = self._symbols.resolve(origin, path)
        if not isinstance(symbol, Outside):
            return _no(symbol)
        is_unresolved_alias = symbol.origin == origin and origin.startswith((".", "@/", "~", "#"))
        return symbol.origin.startswith(prefixes) or (None if is_unresolved_alias else False)

    def _is_inherited(self, owner: str, name: str, path: str) -> Answer:
        cls = self._symbols.resolve(f"{q.THIS_FILE}.{owner.replace('::', '.')}", path)
        if not isinstance(cls, Found):
            return None
        bases = self._symbols.lineage(cls)[1:]
        member = self._symbols.member(bases, name)
        outside = (base.origin for base in bases if isinstance(base, Outside))
        if not isinstance(member, Found) and not all(map(_HAS_NO_TESTS.search, outside)):
            return None
        return isinstance(member, Found) or _no(member)

    def _classes_near(self, path: str) -> Iterator[Found]:
        for module in (path, *self._project.files.above(path, "conftest.py")):
            for name in self._scans[module].summary.names:
                symbol = self._symbols.resolve(f"{q.THIS_FILE}.{name}", module)
                if isinstance(symbol, Found):
                    yield from (
                        cls for cls in self._symbols.lineage(symbol) if isinstance(cls, Found)
                    )


def why_unknown(question: q.Question) -> str:
    match question:
        case q.Not(inner) | q.AnyOf((inner, *_)):
            return why_unknown(inner)
        case q.IsAsync(origin) | q.IsFunction(origin) | q.Asserts(origin) | q.ComesFrom(origin, _):
            return f"cannot tell what `{origin.replace('|', ': ').removeprefix('@.')}` is or gives"
        case q.IsInherited():
            return "a base class could not be read"
        case q.RunsUnder() | q.AllowsVersionBelow():
            return "it depends on the runner and its version, which no manifest states"
        case q.SameSnapshots():
            return "the stored snapshots of the two tests were not found"
        case _:
            return "the runner's configuration could not be read"


def _no(symbol: Symbol) -> Answer:
    """Code outside the project is not suspected. Project code that is unread might be anything."""
    return None if symbol is None else False
