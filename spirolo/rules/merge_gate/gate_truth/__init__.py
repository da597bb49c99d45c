"""CI stays green when tests fail, or enforces less than it appears to."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING

from spirolo.model.rule import Lacking, Rule, Seen, Surveyed

if TYPE_CHECKING:
    from spirolo.project.survey import Survey


def survey(whole: Survey) -> Iterator[Surveyed]:
    launches = whole.project.launches
    if not launches.jobs:
        yield Lacking(
            "ci", "no GitHub Actions workflow or `.gitlab-ci.yml` was found under the root"
        )
        return
    # These take time to import, and only a project with CI needs them.
    from spirolo.rules.merge_gate.gate_truth import (
        empty_run,
        fates,
        lost_failure,
        summary_job,
        thresholds,
        unfollowed,
        unrun_suite,
    )

    every = fates.of_every_call(whole.project)
    yield from (Seen("ci", fate.trace.job.workflow) for fate in every)
    yield from unfollowed.listed(launches)
    for kind in (lost_failure, empty_run, summary_job, thresholds, unrun_suite):
        yield from kind.find(whole, every)


RULE = Rule(
    id="gate-truth",
    family="merge-gate",
    languages=("ci",),
    own_severity="warn",
    summary="CI stays green when tests fail, or enforces less than it appears to.",
    kinds=(
        "ignored-failure", "piped", "overwritten-status", "background", "runner-script",
        "tolerated-failure", "empty-run", "skipped-summary", "blind-summary", "unapplied-threshold",
        "unrun-suite",
    ),
    kinds_by_name=("unapplied-threshold", "unrun-suite"),
    survey=survey,
    subject="test command",
)  # fmt: skip
