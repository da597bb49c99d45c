"""Decides which of a Python file's tests pytest, unittest or Django collects."""

from __future__ import annotations

import re

from spirolo.engine.collected import Collected
from spirolo.engine.scans import Scans
from spirolo.engine.symbols import Found, Outside, Symbol, Symbols
from spirolo.model.analysis import ListedTest
from spirolo.model.records import Definition, OpenCase
from spirolo.model.runners import matches_pytest_name
from spirolo.project.project import Project

_TEST_CASE = re.compile(r"TestCase|Test(s|Base)?$")
_NOT_A_TEST_BASE = re.compile(r"(builtins|abc|typing|enum)\.")
_NAMED_AS_A_TEST = re.compile(r"Test|Case")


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
        self._result = Collected()

    def collect(self) -> Collected:
        names = self._summary.names
        if not _is_switched_off(names):
            for name, definition in names.items():
                self._visit(name, Found(self._path, name, definition), self._pytest_reads_it)
        self._result.tests.sort(key=lambda test: test.line)
        return self._result

    def _visit(self, name: str, symbol: Found, pytest_looks: bool) -> None:
        definition = symbol.definition
        own_name = name.rpartition("::")[2]
        if (
            definition.kind == "alias"
            and pytest_looks
            and self._may_be_imported_test(own_name, definition)
        ):
            target = self._symbols.resolve(definition.target, symbol.path)
            if isinstance(target, Found) and target.definition.kind in ("class", "test"):
                self._visit(name, target, pytest_looks)
        elif definition.kind == "test" and pytest_looks:
            if matches_pytest_name(own_name, self._config.functions):
                self._add(
                    name, symbol, definition.line if symbol.path == self._path else 1, "pytest"
                )
        elif definition.kind == "class" and self._may_hold_tests(symbol):
            self._class(name, symbol, pytest_looks)

    def _may_be_imported_test(self, name: str, alias: Definition) -> bool:
        """pytest also collects what a test module imports from another."""
        patterns = (*self._config.classes, *self._config.functions)
        is_named = matches_pytest_name(name, patterns) or name.endswith(("Test", "Tests"))
        return is_named and "test" in alias.target.rpartition(".")[0].lower() + (
            "test" if alias.line else ""
        )

    def _may_hold_tests(self, cls: Found) -> bool:
        """Spares reading the bases of a class that is plainly a model, a form or a stand-in."""
        definition = cls.definition
        return (
            any(member.kind == "test" for member in (definition.members or {}).values())
            or any(_NAMED_AS_A_TEST.search(name) for name in (cls.name, *definition.bases))
            or matches_pytest_name(cls.name, self._config.classes)
        )

    def _class(self, name: str, cls: Found, pytest_looks: bool) -> None:
        lineage = self._symbols.lineage(cls)
        members = _members(lineage)
        if _is_switched_off(
            {name: member.definition for name, member in members.items() if name == "__test__"}
        ):
            return
        if any(isinstance(base, Outside) and _TEST_CASE.search(base.origin) for base in lineage):
            self._test_case(name, cls, members, self._unittest_runner(lineage))
        elif pytest_looks and matches_pytest_name(name.rpartition("::")[2], self._config.classes):
            if "__init__" not in members and "__new__" not in members:
                for member_name, member in members.items():
                    if member.definition.kind == "class":
                        self._visit(f"{name}::{member_name}", member, pytest_looks)
                    elif matches_pytest_name(member_name, self._config.functions):
                        self._method(name, cls, member_name, member, "pytest")
        elif any(map(_is_unknown, lineage)) and any(
            m.definition.kind == "test" for m in members.values()
        ):
            reason = f"a base of `{cls.name}` is unknown, so it may or may not be a test case"
            self._result.open_cases.append(OpenCase(None, cls.definition.line, None, reason))

    def _test_case(self, name: str, cls: Found, members: dict[str, Found], runner: str) -> None:
        names = [n for n in members if n.startswith("test")] or [
            n for n in members if n == "runTest"
        ]
        for member_name in names:
            self._method(name, cls, member_name, members[member_name], runner)

    def _method(self, name: str, cls: Found, member_name: str, member: Found, runner: str) -> None:
        test: Symbol = member
        if member.definition.kind == "alias":
            test = self._symbols.resolve(member.definition.target, member.path)
        if isinstance(test, Found) and test.definition.kind == "test":
            place = next((s for s in (member, cls) if s.path == self._path), None)
            self._add(f"{name}::{member_name}", test, place.definition.line if place else 1, runner)

    def _add(self, name: str, test: Found, line: int, runner: str) -> None:
        self._result.tests.append(ListedTest(self._path, line, name, runner))
        self._result.declarations.add((test.path, test.name.replace(".", "::")))

    def _unittest_runner(self, lineage: list[Symbol]) -> str:
        if self._pytest_reads_it and (
            self._summary.runner_hints or self._project.uses_pytest(self._path)
        ):
            return "pytest"
        homes = (
            base.origin if isinstance(base, Outside) else base.path for base in lineage if base
        )
        is_django = any(home.startswith(("django.", "django/", "rest_framework")) for home in homes)
        return (
            "django"
            if is_django or any(self._project.files.above(self._path, "manage.py"))
            else "unittest"
        )


def _members(lineage: list[Symbol]) -> dict[str, Found]:
    """What may be a test, or decides about one. The first class that has a name wins."""
    members: dict[str, Found] = {}
    for cls in reversed(lineage):
        if isinstance(cls, Found):
            for name, member in (cls.definition.members or {}).items():
                if (
                    member.kind in ("test", "class")
                    or name in members
                    or name.startswith(("test", "__"))
                ):
                    members[name] = Found(cls.path, f"{cls.name}.{name}", member)
    return members


def _is_switched_off(names: dict[str, Definition]) -> bool:
    return "__test__" in names and names["__test__"].kind == "false"


def _is_unknown(base: Symbol) -> bool:
    if isinstance(base, Outside):
        return not _NOT_A_TEST_BASE.match(base.origin)
    return base is None or base.definition.kind != "class"
