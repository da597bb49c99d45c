"""Which findings a comment, the baseline or the merge base accounts for."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator
from typing import Literal, NamedTuple

from spirolo.model.acceptance import IgnoreComment
from spirolo.model.analysis import WHOLE_PROJECT, Analysis, Finding, is_within
from spirolo.model.wording import counted, nearest
from spirolo.policy import matching
from spirolo.policy.baseline import Entry
from spirolo.policy.config import Config
from spirolo.rules.catalog import RULES

Means = Literal["comment", "waiver", "baseline", "merge-base"]
_NAMED = 10


class Excuse(NamedTuple):
    by: Means
    reason: str = ""


class Idle(NamedTuple):
    """A comment that covers nothing."""

    path: str
    line: int
    why: str


class Acceptance(NamedTuple):
    excuses: dict[str, Excuse]
    """By finding id."""
    entries: dict[str, Entry]
    """By finding id, the entry that covers it."""
    ended: tuple[Entry, ...]
    unjudged: tuple[Entry, ...]
    """Entries of which this run cannot tell whether they have ended."""
    idle: tuple[Idle, ...]

    def notes(self, paths: tuple[str, ...]) -> Iterator[str]:
        idle = [comment for comment in self.idle if is_within(comment.path, paths)]
        for path, line, why in idle[:_NAMED]:
            yield f"the ignore comment at {path}:{line} {why}"
        if idle[_NAMED:]:
            yield f"{counted(len(idle) - _NAMED, 'more ignore comment')} cover nothing"
        if ended := [entry for entry in self.ended if is_within(entry.path, paths)]:
            amount = (
                "1 baseline entry has"
                if len(ended) == 1
                else f"{len(ended):,} baseline entries have"
            )
            example = f"{'such as ' if ended[1:] else ''}{ended[0].rule} in {ended[0].path}"
            yield f"{amount} ended ({example}); `spirolo ratchet --prune` drops what has ended"


def accept(analysis: Analysis, entries: list[Entry], config: Config) -> Acceptance:
    """Over the whole project, so that a file is treated alike when it is checked alone."""
    older = matching.also_in(analysis.before, analysis) if analysis.before else ()
    excuses = dict.fromkeys(older, Excuse("merge-base"))
    covering, loose = matching.with_entries(analysis, entries) if entries else ({}, [])
    for finding_id, entry in covering.items():
        excuses[finding_id] = Excuse("waiver" if entry.reason else "baseline", entry.reason)
    idle = tuple(_apply_comments(analysis, excuses))
    gaps = _Gaps(analysis, config)
    ended = tuple(sorted(entry for entry in loose if not gaps.hide(entry)))
    return Acceptance(excuses, covering, ended, tuple(filter(gaps.hide, loose)), idle)


def _apply_comments(analysis: Analysis, excuses: dict[str, Excuse]) -> Iterator[Idle]:
    by_place: dict[tuple[str, str], list[Finding]] = defaultdict(list)
    for finding in analysis.findings if analysis.comments else ():
        by_place[finding.path, finding.rule].append(finding)
    for path, comments in sorted(analysis.comments.items()):
        for comment in comments:
            if flaw := _flaw(comment):
                yield Idle(path, comment.line, flaw)
                continue
            lines = range(comment.first_line, comment.last_line + 1)
            for rule in comment.rules:
                covered = [f.id for f in by_place[path, rule] if f.span.line in lines]
                excuses.update(dict.fromkeys(covered, Excuse("comment", comment.reason)))
                if rule not in RULES:
                    why = f"names the unknown rule `{rule}`; {nearest(rule, list(RULES))}"
                    yield Idle(path, comment.line, why)
                elif not covered:
                    yield Idle(path, comment.line, f"is unused: it covers no finding of {rule}")


def _flaw(comment: IgnoreComment) -> str | None:
    if not comment.rules:
        return "names no rule, so it covers nothing; write `spirolo: ignore[RULE] reason`"
    return None if comment.reason else "has no reason, so it covers nothing"


class _Gaps:
    """What the run did not judge. An entry there may still be needed."""

    def __init__(self, analysis: Analysis, config: Config) -> None:
        self._config = config
        self._unread = tuple({file.path for file in analysis.unread})
        self._lacking = {rule for rule, _ in analysis.lacking}
        self._undecided = {(u.rule, u.path, u.test) for u in analysis.undecided}

    def hide(self, entry: Entry) -> bool:
        rule, path = entry.rule, entry.path
        places = ((rule, path, entry.name), (rule, path, None), (rule, WHOLE_PROJECT, None))
        return (
            rule not in RULES
            or rule in self._lacking
            or path.startswith("../")
            or is_within(path, self._unread)
            or self._config.is_excluded(path)
            or not self._undecided.isdisjoint(places)
        )
