"""What the tests load: surely, by imports, or perhaps, in some other way.

Imports are followed only as far as a question needs, the likeliest first.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from functools import cache, cached_property
from itertools import islice

from spirolo.project.files import folder_of, or_empty
from spirolo.project.survey import Survey
from spirolo.rules.health.untested_hotspot import outside_tests, sources
from spirolo.rules.health.untested_hotspot.javascript_links import JavaScriptLinks
from spirolo.rules.health.untested_hotspot.links import Lead, Links, name_of
from spirolo.rules.health.untested_hotspot.python_links import PythonLinks

_NEAR_FILES = 30


class Reach:
    def __init__(self, survey: Survey) -> None:
        self._survey = survey
        self._searches: dict[bool, _Search] = {}
        # Unlike `Files.text`, it takes any encoding, and names no file as broken.
        raw = survey.project.files.raw
        self._text = cache(lambda path: or_empty(raw, path).decode(errors="replace"))

    def has_met(self, path: str) -> bool:
        """An earlier search came across it. This costs nothing."""
        return any(path in search.met for search in self._searches.values())

    def is_imported(self, path: str) -> bool:
        search = self._search_for(path)
        # With an end-to-end suite no finding can follow, so a long search would be wasted.
        return search.finds_nearby(path) or (not self._end_to_end and search.finds(path))

    def doubt(self, path: str) -> str:
        """Why a test may reach a file that none was seen to import."""
        if self._end_to_end:
            return f"an end-to-end suite may run it: see {self._end_to_end}"
        if driver := self._driver:
            return f"a test drives a browser, and may run it: see {driver}"
        return self._search_for(path).doubt(path)

    def _search_for(self, path: str) -> _Search:
        is_python = path.endswith(".py")
        if is_python not in self._searches:
            links = (PythonLinks if is_python else JavaScriptLinks)(self._survey, self._text)
            tests = [test for test in self._test_code if test.endswith(links.suffixes)]
            self._searches[is_python] = _Search(links, tests, lambda: self._starter)
        return self._searches[is_python]

    @cached_property
    def _test_code(self) -> list[str]:
        declaring = self._survey.tests
        return [
            p for p in self._survey.project.files.paths if p in declaring or sources.is_test_code(p)
        ]

    @cached_property
    def _end_to_end(self) -> str:
        return outside_tests.end_to_end_suite(self._survey)

    @cached_property
    def _driver(self) -> str:
        return outside_tests.browser_driver(self._test_code, self._text)

    @cached_property
    def _starter(self) -> str:
        return outside_tests.program_starter(self._test_code, self._text)


class _Search:
    def __init__(self, links: Links, tests: list[str], starter: Callable[[], str]) -> None:
        self.met = set(tests)
        self._links = links
        self._unread = dict.fromkeys(tests)
        self._doubts: dict[str, str] = {}
        self._leads = self._perhaps_loaded(starter)

    def finds_nearby(self, path: str) -> bool:
        """Through the files that are named like it or its folder, or lie beside it."""
        folder = folder_of(path)
        budget = _NEAR_FILES
        for hint in (name_of(path), folder, name_of(folder[:-1])):
            while budget and (near := list(islice((p for p in self._unread if hint in p), budget))):
                for each in near:
                    budget -= 1
                    self._read(each)
                    if path in self.met:
                        return True
        return path in self.met

    def finds(self, path: str) -> bool:
        while self._unread and path not in self.met:
            self._read(next(reversed(self._unread)))
        return path in self.met

    def doubt(self, path: str) -> str:
        """Why the file may be loaded after all. Every import has been followed by now."""
        while path not in self._doubts and (lead := next(self._leads, None)):
            self._doubts[lead[0]] = lead[1]
        return self._doubts.get(path, "")

    def _perhaps_loaded(self, starter: Callable[[], str]) -> Iterator[Lead]:
        """Each file once. What a doubtful file imports comes next, as that is cheap to follow."""
        seen = set(self.met)
        queue = [(path, "") for path in sorted(seen)]

        def followed(leads: Iterable[Lead]) -> Iterator[Lead]:
            for first, reason in leads:
                pending = [first]
                while pending:
                    if (path := pending.pop()) not in seen:
                        seen.add(path)
                        queue.append((path, reason))
                        yield path, reason
                        pending += self._links.imported(path)

        yield from followed(self._links.by_convention())
        if test := starter():
            reason = f"{test} starts or calls a program, which may load it"
            yield from followed((path, reason) for path in self._links.programs())
        for path, earlier in queue:
            leads = self._links.perhaps_loaded(path)
            yield from followed((other, earlier or reason) for other, reason in leads)

    def _read(self, path: str) -> None:
        del self._unread[path]
        fresh = [other for other in self._links.imported(path) if other not in self.met]
        self.met.update(fresh)
        self._unread.update(dict.fromkeys(fresh))
