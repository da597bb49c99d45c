"""Jobs and steps, whichever service they are written for."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from typing import TYPE_CHECKING

from msgspec import Struct

from spirolo.model.analysis import Related

if TYPE_CHECKING:
    from spirolo.project.shell.syntax import Script

GITHUB_FOLDER = ".github/workflows/"
GITLAB_FILE = ".gitlab-ci.yml"
STRICT_BASH = ("bash", "-e", "-o", "pipefail")
_ON_A_CHANGE = frozenset({"pull_request", "pull_request_target", "merge_group", "push"})


class Results(Struct, frozen=True):
    """What has gone wrong before a job or step starts."""

    jobs: Mapping[str, str] = {}
    """By id: `failure` or `skipped`. The others succeeded."""
    step: str = ""
    """The id of a step whose failure was tolerated."""
    silent: frozenset[str] = frozenset()
    """The jobs that failed before they set their outputs."""


class Tolerance(Struct, frozen=True):
    """A `continue-on-error` or `allow_failure` that is in force."""

    place: Related
    is_computed: bool
    step: str = ""
    """The id of the step that has it. Empty for a job."""


class Step(Struct, frozen=True):
    hops: tuple[Related, ...]
    """The step, after those that lead to it through an action or a workflow."""
    id: str = ""
    title: str = ""
    runs: bool | None = True
    scripts: tuple[Script, ...] = ()
    """They run one after another in one shell."""
    shell: tuple[str, ...] = STRICT_BASH
    shell_place: Related | None = None
    folder: str = ""
    variables: Mapping[str, str] = {}
    action: str = ""
    inputs: Mapping[str, str] = {}
    tolerance: Tolerance | None = None
    condition: str = ""
    """Its `if`, as written."""


class Leg(Struct, frozen=True):
    """A job with one combination of its matrix."""

    steps: Callable[[Results], list[Step]]
    values: str = ""
    tolerance: Tolerance | None = None


class Job(Struct, frozen=True):
    place: Related
    id: str
    """Jobs of a called workflow all have their caller's."""
    title: str
    workflow: str
    """The path of the file that the trigger starts."""
    workflow_title: str
    triggers: frozenset[str]
    legs: list[Leg]
    needs: tuple[str, ...] = ()
    runs: Callable[[Results], bool | None] = lambda results: True
    condition: str = ""
    outputs: str = ""
    """The expressions that it hands to later jobs."""
    is_called: bool = False

    @property
    def runs_on_changes(self) -> bool:
        return not self.triggers.isdisjoint(_ON_A_CHANGE)


class Pipelines(Struct, frozen=True):
    jobs: list[Job]
    opaque: list[Related]
    """Actions, workflows and templates from elsewhere that may run tests."""
