"""Decides which of a Python file's tests pytest, unittest or Django collects."""

from __future__ import annotations

from functools import cached_property
from operator import attrgetter

from spirolo.engine.collected import Collected
from spirolo.engine.scans import Scans
from spirolo.model.analysis import ListedTest
from spirolo.model.patterns import lazy_regex
from spirolo.model.questions import THIS_FILE
from spirolo.model.records import Definition, OpenCase
from spirolo.model.runners import matches_pytest_name
from spirolo.project.project import Project
from spirolo.project.symbols import Found, Outside, Symbol, Symbols

_TEST_CASE = lazy_regex(r"TestCase|Test(s|Base)?$")
_NOT_A_TEST_BASE = lazy_regex(r"(builtins|abc|typing|enum)\.")
_NAMED_AS_A_TEST = lazy_regex(r"Test|Case")
# Named as a test, or imported from among the tests.
_MAY_BE_A_TEST_BASE = lazy_regex(rf"{_NAMED_AS_A_TEST.pattern}|test|^\.")
_TEST_CASE_ENDINGS = ("Test", "Tests", "TestCase")
_DJANGO_PACKAGES = ("django.", "django/", "rest_framework")


def collect(path: str, project: Project, scans: Scans, symbols: Symbols) -> Collected:
    return _Collector(path, project, scans, symbols).collect()


class _Collector:
    def __init__(self, path: str, project: Project, scans: Scans, symbols: Symbols) -> None:
        self._path = path
        self._project = project
        self._symbols = symbols
        self._summary = scans[path].summary
        self._config = project.pytest.applying_to(path)
        self._pytest_reads_it = self._config.collects(path)
        self._open_classes: set[tuple[str, str]] = set()
        self._result = Collected()

    def collect(self) -> Collected:
        names = self._summary.names
        if not _is_switched_off(names.get("__test__")):
            for name, definition in names.items():
                kind = definition.kind
                if kind in ("class", "test") or self._may_stand_for_a_test(name, definition):
                    self._visit(name, Found(self._path, name, definition))
        self._result.tests.sort(key=attrgetter("line"))
        return self._result

    def _visit(self, name: str, symbol: Found) -> None:
        """`name` is the one that the runner gives it, with those of the classes around it."""
        definition = symbol.definition
        own_name = name.rpartition("::")[2]
        if self._may_stand_for_a_test(own_name, definition):
            target = self._symbols.resolve(definition.target, symbol.path)
            if isinstance(target, Found):
                self._visit(name, target)
        elif definition.kind == "test" and self._pytest_takes(own_name, self._config.functions):
            self._add(name, symbol, symbol, "pytest")
        elif definition.kind == "class" and self._may_hold_tests(symbol):
            # A nested class may inherit from the one around it, and so contain itself.
            identity = symbol.path, symbol.name
            if identity not in self._open_classes:
                self._open_classes.add(identity)
                self._class(name, symbol)
                self._open_classes.remove(identity)

    def _pytest_takes(self, name: str, patterns: tuple[str, ...]) -> bool:
        return self._pytest_reads_it and matches_pytest_name(name, patterns)

    def _may_stand_for_a_test(self, name: str, alias: Definition) -> bool:
        """Runners also collect what a test module assigns, or imports from another."""
        if alias.kind != "alias":
            return False
        is_assigned = alias.line > 0
        if not (is_assigned or "test" in alias.target.rpartition(".")[0].lower()):
            return False
        patterns = (*self._config.classes, *self._config.functions)
        return name.endswith(_TEST_CASE_ENDINGS) or matches_pytest_name(name, patterns)

    def _may_hold_tests(self, cls: Found) -> bool:
        """Spares reading the bases of a class that is plainly a model, a form or a stand-in."""
        return self._seems_to_hold_tests(cls) or (
            self._is_named_as_a_test(cls.name)
            and (not cls.definition.bases or self._may_inherit_tests(cls))
        )

    def _is_named_as_a_test(self, name: str) -> bool:
        return bool(_NAMED_AS_A_TEST.search(name)) or matches_pytest_name(
            name, self._config.classes
        )

    def _seems_to_hold_tests(self, cls: Found) -> bool:
        """By its members and the names of its bases, and those of its bases in this file."""
        local = self._summary.names if cls.path == self._path else {}
        pending = [cls.definition]
        seen: set[str] = set()
        while pending:
            definition = pending.pop()
            if any(map(_MAY_BE_A_TEST_BASE.search, definition.bases)):
                return True
            if any(member.kind == "test" for member in (definition.members or {}).values()):
                return True
            for base in set(definition.bases) - seen:
                seen.add(base)
                if inherited := local.get(base.removeprefix(f"{THIS_FILE}.")):
                    pending.append(inherited)
        return False

    def _may_inherit_tests(self, cls: Found) -> bool:
        """A base from a folder with no test in it has none, as in `class TestForm(Form)`."""
        hops = (self._symbols.first_hop(base, cls.path) for base in cls.definition.bases)
        return any(hop is None or self._project.python_index.has_tests_near(hop[0]) for hop in hops)

    def _class(self, name: str, cls: Found) -> None:
        lineage = self._symbols.lineage(cls)
        members = _members(lineage, self._symbols)
        if "__test__" in members and _is_switched_off(members["__test__"].definition):
            return
        outside = [base.origin for base in lineage if isinstance(base, Outside)]
        if any(map(_TEST_CASE.search, outside)):
            self._test_case(name, cls, members, self._unittest_runner(lineage))
        elif self._pytest_takes(name.rpartition("::")[2], self._config.classes):
            self._plain_class(name, cls, members)
        elif (
            cls.path == self._path and _has_tests(members) and (reason := self._doubt(cls, lineage))
        ):
            self._result.open_cases.append(OpenCase(None, cls.definition.line, None, reason))

    def _doubt(self, cls: Found, lineage: list[Symbol]) -> str | None:
        """Why a class that the runners' own rules pass over may be collected all the same."""
        if any(map(_is_unknown, lineage)):
            return f"a base of `{cls.name}` is unknown, so it may or may not be a test case"
        is_pytests = self._pytest_reads_it and self._uses_pytest
        if is_pytests and self._project.python_index.has_collection_hook():
            return f"the project's own pytest hook may or may not collect `{cls.name}`"
        return None

    def _plain_class(self, name: str, cls: Found, members: dict[str, Found]) -> None:
        if "__init__" in members or "__new__" in members:
            return
        if not self._uses_pytest and self._is_mixed_into_a_test_case(cls):
            return
        for member_name, member in members.items():
            if member.definition.kind == "class":
                self._visit(f"{name}::{member_name}", member)
            elif matches_pytest_name(member_name, self._config.functions):
                self._add(f"{name}::{member_name}", cls, member, "pytest")

    def _is_mixed_into_a_test_case(self, cls: Found) -> bool:
        origin = f"{THIS_FILE}.{cls.name}"
        return any(
            origin in other.bases and any(map(_TEST_CASE.search, set(other.bases) - {origin}))
            for other in self._summary.names.values()
        )

    def _test_case(self, name: str, cls: Found, members: dict[str, Found], runner: str) -> None:
        tests = [member_name for member_name in members if member_name.startswith("test")]
        if not tests and "runTest" in members:
            tests = ["runTest"]
        for member_name in tests:
            self._add(f"{name}::{member_name}", cls, members[member_name], runner)

    def _add(self, name: str, owner: Found, member: Found, runner: str) -> None:
        """An inherited test gets the line of its class, and an imported one line 1."""
        test: Symbol = member
        if member.definition.kind == "alias":
            test = self._symbols.resolve(member.definition.target, member.path)
        if isinstance(test, Found) and test.definition.kind == "test":
            here = member if member.path == self._path else owner
            line = here.definition.line if here.path == self._path else 1
            self._result.tests.append(ListedTest(self._path, line, name, runner))
            self._result.declarations[test.path].add(test.name.replace(".", "::"))

    @cached_property
    def _uses_pytest(self) -> bool:
        return "pytest" in self._summary.runner_hints or self._project.uses_pytest(self._path)

    def _unittest_runner(self, lineage: list[Symbol]) -> str:
        if self._pytest_reads_it and self._uses_pytest:
            return "pytest"
        homes = (b.origin if isinstance(b, Outside) else b.path for b in lineage if b)
        if any(home.startswith(_DJANGO_PACKAGES) for home in homes):
            return "django"
        return "django" if any(self._project.files.above(self._path, "manage.py")) else "unittest"


def _members(lineage: list[Symbol], symbols: Symbols) -> dict[str, Found]:
    """What may be a test, or decides about one. The first class that has a name wins."""
    members: dict[str, Found] = {}
    for cls in reversed(lineage):
        if isinstance(cls, Found) and (own := cls.definition.members):
            possible = symbols.possible_tests(cls)
            for name in (members.keys() & own.keys()) - possible.keys():
                members[name] = Found(cls.path, f"{cls.name}.{name}", own[name])
            members.update(possible)
    return members


def _has_tests(members: dict[str, Found]) -> bool:
    return any(member.definition.kind == "test" for member in members.values())


def _is_switched_off(dunder_test: Definition | None) -> bool:
    return dunder_test is not None and dunder_test.kind == "false"


def _is_unknown(base: Symbol) -> bool:
    if isinstance(base, Outside):
        return not _NOT_A_TEST_BASE.match(base.origin)
    return base is None or base.definition.kind != "class"
