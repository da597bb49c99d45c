"""Runs the recipes of a justfile."""

from __future__ import annotations

import re
import textwrap
from typing import TYPE_CHECKING

from msgspec.structs import replace

from spirolo.model.analysis import Related
from spirolo.model.commands import UNKNOWN
from spirolo.model.patterns import lazy_regex
from spirolo.project.commands import options
from spirolo.project.files import folder_of
from spirolo.project.shell.paths import path_at
from spirolo.project.shell.scenario import OK, Command, Loss, Status
from spirolo.project.shell.syntax import Script

if TYPE_CHECKING:
    from spirolo.project.commands.machine import Machine

FILE_NAMES = ("justfile", "Justfile", ".justfile")
# The name, the parameters, the dependencies and the body.
_RECIPE = lazy_regex(
    r"""^@?([\w-]+)((?:[^:\n"']|"[^"\n]*"|'[^'\n]*')*):(?!=)([^\n#]*).*\n((?:[ \t]+.*\n|\n)*)""",
    re.M,
)
_VARIABLE = lazy_regex(r"""^(?:export\s+)?([\w-]+)\s*:=\s*(["'])([^"'\n]*)\2\s*$""", re.MULTILINE)
_DEPENDENCY = lazy_regex(r"\(?([\w-]+)((?: [^()]*)(?=\)))?")
_SHELL = lazy_regex(r"^set shell\s*:=\s*\[(.*)\]", re.MULTILINE)
_LINE = lazy_regex(r"^[ \t]*([@-]*)((?:[^\n\\]|\\.)+)", re.MULTILINE | re.DOTALL)


def run(command: Command, machine: Machine) -> Status:
    given = options.split(command.words[1:], "-f --justfile -d")
    words = options.assignments(given.rest)[1]
    named = path_at(command.folder, given.last("-f", "--justfile"))
    nearest = next(machine.files.above(command.folder, *FILE_NAMES), None)
    path = named if named in machine.files else nearest
    if path is None or given.has("-l", "--list", "--fmt", "--version", "--summary"):
        return machine.outside(command)
    recipes = machine.remembered(("just", path), lambda: recipes_in(machine.text(path)))
    words = words or list(recipes)[:1]
    while words:
        if (recipe := recipes.get(words[0])) is None:
            return machine.outside(command)
        takes_all = "*" in recipe[2] or "+" in recipe[2]
        count = len(words) if takes_all else 1 + len(options.words_of(recipe[2]))
        if (status := _run_recipe(recipe, words[1:count], path, command, machine)).code:
            return status
        words = words[count:]
    return OK


def recipes_in(text: str) -> dict[str, re.Match[str]]:
    return {recipe[1]: recipe for recipe in _RECIPE.finditer(text + "\n")}


def _run_recipe(
    recipe: re.Match[str], arguments: list[str], path: str, command: Command, machine: Machine
) -> Status:
    text = recipe.string
    machine.scenario.spend(len(command.hops))
    line = text.count("\n", 0, recipe.start()) + 1
    started = replace(command, folder=folder_of(path))
    for name, given in _DEPENDENCY.findall(recipe[3]):
        needed = started.through(Related(path, line, f"needs `{name}`"))
        status = run(needed.running("just", name, *options.words_of(given)), machine)
        if status.code:
            return status
    values = {name: value for name, _, value in _VARIABLE.findall(text)}
    values |= _bound(recipe[2], arguments)
    body = re.sub(r"\{\{(.*?)\}\}", lambda match: values.get(match[1].strip(), UNKNOWN), recipe[4])
    started = started.running("just", *arguments)
    if body.lstrip().startswith("#!"):
        shell = options.words_of(body.lstrip()[2:].partition("\n")[0])
        if not any(word.endswith("sh") for word in shell):
            return machine.outside(command)
        return machine.shell(started, shell).run(Script(textwrap.dedent(body), path, line + 1))
    chosen = _SHELL.search(text)
    shell = tuple(re.findall(r"[\w./-]+", chosen[1])) if chosen else ("sh",)
    for match in _LINE.finditer(body):
        place = Related(path, line + 1 + body.count("\n", 0, match.start()), match[0].strip())
        status = machine.shell(started, shell).run(Script(match[2], path, place.line))
        if "-" in match[1]:
            machine.scenario.drop(status, Loss("ignored", place, "a leading `-`"))
        elif status.code:
            return status
    return OK


def _bound(parameters: str, arguments: list[str]) -> dict[str, str]:
    values = {}
    for index, parameter in enumerate(options.words_of(parameters)):
        name, _, default = parameter.partition("=")
        given = arguments[index:] if name.startswith(("*", "+")) else arguments[index : index + 1]
        values[name.lstrip("*+$")] = " ".join(given) or default
    return values
