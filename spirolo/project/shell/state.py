"""What a shell remembers between commands."""

from __future__ import annotations

from typing import TYPE_CHECKING, Protocol, Self

from spirolo.model.analysis import Related
from spirolo.model.commands import UNKNOWN
from spirolo.project.files import Files
from spirolo.project.shell.paths import absolute
from spirolo.project.shell.scenario import OK, Command, Scenario, Status

if TYPE_CHECKING:
    from tree_sitter import Node

    from spirolo.project.shell.outline import Outline
    from spirolo.project.shell.syntax import Script


class Host(Protocol):
    """Runs what the shell does not run itself."""

    files: Files
    scenario: Scenario

    def run(self, command: Command) -> Status: ...

    def text(self, path: str) -> str: ...

    def may_hide_tests(self, unparsed: str) -> bool: ...

    def outline(self, text: str) -> Outline: ...


class State:
    def __init__(self, host: Host, command: Command, *, is_bash: bool) -> None:
        """The command's words are `$0` and the arguments."""
        self.host = host
        self.files = host.files
        self.scenario = host.scenario
        self.is_bash = is_bash
        self.arguments = list(command.words)
        self.folder = command.folder
        self.earlier_folders: list[str] = []
        self.variables = dict(command.variables)
        self.arrays: dict[str, list[str]] = {}
        self.functions: dict[str, tuple[Script, Node]] = {}
        self.traps: dict[str, Script] = {}
        self.jobs: list[Status] = []
        self.output: list[str] = []
        self.last = OK
        self.errexit = False
        self.pipefail = False
        self.lax_since: Related | None = None

    def forked(self) -> Self:
        child = object.__new__(type(self))
        child.__dict__.update(self.__dict__)
        child.arguments, child.earlier_folders = [*self.arguments], [*self.earlier_folders]
        child.variables, child.arrays = {**self.variables}, {**self.arrays}
        child.functions, child.traps, child.jobs = {**self.functions}, {}, []
        return child

    def set_options(self, words: list[str], place: Related | None) -> list[str]:
        """Takes those of `set`, or of the shell's command line. Gives the words after them."""
        rest = list(words)
        while rest and rest[0].startswith(("-", "+")) and (flags := rest.pop(0)) != "--":
            if flags.startswith("--"):
                continue
            named = rest.pop(0) if rest and flags.endswith(("o", "O")) else ""
            if "e" in flags or named == "errexit":
                self.errexit, self.lax_since = flags[0] == "-", place
            if named == "pipefail":
                self.pipefail = flags[0] == "-"
        return rest

    def assign(self, name: str, value: str) -> None:
        self.arrays.pop(name, None)
        self.variables[name] = value

    def parameter(self, name: str, index: str | None = None) -> list[str] | None:
        """None if the project's files do not set it. The machine still may."""
        if name in ("@", "*"):
            return self.arguments[1:]
        if name.isdecimal():
            return self.arguments[int(name[:9]) :][:1] or (
                [UNKNOWN] if UNKNOWN in self.arguments[1:] else []
            )
        if (items := self.arrays.get(name)) is not None:
            if index in ("@", "*"):
                return items
            return items[int((index or "0")[:9]) :][:1] if (index or "0").isdecimal() else None
        value = self._special(name) or self.variables.get(name)
        return None if value is None else [value]

    def _special(self, name: str) -> str | None:
        match name:
            case "?":
                return str(self.last.code)
            case "!":
                return str(len(self.jobs))
            case "#":
                return UNKNOWN if UNKNOWN in self.arguments[1:] else str(len(self.arguments) - 1)
            case "PWD":
                return UNKNOWN if UNKNOWN in self.folder else absolute(self.folder)
        return None

    def decided(self, answer: bool | None, question: str) -> Status:
        """The status of a condition."""
        return Status(int(not (self.scenario.choose(question) if answer is None else answer)))
