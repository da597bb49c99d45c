"""Which fixtures and tests a module holds, its own and those that it imports."""

from __future__ import annotations

from collections import defaultdict
from functools import cache

from spirolo.project import layout
from spirolo.project.python_loads import module_name
from spirolo.project.survey import Survey
from spirolo.rules.unused_tests.unused_fixture.facts import Facts, Fixture


class Layer:
    """The fixtures of one class, module or `conftest.py`, or of all plugins."""

    def __init__(self, own: list[Fixture], imported: list[tuple[str, Fixture]]) -> None:
        self.fixtures: dict[str, list[Fixture]] = {}
        live = [fixture for fixture in own if not fixture.replaced_at]
        for name, fixture in (*((f.name, f) for f in live), *imported):
            self.fixtures.setdefault(name, []).append(fixture)
        self.hides = {fixture.name for fixture in live if not fixture.is_conditional}
        self.autouse = {n for n, alike in self.fixtures.items() if any(f.is_autouse for f in alike)}


class Namespaces:
    """Imports are matched by name, so that one through an unknown `sys.path` still counts."""

    def __init__(self, survey: Survey, facts: dict[str, Facts]) -> None:
        self._survey = survey
        self._facts = facts
        self._by_name: dict[str, list[str]] = defaultdict(list)
        self._by_function: dict[str, list[Fixture]] = defaultdict(list)
        for path, own in facts.items():
            self._by_name[module_name(path)].append(path)
            for fixture in own.fixtures:
                self._by_function[fixture.function].append(fixture)
        self.layer = cache(self._layer)
        self.starred = cache(self._starred)
        self.aliases = cache(self._aliases)
        self.imported_words = cache(self._imported_words)

    def modules_named(self, dotted: str, importer: str) -> list[str]:
        hop = self._survey.project.python_imports.split(dotted, importer)
        if hop and not hop[1]:
            return [hop[0]]
        return self._by_name.get(dotted.rpartition(".")[2], [])

    def may_import(self, importer: str, module: str) -> bool:
        """Not when each import of that name is known to lead to another file."""
        name, imports = module_name(module), self._survey.project.python_imports
        for _, origin in self.aliases(importer):
            if name in origin.split("."):
                hop = imports.split(origin, importer)
                if hop is None or hop[0] == module or module_name(hop[0]) != name:
                    return importer != module
        return module in self.starred(importer)

    def _aliases(self, path: str) -> list[tuple[str, str]]:
        """Each name with the origin that it stands for, those from star imports too."""
        return [
            (name, definition.target)
            for module in (path, *self.starred(path))
            for name, definition in self._survey.scans[module].summary.names.items()
            if definition.kind == "alias"
        ]

    def _imported_words(self, path: str) -> set[str]:
        origins = ".".join([origin for _, origin in self.aliases(path)])
        return {*origins.split("."), *map(module_name, self.starred(path))}

    def _starred(self, path: str) -> list[str]:
        modules = [path]
        for module in modules:
            for star in self._survey.scans[module].summary.stars:
                modules += (m for m in self.modules_named(star, module) if m not in modules)
        return modules[1:]

    def imported_tests(self, path: str) -> set[str]:
        """The test modules that it takes anything from."""
        words = self.imported_words(path)
        named = (module for word in words & self._by_name.keys() for module in self._by_name[word])
        modules = {*named, *self.starred(path)} - {path}
        return {module for module in modules if self._survey.scans[module].tests}

    def _layer(self, path: str) -> Layer | None:
        imported = [(f.name, f) for module in self.starred(path) for f in self._outermost(module)]
        if not self._by_function.keys().isdisjoint(self.imported_words(path)):
            for name, origin in self.aliases(path):
                for fixture in self._imported_as(origin, path):
                    imported += ((as_name, fixture) for as_name in {name, fixture.name})
        own = self._outermost(path)
        return Layer(own, imported) if own or imported else None

    def _outermost(self, path: str) -> list[Fixture]:
        facts = self._facts.get(path)
        return [fixture for fixture in facts.fixtures if not fixture.owner] if facts else []

    def _imported_as(self, origin: str, importer: str) -> list[Fixture]:
        words = origin.split(".")
        namesakes = self._by_function.get(words[-1])
        if not namesakes or self._may_be_passed_on(origin, importer):
            return namesakes or []
        return [fixture for fixture in namesakes if module_name(fixture.path) in words]

    def _may_be_passed_on(self, origin: str, importer: str) -> bool:
        """The module that it names may itself have imported it."""
        hop = self._survey.symbols.first_hop(origin, importer)
        if hop is None or hop[0] not in self._facts:
            return layout.is_test_support(hop[0] if hop else origin)
        defined = self._survey.scans[hop[0]].summary.names.get(origin.rpartition(".")[2])
        return defined is None or defined.kind == "alias"


def is_conftest(path: str) -> bool:
    return path.rpartition("/")[2] == "conftest.py"
