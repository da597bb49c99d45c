"""A filter that matches no test, where an empty run counts as a pass."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import chain

from spirolo.model.commands import RunnerCall
from spirolo.model.patterns import lazy_regex
from spirolo.model.rule import Defect, Surveyed
from spirolo.project import layout
from spirolo.project.project import Project
from spirolo.project.runners import javascript
from spirolo.project.survey import Survey
from spirolo.rules.merge_gate.gate_truth.fates import Fate

_RUNNERS = ("jest", "vitest", "playwright")
# CI may build what the filter names.
_BUILD_OUTPUT = lazy_regex(r"(?<![a-z])(dist|build|out|lib|te?mp|generated|compiled)(?![a-z])")


def find(survey: Survey, every: list[Fate]) -> Iterator[Surveyed]:
    project, reported = survey.project, set()
    for fate in every:
        call = fate.call
        if not fate.gates or not is_stale(call, project):
            continue
        # One command for every package of a workspace need not match in each.
        alike = (o.call for o in every if o.trace.step.hops == fate.trace.step.hops)
        if any(other[:2] == call[:2] and other.folder != call.folder for other in alike):
            continue
        given = [word.rpartition("=")[2] for word in call.arguments]
        filters = [word for word in given if word != "run" and not word.startswith("-")]
        naming = (hop for hop in call.hops[1:] if any(word in hop.label for word in filters))
        place = next(naming, call.hops[-1])
        if (place.path, place.line) in reported:
            continue
        reported.add((place.path, place.line))
        yield Defect(
            "empty-run",
            "ci",
            place.path,
            project.files.line_span(place.path, place.line),
            " ".join((call.folder, *call.arguments)),
            f"`{' '.join((call.runner, *call.arguments))}` selects no test file, and passes",
            "Point the filter at the tests, and drop the option that lets an empty run pass.",
            tuple(hop for hop in call.hops if hop is not place),
        )


def is_stale(call: RunnerCall, project: Project) -> bool:
    if call.runner not in _RUNNERS or not call.arguments:
        return False
    if any(map(_BUILD_OUTPUT.search, call.arguments)):
        return False
    if not any(s.get("passWithNoTests").is_on for s in javascript.settings_of(call, project)):
        return False
    own = project.selections.of(call)
    # A configuration may reach out of its folder.
    paths = chain(_sources(call.folder, project), _sources("", project))
    if any(own.selects(path) is not False for path in paths):
        return False
    # A package that has no tests yet is no filter gone stale.
    plain = project.selections.of(call._replace(arguments=()))
    return any(map(plain.selects, _sources(call.folder, project)))


def _sources(folder: str, project: Project) -> Iterator[str]:
    return (p for p in project.files.under(folder) if p.endswith(layout.JAVASCRIPT_SUFFIXES))
