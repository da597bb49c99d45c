"""Applies tiers and configuration to an analysis. A pure function."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator
from functools import cache

from msgspec import Struct, structs

from spirolo.model.analysis import Analysis, Finding
from spirolo.model.records import Language
from spirolo.model.rule import Severity
from spirolo.model.wording import counted
from spirolo.policy import gating
from spirolo.policy.acceptance import Acceptance, Excuse
from spirolo.policy.config import Config
from spirolo.policy.outcomes import Outcome, outcome_of
from spirolo.rules.catalog import RULES
from spirolo.trust.status import Row, StatusTable


class View(Struct, frozen=True):
    """What the user asked to see. It never changes a severity."""

    everything: bool = False
    rules: tuple[str, ...] = ()
    paths: tuple[str, ...] = ("",)
    """Only these are judged, so they do bear on the exit code."""


class Graded(Struct, frozen=True):
    finding: Finding
    row: Row
    severity: Severity
    excuse: Excuse | None = None


class Judgement(Struct, frozen=True):
    analysis: Analysis
    view: View
    shown: list[Graded]
    left_out: list[Graded]
    accepted: list[Graded]
    """Those with an excuse. They are neither shown nor gating."""
    outcomes: list[Outcome]
    notes: list[str]
    gating: int
    gating_rule_crashed: bool
    status_digest: str
    config_digest: str


def judge(
    analysis: Analysis, table: StatusTable, config: Config, view: View, acceptance: Acceptance
) -> Judgement:
    analysis = analysis.within(view.paths)
    undecided = [u for u in analysis.undecided if config.level(u.rule, u.path) != "off"]
    crashes = [c for c in analysis.crashes if config.level(c.rule, c.path) != "off"]
    analysis = structs.replace(analysis, undecided=undecided, crashes=crashes)
    every = list(graded(analysis.findings, table, config, acceptance))
    unaccepted = [item for item in every if not item.excuse]
    counts = Counter((item.row.rule, item.row.language) for item in every)
    passed_over = (*analysis.unread, *analysis.not_tested, *analysis.samples)
    present: set[Language] = {
        "ci",
        *analysis.tests,
        *(f.language for f in analysis.findings),
        *(f.language for f in passed_over),
        *(u.language for u in undecided),
    }
    tests = {name: Counter(t.path for t in analysis.tests.get(name, ())) for name in present}
    outcomes = [
        outcome_of(
            table.row(rule.id, language),
            counts[rule.id, language],
            tests[language],
            analysis,
            config,
        )
        for rule in RULES.values()
        for language in rule.languages
        if language in present
    ]
    crash_severities = (
        gating.severity(RULES[c.rule], table.row(c.rule, c.language), config.level(c.rule, c.path))
        for c in analysis.crashes
    )
    return Judgement(
        analysis,
        view,
        [item for item in unaccepted if is_shown(item, view)],
        [item for item in unaccepted if not is_shown(item, view)],
        [item for item in every if item.excuse],
        outcomes,
        [*_notes(analysis, table, config), *acceptance.notes(view.paths)],
        sum(gating.gates(item.severity) for item in unaccepted),
        any(map(gating.gates, crash_severities)),
        table.digest,
        config.digest,
    )


def graded(
    findings: list[Finding], table: StatusTable, config: Config, acceptance: Acceptance
) -> Iterator[Graded]:
    row_of = cache(table.row)
    for finding in findings:
        row = row_of(finding.rule, finding.language)
        level = config.level(finding.rule, finding.path)
        if severity := gating.severity(RULES[finding.rule], row, level):
            yield Graded(finding, row, severity, acceptance.excuses.get(finding.id))


def is_shown(item: Graded, view: View) -> bool:
    """What fails the run is always shown."""
    if gating.gates(item.severity):
        return True
    if view.rules:
        return item.finding.rule in view.rules
    return view.everything or item.row.tier in ("proven", "advisory")


def _notes(analysis: Analysis, table: StatusTable, config: Config) -> Iterator[str]:
    for rule in RULES.values():
        if note := gating.unapplied_note(rule, table, config):
            yield note
    for runner, files in sorted(Counter(file.reason for file in analysis.not_tested).items()):
        yield f"not-tested: {counted(files, 'file')} of {runner}, a runner that is not supported"
    if samples := analysis.samples:
        where = f"{counted(len(samples), 'file')}, such as {samples[0].path}"
        yield f"not judged: sample, vendored or generated tests in {where}"
    for rule_id in RULES:
        if crashes := [crash for crash in analysis.crashes if crash.rule == rule_id]:
            others = f" and {counted(len(crashes) - 1, 'more file')}" if crashes[1:] else ""
            yield f"{rule_id} did not finish on {crashes[0].path}{others}: {crashes[0].reason}"
    if not analysis.tests:
        yield "no test was found in the given paths; ignored and excluded files are not judged"
