"""Matches a test's id in a report with the places that may declare it."""

from __future__ import annotations

from collections import defaultdict
from functools import cached_property

from spirolo.model.analysis import ListedTest
from spirolo.model.observed import RecordedTest
from spirolo.model.patterns import lazy_regex
from spirolo.project.layout import language_of
from spirolo.rules.titles import fills

_SEPARATOR = lazy_regex("\\s+(?:[>\u203a]\\s+)?")
_PLACEHOLDER = lazy_regex(r"%[sdifjop#$]|\$\{[^}]*\}|\$[\w.#]+")
_PROJECT = lazy_regex(r"^\[[^\]]*\] ")


def title_of(test: RecordedTest) -> str:
    # node:test alone nests its suites, calls every class `test`, and escapes quotes twice.
    if test.classname == "test" and test.suites != ("pytest",):
        return " > ".join((*test.suites, test.name)).replace("&quot;", '"')
    return test.name.strip()


class Declarations:
    def __init__(self, tests: dict[str, list[ListedTest]]) -> None:
        self._tests = tests

    def of(self, test: RecordedTest) -> tuple[list[str], list[ListedTest]]:
        """The files that the id names, and the declarations that fit it."""
        if found := self._in_python(test):
            return [], found
        named = [name for name in (test.file, test.classname, *test.suites) if language_of(name)]
        files = self._files(named[0].replace("\\", "/")) if named else []
        if named and not files:
            return [], []
        titles = [title_of(test), f"{test.classname} {test.name}", _PROJECT.sub("", test.name)]
        for title in map(_plain, titles):
            exact = self._by_title.get(title, [])
            if found := [each for each in exact if not files or each.path in files]:
                return files, found
        title = _plain(titles[0])
        return files, [
            each
            for parts, each in self._templates
            if (not files or each.path in files) and fills(parts, title)
        ]

    def _in_python(self, test: RecordedTest) -> list[ListedTest]:
        function = test.name.partition("[")[0]
        dotted = f".{test.classname}.{function}"
        spelled = [(_dotted(each), each) for each in self._by_function.get(function, ())]
        # The runner's root may lie below or above the project's.
        return [each for name, each in spelled if name == dotted] or [
            each for name, each in spelled if name.endswith(dotted) or dotted.endswith(name)
        ]

    def _files(self, name: str) -> list[str]:
        if name in self._tests:
            return [name]
        rooted = "/" + name.removeprefix("./")
        return [p for p in self._tests if f"/{p}".endswith(rooted) or rooted.endswith(f"/{p}")]

    @cached_property
    def _by_function(self) -> dict[str, list[ListedTest]]:
        found = defaultdict(list)
        for path, tests in self._tests.items():
            for test in tests if path.endswith(".py") else ():
                found[test.name.replace("::", ".").rpartition(".")[2]].append(test)
        return found

    @cached_property
    def _by_title(self) -> dict[str, list[ListedTest]]:
        found = defaultdict(list)
        for path, tests in self._tests.items():
            for test in () if path.endswith(".py") else tests:
                found[_plain(test.name)].append(test)
        return found

    @cached_property
    def _templates(self) -> list[tuple[list[str], ListedTest]]:
        """The fixed parts of each title that is filled in at run time."""
        split = ((_PLACEHOLDER.split(title), tests) for title, tests in self._by_title.items())
        return [
            (parts, test)
            for parts, tests in split
            if len(parts) > 1 and "".join(parts).strip()
            for test in tests
        ]


def _plain(title: str) -> str:
    return _SEPARATOR.sub(" ", title).strip()


def _dotted(test: ListedTest) -> str:
    return f".{test.path.removesuffix('.py').replace('/', '.')}.{test.name.replace('::', '.')}"
