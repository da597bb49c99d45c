"""Run CI's own steps with every outside command stubbed.

A plain checkout is enough. Shells, Make, text tools and the project's scripts are real; package
managers and launchers are stubs that run the project's package scripts. Conditions on jobs and
steps are not read, so every step counts as run.

`--command` runs nothing. It is `auto`, or words that a person supplies after reading the workflow:

    step=PATH:LINE   the step to run, if the finding is in a script that several steps may reach
    skip=PATH[:LINE] a step or file that cannot be run here, and is known not to matter
    tests=PATH       for unrun-suite, a file or folder of the suite (the finding names one)
    runners=FOLDER   a real jest, vitest or pytest, where only it can tell what a call selects
    env.NAME=VALUE   a variable for every step
    TEXT=VALUE       the value of `${{ TEXT }}`, such as `needs.plan.outputs.folder=api`

All but the last two may be repeated. The output lists the calls that each step made.
"""

from __future__ import annotations

import re
import shlex

from spirolo.calibration.probes import ci_omissions
from spirolo.calibration.probes.bench import Bench, UnsettledError, Verdict
from spirolo.calibration.probes.ci_run import Call, Pipeline, Run
from spirolo.calibration.probes.ci_steps import GITLAB, UNKNOWN, Step

_LOST = ("ignored-failure", "piped", "overwritten-status", "background", "runner-script")
_OMISSIONS = {
    "unapplied-threshold": ci_omissions.threshold,
    "unrun-suite": ci_omissions.suite,
    "empty-run": ci_omissions.empty_run,
}
_COMMAND_START = re.compile(
    r"""(?:^[\s@+-]*(?:"[^"]+":\s*")?|&&|(?<!\$)[;(]|\$\((?=\w+\ ))\s*
    (?:(?:if|elif|then|else|do|while|until|time|!|\{)\s+)*+
    (?!(?:for|case|fi|done|esac|function)\b)(?=[\w./$"])""",
    re.VERBOSE,
)
_CALLS_TRIED = 4


def probe(bench: Bench) -> Verdict:
    kind = bench.pointer.kind
    if kind in _OMISSIONS:
        return _OMISSIONS[kind](Pipeline(bench))
    if kind in _LOST:
        return _lost_failure(Pipeline(bench))
    return Verdict("inconclusive", "the CI service's job logic cannot be run here")


def _lost_failure(pipeline: Pipeline) -> Verdict:
    """Fail a test command of the finding's line, and no other: the step's status is 0."""
    path, line = pipeline.bench.pointer.path, pipeline.bench.pointer.line
    steps, files = [step for step in pipeline.steps if _is_shell(step)], {}
    if path.endswith((".yml", ".yaml")):
        written = pipeline.bench.text(path).split("\n")[line - 1].strip(" -'\"")
        own = [_blamed(step, line, written) for step in steps if step.path == path]
        candidates = [step for step in own if step]
    else:
        candidates = [s for s in steps if pipeline.is_given("step", s)] or steps
        if not re.search(r"\.(py|[cm]?[jt]s)$", path):  # The stub marks what such a script starts.
            files = {path: _marked(pipeline.bench.text(path), line - 1)}
    candidates = list({(s.place, s.script, s.shell, s.folder): s for s in candidates}.values())
    found = [
        (step, run, call)
        for step, run in zip(candidates, pipeline.run(candidates, files), strict=True)
        for call in dict.fromkeys(run.tests)
        if call.is_blamed
    ]
    if not found:
        raise UnsettledError("not-run", "no step reached a test command through the finding's line")
    verdicts = []
    for step, green, call in found[:_CALLS_TRIED]:
        verdicts.append(_with_failure(pipeline, step, files, green, call))
        if verdicts[-1].outcome == "confirmed":
            return verdicts[-1]
    if len(found) > _CALLS_TRIED:
        return Verdict("inconclusive", "the line has more test commands than were tried")
    return next((verdict for verdict in verdicts if verdict.outcome != "refuted"), verdicts[0])


def _with_failure(
    pipeline: Pipeline, step: Step, files: dict[str, str], green: Run, call: Call
) -> Verdict:
    passing = [other.key for other in green.tests if other.key != call.key]
    alone = f'"$SPIROLO_HOME/stub" {shlex.join(call.words)}'
    plain = step._replace(script=alone, shell="sh -e {0}", folder=call.folder)
    failed, control = pipeline.run([step, plain], files, passing)
    if call not in failed.tests or not control.status:
        return Verdict("inconclusive", "the stub runner did not fail")
    if failed.status == 0:
        detail = f"{step.place} ended with status 0 when {call.words[0]} failed, which alone gave 1"
        return Verdict("confirmed", detail)
    # What a stub does not print or write may be what turned the step red.
    is_by_stubs = green.status != 0 or failed.status not in (1, 2) or UNKNOWN in step.script
    if is_by_stubs or call.role != "runner" or call.is_guessed:
        return Verdict("inconclusive", "the step failed, but the stubs may be why")
    return Verdict("refuted", f"{step.place} failed when {call.words[0]} did, and only then")


def _is_shell(step: Step) -> bool:
    return step.shell.startswith(("bash", "sh", "/bin/", "/usr/bin/"))


def _blamed(step: Step, line: int, written: str) -> Step | None:
    """The step with the finding's line marked, if it has that line."""
    at: int | None = line - step.first_line if step.first_line else 0
    if step.path == GITLAB:
        at = next((n for n, text in enumerate(step.script.split("\n")) if written in text), None)
    elif line not in step.lines:
        return None
    return None if at is None else step._replace(script=_marked(step.script, max(at, 0)))


def _marked(text: str, at: int) -> str:
    """Each command of the line gets a variable, which the stubs that it leads to record."""
    lines = text.split("\n")
    first = last = min(at, len(lines) - 1)
    while first and lines[first - 1].endswith(("\\", "|", "&&")):
        first -= 1
    while lines[last].endswith("\\") and lines[last + 1 :]:
        last += 1
    whole = "\n".join(lines[first : last + 1])
    lines[first : last + 1] = [_COMMAND_START.sub(r"\g<0>SPIROLO_BLAMED=1 ", whole)]
    return "\n".join(lines)
