"""What becomes of each test command's failure inside its step."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator
from functools import partial
from itertools import islice
from typing import Literal

from msgspec import Struct
from msgspec.structs import replace

from spirolo.model.commands import RunnerCall
from spirolo.model.patterns import lazy_regex
from spirolo.project.ci.jobs import GITLAB_FILE, Tolerance
from spirolo.project.ci.traces import Trace
from spirolo.project.launches import Launches, calls_in, identity
from spirolo.project.project import Project
from spirolo.project.shell.scenario import Loss, Scenario, explore

_WAYS_TRIED = 6
_OPERATOR = lazy_regex(r"[|;&$!`]|(?i:exit-?code|pass-on)")
_PASSIVE_FILTER = lazy_regex(
    r"^\S*\b(tee|tail|head|cat|sed|sort|uniq|tr|cut|wc|ts|less|more|true|while)\b"
    r"|coveralls|codecov|pino|bunyan"
)
_ENDS_THE_SCRIPT = lazy_regex(r"[\s({]*(\w*(die|fail|abort|fatal|error|exit_)\w*(\s|$)|kill.*\$\$)")
_RELIES_ON_SUCCESS = lazy_regex(
    r"deploy|publish|release|ship|merge(?!.*(report|cov))|gate|required|success|pass|green",
    re.IGNORECASE,
)


class Fate(Struct, frozen=True):
    trace: Trace
    call: RunnerCall
    step: Literal["fails", "passes", "unknown"]
    loss: Loss | None = None
    tolerance: Tolerance | None = None
    """The setting that hides the step's failure."""

    @property
    def gates(self) -> bool:
        """Its failure may stop a merge."""
        return self.step != "passes" and not self.tolerance and self.trace.job.runs_on_changes


def of_every_call(project: Project) -> list[Fate]:
    launches = project.launches
    relied_on = {
        (job.workflow, name)
        for job in launches.jobs
        if _RELIES_ON_SUCCESS.search(job.title)
        for name in job.needs
    }
    lines = project.files.lines
    # Running a step again for each package and matrix leg would be quadratic.
    failing: set[tuple[object, ...]] = set()
    fates = []
    for trace in launches.traces:
        for call in calls_in(trace.scenarios):
            route = (trace.step.shell, *_route(call, lines))
            is_known = route in failing
            fate = Fate(trace, call, "fails") if is_known else _of_call(trace, call, launches)
            if fate.step == "fails":
                failing.add(route)
            fates.append(replace(fate, tolerance=_tolerance(trace, relied_on)))
    return fates


def _tolerance(trace: Trace, relied_on: set[tuple[str, str]]) -> Tolerance | None:
    """A tolerated GitHub job keeps its red check. Only the jobs that need it are misled."""
    job = trace.job
    is_hidden = job.workflow == GITLAB_FILE or (job.workflow, job.id) in relied_on
    return trace.step.tolerance or (trace.leg.tolerance if is_hidden else None)


def _route(call: RunnerCall, lines: Callable[[str], list[str]]) -> Iterator[object]:
    """The hops that could lose a failure. A package script with no operator cannot."""
    for hop in call.hops:
        if hop.path.endswith((".yml", ".yaml")):
            yield hop.path, hop.line
        elif not hop.path.endswith("package.json") or _OPERATOR.search(
            "".join(lines(hop.path)[hop.line - 1 : hop.line]).replace("&&", "")
        ):
            yield hop


def _of_call(trace: Trace, call: RunnerCall, launches: Launches) -> Fate:
    """The failure is lost only if it is on every way that leads to the call."""
    key, loss = identity(call), None
    ways = [s for s in trace.scenarios if key in map(identity, s.calls)]
    green = [way for way in ways if way.status and not way.status.code]
    for way in islice(green or ways, _WAYS_TRIED):
        passing = set(map(identity, way.calls)) - {key}
        first = Scenario(way.flipped, partial(_is_not_among, passing))
        if run := _red_run(first, trace, launches):
            is_plain = run is first and run.status and (green or run.status.is_failure)
            return Fate(trace, call, "fails" if is_plain and not loss else "unknown")
        # What had to turn out one way for a green run, such as a search of the log, may not now.
        late = {question for question in way.flipped if first.questions.get(question)}
        if late and _red_run(Scenario(way.flipped - late, first.fails), trace, launches):
            return Fate(trace, call, "unknown")
        loss = loss or next(reversed(first.losses), None)
    # A step that never passes with passing tests may want them to fail.
    is_lost = loss is not None and green and not _may_pass_it_on(loss)
    return Fate(trace, call, "passes", loss) if is_lost else Fate(trace, call, "unknown")


def _red_run(first: Scenario, trace: Trace, launches: Launches) -> Scenario | None:
    """One in which the step fails, or that cannot be followed to its end."""
    runs = explore(launches.runner_of(trace.step), first, only_after_failure=True)
    return next((run for run in runs if run.status is None or run.status.code), None)


def _may_pass_it_on(loss: Loss) -> bool:
    """A reporter may fail on what it reads, and a function from elsewhere may end the script."""
    if loss.kind == "pipe":
        return not _PASSIVE_FILTER.search(loss.detail)
    return loss.kind == "fallback" and _ENDS_THE_SCRIPT.match(loss.detail) is not None


def _is_not_among(passing: set[tuple[object, ...]], call: RunnerCall) -> bool:
    """A call that only a failure leads to is a retry, and broken tests fail that too."""
    return identity(call) not in passing
