"""Follows an origin across files, through imports, re-exports, aliases and base classes."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from functools import cached_property
from typing import NamedTuple, Protocol

from msgspec import Struct

from spirolo.model.questions import THIS_FILE
from spirolo.model.records import Definition, FileScan
from spirolo.project.project import Project

_DEPTH_LIMIT = 64
_STEP_LIMIT = 10_000


class ScanStore(Protocol):
    loaded: dict[str, FileScan]

    def __getitem__(self, path: str) -> FileScan: ...

    def load(self, paths: Iterable[str]) -> None: ...


class Found(Struct, frozen=True, gc=False):
    path: str
    name: str
    """Dotted, for a member of a class."""
    definition: Definition


class Outside(NamedTuple):
    """The trail leaves the project, or ends at a value that is made at run time."""

    origin: str


Symbol = Found | Outside | None
"""None: the trail leads into a file that could not be read."""


class SharedSuite(NamedTuple):
    """A call of a function that declares tests."""

    suite: str
    """The name of the suite that the call stands in."""
    line: int
    function: Found


class Symbols:
    def __init__(self, project: Project, scans: ScanStore) -> None:
        self._project = project
        self._scans = scans
        self._resolved: dict[tuple[str, str], Symbol] = {}
        self._lineages: dict[tuple[str, str], list[Symbol]] = {}
        self._possible_tests: dict[tuple[str, str], dict[str, Found]] = {}
        self._depth = 0
        self._steps = 0

    def resolve(self, origin: str, path: str) -> Symbol:
        key = origin, path
        if key not in self._resolved:
            # Aliases and star imports can lead in circles through ever longer names.
            self._steps = self._steps + 1 if self._depth else 0
            if self._steps > _STEP_LIMIT:
                return None
            self._resolved[key] = Outside(origin)  # What a cycle of imports gets.
            if self._depth < _DEPTH_LIMIT and (start := self.first_hop(origin, path)):
                self._depth += 1
                self._resolved[key] = self._look_up(*start)
                self._depth -= 1
        return self._resolved[key]

    def first_hop(self, origin: str, path: str) -> tuple[str, list[str]] | None:
        """The project file that an origin starts in, and the names to follow from there."""
        if path.endswith(".py"):
            if origin.startswith(THIS_FILE + "."):
                return path, origin[2:].split(".")
            return self._project.python_imports.split(origin, path)
        module, _, dotted = origin.rpartition("|")
        names = dotted.split(".") if dotted else []
        if module == THIS_FILE:
            return path, names
        target = self._project.javascript_imports.resolve(module, path) if module else None
        return (target, names) if target else None

    def lineage(self, cls: Found) -> list[Symbol]:
        """A class and its bases, in the order that Python looks members up."""
        key = cls.path, cls.name
        if key not in self._lineages:
            self._lineages[key] = [cls]  # What a cycle of bases gets.
            if self._depth < _DEPTH_LIMIT:
                self._depth += 1
                self._lineages[key] = [cls, *self._ancestors(cls)]
                self._depth -= 1
        return self._lineages[key]

    def member(self, lineage: list[Symbol], name: str) -> Symbol:
        for cls in lineage:
            if cls is None:
                return None
            if isinstance(cls, Found) and (member := (cls.definition.members or {}).get(name)):
                return Found(cls.path, f"{cls.name}.{name}", member)
        return Outside(name)

    def possible_tests(self, cls: Found) -> dict[str, Found]:
        """A class's own members that may be a test, hold one, or decide whether one runs."""
        key = cls.path, cls.name
        if key not in self._possible_tests:
            self._possible_tests[key] = {
                name: Found(cls.path, f"{cls.name}.{name}", member)
                for name, member in (cls.definition.members or {}).items()
                if member.kind in ("test", "class") or name.startswith(("test", "__"))
            }
        return self._possible_tests[key]

    @cached_property
    def shared_suites(self) -> dict[str, list[SharedSuite]]:
        """For each JavaScript test file, its calls of functions that declare tests."""
        callers = [path for path in self._scans.loaded if self._is_test_file(path)]
        return {path: used for path in callers if (used := list(self._shared_suites_in(path)))}

    @cached_property
    def called_suites(self) -> dict[str, list[Found]]:
        """For each file, its functions that are in `shared_suites`."""
        called: dict[str, list[Found]] = {}
        for uses in self.shared_suites.values():
            for use in uses:
                called.setdefault(use.function.path, []).append(use.function)
        return called

    def _shared_suites_in(self, path: str) -> Iterator[SharedSuite]:
        for call in self._scans[path].summary.suite_calls:
            # Only a test file declares tests, so the code under test need not be read.
            hop = self.first_hop(call.origin, path)
            symbol = self.resolve(call.origin, path) if hop and self._is_test_file(hop[0]) else None
            if isinstance(symbol, Found) and _declares_tests(symbol.definition):
                yield SharedSuite(call.suite, call.line, symbol)

    def _is_test_file(self, path: str) -> bool:
        return not path.endswith(".py") and self._project.scan_options(path).is_test_file

    def _ancestors(self, cls: Found) -> list[Symbol]:
        inherited: list[Symbol] = []
        for origin in cls.definition.bases:
            base = self.resolve(origin, cls.path)
            if isinstance(base, Found) and base.definition.kind == "class":
                inherited += self.lineage(base)
            else:
                inherited.append(base)
        # A base that several others share comes after them all.
        by_identity: dict[object, Symbol] = {}
        for base in inherited:
            identity = (base.path, base.name) if isinstance(base, Found) else base
            by_identity.pop(identity, None)
            by_identity[identity] = base
        return list(by_identity.values())

    def _look_up(self, path: str, names: list[str]) -> Symbol:
        scan = self._scans[path]
        if scan.unread:
            return None
        first, *rest = names or ["default"]
        name = first.replace("()", "")
        definition = scan.summary.names.get(name)
        if definition is None:
            if name == "default" and rest:
                return self._look_up(path, rest)
            return self._through_stars(path, scan.summary.stars, names)
        return self._follow(Found(path, name, definition), first[len(name) :], rest)

    def _follow(self, symbol: Found, calls: str, rest: list[str]) -> Symbol:
        definition = symbol.definition
        if definition.kind == "alias":
            origin = ".".join([definition.target + calls, *rest]).replace("|.", "|")
            return self.resolve(origin, symbol.path)
        if not rest and not calls:
            return symbol
        if not rest or definition.kind != "class":
            return Outside(".".join([symbol.name + calls, *rest]))
        name = rest[0].replace("()", "")
        member = self.member(self.lineage(symbol), name)
        if not isinstance(member, Found):
            return member
        return self._follow(member, rest[0][len(name) :], rest[1:])

    def _through_stars(self, path: str, stars: tuple[str, ...], names: list[str]) -> Symbol:
        dotted = ".".join(names)
        fallback: Symbol = Outside(dotted)
        for module in reversed(stars):
            if path.endswith(".py") and (hop := self.first_hop(module, path)) and hop[1]:
                continue  # A module of the project that has no source, such as a compiled one.
            symbol = self.resolve(_origin_in(module, dotted, path), path)
            if isinstance(symbol, Found):
                return symbol
            if symbol is None:
                fallback = None
            elif fallback is not None and "test" in symbol.origin.removesuffix(dotted):
                # Of several outside packages, only a test library's names matter here.
                fallback = symbol
        return fallback


def _declares_tests(definition: Definition) -> bool:
    return definition.kind == "function" and bool(definition.members)


def _origin_in(module: str, dotted: str, importer: str) -> str:
    if not importer.endswith(".py"):
        return f"{module}|{dotted}"
    return module + dotted if module.endswith(".") else f"{module}.{dotted}"
