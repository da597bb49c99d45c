"""Pairs today's findings with earlier ones: a baseline's entries, or those of a merge base."""

from __future__ import annotations

from collections import defaultdict, deque
from collections.abc import Callable, Hashable

from spirolo.model.analysis import Analysis
from spirolo.policy.baseline import Entry

_Key = Callable[[Entry], Hashable]


def with_entries(analysis: Analysis, entries: list[Entry]) -> tuple[dict[str, Entry], list[Entry]]:
    """By finding id the entry that covers it, and the entries that cover none.

    An entry follows its test or file only once that is gone, so that a copy is never covered.
    """
    pairing = _Pairing(analysis, entries)
    pairing.pair(lambda e: (e.path, e.rule, e.kind, e.name, e.code))
    pairing.pair(lambda e: (e.path, e.rule, e.kind, e.code, bool(e.file)), pairing.has_left)
    pairing.pair(lambda e: (e.rule, e.kind, e.code, e.file), pairing.has_left)
    return pairing.paired, pairing.unpaired


def also_in(before: Analysis, analysis: Analysis) -> set[str]:
    """The ids of the findings that `before` has too. Here an edit to their test does not count."""
    pairing = _Pairing(analysis, _entries(before))
    pairing.pair(lambda e: (e.path, e.rule, e.kind, e.name, e.code))
    pairing.pair(lambda e: (e.rule, e.kind, e.code, e.file), pairing.has_left)
    # From here on, only the subject is compared, and not the code around it.
    subjects = {
        Entry.of(f, a.anchors[f.id]): f.subject for a in (before, analysis) for f in a.findings
    }
    pairing.pair(lambda e: (e.path, e.rule, e.kind, e.name, subjects[e]))
    moved = analysis.paths ^ before.paths
    pairing.pair(
        lambda e: (e.rule, e.kind, e.name, subjects[e], e.path in moved),
        lambda e: bool(e.name) and e.path in moved,
    )
    return set(pairing.paired)


def _entries(analysis: Analysis) -> list[Entry]:
    return [Entry.of(finding, analysis.anchors[finding.id]) for finding in analysis.findings]


class _Pairing:
    def __init__(self, analysis: Analysis, earlier: list[Entry]) -> None:
        self.paired: dict[str, Entry] = {}
        self.unpaired = earlier
        self._today = dict(zip((f.id for f in analysis.findings), _entries(analysis), strict=True))
        self._paths = analysis.paths
        self._unread = {file.path for file in analysis.unread}
        self._tests = analysis.declared

    def has_left(self, entry: Entry) -> bool:
        if entry.path not in self._paths:
            return not entry.path.startswith("../")
        is_known = entry.path in self._tests and entry.path not in self._unread
        return is_known and not entry.file and entry.name not in self._tests[entry.path]

    def pair(self, key: _Key, applies: Callable[[Entry], bool] = lambda entry: True) -> None:
        waiting: dict[Hashable, deque[Entry]] = defaultdict(deque)
        others: list[Entry] = []
        for entry in self.unpaired:
            (waiting[key(entry)] if applies(entry) else others).append(entry)
        for finding_id, today in self._today.items():
            if finding_id not in self.paired and (alike := waiting.get(key(today))):
                self.paired[finding_id] = alike.popleft()
        self.unpaired = [*others, *(entry for alike in waiting.values() for entry in alike)]
