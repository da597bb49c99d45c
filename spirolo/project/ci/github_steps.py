"""The steps of a GitHub job, with those of local composite actions in their place."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping
from typing import Any

from msgspec import Struct
from msgspec.structs import replace

from spirolo.model.analysis import Related
from spirolo.model.commands import UNKNOWN
from spirolo.model.patterns import lazy_regex
from spirolo.project.ci import expressions, yaml_tree
from spirolo.project.ci.expressions import Context, Partial, render
from spirolo.project.ci.jobs import STRICT_BASH, Results, Step, Tolerance
from spirolo.project.ci.yaml_tree import Table, Text
from spirolo.project.files import Files
from spirolo.project.shell.paths import ROOT, folder_at
from spirolo.project.shell.syntax import Script

_SHELLS = {"bash": STRICT_BASH, "sh": ("sh", "-e")}
# Actions that run one of their inputs as a command. Their shell is taken to be strict.
_COMMAND_INPUTS = ("command", "run", "coverageCommand", "test-command", "test-script")
# These put `set -eo pipefail` in the profile.
_MAKES_LOGIN_STRICT = lazy_regex(r"setup-miniconda|provision-with-micromamba")
_WRITES_STRICT_PROFILE = lazy_regex(r"set -\w*[eo].*>.*\.(bash_)?profile")
_LOGIN_OPTION = lazy_regex(r"--login|-[a-z]*l[a-z]*")
_DEPTH_LIMIT = 8
_STEP_LIMIT = 1000
_NO_STEP_HAS_FAILED = {"success()": True, "failure()": False, "cancelled()": False}


class Frame(Struct, frozen=True):
    """What a list of steps inherits."""

    path: str
    hops: tuple[Related, ...]
    context: Context
    variables: Mapping[str, str]
    shell: tuple[str, ...]
    defaults: Table
    checkout: str = ""
    """The folder that the project is checked out in."""


def read(written: list[Any], frame: Frame, results: Results, files: Files) -> list[Step]:
    tables = [step for step in written if isinstance(step, Table)]
    checkouts = [step.table("with") for step in tables if "actions/checkout@" in step.text("uses")]
    own = next((inputs for inputs in checkouts if "repository" not in inputs), Table())
    frame = replace(frame, checkout=own.text("path").strip("./") or frame.checkout)
    outcomes = {
        name: Partial(
            conclusion="success", outcome="failure" if name == results.step else "success"
        )
        for name in (step.text("id") for step in tables)
    }
    frame = replace(frame, context={**frame.context, **_NO_STEP_HAS_FAILED, "steps": outcomes})
    steps: list[Step] = []
    for step in tables:
        if len(steps) >= _STEP_LIMIT:
            rest = Related(frame.path, step.line, "the steps from here on")
            return [*steps, Step((*frame.hops, rest), action="more tests")]
        steps += _steps_of(step, frame, results, files)
    return list(_under_the_profile(steps))


def _under_the_profile(steps: list[Step]) -> Iterator[Step]:
    """A login shell takes the options that an earlier step has put in the profile."""
    is_strict = False
    for step in steps:
        if is_strict and any(map(_LOGIN_OPTION.fullmatch, step.shell)):
            yield replace(step, shell=STRICT_BASH, shell_place=None)
        else:
            yield step
        is_strict = is_strict or _makes_login_strict(step)


def _makes_login_strict(step: Step) -> bool:
    texts = (script.text for script in step.scripts if "profile" in script.text)
    is_written = any(map(_WRITES_STRICT_PROFILE.search, texts))
    return is_written or _MAKES_LOGIN_STRICT.search(step.action) is not None


def with_variables(variables: Mapping[str, str], layer: Table, context: Context) -> dict[str, str]:
    own = layer.table("env")
    context = {**context, "env": Partial(variables)} if own else context
    return {**variables, **{name: render(own.text(name), context) for name in own}}


def tolerance(owner: Table, frame: Frame, step: str) -> Tolerance | None:
    written = owner.text("continue-on-error")
    if not written:
        return None
    value = expressions.value_of(written, frame.context)
    if expressions.as_text(value).lower() in ("", "false"):
        return None
    place = Related(frame.path, owner.line_of("continue-on-error"), "continue-on-error")
    return Tolerance(place, written.lower() != "true", step)


def _steps_of(written: Table, frame: Frame, results: Results, files: Files) -> Iterator[Step]:
    variables = with_variables(frame.variables, written, frame.context)
    context = {**frame.context, "env": Partial(variables)}
    action, given = written.text("uses"), written.table("with")
    title = render(written.text("name"), context).replace(UNKNOWN, "...")
    label = f"step `{title or action}`" if title or action else "this step"
    folder = (given if action else written).text("working-directory")
    folder = folder if folder or action else frame.defaults.text("working-directory")
    if "||" in folder and not context["inputs"]:  # A push or pull request has none.
        folder = Text(render(folder, {**context, "inputs": {}}))
    step = Step(
        (*frame.hops, Related(frame.path, written.line, label)),
        written.text("id"),
        title,
        expressions.holds(written.text("if"), context),
        folder=_folder(render(folder, context), frame),
        variables=variables,
        action=action,
        inputs={name: render(given.text(name), context) for name in given},
        tolerance=tolerance(written, frame, written.text("id")),
        condition=written.text("if"),
    )
    if action.startswith("./"):
        yield from _composite(step, replace(frame, context=context), results, files)
    elif action:
        commands = (given.text(name) for name in _COMMAND_INPUTS if given.text(name))
        yield replace(step, scripts=tuple(_script(text, frame, context) for text in commands))
    else:
        named = written.text("shell") or frame.defaults.text("shell")
        shell = render(named, context)
        place = Related(frame.path, named.line, "this shell has no `-e`")
        yield replace(
            step,
            scripts=(_script(written.text("run"), frame, context),),
            shell=_SHELLS.get(shell, tuple(shell.replace("{0}", "").split()) or frame.shell),
            shell_place=place if "{0}" in named else None,
        )


def _composite(step: Step, frame: Frame, results: Results, files: Files) -> Iterator[Step]:
    folder = _folder(step.action, frame)
    path = next((p for p in (f"{folder}action.yml", f"{folder}action.yaml") if p in files), None)
    action = yaml_tree.document(path, files) if path else Table()
    is_open = any(hop.path == path for hop in step.hops) or len(step.hops) > _DEPTH_LIMIT
    if path is None or is_open or action.table("runs").text("using") != "composite":
        yield step
        return
    declared = action.table("inputs")
    defaults = {
        name: render(declared.table(name).text("default"), frame.context) for name in declared
    }
    github = Partial(workspace=ROOT, action_path=f"{ROOT}/{folder}")
    context = {**frame.context, "inputs": {**defaults, **step.inputs}, "github": github}
    variables = {**step.variables, "GITHUB_ACTION_PATH": github["action_path"]}
    inner = Frame(path, step.hops, context, variables, frame.shell, Table(), frame.checkout)
    for part in read(action.table("runs").listed("steps"), inner, results, files):
        runs = False if False in (step.runs, part.runs) else step.runs and part.runs
        yield replace(
            part,
            runs=runs,
            title=f"{step.title} {part.title}",
            condition=f"{step.condition} {part.condition}".strip(),
            tolerance=part.tolerance or step.tolerance,
        )


def _folder(name: str, frame: Frame) -> str:
    folder = folder_at("", name)
    if not frame.checkout:
        return folder
    inside = f"{frame.checkout}/"
    return folder.removeprefix(inside) if folder.startswith(inside) else f"{UNKNOWN}/"


def _script(text: Text, frame: Frame, context: Context) -> Script:
    rendered = render(text, context)
    keeps_lines = text.keeps_lines and rendered.count("\n") == text.count("\n")
    if frame.checkout:  # A script may start in the folder above the project.
        rendered = re.sub(
            rf"\b(cd|pushd) (\./)?{re.escape(frame.checkout)}\b", f"cd {ROOT}", rendered
        )
    return Script(rendered, frame.path, text.line, keeps_lines)
