"""A job that stands for others in branch protection, and does not fail when they do."""

from __future__ import annotations

import re
from collections.abc import Iterator

from msgspec.structs import replace

from spirolo.model.patterns import lazy_regex
from spirolo.model.rule import Defect, Surveyed, Unsure
from spirolo.project.ci.jobs import Job, Results, Step
from spirolo.project.launches import Launches
from spirolo.project.shell.scenario import Scenario, explore
from spirolo.project.survey import Survey
from spirolo.rules.merge_gate.gate_truth import aftermath, intent, written
from spirolo.rules.merge_gate.gate_truth.fates import Fate

_NAMED_AS_A_GATE = lazy_regex(
    r"(?<![a-z])(gate\w*|required|success\w*|succeeded|pass\w*|green|ok|mergeable)(?![a-z])"
    r"|branch.protection|ready.to.merge",
    re.IGNORECASE,
)
_NAMED_AS_A_SUMMARY = lazy_regex(
    r"(?<![a-z])(all|ci|tests?|status|checks?|done|complete\w*|conclusion|results?|finish\w*)"
    r"(?![a-z])",
    re.IGNORECASE,
)
_SAID_TO_BE_REQUIRED = lazy_regex(r"required|branch.protection|ruleset", re.IGNORECASE)
_HAS_ANOTHER_JOB = lazy_regex(
    r"notif|slack|comment|report|deploy|release|publish|clean|skip|badge", re.IGNORECASE
)
_FOR_SOME_RUNS = lazy_regex(r"outputs|github\.(ref|actor|head_ref)|push|schedule|inputs|label")
_IDLE_ACTION = lazy_regex(r"actions/checkout|harden-runner|alls-green")
_JUDGING_ACTION = lazy_regex(r"workflow-conclusion|required-check|status-check|needs")
_PLUMBING = ("jq", "grep", "cat", "tee", "sleep", "date", "tr", "sed")


def find(survey: Survey, every: list[Fate]) -> Iterator[Surveyed]:
    launches = survey.project.launches
    testing = {(fate.trace.job.workflow, fate.trace.job.id) for fate in every if fate.gates}
    for path in dict.fromkeys(workflow for workflow, _ in sorted(testing)):
        jobs = [job for job in launches.jobs if job.workflow == path]
        workflow = _Workflow(jobs, {name for home, name in testing if home == path}, survey)
        for job in jobs:
            if _is_summary(job, launches) and (defect := workflow.judge(job)):
                if sign := workflow.sign_of_purpose(job, defect):
                    reason = f"{defect.message}, perhaps on purpose: {sign}"
                    yield Unsure("ci", defect.path, job.place.line, None, reason)
                else:
                    yield defect


class _Workflow:
    def __init__(self, jobs: list[Job], testing: set[str], survey: Survey) -> None:
        self._jobs = {job.id: job for job in jobs}
        self._testing = testing
        self._files = survey.project.files
        self._launches = survey.project.launches

    def judge(self, job: Job) -> Defect | None:
        above = self._ancestors(job)
        able_to_fail = (name for name in above if not self._is_soft(self._jobs[name]))
        in_order = sorted(able_to_fail, key=lambda name: name not in self._testing)
        outcomes = {name: self._after_failure_of(name, above) for name in in_order}
        # Only a failure of the tests, or one that keeps them from running, matters.
        relevant = {n: r for n, r in outcomes.items() if not self._testing.isdisjoint(r.jobs)}
        remarks = written.comments_at(job.place, self._files)
        if not relevant or intent.says_soft(f"{job.title} {remarks}"):
            return None
        is_a_gate = _NAMED_AS_A_GATE.search(f"{job.title} {remarks}") is not None
        for name, results in relevant.items():
            if job.runs(results) is False:
                return self._skipped(job, name, results, is_a_gate=is_a_gate)
        missed = [name for name, results in outcomes.items() if self._passes(job, results)]
        can_fail = len(missed) < len(outcomes)
        # One that never fails and writes a summary, or has no gate's name, only reports.
        if not can_fail and (not is_a_gate or _writes_a_summary(job)):
            return None
        for name in filter(relevant.__contains__, missed):
            is_excused = can_fail and _is_let_pass(name, job)
            if not is_excused and not self._is_caught_by_another(job, relevant[name]):
                return self._blind(job, name)
        return None

    def sign_of_purpose(self, job: Job, defect: Defect) -> str | None:
        """That the job is there for something other than to stand for the tests."""
        text = written.block_at(job.place, self._files)
        inside = written.comments_in(text)
        if intent.says_soft(inside):
            return "a comment in it lets a failure pass"
        remarks = (written.comments_at(job.place, self._files), inside)
        is_required = any(map(_SAID_TO_BE_REQUIRED.search, (job.title, *remarks)))
        if is_required or defect.kind != "skipped-summary":
            return None
        others = self._jobs.values()
        if any(job.id in other.needs for other in others):
            return "a later job waits for it"
        if re.search(r"^\s+environment:", text, re.MULTILINE):
            return "it waits for an environment's approval"
        if _writes_a_summary(job):
            return "it writes a report"
        has_twin = any(
            other is not job
            and set(other.needs) == set(job.needs)
            and re.search(r"(?<!!)failure\(\)", other.condition)
            and not _HAS_ANOTHER_JOB.search(other.title)
            for other in others
        )
        return "another job takes its place on a failure" if has_twin else None

    def _is_soft(self, job: Job) -> bool:
        """Later jobs see a tolerated one succeed."""
        is_tolerated = bool(job.legs) and all(leg.tolerance for leg in job.legs)
        return is_tolerated or intent.says_soft(job.title)

    def _skipped(
        self, job: Job, failed: str, results: Results, *, is_a_gate: bool
    ) -> Defect | None:
        is_a_junction = any(job.id in other.needs for other in self._jobs.values())
        is_named = _NAMED_AS_A_SUMMARY.search(job.title) is not None
        is_evident = is_named and not is_a_junction and not _writes_a_summary(job)
        if not (is_a_gate or is_evident) or self._is_caught_by_another(job, results):
            return None
        how = f"is skipped when `{failed}` fails, and a skipped check counts as passed"
        remedy = "Give it `if: always()`, and fail it unless every need's `result` is `success`."
        return self._defect("skipped-summary", job, failed, how, remedy)

    def _blind(self, job: Job, failed: str) -> Defect:
        how = f"passes when `{failed}` fails"
        how += "" if failed in self._testing else " and the tests are skipped"
        remedy = f"Fail it unless `needs.{failed}.result` is `success`"
        remedy += "." if failed in job.needs else f", and add `{failed}` to its `needs`."
        return self._defect("blind-summary", job, failed, how, remedy)

    def _defect(self, kind: str, job: Job, failed: str, how: str, remedy: str) -> Defect:
        path, span = job.place.path, self._files.line_span(job.place.path, job.place.line)
        related = (self._jobs[failed].place,)
        return Defect(kind, "ci", path, span, job.id, f"{job.place.label} {how}", remedy, related)

    def _ancestors(self, job: Job) -> list[str]:
        """Each after those that it needs."""
        found: list[str] = []
        seen = {job.id}

        def visit(names: tuple[str, ...]) -> None:
            for name in names:
                if name in self._jobs and name not in seen:
                    seen.add(name)
                    visit(self._jobs[name].needs)
                    found.append(name)

        visit(job.needs)
        return found

    def _after_failure_of(self, failed: str, names: list[str]) -> Results:
        """A job that runs in spite of a failure before it is taken to fail as well."""
        results = {failed: "failure"}
        # Failing tests leave their job's outputs set. Another job may break at any step.
        silent = frozenset({failed} - self._testing)
        for name in names:
            job = self._jobs[name]
            if before := {n: results[n] for n in self._ancestors(job) if n in results}:
                is_skipped = job.runs(Results(before, silent=silent)) is False
                results[name] = "skipped" if is_skipped else "failure"
        return Results(results, silent=silent)

    def _is_caught_by_another(self, job: Job, results: Results) -> bool:
        """A second summary job, such as one that runs only on failure, makes up for this one."""
        if job.runs(results) is False:
            results = replace(results, jobs={**results.jobs, job.id: "skipped"})
        return any(
            other is not job
            and (job.id in other.needs or set(job.needs) <= set(other.needs))
            and other.runs(results) is not False
            and not _HAS_ANOTHER_JOB.search(other.title)
            and not self._passes(other, results)
            for other in self._jobs.values()
        )

    def _passes(self, job: Job, results: Results) -> bool:
        return bool(job.legs) and all(
            step.runs is False or _step_passes(step, job, results, self._launches)
            for step in job.legs[0].steps(results)
        )


def _is_summary(job: Job, launches: Launches) -> bool:
    if not job.needs or not job.legs or job.is_called or job.outputs:
        return False
    if job.triggers.isdisjoint({"pull_request", "merge_group"}):
        return False
    if _HAS_ANOTHER_JOB.search(job.title) or job.runs(Results()) is False:
        return False
    if job.runs(Results()) is None and _FOR_SOME_RUNS.search(job.condition):
        return False
    return all(_does_no_work(step, launches) for step in job.legs[0].steps(Results()))


def _does_no_work(step: Step, launches: Launches) -> bool:
    if not step.scripts:
        return _IDLE_ACTION.search(step.action) is not None
    return all(
        not run.calls and all(command.words[0] in _PLUMBING for command in run.others)
        for run in explore(launches.runner_of(step), Scenario())
    )


def _step_passes(step: Step, job: Job, results: Results, launches: Launches) -> bool:
    if "alls-green" in step.action:
        allowed = {"failure": "allowed-failures", "skipped": "allowed-skips"}
        return all(
            need in re.split(r"[^\w-]+", step.inputs.get(allowed[results.jobs[need]], ""))
            for need in job.needs
            if need in results.jobs
        )
    if _JUDGING_ACTION.search(step.action) or aftermath.of_action(step) != "passes":
        return False
    runs = explore(launches.runner_of(step), Scenario(has_failed=True))
    return all(run.status is not None and not run.status.code for run in runs)


def _writes_a_summary(job: Job) -> bool:
    steps = job.legs[0].steps(Results())
    return any("GITHUB_STEP_SUMMARY" in script.text for step in steps for script in step.scripts)


def _is_let_pass(name: str, job: Job) -> bool:
    """The job reads this need's result, so its passing is a choice."""
    steps = job.legs[0].steps
    is_read = steps(Results({name: "failure"})) != steps(Results())
    return is_read or (
        name in job.needs and any("alls-green" in s.action for s in steps(Results()))
    )
