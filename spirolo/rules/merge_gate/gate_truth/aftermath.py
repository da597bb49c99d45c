"""Whether something after a step may still fail because its tests did."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import Literal

from spirolo.model.analysis import Related
from spirolo.model.patterns import lazy_regex
from spirolo.project.ci.jobs import Results, Step
from spirolo.project.files import Files
from spirolo.project.launches import Launches
from spirolo.project.project import Project
from spirolo.project.shell.scenario import Scenario, explore
from spirolo.rules.merge_gate.gate_truth import intent, written
from spirolo.rules.merge_gate.gate_truth.fates import Fate

Sequel = Literal["fails", "may-fail", "passes"]
_JUDGES_REPORTS = lazy_regex(
    r"test-report|test-result|junit|ctrf|pytest-results|publish-.*test|trunk-io"
)
_FAILS_BY_DEFAULT = lazy_regex(
    r"dorny/test-reporter|publish-unit-test-result|junit-report|trunk-io"
)
_READS_RESULTS = lazy_regex(
    r"junit|result|report|summar|fail|status|exit[\W_]?code|outcome|verdict|verif|check|compar"
    r"|gate|\.(xml|log|json|txt|out|tap)\b",
    re.IGNORECASE,
)
_KEEPS_A_NOTE = lazy_regex(r"GITHUB_(ENV|OUTPUT)|::set-output|\btouch\b|\$\?|PIPESTATUS")
_MERGES_REPORTS = lazy_regex(r"--merge-?reports", re.IGNORECASE)
_SCRIPT_CAN_FAIL = lazy_regex(r"setFailed|\bthrow\b|\bexit\(|createCommitStatus|checks\.create")
_ONLY_TELLS = lazy_regex(r"comment|slack|discord|notif|mail|upload|github-script")
_CAN_FAIL = lazy_regex(r"\bexit +[1-9$\"]|setFailed")


def of(fate: Fate, project: Project) -> Sequel:
    sequels = set(_sequels(fate, project))
    return "fails" if "fails" in sequels else "may-fail" if "may-fail" in sequels else "passes"


def reader_of_conclusion(fate: Fate, files: Files) -> Related | None:
    """A later step that looks for the failure where a tolerated step never shows it."""
    readers = _readers(fate, "conclusion", files)
    return next((place.relabelled("this reads its `conclusion`") for place, _ in readers), None)


def of_action(step: Step) -> Sequel:
    action = step.action.lower()
    if "github-script" in action:
        can_fail = _SCRIPT_CAN_FAIL.search(step.inputs.get("script", ""))
        return "may-fail" if can_fail else "passes"
    if _FAILS_BY_DEFAULT.search(action):
        return "fails"  # Its options spare the job, but the check that it publishes is red.
    asked = {value.lower() for name, value in step.inputs.items() if "fail" in name.lower()}
    is_asked = _JUDGES_REPORTS.search(action) and asked - {"false", "nothing"}
    return "may-fail" if is_asked or action.startswith("./") else "passes"


def _sequels(fate: Fate, project: Project) -> Iterator[Sequel]:
    trace, launches = fate.trace, project.launches
    job, step = trace.job, trace.step
    tolerated = "" if fate.loss or not fate.tolerance else fate.tolerance.step
    has_note = bool(_KEEPS_A_NOTE.search(_text(step)))
    later = trace.leg.steps(Results(step=tolerated))[trace.position + 1 :]
    green = trace.leg.steps(Results())[trace.position + 1 :]
    for after, before in zip(later, green, strict=False):
        yield _of_step(after, before, launches, has_note=has_note)
    # A step that weighs this outcome against others lets it pass on purpose.
    for _, text in _readers(fate, "outcome", project.files) if tolerated else ():
        if _CAN_FAIL.search(text) or intent.says_soft(text):
            yield "fails"
    is_output = any(f"steps.{name}." in job.outputs for name in (step.id, tolerated))
    if is_output or (has_note and job.outputs):
        yield "may-fail"
    for other in launches.jobs:
        follows = other.workflow == job.workflow and job.id in other.needs
        if other.legs and (follows or "workflow_run" in other.triggers):
            steps = other.legs[0].steps(Results())
            if follows and any("download-artifact" in each.action for each in steps):
                yield from (_of_step(each, each, launches, has_note=has_note) for each in steps)
            elif any(of_action(each) == "fails" for each in steps):
                yield "may-fail"


def _of_step(step: Step, when_green: Step, launches: Launches, *, has_note: bool) -> Sequel:
    if step.runs is False or (step.tolerance and not step.tolerance.is_computed):
        return "passes"
    is_told = step != when_green
    script = step.inputs.get("script", "")
    text = " ".join((step.title, step.action, step.condition, _text(step), script))
    if not (is_told or has_note or _READS_RESULTS.search(text) or of_action(step) == "fails"):
        return "passes"
    if not step.scripts:
        may_judge = step.inputs != when_green.inputs and not _ONLY_TELLS.search(step.action)
        return "may-fail" if may_judge else of_action(step)
    is_rerun = when_green.runs is not True and (is_told or has_note)
    first = Scenario(fails=lambda call: is_rerun, has_failed=True)
    runs = list(explore(launches.runner_of(step), first))
    failures = {not run.status or bool(run.status.code) for run in runs}
    if failures == {True} and is_told:
        return "fails"
    merges = any(_MERGES_REPORTS.match(word) for c in first.others for word in c.words)
    return "may-fail" if True in failures or merges else "passes"


def _readers(fate: Fate, field: str, files: Files) -> Iterator[tuple[Related, str]]:
    """The later steps that name a field of the tolerated one, each with its text."""
    trace, name = fate.trace, fate.tolerance.step if fate.tolerance else ""
    wanted = re.compile(rf"steps\W+({re.escape(name)}|\*)\W+{field}")
    for later in trace.leg.steps(Results())[trace.position + 1 :] if name else ():
        text = written.block_at(later.hops[-1], files)
        if wanted.search(text):
            yield later.hops[-1], text


def _text(step: Step) -> str:
    return "\n".join(script.text for script in step.scripts)
