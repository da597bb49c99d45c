"""Every way in which the project starts its tests."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from functools import cached_property, partial
from typing import NamedTuple

from spirolo.model.analysis import Related
from spirolo.model.commands import UNKNOWN, RunnerCall
from spirolo.model.patterns import lazy_regex
from spirolo.project.ci import github, gitlab, steps
from spirolo.project.ci.jobs import Job, Leg, Results, Step
from spirolo.project.commands import entry_points, leads
from spirolo.project.commands.machine import Machine
from spirolo.project.files import Files
from spirolo.project.shell.scenario import Command, Scenario, Status, search

_OTHER_SERVICE = lazy_regex(
    r"\.circleci/config\.ya?ml|\.travis\.yml|\.?azure-pipelines.*|Jenkinsfile|\.buildkite/.*|\.?appveyor\.yml"
    r"|\.cirrus\.yml|\.drone\.yml|\.woodpecker.*|bitbucket-pipelines\.yml|cloudbuild\.ya?ml|\.kokoro/.*"
    r"|\.evergreen/.*|\.taskcluster\.yml|\.?zuul\.(d/.*|yaml)|\.semaphore/.*|buildspec.*\.ya?ml|\.forgejo/.*"
)


_VERSION_OR_SYSTEM = lazy_regex(r"[\d.x]+|Linux|macOS")
_EFFORT_BEFORE_HURRY = 3000


class Trace(NamedTuple):
    """A CI step, and each way that it can go while all tests pass."""

    job: Job
    leg: Leg
    position: int
    step: Step
    scenarios: list[Scenario]

    @property
    def calls(self) -> list[RunnerCall]:
        return _calls(self.scenarios)


class Launches:
    def __init__(self, files: Files) -> None:
        self._files = files
        self._machine = Machine(files)
        self._effort = 0
        services = github.read(files), gitlab.read(files)
        self.jobs = [job for service in services for job in service.jobs]
        self._outside = [place for service in services for place in service.opaque]

    @cached_property
    def traces(self) -> list[Trace]:
        """Of the legs of a matrix that run a step alike, only the first has one."""
        found = []
        for job in self.jobs:
            seen = set()
            for leg in job.legs:
                for position, step in enumerate(leg.steps(Results())):
                    key = self._essence(step), leg.tolerance
                    if step.runs is not False and key not in seen and self._may_matter(step):
                        seen.add(key)
                        found.append(Trace(job, leg, position, step, self._green(step)))
        return found

    @cached_property
    def in_ci(self) -> list[RunnerCall]:
        """The calls that a CI step reaches."""
        return _calls([scenario for trace in self.traces for scenario in trace.scenarios])

    @cached_property
    def declared(self) -> list[RunnerCall]:
        """Those of package scripts, Make targets, tox environments, nox sessions and scripts."""
        return _calls([scenario for _, runs in self._entry_points for scenario in runs])

    @cached_property
    def opaque_in_ci(self) -> list[Related]:
        """Steps and commands of CI that may start tests in a way that was not followed."""
        configs = {p.partition("/")[0]: p for p in self._files.paths if _OTHER_SERVICE.fullmatch(p)}
        others = (Related(path, 1, "another CI service") for path in configs.values())
        unread = (
            Related(p, 1, "an unread workflow")
            for p in list(self._files.broken)
            if p.endswith((".yml", ".yaml"))
        )
        inside = [
            place
            for trace in self.traces
            for place in _opaque(trace.step.hops[-1], trace.scenarios)
        ]
        return list(dict.fromkeys([*inside, *self._outside, *others, *unread]))

    @cached_property
    def opaque(self) -> list[Related]:
        """Those, and the same among the declared commands."""
        declared = (place for entry in self._entry_points for place in _opaque(*entry))
        return list(dict.fromkeys([*self.opaque_in_ci, *declared]))

    def runner_of(self, step: Step) -> Callable[[Scenario], Status]:
        return partial(steps.run, step, self._machine)

    def _green(self, step: Step) -> list[Scenario]:
        runs = search(self.runner_of(step), is_hurried=self._effort > _EFFORT_BEFORE_HURRY)
        self._effort += sum(scenario.effort for scenario in runs)
        return runs

    def _may_matter(self, step: Step) -> bool:
        texts = [script.text for script in step.scripts]
        if steps.is_posix(step):
            return not texts or any(map(self._machine.may_lead_to_tests, texts))
        return any(map(leads.has_hint, texts))

    def _essence(self, step: Step) -> tuple[object, ...]:
        """What a step's run depends on. A version of Python or Node in a variable is left out."""
        variables = (v for v in step.variables.items() if not _VERSION_OR_SYSTEM.fullmatch(v[1]))
        return (step.hops, step.scripts, step.shell, step.folder, step.tolerance, *variables)

    @cached_property
    def _entry_points(self) -> list[tuple[Related, list[Scenario]]]:
        def run(command: Command, scenario: Scenario) -> Status:
            self._machine.scenario = scenario
            return self._machine.run(command)

        found, effort = [], 0
        for command in entry_points.every(self._machine):
            is_hurried = effort > _EFFORT_BEFORE_HURRY
            runs = search(partial(run, command), every_variant=False, is_hurried=is_hurried)
            effort += sum(scenario.effort for scenario in runs)
            found.append((command.hops[0], runs))
        return found


def identity(call: RunnerCall) -> tuple[object, ...]:
    return call.runner, call.arguments, call.folder, *((hop.path, hop.line) for hop in call.hops)


def _calls(scenarios: list[Scenario]) -> list[RunnerCall]:
    return list(
        {identity(call): call for scenario in scenarios for call in scenario.calls}.values()
    )


def _opaque(start: Related, scenarios: list[Scenario]) -> Iterator[Related]:
    for scenario in scenarios:
        yield from (p.relabelled(p.label.replace(UNKNOWN, "...")) for p in scenario.opaque)
        if scenario.status is None:
            yield start.relabelled(f"{start.label} is too involved to follow")
