"""Sorts a project's fixtures into the used, the unused and the undecided."""

from __future__ import annotations

import re
from collections import Counter, defaultdict
from functools import cache, cached_property

from spirolo.model.patterns import lazy_regex
from spirolo.project import layout
from spirolo.project.files import folder_of
from spirolo.project.fixture_sources import FixtureSources
from spirolo.project.python_loads import module_name
from spirolo.project.survey import Survey
from spirolo.rules.unused_tests.unused_fixture import plugins
from spirolo.rules.unused_tests.unused_fixture.facts import RULE_ID, Facts, Fixture
from spirolo.rules.unused_tests.unused_fixture.namespaces import is_conftest
from spirolo.rules.unused_tests.unused_fixture.reach import Reach
from spirolo.rules.unused_tests.unused_fixture.scopes import Scopes

_TEST_FOLDER = lazy_regex(r"(?:^|/)(?:\w+_)?(?:tests?|e2e)(?:_\w+)?/")


class Usage:
    def __init__(self, survey: Survey, sources: FixtureSources, paths: list[str]) -> None:
        self._survey = survey
        self._sources = sources
        self._paths = paths
        self.facts = dict(survey.each_with_facts(RULE_ID, Facts, paths))
        self.fixtures: list[Fixture] = []
        for path, facts in self.facts.items():
            for fixture in facts.fixtures:
                fixture.path = path
                self.fixtures.append(fixture)
        self._defined = Counter(fixture.name for fixture in self.fixtures)
        for facts in self.facts.values():  # Most are no fixture's name, and need not be followed.
            facts.loose.possible &= self._defined.keys()
        self._parametrized = set[str]().union(*(f.parametrized for f in self.facts.values()))
        self._scopes = Scopes(survey, self.facts, paths)
        self.reach = Reach(self._requested_by_plugins(), cache(self._is_accounted_for))
        for scope in self._scopes:
            self.reach.add(scope)
        self.left = [fixture for fixture in self.fixtures if fixture not in self.reach.used]

    def is_judged(self, path: str) -> bool:
        """Fixtures elsewhere are offered to the users of a package, or are a test's input."""
        survey = self._survey
        if path in self._test_files:
            return True
        if survey.project.scan_options(path).is_test_file or survey.scans[path].is_generated:
            return False
        in_fixtures = re.sub(r"(^|/)fixtures/(?=[^/]+$)", r"\1", path)
        return is_among_tests(path) and not layout.is_sample(in_fixtures, survey.project.files)

    def settle(self) -> dict[Fixture, str | None]:
        """Each fixture that is not used, with the reason if that is not sure."""
        spared = {fixture: "" for fixture in self.left if self._is_spared(fixture)}
        self._pass_on(spared)
        doubts = {f: doubt for f in self.left if f not in spared and (doubt := self._doubt(f))}
        self._pass_on(doubts)
        return {fixture: doubts.get(fixture) for fixture in self.left if fixture not in spared}

    def _pass_on(self, reasons: dict[Fixture, str]) -> None:
        """What holds for a fixture holds for those that it may request."""
        by_name = defaultdict(list)
        for fixture in self.left:
            by_name[fixture.name].append(fixture)
        pending = list(reasons)
        for fixture in pending:
            for name in sorted(fixture.requests.every_name):
                fresh = [other for other in by_name.pop(name, ()) if other not in reasons]
                reasons.update(dict.fromkeys(fresh, reasons[fixture]))
                pending += fresh

    @cached_property
    def _test_files(self) -> set[str]:
        return set(self._survey.test_files)

    def _requested_by_plugins(self) -> set[str]:
        defined = set(self._defined)
        requested = set(filter(plugins.REQUESTED.fullmatch, defined))
        for plugin, names in plugins.REQUESTED_BY.items():
            if (shared := defined.intersection(names.split())) and plugin in self._plugins:
                requested |= shared
        return requested

    @cached_property
    def _plugins(self) -> set[str]:
        loaded = (
            name.removeprefix("pytest_").partition(".")[0] for name in self._scopes.outside_plugins
        )
        return self._sources.plugins | {name.replace("_", "-") for name in loaded}

    def _is_accounted_for(self, name: str) -> bool:
        """Something known gives the parameter its value."""
        if name in self._parametrized:
            return True
        is_a_plugins = plugins.OFFERED.fullmatch(name) or plugins.REQUESTED.fullmatch(name)
        return bool(is_a_plugins) or name in self._functions

    @cached_property
    def _functions(self) -> set[str]:
        """One with an unknown decorator may be a fixture, and its parameters count already."""
        summaries = (self._survey.scans[path].summary for path in self.facts)
        return {n for s in summaries for n, found in s.names.items() if found.kind == "function"}

    def _is_spared(self, fixture: Fixture) -> bool:
        if not self.is_judged(fixture.path):
            return True
        if fixture.replaced_at:
            return False
        if fixture.is_autouse or fixture.is_referenced:
            return True
        if fixture.path in self._test_files or fixture.owner:
            return False
        folder = folder_of(fixture.path) if is_conftest(fixture.path) else ""
        return fixture.path in self._offered or (
            fixture.name in self._sources.requested_in_documents(folder)
        )

    @cached_property
    def _offered(self) -> set[str]:
        """The modules that are installed as plugins, and those that they draw on."""
        namespaces = self._scopes.namespaces
        modules = [
            m for entry in self._sources.entry_points for m in namespaces.modules_named(*entry)
        ]
        for module in modules:
            layer = namespaces.layer(module)
            drawn = {f.path for alike in layer.fixtures.values() for f in alike} if layer else set()
            for name in self.facts.get(module, Facts()).plugins:
                drawn.update(namespaces.modules_named(name, module))
            modules += drawn.difference(modules)
        return set(modules)

    def _doubt(self, fixture: Fixture) -> str | None:
        if fixture.doubt or fixture.replaced_at:
            return fixture.doubt
        return (
            self.reach.doubts.get(fixture)
            or self._doubt_about_its_place(fixture)
            or self._doubt_about_plugins(fixture)
            or self._doubt_about_other_files(fixture)
        )

    def _doubt_about_its_place(self, fixture: Fixture) -> str | None:
        path, scopes = fixture.path, self._scopes
        if fixture.owner:
            is_seen = (path, fixture.owner) in scopes.classes
            if not is_seen or fixture.owner.rpartition(".")[2] in scopes.unknown_bases:
                return "the tests that use its class are not known"
        elif is_conftest(path) or path in self._test_files:
            has_tests = is_conftest(path) or path in self._survey.tests
            if not has_tests or scopes.namespaces.layer(path) not in self.reach.seen_by_tests:
                return "no test is known to be in its reach"
        if not (is_conftest(path) or path in self._test_files) and (
            found := _TEST_FOLDER.search(path)
        ):
            package = path[: found.start() + 1] if found.start() else ""
            if package and package + "__init__.py" in self._survey.project.files:
                return "its module is part of a package, whose users may load it"
        return None

    def _doubt_about_plugins(self, fixture: Fixture) -> str | None:
        name = fixture.name
        if name in fixture.requests.every_name and self._defined[name] == 1:
            return "it overrides a fixture from outside, which a plugin may request"
        words = set(name.split("_"))
        for plugin in sorted(self._plugins):
            first = plugin.partition("-")[0]
            if first in words and plugin not in plugins.KNOWN and first not in plugins.KNOWN:
                return f"the plugin pytest-{plugin} may request it"
        return None

    def _doubt_about_other_files(self, fixture: Fixture) -> str | None:
        for path in self._unread:
            if self._sources.mentions(path, fixture.name):
                return f"{path} names it, and could not be read"
        for path in self._importers.get(module_name(fixture.path), ()):
            imported = self._survey.scans[path].summary.names.get(fixture.function)
            expected = 1 if imported and imported.kind == "alias" else 0
            if (
                self._scopes.namespaces.may_import(path, fixture.path)
                and self._sources.mentions(path, fixture.function) > expected
            ):
                return f"{path} imports its module, and may use it as a value"
        return None

    @cached_property
    def _unread(self) -> list[str]:
        return [path for path in self._paths if self._survey.scans[path].unread]

    @cached_property
    def _importers(self) -> dict[str, list[str]]:
        stems = {module_name(fixture.path) for fixture in self.left}
        found = defaultdict(list)
        for path in self._paths:
            for stem in stems & self._scopes.namespaces.imported_words(path):
                found[stem].append(path)
        return found


def is_among_tests(path: str) -> bool:
    return is_conftest(path) or _TEST_FOLDER.search(path) is not None
