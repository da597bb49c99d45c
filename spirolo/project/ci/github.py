"""Reads GitHub Actions workflows into jobs, with the local workflows that they call."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial
from typing import Any

from msgspec.structs import replace

from spirolo.model.analysis import Related
from spirolo.model.commands import UNKNOWN
from spirolo.model.patterns import lazy_regex
from spirolo.project.ci import expressions, github_steps, matrix, yaml_tree
from spirolo.project.ci.expressions import Context, Partial
from spirolo.project.ci.github_steps import Frame
from spirolo.project.ci.jobs import GITHUB_FOLDER, Job, Leg, Pipelines, Results, Step
from spirolo.project.ci.yaml_tree import Table
from spirolo.project.files import Files
from spirolo.project.shell.paths import ROOT, path_at

_WORKFLOW = lazy_regex(r"\.github/workflows/[^/]+\.ya?ml")
_CALL_DEPTH_LIMIT = 4
_JOB_LIMIT = 5000
_ALSO_TESTS = lazy_regex(r"(?<![a-z])((py)?tests?|ci)(?![a-z])")
_RUNS_NO_TESTS = lazy_regex(
    r"release|publish|label|triage|stale|scan|secur|codeql|sbom|lint|title|deploy|docs|docker|sync"
    r"|project|issue|translat|transifex|notif|welcome|documentation|review|automerge|dependabot|checklist"
    r"|changelog|changenote|lock-threads|cherry-pick|backport|audit|lockfile|(?<![a-z])cla(?![a-z])"
)


def read(files: Files) -> Pipelines:
    found = Pipelines([], [])
    for path in filter(_WORKFLOW.fullmatch, files.under(GITHUB_FOLDER)):
        workflow = yaml_tree.document(path, files)
        triggers = frozenset(workflow.texts("on")) - {"workflow_call"}
        if triggers:
            outer = Job(Related(path, 1, ""), "", "", path, workflow.text("name"), triggers, [])
            _Reader(files, found).jobs(path, outer, Partial(), ())
    return found


class _Reader:
    def __init__(self, files: Files, found: Pipelines) -> None:
        self._files = files
        self._found = found

    def jobs(self, path: str, outer: Job, inputs: Context, hops: tuple[Related, ...]) -> None:
        workflow = yaml_tree.document(path, self._files)
        context = {"inputs": inputs, "github": Partial(workspace=ROOT)}
        written = workflow.table("jobs")
        for name in written:
            job, place = written.table(name), Related(path, written.line_of(name), f"job `{name}`")
            needs = tuple(job.texts("needs"))
            if len(self._found.jobs) > _JOB_LIMIT or len(hops) > _CALL_DEPTH_LIMIT:
                self._found.opaque.append(place)
                return
            if expressions.holds(job.text("if"), context) is False:
                continue
            own = replace(
                outer, place=place, title=f"{outer.title} {name} {job.text('name')}".strip()
            )
            if not hops:
                runs = partial(_runs, job.text("if"), needs, context)
                own = replace(own, id=name, needs=needs, runs=runs, condition=job.text("if"))
            legs = matrix.combinations(job.table("strategy").get("matrix"), context)
            contexts: list[Context] = [{**context, "matrix": leg} for leg in legs]
            if job.text("uses"):
                self._called(job, replace(own, is_called=True), contexts, hops)
            else:
                frames = [_frame(path, workflow, job, each, hops) for each in contexts]
                own_legs = [self._leg(job, frame, () if hops else needs) for frame in frames]
                outputs = " ".join(map(job.table("outputs").text, job.table("outputs")))
                self._found.jobs.append(replace(own, legs=own_legs, outputs=outputs))

    def _called(
        self, job: Table, own: Job, contexts: list[Context], hops: tuple[Related, ...]
    ) -> None:
        uses = job.text("uses")
        path = path_at("", uses[uses.find(GITHUB_FOLDER) :].partition("@")[0])
        if not uses.startswith("./") or path not in self._files:
            if _ALSO_TESTS.search(path.lower()) or not _RUNS_NO_TESTS.search(path.lower()):
                self._found.opaque.append(own.place.relabelled(f"calls {uses}"))
            self._found.jobs.append(own)
            return
        workflow = yaml_tree.document(path, self._files)
        declared = workflow.table("on").table("workflow_call").table("inputs")
        defaults = {name: declared.table(name).text("default") for name in declared}
        given = defaults | job.table("with")
        every = {repr(inputs): inputs for inputs in (matrix.typed(given, c, 2) for c in contexts)}
        for inputs in every.values():
            self.jobs(path, own, inputs, (*hops, own.place))

    def _leg(self, job: Table, frame: Frame, needs: tuple[str, ...]) -> Leg:
        def steps(results: Results) -> list[Step]:
            context = {**frame.context, "needs": _needs(needs, results)}
            return github_steps.read(
                job.listed("steps"), replace(frame, context=context), results, self._files
            )

        values = " ".join(_values(frame.context["matrix"]))
        return Leg(steps, values, github_steps.tolerance(job, frame, ""))


def _frame(
    path: str, workflow: Table, job: Table, context: Context, hops: tuple[Related, ...]
) -> Frame:
    machine = " ".join(expressions.render(label, context) for label in job.texts("runs-on")).lower()
    systems = {"windows": "Windows", "macos": "macOS", "ubuntu": "Linux"}
    system = next((name for word, name in systems.items() if word in machine), UNKNOWN)
    context = {**context, "runner": Partial(os=system)}
    variables = {
        "CI": "true",
        "GITHUB_ACTIONS": "true",
        "GITHUB_WORKSPACE": ROOT,
        "RUNNER_OS": system,
    }
    defaults = Table()
    for layer in (workflow, job):
        variables = github_steps.with_variables(variables, layer, context)
        defaults.update(layer.table("defaults").table("run"))
    shell = ("pwsh",) if system == "Windows" else ("sh" if "container" in job else "bash", "-e")
    return Frame(path, hops, context, variables, shell, defaults)


def _needs(needs: tuple[str, ...], results: Results) -> dict[str, Any]:
    known = {name: Partial(result=results.jobs.get(name, "success")) for name in needs}
    for name, need in known.items():
        if name in results.silent or need["result"] == "skipped":
            need["outputs"] = {}
    return known or Partial()


def _runs(
    condition: str, needs: tuple[str, ...], context: Context, results: Results
) -> bool | None:
    """`results` holds the job's ancestors only, as the status functions look at them all."""
    statuses = {
        "success()": not results.jobs,
        "failure()": "failure" in results.jobs.values(),
        "cancelled()": False,
    }
    return expressions.holds(condition, {**context, **statuses, "needs": _needs(needs, results)})


def _values(leg: Any) -> Iterator[str]:
    """A flag that is set counts by its name."""
    for name, value in leg.items():
        if isinstance(value, dict):
            yield from _values(value)
        elif value:
            yield name if value is True else str(value)
