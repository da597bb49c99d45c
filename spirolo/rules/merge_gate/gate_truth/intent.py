"""Signs that a test command is not meant to stop a merge."""

from __future__ import annotations

import re

from spirolo.model.analysis import Related
from spirolo.model.commands import RunnerCall
from spirolo.model.patterns import lazy_regex
from spirolo.project.files import Files
from spirolo.project.survey import Survey
from spirolo.rules.merge_gate.gate_truth import suites, written
from spirolo.rules.merge_gate.gate_truth.fates import Fate

_SAID_TO_BE_SOFT = lazy_regex(
    r"""nightly|experimental|canary|unstable|bleeding|pre-?release
    |allow\w*[\W_]*(\w+\ ){0,3}fail|(can|may|might|ok\ to|expected\ to)[\W_]*fail|soft[\W_]*fail
    |(non|not)[\W_]*(blocking|fatal|critical|gating|required)|optional|informational|advisory
    |best[\W_]*effort|(report|warn\w*)[\W_]*only|quarantin|known\ (\w+\ )?(fail|issue)
    |(?<![a-z])flak(e?y|iness|es?\b)
    |(not|n't|never|without)\ (\w+\ ){0,2}(fail|block|gat[ei]|break)
    |ignor\w+\ (\w+\ )?(fail|error|exit)|intentional|deliberate|on\ purpose""",
    re.IGNORECASE | re.VERBOSE,
)
# The run is for something other than a verdict on this change.
_OTHER_PURPOSE = lazy_regex(
    r"""upstream|downstream|ecosystem|bench|(?<![a-z])perf(ormance)?(?![a-z])|profil(e|ing)\b
    |(?<![a-z])evals?(?![a-z])|durations|timings|baseline|base[\W_]branch|warm|debug|diagnos|badge
    |(update|generate|record)[\w\s-]*(snapshot|screenshot|cassette)|snapshot[\W_]*update""",
    re.IGNORECASE | re.VERBOSE,
)
_OCCASION = lazy_regex(r"==\W*(schedule|workflow_dispatch)")
_REWRITES_SNAPSHOTS = lazy_regex(r"-u$|--update(-?[sS]napshots?)?(=|$)|--snapshot-update")
_FILTERS = lazy_regex(
    r"-[kmtg]$|--(grep|testNamePattern|project|selectProjects|tag|exclude-tag|deselect)\b"
)
# Nobody writes these to make a run soft.
_SLIPS = ("and-list", "no-errexit", "powershell", "background")


def says_soft(text: str) -> bool:
    return _SAID_TO_BE_SOFT.search(text) is not None


def is_meant_to_be_soft(fate: Fate, place: Related, files: Files) -> bool:
    job, step = fate.trace.job, fate.trace.step
    if not job.runs_on_changes or any(map(_REWRITES_SNAPSHOTS.match, fate.call.arguments)):
        return True
    if any(map(_is_occasional, (job.condition, step.condition))):
        return True
    titles = (job.workflow, job.workflow_title, job.title, step.title, fate.trace.leg.values)
    names = "\n".join(titles)
    if _OTHER_PURPOSE.search(names) or says_soft(names):
        return True
    remarks = [written.comments_at(near, files) for near in (place, step.hops[-1], job.place)]
    remarks.append(written.remarks_in(step.hops[-1], files))
    if fate.loss and fate.loss.kind == "fallback":
        remarks.append(fate.loss.detail)
    return any(map(says_soft, remarks))


def is_gated_elsewhere(fate: Fate, every: list[Fate], survey: Survey) -> bool | None:
    """Other commands fail on the same tests, so this one only reports. None if that is unknown."""
    call = fate.call
    is_a_slip = fate.loss is not None and fate.loss.kind in _SLIPS and not fate.tolerance
    others = [
        other.call
        for other in every
        if other.gates
        and other.call.hops != call.hops
        and suites.language_of(other.call) == suites.language_of(call)
        and _filters(other.call) in ([], _filters(call))
        and (not is_a_slip or _is_set_up_alike(other.call, call))
    ]
    if not others or any(other[:3] == call[:3] for other in others):
        return bool(others)
    own = survey.project.selections.of(call)
    answers = {
        (is_own, suites.is_selected(path, others, survey))
        for path in suites.files_for(call, survey)
        if (is_own := own.selects(path)) is not False
    }
    if {is_covered for _, is_covered in answers} == {True}:
        return True
    is_apart = (True, False) in answers or all(covered is False for _, covered in answers)
    if is_apart and fate.tolerance and "coverage" in fate.trace.step.title.lower():
        return None  # It may be there for the report alone.
    return False if is_apart or is_a_slip else None


def _is_occasional(condition: str) -> bool:
    is_for_changes = re.search(r"pull_request|push|merge_group", condition)
    return not is_for_changes and _OCCASION.search(condition) is not None


def _is_set_up_alike(one: RunnerCall, other: RunnerCall) -> bool:
    """What a container is given is not known."""
    return one.environment == other.environment and "docker" not in (one.launcher, other.launcher)


def _filters(call: RunnerCall) -> list[str]:
    """The options that pick tests by something other than their file, each with its value."""
    words = call.arguments
    return [
        " ".join(words[at : at + (1 if "=" in word else 2)])
        for at, word in enumerate(words)
        if _FILTERS.match(word)
    ]
