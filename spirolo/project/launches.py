"""Every way in which the project starts its tests."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from functools import cached_property, partial
from typing import TYPE_CHECKING

from spirolo.model.analysis import Related
from spirolo.model.commands import UNKNOWN, RunnerCall
from spirolo.model.patterns import lazy_regex
from spirolo.project.ci.jobs import GITHUB_FOLDER, GITLAB_FILE, Pipelines, Step
from spirolo.project.files import Files

# The models take time to import, so each waits until a project needs it.
if TYPE_CHECKING:
    from spirolo.project.ci.traces import Trace
    from spirolo.project.commands.machine import Machine
    from spirolo.project.shell.scenario import Scenario, Status

_OTHER_SERVICE = lazy_regex(
    r"\.circleci/config\.ya?ml|\.travis\.yml|\.?azure-pipelines.*|Jenkinsfile|\.buildkite/.*|\.?appveyor\.yml"
    r"|\.cirrus\.yml|\.drone\.yml|\.woodpecker.*|bitbucket-pipelines\.yml|cloudbuild\.ya?ml|\.kokoro/.*"
    r"|\.evergreen/.*|\.taskcluster\.yml|\.?zuul\.(d/.*|yaml)|\.semaphore/.*|buildspec.*\.ya?ml|\.forgejo/.*"
)


class Launches:
    def __init__(self, files: Files) -> None:
        self._files = files
        services = list(_services(files))
        self.jobs = [job for service in services for job in service.jobs]
        self._outside = [place for service in services for place in service.opaque]

    @cached_property
    def traces(self) -> list[Trace]:
        if not self.jobs:
            return []
        from spirolo.project.ci import traces

        return list(traces.of(self.jobs, self._machine))

    @cached_property
    def in_ci(self) -> list[RunnerCall]:
        """The calls that a CI step reaches."""
        return calls_in(scenario for trace in self.traces for scenario in trace.scenarios)

    @cached_property
    def declared(self) -> list[RunnerCall]:
        """Those of package scripts, Make targets, tox environments, nox sessions and scripts."""
        return calls_in(scenario for _, runs in self._entry_points for scenario in runs)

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
        from spirolo.project.ci import steps

        return partial(steps.run, step, self._machine)

    @cached_property
    def _machine(self) -> Machine:
        from spirolo.project.commands.machine import Machine

        return Machine(self._files)

    @cached_property
    def _entry_points(self) -> list[tuple[Related, list[Scenario]]]:
        from spirolo.project.commands import entry_points

        return list(entry_points.followed(self._machine))


def _services(files: Files) -> Iterator[Pipelines]:
    if files.has_folder(GITHUB_FOLDER):
        from spirolo.project.ci import github

        yield github.read(files)
    if GITLAB_FILE in files:
        from spirolo.project.ci import gitlab

        yield gitlab.read(files)


def identity(call: RunnerCall) -> tuple[object, ...]:
    return call.runner, call.arguments, call.folder, *((hop.path, hop.line) for hop in call.hops)


def calls_in(scenarios: Iterable[Scenario]) -> list[RunnerCall]:
    """Each only once."""
    calls = (call for scenario in scenarios for call in scenario.calls)
    return list({identity(call): call for call in calls}.values())


def _opaque(start: Related, scenarios: list[Scenario]) -> Iterator[Related]:
    for scenario in scenarios:
        yield from (p.relabelled(p.label.replace(UNKNOWN, "...")) for p in scenario.opaque)
        if scenario.status is None:
            yield start.relabelled(f"{start.label} is too involved to follow")
