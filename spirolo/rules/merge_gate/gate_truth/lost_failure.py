"""Test commands whose failure does not turn CI red."""

from __future__ import annotations

from collections.abc import Iterator

from msgspec import Struct

from spirolo.model.analysis import Related
from spirolo.model.rule import Defect, Surveyed, Unsure
from spirolo.project.ci.jobs import GITLAB_FILE, Tolerance
from spirolo.project.files import Files
from spirolo.project.shell.scenario import Loss
from spirolo.project.survey import Survey
from spirolo.rules.merge_gate.gate_truth import aftermath, intent
from spirolo.rules.merge_gate.gate_truth.fates import Fate

# The kind, how the failure is lost, and what to change.
_WORDING = {
    "fallback": (
        "ignored-failure",
        "`{detail}` takes the place of its failure",
        "Remove the fallback, or end it with `exit 1`.",
    ),
    "condition": (
        "ignored-failure",
        "its status only picks a branch, and none fails",
        "End the branch for a failure with `exit 1`.",
    ),
    "ignored": ("ignored-failure", "{detail} ignores its status", "Remove {detail}."),
    "substitution": (
        "ignored-failure",
        "the status of a command substitution is dropped here",
        "Assign its output in a statement of its own.",
    ),
    "pipe": (
        "piped",
        "a pipe without `pipefail` has the status of `{detail}`",
        "Put `set -o pipefail` before it in bash, or `shell: bash` on a GitHub step.",
    ),
    "and-list": (
        "overwritten-status",
        "`-e` does not stop at the left side of `&&`, and `{detail}` runs next",
        "Put each command of the list on its own line.",
    ),
    "no-errexit": (
        "overwritten-status",
        "the shell goes on to `{detail}`, and ends with a later status",
        "Use `set -e` or `&&`, or keep `$?` and exit with it.",
    ),
    "powershell": (
        "overwritten-status",
        "PowerShell keeps only the last program's status, and `{detail}` runs next",
        "Give the tests a step of their own, or set `shell: bash`.",
    ),
    "background": (
        "background",
        "it runs in the background, and nothing takes its status",
        "Run it in the foreground, or `wait` for its process id.",
    ),
    "script": ("runner-script", "the script drops the result", "Exit with the runner's status."),
}


def find(survey: Survey, every: list[Fate]) -> Iterator[Surveyed]:
    files = survey.project.files
    # One line may lose the failures of many commands, and gets one verdict.
    verdicts: dict[tuple[str, int], Defect | Unsure] = {}
    for fate in every:
        cause = fate.loss or fate.tolerance
        if cause is None and fate.step == "fails":
            continue
        place = cause.place if cause else fate.trace.step.hops[-1]
        key = place.path, place.line
        if isinstance(verdicts.get(key), Defect) or intent.is_meant_to_be_soft(fate, place, files):
            continue
        if verdict := _judge(fate, cause, every, survey):
            verdicts[key] = verdict
    yield from verdicts.values()


def _judge(
    fate: Fate, cause: Loss | Tolerance | None, every: list[Fate], survey: Survey
) -> Defect | Unsure | None:
    if fate.tolerance and fate.tolerance.is_computed:
        is_one_leg = any(o.gates and o.trace.step.hops == fate.trace.step.hops for o in every)
        if is_one_leg or intent.is_gated_elsewhere(fate, every, survey):
            return None
        return _unsure(fate, f"`{fate.tolerance.place.label}` is computed, and may hide a failure")
    if cause is None:
        return _unsure(fate, "whether the step fails depends on something that is not known")
    is_gated = intent.is_gated_elsewhere(fate, every, survey)
    sequel = "fails" if is_gated else aftermath.of(fate, survey.project)
    if sequel == "fails":
        return None
    if sequel == "may-fail":
        return _unsure(fate, "the step passes when its tests fail, but a later one may judge them")
    if is_gated is None:
        return _unsure(fate, "the step passes when its tests fail, but another may run them too")
    return _defect(fate, cause, survey.project.files)


class _Account(Struct, frozen=True):
    kind: str
    message: str
    remedy: str
    also: Related | None = None


def _defect(fate: Fate, cause: Loss | Tolerance, files: Files) -> Defect:
    place, job = cause.place, fate.trace.job
    account = _of_loss(fate, cause) if isinstance(cause, Loss) else _of_tolerance(fate, files)
    related = {(hop.path, hop.line): hop for hop in (*fate.call.hops, account.also) if hop}
    related.pop((place.path, place.line), None)
    owner = f"{job.id} {fate.trace.step.title}" if place.path == job.place.path else ""
    return Defect(
        account.kind,
        "ci",
        place.path,
        files.line_span(place.path, place.line),
        f"{owner} {place.label}",
        account.message,
        account.remedy,
        tuple(related.values()),
    )


def _of_loss(fate: Fate, loss: Loss) -> _Account:
    kind, how, remedy = (text.format(detail=loss.detail) for text in _WORDING[loss.kind])
    message = f"{fate.trace.job.place.label} stays green when {fate.call.runner} fails: {how}"
    return _Account(kind, message, remedy, loss.cause if loss.kind == "no-errexit" else None)


def _of_tolerance(fate: Fate, files: Files) -> _Account:
    kind, job, runner = "tolerated-failure", fate.trace.job, fate.call.runner
    if job.workflow == GITLAB_FILE:
        message = f"the pipeline passes when {runner} fails in {job.place.label}"
        return _Account(kind, message, "Remove `allow_failure`.")
    if not fate.trace.step.tolerance:
        message = f"the jobs that need {job.place.label} see it succeed when {runner} fails"
        remedy = "Remove `continue-on-error`. To let other legs finish, use `fail-fast: false`."
        return _Account(kind, message, remedy)
    message = f"{job.place.label} stays green when {runner} fails: `continue-on-error` lets it pass"
    if reader := aftermath.reader_of_conclusion(fate, files):
        message += ", and makes the `conclusion` that is checked later `success`"
        return _Account(kind, message, "Check the step's `outcome` instead.", reader)
    remedy = "Remove `continue-on-error`, or fail a later step on this one's `outcome`."
    return _Account(kind, f"{message}, and nothing checks it later", remedy)


def _unsure(fate: Fate, reason: str) -> Unsure:
    place = fate.trace.step.hops[-1]
    return Unsure("ci", place.path, place.line, f"{fate.trace.job.id}: {place.label}", reason)
