"""The commands that change the shell itself, or whose output a script builds paths from."""

from __future__ import annotations

import posixpath
from collections.abc import Callable
from typing import TYPE_CHECKING

from spirolo.model.commands import UNKNOWN
from spirolo.project.shell import arithmetic, conditions
from spirolo.project.shell.paths import absolute, folder_at, path_at
from spirolo.project.shell.scenario import OK, Command, Status
from spirolo.project.shell.syntax import Script

if TYPE_CHECKING:
    from spirolo.project.shell.interpreter import Shell


class Jump(Exception):  # noqa: N818
    """`exit`, `return`, `break` or `continue`."""

    def __init__(self, kind: str, status: Status = OK) -> None:
        self.kind = kind
        self.status = status


def _leave(command: Command, shell: Shell) -> Status:
    name, *given = command.words
    if given and not given[0].isdecimal():
        code = int(not shell.scenario.choose(command.hops[-1].label))
    else:
        code = int(given[0][:9]) % 256 if given else shell.last.code
    raise Jump(name, shell.scenario.exit_with(code))


def _jump(command: Command, shell: Shell) -> Status:
    raise Jump(command.words[0])


def _set(command: Command, shell: Shell) -> Status:
    words = list(command.words[1:])
    if (rest := shell.set_options(words, command.hops[-1])) or "--" in words:
        shell.arguments[1:] = rest
    return OK


def _shift(command: Command, shell: Shell) -> Status:
    count = "".join(command.words[1:2])
    del shell.arguments[1 : 1 + (int(count[:9]) if count.isdecimal() else 1)]
    return OK


def _change_folder(command: Command, shell: Shell) -> Status:
    name, *options = command.words
    target = options[-1] if options else UNKNOWN
    if name == "popd" or target == "-":
        shell.folder = shell.earlier_folders.pop() if shell.earlier_folders else UNKNOWN
    else:
        shell.earlier_folders.append(shell.folder)
        shell.folder = folder_at(shell.folder, target)
    return OK


def _source(command: Command, shell: Shell) -> Status:
    path = path_at(shell.folder, "".join(command.words[1:2]))
    if path not in shell.files:
        return OK
    return shell.include(Script(shell.host.text(path), path), command.hops)


def _eval(command: Command, shell: Shell) -> Status:
    place = command.hops[-1]
    if command.words[1:] == (UNKNOWN,) and "$(" in place.label:
        return OK  # A tool prints the variables that it needs.
    script = Script.at(place, " ".join(command.words[1:]))
    return shell.include(script, command.hops[:-1])


def _exec(command: Command, shell: Shell) -> Status:
    if command.words[1:]:
        raise Jump("exit", shell.host.run(command.running(*command.words[1:])))
    return OK


def _trap(command: Command, shell: Shell) -> Status:
    place, action = command.hops[-1], "".join(command.words[1:2])
    for signal in command.words[2:]:
        script = Script.at(place, "" if action == "-" else action)
        shell.traps["EXIT" if signal == "0" else signal.upper()] = script
    return OK


def _wait(command: Command, shell: Shell) -> Status:
    awaited = command.words[-1]
    if awaited == "-n" or UNKNOWN in awaited:
        return max(shell.jobs, default=OK)
    return {str(number): job for number, job in enumerate(shell.jobs, 1)}.get(awaited, OK)


def _test(command: Command, shell: Shell) -> Status:
    words = list(command.words[1 : -1 if command.words[0] == "[" else None])
    return shell.decided(conditions.holds(words, shell), command.hops[-1].label)


def _let(command: Command, shell: Shell) -> Status:
    value = arithmetic.evaluate(" ".join(command.words[1:]), shell)
    return shell.decided(None if value is None else value != 0, command.hops[-1].label)


def _read(command: Command, shell: Shell) -> Status:
    for name in command.words[1:]:
        shell.assign(name, UNKNOWN)
    return shell.decided(None if command.is_tested else True, command.hops[-1].label)


def _print(command: Command, shell: Shell) -> Status:
    name, *words = command.words
    last = words[-1] if words else ""
    if name == "echo":
        text = " ".join(word for word in words if word not in ("-n", "-e"))
    elif name in ("dirname", "basename") and UNKNOWN not in last:
        head, tail = posixpath.split(last.rstrip("/"))
        text = (head or ".") if name == "dirname" else tail
    else:
        is_path = name not in ("printf", "basename")
        path = path_at(shell.folder, "" if last in ("-P", "-L") else last) if is_path else UNKNOWN
        text = path if path == UNKNOWN else absolute(path)
    shell.output.append(text)
    return OK


STEERING = frozenset({
    "set", "shift", "trap", "let", "exit", "return", "break", "continue", "cd", "pushd", "popd",
    "read", "mapfile", "readarray", "getopts", "false",
})  # fmt: skip
"""Those that change what the commands after them do."""
BUILTINS: dict[str, Callable[[Command, Shell], Status]] = {
    "true": lambda command, shell: OK,
    ":": lambda command, shell: OK,
    "false": lambda command, shell: shell.scenario.exit_with(1),
    "set": _set,
    "shift": _shift,
    "eval": _eval,
    "exec": _exec,
    "trap": _trap,
    "wait": _wait,
    "let": _let,
    **dict.fromkeys(("exit", "return"), _leave),
    **dict.fromkeys(("break", "continue"), _jump),
    **dict.fromkeys(("cd", "pushd", "popd"), _change_folder),
    **dict.fromkeys(("source", "."), _source),
    **dict.fromkeys(("test", "["), _test),
    **dict.fromkeys(("read", "mapfile", "readarray", "getopts"), _read),
    **dict.fromkeys(
        ("echo", "printf", "pwd", "dirname", "basename", "realpath", "readlink"), _print
    ),
}
