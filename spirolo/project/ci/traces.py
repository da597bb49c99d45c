"""Runs every step of CI with passing tests, to find the calls of runners."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial

from msgspec import Struct

from spirolo.model.patterns import lazy_regex
from spirolo.project.ci import steps
from spirolo.project.ci.jobs import Job, Leg, Results, Step
from spirolo.project.commands.machine import Machine
from spirolo.project.shell.scenario import Scenario, search

_VERSION_OR_SYSTEM = lazy_regex(r"[\d.x]+|Linux|macOS")


class Trace(Struct, frozen=True):
    """A CI step, and each way that it can go while all tests pass."""

    job: Job
    leg: Leg
    position: int
    step: Step
    scenarios: list[Scenario]

    @property
    def has_calls(self) -> bool:
        return any(scenario.calls for scenario in self.scenarios)


def of(jobs: list[Job], machine: Machine) -> Iterator[Trace]:
    """Of the legs of a matrix that run a step alike, only the first has one."""
    spent = 0
    for job in jobs:
        seen = set()
        for leg in job.legs:
            for position, step in enumerate(leg.steps(Results())):
                if step.runs is False or not steps.may_matter(step, machine):
                    continue
                if (key := (_essence(step), leg.tolerance)) not in seen:
                    seen.add(key)
                    scenarios = search(partial(steps.run, step, machine), spent)
                    spent += sum(scenario.effort for scenario in scenarios)
                    yield Trace(job, leg, position, step, scenarios)


def _essence(step: Step) -> tuple[object, ...]:
    """What a step's run depends on. A version of Python or Node in a variable is left out."""
    variables = (v for v in step.variables.items() if not _VERSION_OR_SYSTEM.fullmatch(v[1]))
    return (step.hops, step.scripts, step.shell, step.folder, step.tolerance, *variables)
