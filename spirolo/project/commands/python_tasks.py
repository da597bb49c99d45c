"""nox and invoke, whose tasks are Python functions."""

from __future__ import annotations

import re
from typing import TYPE_CHECKING

from msgspec.structs import replace

from spirolo.model.commands import UNKNOWN
from spirolo.model.patterns import lazy_regex
from spirolo.model.source import SourceFile
from spirolo.model.statements import Function
from spirolo.project.commands import options
from spirolo.project.commands.python_scripts import Walk
from spirolo.project.files import folder_of
from spirolo.project.shell.paths import path_at
from spirolo.project.shell.scenario import OK, Command, Status

if TYPE_CHECKING:
    from spirolo.project.commands.machine import Machine

_NOX_OPTIONS = """-f --noxfile -k --keywords -p --python --pythons --force-python --force-pythons -P
    --extra-pythons -db -fb --default-venv-backend --force-venv-backend --envdir --report"""
_SESSION_OPTIONS = ("-s", "-e", "--session", "--sessions")
_QUOTED = lazy_regex(r"""["']([^"']+)["']""")
_DEFAULT_SESSIONS = lazy_regex(r"options\.sessions\s*=\s*[\[(](.*?)[\])]", re.DOTALL)


def nox(command: Command, machine: Machine) -> Status:
    given = options.split(command.words[1:], _NOX_OPTIONS, anywhere=True)
    if given.has("-l", "--list", "--list-sessions", "--version", "--install-only"):
        return OK
    path = path_at(command.folder, given.last("-f", "--noxfile") or "noxfile.py")
    file = machine.python_file(path)
    if file is None:
        return machine.outside(command, may_test=True)
    sessions = tasks_of(file, "session")
    wanted = [*filter(None, given.values(*_SESSION_OPTIONS)), *given.rest]
    wanted = wanted or command.variables.get("NOXSESSION", "").replace(",", " ").split()
    listed = None if wanted else _DEFAULT_SESSIONS.search(machine.text(path))
    if given.has("-t", "--tags"):
        chosen = [f for f in sessions.values() if _has_tag(f, wanted)]
    elif wanted or listed:
        wanted = _QUOTED.findall(listed[1]) if listed else wanted
        chosen = [f for name, f in sessions.items() if any(_means(w, name) for w in wanted)]
    else:
        chosen = [f for f in sessions.values() if "default=False" not in _decorators(f)]
    if not chosen:
        return machine.outside(command, may_test=True)
    started = replace(command.running("nox", *given.passed_on), folder=folder_of(path))
    return max(Walk(path, started, machine).through(session, {}) for session in chosen)


def invoke(command: Command, machine: Machine) -> Status:
    named = [word.replace("-", "_") for word in command.words[1:] if not word.startswith("-")]
    paths = path_at(command.folder, "tasks.py"), *machine.files.under(f"{command.folder}tasks/")
    chosen = [
        (path, task)
        for path in paths
        if path.endswith(".py") and (file := machine.python_file(path))
        for name, task in tasks_of(file, "task").items()
        if name in named or f"{path.rpartition('/')[2][:-3]}.{name}" in named
    ]
    before = len(machine.scenario.calls)
    started = command.running("invoke")
    statuses = [Walk(path, started, machine).through(task, {}) for path, task in chosen]
    return max(statuses) if len(machine.scenario.calls) > before else machine.outside(command)


def tasks_of(file: SourceFile, decorator: str) -> dict[str, Function]:
    found = {}
    for function in file.module.children:
        if re.search(rf"\b{decorator}\b", written := _decorators(function)):
            renamed = re.search(r"\bname=[\"']([^\"']+)", written)
            found[renamed[1] if renamed else function.name] = function
    return found


def _decorators(function: Function) -> str:
    return " ".join(decorator.text for decorator in function.decorators)


def _has_tag(session: Function, tags: list[str]) -> bool:
    return any(
        UNKNOWN in tag or re.search(rf"[\"']{re.escape(tag)}[\"']", _decorators(session))
        for tag in tags
    )


def _means(wanted: str, name: str) -> bool:
    """A session's full name adds its Python version and its parameters."""
    known, unknown, _ = wanted.partition(UNKNOWN)
    return bool(
        re.match(rf"{re.escape(name)}($|[-(])", known) or (unknown and name.startswith(known))
    )
