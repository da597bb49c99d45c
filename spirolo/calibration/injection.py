"""Plants defects in real tests, and counts how many a rule reports."""

from __future__ import annotations

import re
from collections import Counter
from random import Random
from typing import NamedTuple

from spirolo.calibration.defects import Injector
from spirolo.calibration.editing.document import CannotEditError, open_document
from spirolo.calibration.ledger import Plant
from spirolo.calibration.manifest import Repository
from spirolo.engine.analyze import analyze
from spirolo.model.errors import UnreadableError
from spirolo.project.files import FileSource

_TEST_FILES = {
    "python": re.compile(r"(^|/)test_\w+\.py$"),
    "javascript": re.compile(r"\.(test|spec)\.[cm]?[jt]sx?$"),
}
_MAY_NOT_RUN = re.compile(r"skip|xfail|\.only\b|\bx(it|describe)\b", re.IGNORECASE)
_PER_REPOSITORY = 4
_FILES_TRIED = 25
_LARGEST_FILE = 30_000


class _Planted(NamedTuple):
    kind: str
    text: str
    first_line: int
    last_line: int


class _Overlay:
    def __init__(self, source: FileSource, changed: dict[str, _Planted]) -> None:
        self._source = source
        self._changed = changed
        self.identity = source.identity

    def paths(self) -> list[str]:
        return self._source.paths()

    def read(self, path: str) -> bytes:
        return (
            self._changed[path].text.encode() if path in self._changed else self._source.read(path)
        )


class Injection:
    """Sites are picked by a seed and by their form, never by asking the rule."""

    def __init__(self, rule: str, language: str, injectors: dict[str, Injector], seed: int) -> None:
        self.plants: list[Plant] = []
        self._rule = rule
        self._language = language
        self._injectors = injectors
        self._seed = seed
        self._planted: Counter[str] = Counter()

    def plant_in(self, repository: Repository, source: FileSource) -> int:
        random = Random(f"{self._seed} {repository.name}")
        paths = sorted(p for p in source.paths() if _TEST_FILES[self._language].search(p))
        changed: dict[str, _Planted] = {}
        for path in random.sample(paths, min(len(paths), _FILES_TRIED)):
            if len(changed) < _PER_REPOSITORY and (planted := self._plant(path, source, random)):
                changed[path] = planted
        if changed:
            before, after = (self._lines(s, changed) for s in (source, _Overlay(source, changed)))
            for path, (kind, _, first, last) in changed.items():
                is_there = any(first <= line <= last for line in after[path])
                caught = is_there and len(after[path]) > len(before[path])
                self.plants.append(
                    Plant(repository.name, repository.commit, path, first, kind, caught)
                )
        return len(changed)

    def _plant(self, path: str, source: FileSource, random: Random) -> _Planted | None:
        """Of the kinds that fit the file, the one planted least so far."""
        try:
            text = source.read(path).decode("utf-8-sig").replace("\r\n", "\n")
            if len(text) > _LARGEST_FILE or _MAY_NOT_RUN.search(text):
                return None
            document = open_document(path, text)
            for kind in sorted(self._injectors, key=self._planted.__getitem__):
                if edits := [
                    e for test in document.tests for e in self._injectors[kind](document, test)
                ]:
                    edit = random.choice(edits)
                    edited = document.edited([edit])
                    self._planted[kind] += 1
                    # The editor may have put a line at the top.
                    start = edited.index(edit.text + text[edit.end :][:200], edit.start)
                    first = edited.count("\n", 0, start) + 1
                    return _Planted(kind, edited, first, first + edit.text.count("\n"))
        except (UnreadableError, UnicodeDecodeError, CannotEditError, RecursionError):
            pass
        return None

    def _lines(self, source: FileSource, changed: dict[str, _Planted]) -> dict[str, list[int]]:
        findings = analyze(source, is_excluded=lambda path: path not in changed, jobs=1).findings
        own = [finding for finding in findings if finding.rule == self._rule]
        return {path: [f.span.line for f in own if f.path == path] for path in changed}
