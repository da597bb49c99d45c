"""The parts of CI that may run tests, and were not followed."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence

from spirolo.model.analysis import Related
from spirolo.model.patterns import lazy_regex
from spirolo.model.records import Language
from spirolo.model.rule import Unsure
from spirolo.project import layout
from spirolo.project.files import Files, folder_of
from spirolo.project.launches import Launches
from spirolo.project.project import Project

_RUNS_OTHER_TESTS = lazy_regex(r"cypress|e2e|smoke|bench|(?<![a-z])perf(?![a-z])", re.IGNORECASE)
# For each language: the other's tools, the files that they read, and how those would start tests.
_FOREIGN = {
    "python": (
        lazy_regex(r"(\w+=\S+ )*(npx )?(node|tsx|ts-node|deno|bun|gulp|grunt) "),
        (*layout.JAVASCRIPT_SUFFIXES, "package.json"),
        lazy_regex(r"(?<!\.)\b(pytest|unittest|tox|nox|hatch)\b|test\w*\.py\b|manage\.py"),
    ),
    "javascript": (
        lazy_regex(r"((uv|poetry|pipenv) run )?python[\d.]* |uses pypa/cibuildwheel"),
        (".py", ".toml", ".cfg", ".ini"),
        lazy_regex(r"\b(npm|npx|yarn|pnpm|bun|vitest|jest|mocha)\b"),
    ),
}
_LEAVES_ITS_PACKAGE = lazy_regex(
    r"\.\./|\.\.(?!\S)|\$|--(prefix|cwd|dir|filter|workspace|root)| -[wrCF]\b"
    r"|\b(cd|turbo|nx|lerna|workspaces?|docker)\b"
)
_HARNESS = lazy_regex(r"\b(?:python[\d.]* (?:-m )?|node |tsx )(?:\./)?(tests?[./][\w./-]+)")
_STARTS_PROGRAMS = lazy_regex(r"subprocess|os\.system|pytest|unittest|child_process|execa|\bzx\b")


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


def may_run_unit_tests(project: Project, language: Language, paths: Sequence[str] = ()) -> bool:
    """Any, or one of those given.

    A script in the other language does not, unless some file of its kind names a runner.
    """
    places = [
        place
        for place in project.launches.opaque_in_ci
        if not _RUNS_OTHER_TESTS.search(place.label)
        and not (paths and _stays_away_from(paths, place, project.files))
    ]
    tools, suffixes, starts_tests = _FOREIGN[language]
    if not all(tools.match(place.label) for place in places):
        return True
    files = project.files
    scripts = files.ending(*suffixes, ".sh", "Makefile")
    return bool(places) and any(starts_tests.search(files.text(path)) for path in scripts)


def _stays_away_from(paths: Sequence[str], place: Related, files: Files) -> bool:
    """A package's script, or a harness in its test folder, runs no tests of another package."""
    if place.path.endswith("/package.json"):
        folder, line = folder_of(place.path), files.lines(place.path)[place.line - 1]
        is_apart = not any(path.startswith(folder) for path in paths)
        if is_apart and not _LEAVES_ITS_PACKAGE.search(line):
            return any(re.search(r"test|spec", path[len(folder) :]) for path in files.under(folder))
    harness = _HARNESS.search(place.label)
    if harness is None or not place.path.startswith(".git"):
        return False
    names = (harness[1], f"{harness[1].replace('.', '/')}.py")
    manifests = {next(files.above(path, "package.json", "pyproject.toml"), "") for path in paths}
    homes = set(map(folder_of, manifests))
    script = next((name for name in names if name in files), None)
    if script is None or any(home + script in files for home in homes):
        return False
    return not script.startswith(tuple(homes)) and not _STARTS_PROGRAMS.search(files.text(script))
