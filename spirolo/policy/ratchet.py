"""The entries of a baseline after `ratchet` or `waive`."""

from __future__ import annotations

from collections.abc import Mapping
from typing import NamedTuple

from spirolo.model.analysis import Analysis, Finding, is_within
from spirolo.policy.acceptance import Acceptance
from spirolo.policy.baseline import Entry
from spirolo.policy.config import Config


class Revision(NamedTuple):
    entries: list[Entry]
    added: int
    dropped: int


def unaccepted(analysis: Analysis, acceptance: Acceptance, config: Config) -> list[Finding]:
    """All that nothing covers, in every tier."""
    return [
        finding
        for finding in analysis.findings
        if finding.id not in acceptance.excuses
        and config.level(finding.rule, finding.path) != "off"
    ]


def revised(
    analysis: Analysis,
    acceptance: Acceptance,
    reasons: Mapping[str, str],
    pruned: tuple[str, ...],
) -> Revision:
    """`reasons` has the findings to accept, by id. Ended entries go if they lie in `pruned`.

    An entry that has followed its file is stored at the new place.
    """
    wanted = {**{key: entry.reason for key, entry in acceptance.entries.items()}, **reasons}
    live = [
        Entry.of(finding, analysis.anchors[finding.id], wanted[finding.id])
        for finding in analysis.findings
        if finding.id in wanted
    ]
    ended = [entry for entry in acceptance.ended if not is_within(entry.path, pruned)]
    return Revision(
        [*live, *ended, *acceptance.unjudged],
        len(live) - len(acceptance.entries),
        len(acceptance.ended) - len(ended),
    )
