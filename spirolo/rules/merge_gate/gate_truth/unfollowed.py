"""The parts of CI that may run tests, and were not followed."""

from __future__ import annotations

import re
from collections.abc import Iterator

from spirolo.model.analysis import Related
from spirolo.model.records import Language
from spirolo.model.rule import Unsure
from spirolo.project import layout
from spirolo.project.launches import Launches
from spirolo.project.project import Project

_RUNS_OTHER_TESTS = re.compile(r"cypress|e2e|smoke|bench|(?<![a-z])perf(?![a-z])", re.IGNORECASE)
# For each language: the other's tools, the files that they read, and how those would start tests.
_FOREIGN = {
    "python": (
        re.compile(r"(\w+=\S+ )*(npx )?(node|tsx|ts-node|deno|bun|gulp|grunt) "),
        (*layout.JAVASCRIPT_SUFFIXES, "package.json"),
        re.compile(r"(?<!\.)\b(pytest|unittest|tox|nox|hatch)\b|test\w*\.py\b|manage\.py"),
    ),
    "javascript": (
        re.compile(r"python[\d.]* |uses pypa/cibuildwheel"),
        (".py", ".toml", ".cfg", ".ini"),
        re.compile(r"\b(npm|npx|yarn|pnpm|bun|vitest|jest|mocha)\b"),
    ),
}


def listed(launches: Launches) -> Iterator[Unsure]:
    """One entry for each file, and one for another service's whole folder."""
    groups: dict[str, dict[tuple[str, int], Related]] = {}
    for place in launches.opaque_in_ci:
        home = place.path.partition("/")[0] if place.line == 1 else place.path
        groups.setdefault(home, {}).setdefault((place.path, place.line), place)
    for home, places in groups.items():
        first, *rest = places.values()
        more = f" (and {len(rest)} more in {home})" if rest else ""
        reason = f"{first.label}{more}: it may run tests, and was not followed"
        yield Unsure("ci", first.path, first.line, None, reason)


def may_run_unit_tests(project: Project, language: Language) -> bool:
    """A script in the other language does not, unless some file of its kind names a runner."""
    places = [p for p in project.launches.opaque_in_ci if not _RUNS_OTHER_TESTS.search(p.label)]
    tools, suffixes, starts_tests = _FOREIGN[language]
    if not all(tools.match(place.label) for place in places):
        return True
    files = project.files
    scripts = (path for path in files.paths if path.endswith((*suffixes, ".sh", "Makefile")))
    return bool(places) and any(starts_tests.search(files.text(path)) for path in scripts)
