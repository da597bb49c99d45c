"""The shell scripts that a project's CI runs, with their expressions filled in."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping
from itertools import product
from pathlib import Path
from types import MappingProxyType
from typing import Any, NamedTuple

from spirolo.calibration.editing.workflows import WORKFLOW, Entries, load

UNKNOWN = "spirolo_unknown"
GITLAB = ".gitlab-ci.yml"
_EXPRESSION = re.compile(r"\$\{\{\s*(.*?)\s*\}\}", re.DOTALL)
_SHELLS = {"": "bash -e {0}", "bash": "bash -e -o pipefail {0}", "sh": "sh -e {0}"}
_CONTEXT = {"github.event_name": "pull_request", "runner.os": "Linux", "runner.temp": "/tmp"}
_ELSEWHERE = (".circleci", ".travis.yml", "Jenkinsfile", "azure-pipelines.yml", ".buildkite")

Values = Mapping[str, str]


class Step(NamedTuple):
    path: str
    lines: range
    job: str
    """Tells the legs of a matrix apart."""
    script: str = ""
    shell: str = ""
    folder: str = ""
    environment: Values = MappingProxyType({})
    first_line: int = 0
    """The script's, or 0 if its lines are not the file's."""
    uses: str = ""
    """What runs in place of a script, and cannot be run here."""

    @property
    def place(self) -> str:
        return f"{self.path}:{self.lines[0]}"


class Reader:
    """`given` has values for expressions, by their text."""

    def __init__(self, checkout: Path, given: Values) -> None:
        self._checkout = checkout
        self._given = {"github.workspace": str(checkout.resolve()), **given}

    def steps(self) -> Iterator[Step]:
        """Those of every workflow, whatever starts it and whatever their conditions are."""
        for file in sorted(self._checkout.glob(".github/workflows/*")):
            path = file.relative_to(self._checkout).as_posix()
            if WORKFLOW.match(path) and list(self._load(path).part("on")) != ["workflow_call"]:
                yield from self._workflow(path, {}, "")
        if (self._checkout / GITLAB).exists():
            yield from self._gitlab()
        for name in _ELSEWHERE:
            if (self._checkout / name).exists():
                yield Step(name, range(1, 2), name, uses="another service's tests")

    def _load(self, path: str) -> Entries:
        return load((self._checkout / path).read_text(encoding="utf-8-sig"))

    def _filled(self, text: object, values: Values) -> str:
        known = {**_CONTEXT, **values, **self._given}
        return _EXPRESSION.sub(lambda found: _value(found[1], known), str(text))

    def _named(self, prefix: str, entries: Entries, values: Values) -> dict[str, str]:
        return {prefix + name: self._filled(value, values) for name, value in entries.items()}

    def _workflow(self, path: str, inputs: Values, caller: str) -> Iterator[Step]:
        workflow = self._load(path)
        declared = (event.part("inputs") for _, event in workflow.part("on").parts())
        inputs = {**{k: v for each in declared for k, v in _defaults(each).items()}, **inputs}
        for name, job in workflow.part("jobs").parts():
            for number, leg in enumerate(_legs(job.part("strategy").part("matrix"))):
                values, title = {**inputs, **leg}, f"{caller} {path} {name} {number}"
                for owner in (workflow, job):
                    values |= self._named("env.", owner.part("env"), values)
                called = job.get("uses", "")
                if called.startswith("./") and called[2:] not in title:
                    passed = self._named("inputs.", job.part("with"), values)
                    yield from self._workflow(called[2:], passed, title)
                elif called:
                    yield Step(path, job.lines, title, uses=f"{called}, a workflow that may test")
                defaults = {
                    key: value
                    for owner in (workflow, job)
                    for key, value in owner.part("defaults").part("run").items()
                }
                if re.search("(?i)windows", self._filled(job.get("runs-on"), values)):
                    defaults.setdefault("shell", "pwsh")
                yield from self._of(job, path, title, defaults, values)

    def _of(
        self, owner: Entries, path: str, job: str, defaults: Values, outer: Values
    ) -> Iterator[Step]:
        for step in owner.steps:
            values = {**outer, **self._named("env.", step.part("env"), outer)}
            variables = {k[4:]: v for k, v in values.items() if k.startswith("env.")}
            inputs, uses = step.part("with"), step.get("uses", "")
            script = step.get("run") or inputs.get("run") or inputs.get("command")
            action = (
                next(self._checkout.glob(f"{uses}/action.y*ml"), None) if _is_local(uses) else None
            )
            if action and (home := action.relative_to(self._checkout).as_posix()) != path:
                read = self._load(home)
                values |= _defaults(read.part("inputs")) | self._named("inputs.", inputs, values)
                values["github.action_path"] = str(action.parent.resolve())
                yield from self._of(read.part("runs"), home, job, {}, values)
            elif script:
                settings = {**defaults, **inputs, **step}
                shell = self._filled(settings.get("shell", ""), values)
                start, end, _ = step.extents.get("run", (0, 0, 0))
                keeps_lines = start and script.rstrip().count("\n") > 0 and end > start
                yield Step(
                    path,
                    step.lines,
                    job,
                    self._filled(script, values),
                    _SHELLS.get(shell, shell),
                    self._filled(settings.get("working-directory", ""), values),
                    variables,
                    start + 1 if keeps_lines else 0,
                )
            else:
                yield Step(path, step.lines, job, uses=uses)

    def _gitlab(self) -> Iterator[Step]:
        """A job's lines run in one shell."""
        pipeline = self._load(GITLAB)
        if "include" in pipeline.extents:
            line = pipeline.extents["include"].first
            yield Step(GITLAB, range(line, line + 1), "", uses="included jobs that may test")
        for name, own in pipeline.parts():
            chain = [own]
            for link in chain:
                bases = map(pipeline.part, _flat(link.get("extends", [])))
                chain += [base for base in bases if base not in chain]
            chain = [pipeline, pipeline.part("default"), *reversed(chain)]
            job = {key: value for link in chain for key, value in link.items()}
            if "script" in job and not name.startswith("."):
                variables = {k: str(v) for link in chain for k, v in link.part("variables").items()}
                script = "\n".join(_flat([job.get("before_script", []), job["script"]]))
                yield Step(GITLAB, own.lines, name, script, _SHELLS["bash"], "", variables)


def _is_local(uses: str) -> bool:
    return uses.startswith("./") and bool(uses[2:])


def _flat(value: Any) -> list[str]:
    return [t for item in value for t in _flat(item)] if isinstance(value, list) else [str(value)]


def _defaults(inputs: Entries) -> dict[str, str]:
    return {f"inputs.{name}": str(each.get("default", "")) for name, each in inputs.parts()}


def _legs(matrix: Entries) -> Iterator[dict[str, str]]:
    """An included entry counts as a leg of its own, on top of the first."""
    axes = {
        key: value if isinstance(value, list) else [UNKNOWN]
        for key, value in matrix.items()
        if key not in ("include", "exclude")
    }
    legs = [dict(zip(axes, values, strict=True)) for values in product(*axes.values())]
    included = [entry for entry in matrix.get("include", ()) if isinstance(entry, Entries)]
    absent = dict.fromkeys((key for entry in included for key in entry), "")
    more = [{**next(iter(legs), {}), **entry} for entry in included]
    for leg in legs + more if axes or not more else more:
        yield dict(_flattened("matrix", {**absent, **leg}))


def _flattened(name: str, value: Any) -> Iterator[tuple[str, str]]:
    if isinstance(value, dict):
        for key, inner in value.items():
            yield from _flattened(f"{name}.{key}", inner)
    else:
        yield name, str(value)


def _value(expression: str, known: Values) -> str:
    """Of names and texts joined by `||`, `&&`, `==` and `!=`. Anything else is unknown."""
    if expression in known:
        return known[expression]
    if re.fullmatch(r"'[^']*'|\d+|true|false", expression):
        return expression.strip("'")
    for operator in ("||", "&&", "==", "!="):
        left, found, right = (part.strip() for part in expression.partition(operator))
        if not found or "(" in expression:
            continue
        one, other = _value(left, known), _value(right, known)
        if UNKNOWN in one or (operator.endswith("=") and UNKNOWN in other):
            break
        if operator.endswith("="):
            return str((one.lower() == other.lower()) == (operator == "==")).lower()
        return one if (one not in ("", "false")) == (operator == "||") else other
    return UNKNOWN
