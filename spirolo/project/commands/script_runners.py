"""Programs that run several package scripts: Turborepo, Lerna, Nx, npm-run-all, concurrently."""

from __future__ import annotations

import re
from fnmatch import fnmatchcase
from typing import TYPE_CHECKING

from msgspec.structs import replace

from spirolo.project import formats
from spirolo.project.commands import options, package_scripts
from spirolo.project.files import section
from spirolo.project.shell.scenario import OK, Command, Status
from spirolo.project.shell.syntax import Script

if TYPE_CHECKING:
    from spirolo.project.commands.machine import Machine

_FILTERS = ("--filter", "-F", "--scope", "-p", "--projects")
_VALUED = f"""{" ".join(_FILTERS)} --ignore --exclude --concurrency --cache-dir --log-order
    --output-logs --env-mode --base --head -c --configuration --max-parallel"""
_NX_TARGETS = ("-t", "--target", "--targets")
_CONCURRENTLY_OPTIONS = "-n --names -c --prefix-colors -p --prefix -s --success -m --max-processes"


def across_packages(command: Command, machine: Machine) -> Status:
    tool = options.program_name(command.words[0])
    given = options.split(command.words[1:], _VALUED, anywhere=True)
    first, *words = given.rest or [""]
    filters = [
        item for value in given.values(*_FILTERS) for item in re.split(r",(?![^{]*\})", value)
    ]
    if tool == "lerna" and first == "exec":
        tasks = []
    elif tool != "nx":
        tasks = words if first == "run" else [first, *words] if tool == "turbo" else []
    elif first in ("run-many", "affected"):
        tasks = ",".join([*given.values(*_NX_TARGETS), *words]).split(",")
    elif first == "run" and words:
        project, _, task = words[0].partition(":")
        filters, tasks = [project], [task]
    else:
        filters, tasks = words[:1], [first]
    folders = machine.workspace.folders(filters or ["*"], command.folder)
    if tool == "lerna" and first == "exec":
        inner = command.running(*words, *given.passed_on)
        return max((machine.run(replace(inner, folder=f)) for f in folders), default=OK)
    if tool == "turbo":
        tasks = _with_dependencies(tasks, command, machine)
    runs = [
        (task, folder)
        for task in tasks
        for folder in machine.workspace.with_script(task)
        if folder in folders
    ]
    if tool == "nx" or not runs:
        machine.outside(command)  # Nx also has targets that plugins and `project.json` define.
    statuses = (
        package_scripts.run(task, given.passed_on, replace(command, folder=folder), machine)
        for task, folder in runs
    )
    return max(statuses, default=OK)


def _with_dependencies(tasks: list[str], command: Command, machine: Machine) -> list[str]:
    config = next(machine.files.above(command.folder, "turbo.json", "turbo.jsonc"), None)
    content = machine.files.parsed(config, formats.jsonc) if config else {}
    known = section(content, "tasks") or section(content, "pipeline")
    tasks = [task.rpartition("#")[2] for task in tasks]
    for task in tasks:
        needed = section(known, task).get("dependsOn")
        listed = needed if isinstance(needed, list) else []
        names = (str(name).lstrip("^").rpartition("#")[2] for name in listed)
        tasks += [name for name in dict.fromkeys(names) if name not in tasks]
    return tasks


def several_scripts(command: Command, machine: Machine) -> Status:
    given = options.split(command.words[1:], "--max-parallel --npm-path", anywhere=True)
    return max(
        (_matching(task, given.passed_on, command, machine) for task in given.rest), default=OK
    )


def concurrently(command: Command, machine: Machine) -> Status:
    given = options.split(command.words[1:], _CONCURRENTLY_OPTIONS, anywhere=True)
    return max((_line_or_script(line, command, machine) for line in given.rest), default=OK)


def server_and_test(command: Command, machine: Machine) -> Status:
    """The last word names the test script, unless it is left to default."""
    words = options.split(command.words[1:], "--expect", anywhere=True).rest
    return _line_or_script(words[-1] if len(words) > 2 else "test", command, machine)


def in_a_shell(command: Command, machine: Machine) -> Status:
    """`cross-env-shell`, and GNU `parallel` with its arguments left unknown."""
    words = options.split(command.words[1:], "-j --jobs --retries").rest
    variables, rest = options.assignments(
        [*words[: words.index(":::")], "$ARGUMENT"] if ":::" in words else words
    )
    return _line_or_script(" ".join(rest), command.setting(variables), machine)


def _line_or_script(line: str, command: Command, machine: Machine) -> Status:
    if shorthand := re.fullmatch(r"(?:npm|yarn|pnpm|bun|node):(.+)", line):
        return _matching(re.sub(r"\*(\(.*\))?", "**", shorthand[1]), [], command, machine)
    if line in package_scripts.scripts_in(command.folder, machine.files):
        return package_scripts.run(line, [], command, machine)
    place = command.hops[-1]
    return machine.run_script(Script.at(place, line), command)


def _matching(task: str, passed_on: list[str], command: Command, machine: Machine) -> Status:
    pattern, *rest = options.words_of(task) or [""]
    arguments = [
        a for word in rest if word != "--" for a in (passed_on if word[:1] == "{" else [word])
    ]
    names = [
        name
        for name in package_scripts.scripts_in(command.folder, machine.files)
        if fnmatchcase(name, pattern) and ("**" in pattern or name.count(":") == pattern.count(":"))
    ]
    return max((package_scripts.run(n, arguments, command, machine) for n in names), default=OK)
