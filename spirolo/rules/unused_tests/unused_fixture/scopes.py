"""Each module and class of tests, with what it requests and the fixtures that it sees."""

from __future__ import annotations

import re
from collections.abc import Iterator
from functools import cache

from msgspec import Struct
from msgspec.structs import replace

from spirolo.model.patterns import lazy_regex
from spirolo.project.files import folder_of
from spirolo.project.pytest_config import option_words
from spirolo.project.survey import Survey
from spirolo.project.symbols import Found, Outside, Symbol
from spirolo.rules.unused_tests.unused_fixture.facts import Facts, Fixture, Requests
from spirolo.rules.unused_tests.unused_fixture.namespaces import Layer, Namespaces, is_conftest

_HOLDS_NO_TESTS = lazy_regex(
    r"(builtins|abc|typing|typing_extensions|enum|unittest|django|rest_framework|tornado"
    r"|pydantic|sqlalchemy)\."
)
_MAY_HOLD_FIXTURES = lazy_regex(r"test|fixture|plugin|suite")
_NAMED_AS_A_SUITE = lazy_regex(r"(^|\.)Test\w*$|Test(s|Case)?$")
_NESTING_LIMIT = 8
_NO_REQUESTS = Requests()


class Scope(Struct, frozen=True):
    path: str
    """A test file, or the folder of a `conftest.py` with its closing slash."""
    layers: tuple[Layer, ...]
    """The nearest first."""
    requests: Requests
    doubt: str | None = None
    """Why it may request more."""

    @property
    def has_tests(self) -> bool:
        return self.path.endswith(".py")


class Scopes:
    def __init__(self, survey: Survey, facts: dict[str, Facts], paths: list[str]) -> None:
        self._survey = survey
        self._facts = facts
        self._paths = paths
        self.namespaces = Namespaces(survey, facts)
        self.classes: set[tuple[str, str]] = set()
        """Those whose fixtures some test sees."""
        self.unknown_bases: set[str] = set()
        self.outside_plugins: set[str] = set()
        self._everywhere = Requests()
        self._folders_with_tests: set[str] = set()
        self._plugins = self._plugin_layer()
        self._in_folder = cache(self._folder_scope)
        self._in_class: dict[tuple[str, str], list[Fixture]] = {}
        for path, own in facts.items():
            for fixture in own.fixtures:
                self._in_class.setdefault((path, fixture.owner), []).append(fixture)

    def __iter__(self) -> Iterator[Scope]:
        for path in self._paths:
            scan = self._survey.scans[path]
            if scan.tests or path in self._survey.tests or self._is_test_file(path):
                yield from self._of_module(path)
            elif is_conftest(path):  # For doctests, and items that a hook collects.
                yield self._in_folder(folder_of(path))

    def _is_test_file(self, path: str) -> bool:
        return self._survey.project.scan_options(path).is_test_file

    def _plugin_layer(self) -> Layer:
        """Any module that is no test file may be loaded as a plugin, in ways that are not seen."""
        modules = {p for p in self._facts if not (is_conftest(p) or self._is_test_file(p))}
        listed = [(name, path) for path, facts in self._facts.items() for name in facts.plugins]
        for config in {self._survey.project.pytest.applying_to(p).path for p in self._facts}:
            added = self._survey.project.pytest.applying_to(config or "").addopts
            names = re.findall(r"(?:^| )-p ?([\w.]+)(?= |$)", " ".join(added))
            listed += ((name, config or "") for name in names)
        for name, path in listed:
            found = self.namespaces.modules_named(name, path)
            modules.update(found)
            if not found:
                self.outside_plugins.add(name)
        for path in modules & self._facts.keys():
            self._everywhere.add(self._facts[path].loose)
        layers = filter(None, map(self.namespaces.layer, sorted(modules)))
        named = {(n, f) for layer in layers for n, alike in layer.fixtures.items() for f in alike}
        return Layer([], list(named))

    def _folder_scope(self, folder: str) -> Scope:
        project = self._survey.project
        conftests = list(project.files.above(folder, "conftest.py"))
        requests = Requests()
        requests.add(self._everywhere)
        requests.names.update(
            option_words(project.pytest.applying_to(folder).options.get("usefixtures"))
        )
        for conftest in conftests:
            for module in (conftest, *self.namespaces.starred(conftest)):
                requests.add(self._facts.get(module, Facts()).loose)
        layers = (*filter(None, map(self.namespaces.layer, conftests)), self._plugins)
        doubt = next(filter(None, map(self._unknown_star, conftests)), None)
        return Scope(folder, layers, requests, doubt)

    def _unknown_star(self, path: str) -> str | None:
        for module in (path, *self.namespaces.starred(path)):
            for star in self._survey.scans[module].summary.stars:
                is_outside = not self.namespaces.modules_named(star, module)
                if is_outside and _MAY_HOLD_FIXTURES.search(star):
                    return f"the tests or fixtures of `{star}` are not in the project"
        return None

    def _of_module(self, path: str) -> Iterator[Scope]:
        folder = self._in_folder(folder_of(path))
        if folder.path not in self._folders_with_tests:
            self._folders_with_tests.add(folder.path)
            yield replace(folder, path=path)
        own = self.namespaces.layer(path)
        layers = (own, *folder.layers) if own else folder.layers
        shared, plain = Requests(), Requests()
        if own:
            shared.add(folder.requests)
        for module in (path, *self.namespaces.imported_tests(path)):
            if facts := self._facts.get(module):
                shared.add(facts.loose)
                plain.add(facts.by_owner.get("", _NO_REQUESTS))
        plain.add(shared)
        doubt = folder.doubt or self._unknown_star(path)
        yield Scope(path, layers, plain, doubt)
        if classes := list(self._classes_in(path)):
            shared.add(folder.requests)
            around = Scope(path, layers, shared, doubt)
            for cls in classes:
                yield from self._of_class(cls, around, _NESTING_LIMIT)

    def _classes_in(self, path: str) -> Iterator[Found]:
        """Also those that no runner is known to collect, but that have tests."""
        survey = self._survey
        tests = survey.tests.get(path, ())
        names = {test.name.partition("::")[0] for test in tests if "::" in test.name}
        for module in (path, *self.namespaces.starred(path)):
            for name, definition in survey.scans[module].summary.names.items():
                if definition.kind == "class":
                    cls = Found(module, name, definition)
                    if name in names or _may_hold_tests(cls):
                        yield cls
                elif definition.kind == "alias" and name in names:
                    target = survey.symbols.resolve(definition.target, module)
                    if isinstance(target, Found) and target.definition.kind == "class":
                        yield target

    def _of_class(self, cls: Found, around: Scope, depth: int) -> Iterator[Scope]:
        lineage = self._survey.symbols.lineage(cls)
        requests, doubt = Requests(), around.doubt
        fixtures: list[Fixture] = []
        for base in lineage:
            if not isinstance(base, Found) or base.definition.kind != "class":
                doubt = self._unknown_base(base, cls) or doubt
            elif facts := self._facts.get(base.path):
                self.classes.add((base.path, base.name))
                fixtures += self._in_class.get((base.path, base.name), ())
                if own := facts.by_owner.get(base.name):
                    requests.add(own)
                if base.path != around.path:
                    requests.add(facts.loose)
        layers = around.layers
        if fixtures:
            layers = (Layer(fixtures, []), *layers)
            requests.add(around.requests)
            around = replace(around, layers=layers)
        if fixtures or doubt or requests != _NO_REQUESTS:
            yield Scope(around.path, layers, requests, doubt)
        for base in lineage if depth else ():
            if isinstance(base, Found):
                for member in self._survey.symbols.possible_tests(base).values():
                    if member.definition.kind == "class" and _may_hold_tests(member):
                        yield from self._of_class(member, around, depth - 1)

    def _unknown_base(self, base: Symbol, cls: Found) -> str | None:
        name = base.origin if isinstance(base, Outside) else base.name if base else ""
        if _HOLDS_NO_TESTS.match(name):
            return None
        self.unknown_bases.update(re.findall(r"\w+", name))
        return f"a base of `{cls.name}` is unknown, and may hold tests"


def _has_tests(cls: Found) -> bool:
    return any(member.kind == "test" for member in (cls.definition.members or {}).values())


def _may_hold_tests(cls: Found) -> bool:
    return _NAMED_AS_A_SUITE.search(cls.name) is not None or _has_tests(cls)
