"""Ways to look at what a project's CI runs."""

import json

from in_memory import files_of

from spirolo.model.commands import UNKNOWN
from spirolo.project.launches import Launches
from spirolo.project.shell.scenario import Scenario

WORKFLOW = ".github/workflows/ci.yml"


def workflow(*steps, **job):
    """JSON is YAML too. A step that is a text is a `run`."""
    written = [{"run": step} if isinstance(step, str) else step for step in steps]
    job = {"runs-on": "ubuntu-latest", "steps": written, **job}
    return {WORKFLOW: json.dumps({"on": "push", "jobs": {"test": job}})}


def package(**scripts):
    return {"scripts": scripts}


def launches(files):
    return Launches(files_of(files))


def shown(calls):
    """Each as `folder/$ runner arguments`, with `?` for what is unknown."""
    lines = (f"{c.folder}$ {' '.join((c.runner, *c.arguments))}".removeprefix("$ ") for c in calls)
    return [line.replace(UNKNOWN, "?") for line in lines]


def in_ci(files):
    return shown(launches(files).in_ci)


def started_by(command, files=None):
    return in_ci(workflow(command) | (files or {}))


def opaque(files):
    return [place.label for place in launches(files).opaque_in_ci]


def when_tests_fail(files):
    """The exit status of the one step that runs tests, and the kind of the last loss."""
    found = launches(files)
    (trace,) = (trace for trace in found.traces if trace.has_calls)
    scenario = Scenario(fails=lambda call: True)
    status = found.runner_of(trace.step)(scenario)
    return status.code, "" if status.code else scenario.losses[-1].kind
