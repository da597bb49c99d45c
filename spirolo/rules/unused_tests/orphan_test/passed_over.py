"""Settles the leads: definitions in a Python test file that the runner passes over."""

from __future__ import annotations

import re
from collections.abc import Iterator
from functools import cached_property
from typing import TYPE_CHECKING

from spirolo.model.analysis import Related
from spirolo.model.patterns import lazy_regex
from spirolo.model.questions import THIS_FILE
from spirolo.model.rule import Defect, Unsure
from spirolo.model.runners import matches_pytest_name
from spirolo.project.symbols import Found, Outside, Symbol
from spirolo.rules.unused_tests.orphan_test.intent import Intent
from spirolo.rules.unused_tests.orphan_test.leads import RULE_ID, Lead

if TYPE_CHECKING:
    from spirolo.project.survey import Survey

_PLAIN_CASES = (Outside("unittest.TestCase"), Outside("unittest.case.TestCase"))
_HARMLESS = lazy_regex(r"(builtins|abc|typing)\.")
_KNOWN_CASES = lazy_regex(r"(unittest|django|rest_framework)\.")
_RUNS_THE_TEST = frozenset(
    {"run", "__call__", "_callTestMethod", "__getattribute__", "__init_subclass__", "__new__"}
)
_IMPORTED_MODULE = lazy_regex(r"^(?:from|import) ([\w.]+)", re.MULTILINE)
_WRAPS_TESTS = lazy_regex(r"iscoroutine|isawaitable|isgenerator|metaclass=(?!(abc\.)?ABCMeta)")
_FINDS_BY_NAME = lazy_regex(
    r"testMethodPrefix|getTestCaseNames|\bdir\((self|cls)|getmembers\(|globals\(\)|__subclasses__"
    r"|metaclass=|__dict__\.items|\bvars\((self|cls)"
    r"|getattr\((self|cls), *(f[\"']|[\"'][^\"']*[\"'] *[%+.]|\w)"
)


def find(survey: Survey, intent: Intent) -> Iterator[Defect | Unsure]:
    judge = _Judge(survey, intent)
    paths = (path for path in survey.test_files if path.endswith(".py"))
    for path, leads in survey.each_with_facts(RULE_ID, list[Lead], paths):
        for lead in leads:
            if found := judge.of(lead, path):
                yield found


class _Judge:
    def __init__(self, survey: Survey, intent: Intent) -> None:
        self._survey = survey
        self._project = survey.project
        self._files = survey.project.files
        self._intent = intent

    def of(self, lead: Lead, path: str) -> Defect | Unsure | None:
        if lead.shape == "class":
            return self._class(lead, path)
        if lead.shape == "unprefixed":
            return self._unprefixed(lead, path)
        return self._unstarted(lead, path)

    def _class(self, lead: Lead, path: str) -> Defect | Unsure | None:
        config = self._project.pytest.applying_to(path)
        if self._has_running(path, lead.name) or not config.collects(path):
            return None
        lineage = self._lineage(lead.name, path) if self._project.uses_pytest(path) else []
        if not lineage or not all(map(_is_plain, lineage)):
            return None
        scan = self._survey.scans[path]
        if "__test__" in scan.summary.names or isinstance(self._member(lineage, "__test__"), Found):
            return None
        if self._count(lead.title, path) > 1 or lead.title in self._names_in_use:
            return None
        if self._project.python_index.has_collection_hook():
            return None  # The collector already lists such a class as undecided.
        if self._is_steered(path, "python_classes"):
            return _unsure(lead, path, "the project changes how pytest picks classes")
        if not matches_pytest_name(lead.title, config.classes):
            if "Test" not in lead.title or self._intent.is_used_elsewhere(lead.title, path):
                return None
            patterns = " or ".join(f"`{pattern}`" for pattern in config.classes)
            message = (
                f"the tests of `{lead.title}` never run: pytest takes only classes named {patterns}"
            )
            return _defect("missing-prefix", lead, path, message, "Rename the class.")
        made = (self._member(lineage, name) for name in ("__init__", "__new__"))
        constructor = next((member for member in made if isinstance(member, Found)), None)
        if constructor is None or self._intent.is_used_elsewhere(lead.title, path):
            return None
        return _defect(
            "class-with-init",
            lead,
            path,
            f"the tests of `{lead.title}` never run: pytest skips a class with a constructor",
            "Move the constructor's work to `setup_method` or a fixture.",
            Related(constructor.path, constructor.definition.line, "the constructor"),
        )

    def _unstarted(self, lead: Lead, path: str) -> Defect | Unsure | None:
        if lead.name not in self._survey.running.get(path, ()):
            return None
        lineage = self._lineage(lead.owner, path)
        others = [base for base in lineage if not _is_plain(base)]
        if not others or not all(base in _PLAIN_CASES for base in others):
            return None
        if any(isinstance(self._member(lineage, name), Found) for name in _RUNS_THE_TEST):
            return _unsure(lead, path, "the class runs its test methods in a way of its own")
        is_awaited = self._count(lead.title, path) > self._defined(lead, path)
        if is_awaited or lead.owner in self._names_in_use:
            return None
        homes = {base.path for base in lineage if isinstance(base, Found)}
        texts = [self._files.text(p) for p in (*homes, *self._files.above(path, "conftest.py"))]
        if any(map(_WRAPS_TESTS.search, texts)):
            return _unsure(lead, path, "the project may wrap its test methods")
        if missing := self._missing_import(path):
            return _unsure(lead, path, f"the file may fail to load, as `{missing}` is not there")
        if lead.shape == "coroutine":
            config = self._project.pytest.applying_to(path)
            if "anyio" in str(config.options) or any("mark.anyio" in text for text in texts):
                return _unsure(lead, path, "some versions of anyio's plugin run such a test")
            reason = "a plain `TestCase` does not await an async test"
            remedy = "Derive the class from `unittest.IsolatedAsyncioTestCase`."
        else:
            reason, remedy = "its `yield` makes it a generator", "Remove the `yield`."
        message = f"`{lead.title}` passes without running: {reason}"
        return _defect("body-not-started", lead, path, message, remedy)

    def _missing_import(self, path: str) -> str | None:
        """A module that the file imports from a package of the project which does not hold it."""
        for dotted in _IMPORTED_MODULE.findall(self._files.text(path)):
            module, rest = self._project.python_imports.split(dotted, path) or ("", [])
            inner = module.removesuffix("__init__.py") + "/".join(rest)
            if rest and not self._files.has_folder(f"{inner}/"):
                return str(dotted)
        return None

    def _unprefixed(self, lead: Lead, path: str) -> Defect | Unsure | None:
        config = self._project.pytest.applying_to(path)
        if not self._has_running(path, lead.owner):
            return None
        lineage = self._lineage(lead.owner, path) if lead.owner else []
        if isinstance(self._member(lineage[1:], lead.title), Found):
            return None
        homes = {path, *(base.path for base in lineage if isinstance(base, Found))}
        if self._intent.is_used_elsewhere(lead.title, path):
            return None
        if any(_FINDS_BY_NAME.search(self._files.text(home)) for home in homes):
            return _unsure(lead, path, "code nearby looks up methods by a computed name")
        if not all(_is_plain(base) or _is_known_case(base) for base in lineage):
            return _unsure(lead, path, "a base class from outside the project may call it")
        if self._is_steered(path, "python_functions"):
            return _unsure(lead, path, "the project changes how pytest picks functions")
        prefix = "test" if any(map(_is_known_case, lineage)) else config.functions[0]
        message = f"`{lead.title}` never runs: its name lacks `{prefix}`, and nothing calls it"
        remedy = f"Start its name with `{prefix}`, or delete it."
        return _defect("missing-prefix", lead, path, message, remedy)

    def _has_running(self, path: str, owner: str) -> bool:
        """The class, or with no name the file's top level, has a test that runs."""
        names = self._survey.running.get(path, ())
        return any(name.rpartition("::")[0] == owner for name in names if name.startswith(owner))

    def _lineage(self, name: str, path: str) -> list[Symbol]:
        symbols = self._survey.symbols
        cls = symbols.resolve(f"{THIS_FILE}.{name.replace('::', '.')}", path)
        return symbols.lineage(cls) if isinstance(cls, Found) else []

    def _member(self, lineage: list[Symbol], name: str) -> Symbol:
        return self._survey.symbols.member(lineage, name)

    def _is_steered(self, path: str, option: str) -> bool:
        config = self._project.pytest.applying_to(path)
        calls = (*self._project.launches.in_ci, *self._project.launches.declared)
        words = (*config.addopts, *(word for call in calls for word in call.arguments))
        return (
            config.is_broken
            or self._project.python_index.has_collection_hook()
            or self._intent.has_other_python_collector(path)
            or any(option in word for word in words)
        )

    def _count(self, name: str, path: str) -> int:
        """The lines that name it, but for comments and running text."""
        used = re.compile(rf"[^#]*?\b{re.escape(name)}\b(?! \w)")
        lines = self._files.lines(path)
        return sum(1 for line in lines if name in line and used.match(line))

    def _defined(self, lead: Lead, path: str) -> int:
        return sum(
            f"::{t.name}".endswith(f"::{lead.title}") for t in self._survey.scans[path].tests
        )

    @cached_property
    def _names_in_use(self) -> set[str]:
        """The last names of all that the scanned files import or derive from."""
        return {
            origin.rpartition(".")[2]
            for path, scan in self._survey.scans.loaded.items()
            if path.endswith(".py")
            for definition in scan.summary.names.values()
            for origin in (definition.target, *definition.bases)
        }


def _is_plain(base: Symbol) -> bool:
    if isinstance(base, Outside):
        return _HARMLESS.match(base.origin) is not None
    return base is not None and base.definition.kind == "class"


def _is_known_case(base: Symbol) -> bool:
    return isinstance(base, Outside) and _KNOWN_CASES.match(base.origin) is not None


def _defect(
    kind: str, lead: Lead, path: str, message: str, remedy: str, *related: Related
) -> Defect:
    test = None if lead.shape == "class" else lead.name
    return Defect(
        kind, "python", path, lead.span, lead.name, message, remedy, related, test, lead.lines
    )


def _unsure(lead: Lead, path: str, reason: str) -> Unsure:
    return Unsure("python", path, lead.span.line, lead.name, reason)
