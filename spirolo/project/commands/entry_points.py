"""The commands that a project offers its developers, as far as they may run tests."""

from __future__ import annotations

import re
from collections.abc import Iterator
from functools import partial

from spirolo.model.analysis import Related
from spirolo.model.patterns import lazy_regex
from spirolo.project import formats, layout
from spirolo.project.commands import just, make, package_scripts, pyproject_tasks, python_tasks
from spirolo.project.commands.machine import Machine
from spirolo.project.files import folder_of, section
from spirolo.project.shell.scenario import Command, Scenario, Status, search

_NAMES_A_RUNNER = lazy_regex(
    r"py\.?test|unittest|manage\.py|django|jest|vitest|mocha|playwright|\btest\b|nose|trial|\bava\b|\btape?\b"
)
# In a script, `test` alone is too common a word.
_STARTS_A_RUNNER = lazy_regex(
    r"py\.?test|unittest|jest|vitest|mocha|nose[2t]|--test\b(?!-)"
    r"|(manage|django|playwright|npm|yarn|bun|deno|make|just|hatch)\b[^\n|;&]*\btest"
)
_SCRIPT_NAME = lazy_regex(r"run|[^.]*$|.*\.(ba)?sh$")
_SCRIPT = lazy_regex(
    r"\.(sh|bash)$|(^|/)(scripts?|bin)/[^/.]+$|(^|/)run[\w-]*tests?[\w-]*\.(py|[cm]?js)$"
)


def followed(machine: Machine) -> Iterator[tuple[Related, list[Scenario]]]:
    """The place of each, and the ways that it can go while all tests pass."""

    def run(command: Command, scenario: Scenario) -> Status:
        machine.scenario = scenario
        return machine.run(command)

    spent = 0
    for command in _every(machine):
        scenarios = search(partial(run, command), spent, every_variant=False)
        spent += sum(scenario.effort for scenario in scenarios)
        yield command.hops[0], scenarios


def _every(machine: Machine) -> Iterator[Command]:
    for path in machine.files.paths:
        name = path.rpartition("/")[2]
        is_script = _SCRIPT_NAME.match(name) and _SCRIPT.search(path)
        if (name in _READERS or is_script) and not layout.is_sample(path, machine.files):
            folder = folder_of(path)
            hint = _NAMES_A_RUNNER if name in _READERS else _STARTS_A_RUNNER
            if not hint.search(machine.text(path)):
                continue
            if name in _READERS:
                lines = [(folder, words) for words in _READERS[name](path, machine)]
            else:
                # A script is written to be started from its own folder, or from one above.
                project = next(machine.files.above(path, "pyproject.toml", "package.json"), "")
                lines = [(folder_of(project), [f"./{path.removeprefix(folder_of(project))}"])]
            for start, words in lines:
                yield Command(tuple(words), start, hops=(Related(path, 1, " ".join(words)),))


def _package_scripts(path: str, machine: Machine) -> list[list[str]]:
    scripts = package_scripts.scripts_in(folder_of(path), machine.files)
    return [
        ["npm", "run", name]
        for name, text in scripts.items()
        if _NAMES_A_RUNNER.search(f"{name} {text}")
    ]


def _make_targets(path: str, machine: Machine) -> list[list[str]]:
    makefile = make.read(path, Command((), folder_of(path)), {}, machine)
    return [
        ["make", name]
        for name, target in makefile.targets.items()
        if any(_STARTS_A_RUNNER.search(makefile.expand(line.text)) for line in target.recipe)
        or (target.recipe and name in ("test", "tests", "check"))
    ]


def _recipes(path: str, machine: Machine) -> list[list[str]]:
    recipes = just.recipes_in(machine.text(path)).values()
    return [["just", recipe[1]] for recipe in recipes if _NAMES_A_RUNNER.search(recipe[0])]


def _tox(path: str, machine: Machine) -> list[list[str]]:
    has_tox = re.search(
        r"^\[(testenv|env_run_base|env\.|tool\.tox)", machine.text(path), re.MULTILINE
    )
    return [["tox", "-c", path.rpartition("/")[2], "-e", "ALL"]] if has_tox else []


def _functions(path: str, machine: Machine) -> list[list[str]]:
    is_nox = path.endswith("noxfile.py")
    file = machine.python_file(path) if is_nox or "invoke" in machine.text(path) else None
    names = python_tasks.tasks_of(file, "session" if is_nox else "task") if file else ()
    return [["nox", "-s", name] if is_nox else ["invoke", name] for name in names]


def _pyproject(path: str, machine: Machine) -> list[list[str]]:
    tools = section(machine.files.parsed(path, formats.toml), "tool")
    environments = section(tools, "hatch", "envs")
    lines = [
        ["hatch", "run", f"{e}:{n}"]
        for e in environments
        for n in section(environments, e, "scripts")
    ]
    lines += (
        [tool, name]
        for tool, keys in pyproject_tasks.TABLES.items()
        for name in section(tools, *keys)
    )
    return [*lines, *_tox(path, machine)]


_READERS = {
    "package.json": _package_scripts,
    "pyproject.toml": _pyproject,
    **dict.fromkeys(make.FILE_NAMES, _make_targets),
    **dict.fromkeys(just.FILE_NAMES, _recipes),
    **dict.fromkeys(("tox.ini", "tox.toml", "setup.cfg"), _tox),
    **dict.fromkeys(("noxfile.py", "tasks.py"), _functions),
}
