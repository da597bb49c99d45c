"""Chooses the files to read, and words what is found."""

from __future__ import annotations

import re
from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator

from spirolo.model.analysis import Related
from spirolo.model.patterns import lazy_regex
from spirolo.model.rule import Defect, Seen, Surveyed, Unsure
from spirolo.project.files import folder_of
from spirolo.project.fixture_sources import FixtureSources
from spirolo.project.survey import Survey
from spirolo.rules.unused_tests.unused_fixture.facts import Fixture
from spirolo.rules.unused_tests.unused_fixture.namespaces import is_conftest
from spirolo.rules.unused_tests.unused_fixture.usage import Usage, is_among_tests

_DEFINES = lazy_regex(rb"@(?:pytest\w*\.)?(?:yield_)?fixture")
_ANY_PARAMETERS = lazy_regex(rb"def \w+\((.*?):[ \t]*(?:#|\r?\n)", re.DOTALL)
_TEST_PARAMETERS = lazy_regex(rb"def (?:test|case_)\w*\((.*?):[ \t]*(?:#|\r?\n)", re.DOTALL)
_BY_STRING = (b"getfixture", b"usefixtures", b"fixturenames")
_LOADS_PLUGINS = lazy_regex(rb"pytest_(?:plugins|factoryboy|lazy|cases|bdd)")


def verdicts(survey: Survey) -> Iterator[Surveyed]:
    usage = _usage(survey)
    if usage is None:
        return
    for path, amount in Counter(fixture.path for fixture in usage.fixtures).items():
        if usage.is_judged(path):
            yield Seen("python", path, amount)
    settled = usage.settle()
    requesters = _Requesters(settled)
    for fixture, doubt in settled.items():
        if doubt:
            yield Unsure("python", fixture.path, fixture.span.line, _subject(fixture), doubt)
        else:
            yield _defect(fixture, usage, requesters)


def _usage(survey: Survey) -> Usage | None:
    """The other modules are searched only for the fixtures that seem unused without them."""
    files = survey.project.files
    near = [path for path in survey.test_files if path.endswith(".py")]
    known = set(near)
    others = [path for path in files.ending(".py") if path not in known]
    conftests = list(filter(is_conftest, others))
    if not (conftests or _is_written_for_pytest(survey, near)):
        return None
    sources = FixtureSources(files)
    near += conftests
    helpers = (p for p in others if is_among_tests(p) and not is_conftest(p))
    near += (path for path in helpers if _DEFINES.search(sources.raw(path)))
    usage = Usage(survey, sources, near)
    left = {f.name for f in usage.left if usage.is_judged(f.path) and not f.is_autouse}
    if not left:
        return usage
    known.update(near)
    unread = {path for path, scan in survey.scans.loaded.items() if scan.unread}
    rest = (path for path in others if path not in known)
    far = [path for path in rest if path in unread or _may_request(sources.raw(path), left)]
    return Usage(survey, sources, near + far) if far else usage


def _is_written_for_pytest(survey: Survey, paths: list[str]) -> bool:
    runners = Counter(survey.tests[path][0].runner for path in paths if path in survey.tests)
    return runners["pytest"] * 2 > runners.total() or any(
        "pytest" in survey.scans[path].summary.runner_hints for path in paths
    )


def _may_request(code: bytes, names: set[str]) -> bool:
    if b"ixture" in code and any(word in code for word in _BY_STRING):
        return True
    if b"pytest_" in code and _LOADS_PLUGINS.search(code):
        return True
    imports_pytest = b"import pytest" in code or b"from pytest" in code
    written = (_ANY_PARAMETERS if imports_pytest else _TEST_PARAMETERS).findall(code)
    return not names.isdisjoint(re.findall(r"\w+", b" ".join(written).decode(errors="replace")))


def _subject(fixture: Fixture) -> str:
    return f"{fixture.owner}.{fixture.function}".lstrip(".")


def _defect(fixture: Fixture, usage: Usage, unused: _Requesters) -> Defect:
    name, path = fixture.name, fixture.path
    kind, related = "overridden", list[Related]()
    remedy = "Delete it, or rename it if tests were meant to get it."
    if fixture.replaced_at:
        message = f"the fixture `{name}` is replaced by a later definition, so it never runs"
        related = [Related(path, fixture.replaced_at, "takes its place")]
    elif hider := usage.reach.hidden_by.get(fixture):
        message = f"every test that asks for `{name}` gets another fixture, so this one never runs"
        related = [Related(hider.path, hider.span.line, "overrides it")]
    elif requesters := unused.of(fixture):
        kind, remedy = "only-by-unused", "Delete it along with the fixtures that request it."
        message = f"only unused fixtures request `{name}`, so it never runs"
        related = [Related(f.path, f.span.line, "requests it, and is unused") for f in requesters]
    else:
        kind, remedy = "never-requested", "Delete it, or request it in the tests that need it."
        message = f"no test that can see the fixture `{name}` requests it, so it never runs"
    subject = _subject(fixture)
    return Defect(kind, "python", path, fixture.span, subject, message, remedy, tuple(related))


class _Requesters:
    """Those in each other's reach are found by their places, of which one starts the other."""

    def __init__(self, fixtures: Iterable[Fixture]) -> None:
        self._ranks = {fixture: rank for rank, fixture in enumerate(fixtures)}
        self._by_place: dict[tuple[str, str], list[Fixture]] = defaultdict(list)
        for fixture in self._ranks:
            for name in fixture.requests.every_name:
                self._by_place[name, _place(fixture)].append(fixture)
        self._keys = sorted(self._by_place)

    def of(self, fixture: Fixture) -> list[Fixture]:
        name, place = fixture.name, _place(fixture)
        first, last = (bisect_left(self._keys, (name, place + end)) for end in ("", "\U0010ffff"))
        keys = [(name, place[:length]) for length in range(len(place))] + self._keys[first:last]
        near = (other for key in keys for other in self._by_place.get(key, ()))
        found = (other for other in near if other is not fixture and _sees(other, fixture))
        return sorted(found, key=self._ranks.__getitem__)


def _place(fixture: Fixture) -> str:
    path = fixture.path
    return folder_of(path) if is_conftest(path) else f"{path}::{fixture.owner}"


def _sees(requester: Fixture, fixture: Fixture) -> bool:
    """One of the two lies in the reach of the other."""
    if requester.path == fixture.path:
        shorter, longer = sorted((requester.owner, fixture.owner))
        return longer.startswith(shorter)
    return any(
        is_conftest(outer.path) and inner.path.startswith(folder_of(outer.path))
        for outer, inner in ((requester, fixture), (fixture, requester))
    )
