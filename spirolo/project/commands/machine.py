"""Knows the programs: tells whether a command may lead to tests, and hands it to its model."""

from __future__ import annotations

import re
from collections.abc import Callable, Hashable, Sequence
from functools import cached_property, lru_cache
from importlib import import_module
from typing import TYPE_CHECKING, Any, TypeVar

from spirolo.model.analysis import Related
from spirolo.model.commands import UNKNOWN
from spirolo.model.errors import UnreadableError
from spirolo.model.patterns import lazy_regex
from spirolo.model.records import ScanOptions
from spirolo.model.source import SourceFile
from spirolo.project.commands import (
    builders,
    interpreters,
    leads,
    options,
    package_scripts,
    runners,
    wrappers,
)
from spirolo.project.files import Files
from spirolo.project.shell import outline, syntax
from spirolo.project.shell.interpreter import Shell
from spirolo.project.shell.paths import path_at
from spirolo.project.shell.scenario import OK, Command, Scenario, Status
from spirolo.project.shell.syntax import Script

if TYPE_CHECKING:
    from spirolo.project.commands.workspace import Workspace

_Kept = TypeVar("_Kept")
_Model = Callable[[Command, "Machine"], Status]


def _on_demand(module: str, function: str = "run") -> _Model:
    """A project uses few of the tools, so their models are imported on first use."""

    def run(command: Command, machine: Machine) -> Status:
        model: _Model = getattr(import_module(f"{__package__}.{module}"), function)
        return model(command, machine)

    return run


_PROGRAMS: dict[str, _Model] = {
    **dict.fromkeys(builders.PROGRAMS, builders.run),
    **dict.fromkeys(wrappers.PROGRAMS, wrappers.run),
    **dict.fromkeys(("bash", "sh", "dash", "zsh"), interpreters.shell),
    **dict.fromkeys(("node", "tsx", "ts-node", "babel-node", "zx", "jiti"), interpreters.node),
    **dict.fromkeys(("pwsh", "powershell"), interpreters.powershell),
    "python": interpreters.python,
    **dict.fromkeys(package_scripts.MANAGERS, package_scripts.manager),
    **dict.fromkeys(("turbo", "lerna", "nx"), _on_demand("script_runners", "across_packages")),
    **dict.fromkeys(
        ("npm-run-all", "npm-run-all2", "run-s", "run-p"),
        _on_demand("script_runners", "several_scripts"),
    ),
    **dict.fromkeys(("concurrently", "conc"), _on_demand("script_runners", "concurrently")),
    **dict.fromkeys(
        ("start-server-and-test", "server-test", "start-test"),
        _on_demand("script_runners", "server_and_test"),
    ),
    **dict.fromkeys(("cross-env-shell", "parallel"), _on_demand("script_runners", "in_a_shell")),
    **dict.fromkeys(("hatch", "poe", "pdm", "task"), _on_demand("pyproject_tasks")),
    **dict.fromkeys(("make", "gmake"), _on_demand("make")),
    **dict.fromkeys(("invoke", "inv"), _on_demand("python_tasks", "invoke")),
    "nox": _on_demand("python_tasks", "nox"),
    "tox": _on_demand("tox"),
    "just": _on_demand("just"),
}
_PYTHON = lazy_regex(r"(python|pypy)[\d.\ufffct]*|py")
_SCRIPT = lazy_regex(r"\.(sh|bash|py|[cm]?[jt]s)$|^\./\w")
# Their commands are kept, since they apply a threshold.
_MEASURERS = frozenset({"coverage", "stryker", "diff-cover", "mutmut"})
_INLINE_CODE = ("-c", "-e", "-p", "-", "", "--version", "--input-type=module")
# They read what a test run has left, and may fail on it.
_INSPECTORS = frozenset({
    "grep", "egrep", "rg", "jq", "yq", "awk", "diff", "cmp", "xmllint", "python", "node", "bash",
    "sh",
})  # fmt: skip


class Machine:
    """The simulated computer that a step runs on."""

    def __init__(self, files: Files) -> None:
        self.files = files
        self.scenario = Scenario()
        self._kept: dict[Hashable, Any] = {}

    @cached_property
    def workspace(self) -> Workspace:
        from spirolo.project.commands.workspace import Workspace

        return Workspace(self.files)

    def run(self, command: Command) -> Status:
        self.scenario.spend(len(command.hops))
        if not command.words:
            return OK
        word, program = command.words[0], _program(command.words[0])
        if (status := runners.run_if_known(program, command, self)) is not None:
            return status
        if program in ("gradlew", "mvnw"):  # Their scripts only fetch the tool.
            return builders.run(command, self)
        if "/" in word and (path := path_at(command.folder, word.lstrip(UNKNOWN))) in self.files:
            return interpreters.own_script(path, command, self)
        if handler := _PROGRAMS.get(program):
            return handler(command, self)
        return self._unknown_program(command)

    def shell(self, command: Command, words: Sequence[str]) -> Shell:
        """`words` are the program, perhaps after `env`, and its options."""
        index = next((i for i, word in enumerate(words) if word.endswith("sh")), 0)
        is_bash = options.program_name("".join(words[index : index + 1])) not in ("sh", "dash")
        started = Shell(self, command if command.words else command.running("sh"), is_bash=is_bash)
        started.set_options(list(words[index + 1 :]), None)
        return started

    def run_script(
        self, script: Script, command: Command, shell: Sequence[str] = ("sh",)
    ) -> Status:
        return self.shell(command.running(), shell).run(script)

    def knows(self, word: str) -> bool:
        return _program(word) in _PROGRAMS or _program(word) in runners.PROGRAMS

    def outside(
        self, command: Command, *, may_test: bool | None = None, may_inspect: bool = False
    ) -> Status:
        """A command that is not followed. It succeeds, unless its result is plainly in question."""
        scenario, program, place = self.scenario, _program(command.words[0]), command.hops[-1]
        scenario.others.append(command)
        if may_test is None:
            may_test = leads.is_suspicious(program, command.words) or self._may_be_ours(command)
        if may_test:
            scenario.opaque.append(place)
        may_inspect |= may_test or program in _INSPECTORS
        if may_inspect if scenario.has_failed else command.is_tested:
            return Status(int(not scenario.choose(place.label)))
        return OK

    def text(self, path: str) -> str:
        return self.remembered(("text", path), lambda: self.files.text(path))

    def outline(self, text: str) -> outline.Outline:
        return self.remembered(("outline", text), lambda: outline.of(text, self.may_lead))

    def may_lead_to_tests(self, script: str) -> bool:
        def answer() -> bool:
            if not leads.has_hint(script):
                return False
            is_garbled = syntax.parse(script).has_error and self.may_hide_tests(script)
            return is_garbled or bool(self.outline(script).leads)

        return self.remembered(("leads", script), answer)

    def may_hide_tests(self, unparsed: str) -> bool:
        return leads.names_tests(unparsed)

    def python_file(self, path: str) -> SourceFile | None:
        def parsed() -> SourceFile | None:
            from spirolo.languages.python.file import PythonFile

            try:
                return PythonFile(self.files.source.read(path), ScanOptions(False, True))
            except UnreadableError as error:
                self.files.broken[path] = str(error)
                return None

        return self.remembered(("python", path), parsed) if path in self.files else None

    def place_of(self, path: str, pattern: str, label: str) -> Related:
        """Where a match ends, for formats whose parsers keep no positions."""

        def line() -> int:
            match = re.search(pattern, text := self.text(path), re.MULTILINE)
            return text.count("\n", 0, match.end()) + 1 if match else 1

        return Related(path, self.remembered((path, pattern), line), label)

    def remembered(self, key: Hashable, make: Callable[[], _Kept]) -> _Kept:
        if key not in self._kept:
            self._kept[key] = make()
        kept: _Kept = self._kept[key]
        return kept

    def may_lead(self, words: Sequence[str]) -> bool:
        """To tests, by the words of one command."""
        first, program = words[0], _program(words[0])
        if program.startswith("docker"):
            return "build" in words or leads.starts_container(words)
        if program in package_scripts.MANAGERS:
            return not package_scripts.is_own_command(program, "".join(words[1:2]))
        if program in ("uv", "poetry", "pipx", "conda", "pipenv"):
            return "run" in words or UNKNOWN in words[:2]
        if program in ("python", "node") and "".join(words[1:2]) in _INLINE_CODE:
            return leads.is_suspicious(program, words)
        if program == "python" and "".join(words[1:2]) == "-m" and words[2:]:
            return self.may_lead(words[2:]) or not leads.starts_no_tests(words[2])
        if program in ("sudo", "xargs", "command") and words[1:]:
            return words[1] != "-v" and (words[1].startswith("-") or self.may_lead(words[1:]))
        if leads.starts_no_tests(program) and "/" in first and not self.knows(first):
            return False
        if program in _MEASURERS or "/" in first or UNKNOWN in first or self.knows(first):
            return True
        is_wrapping = "--" in words and not leads.starts_no_tests(program)
        return is_wrapping or leads.is_suspicious(program, words)

    def _may_be_ours(self, command: Command) -> bool:
        """It starts a script in a computed folder, and one of that name speaks of tests."""
        if leads.starts_no_tests(_program(command.words[0])):
            return False
        computed = (word for word in command.words[:3] if UNKNOWN in command.folder + word)
        names = (word.rpartition("/")[2] for word in computed if _SCRIPT.search(word))
        return any(map(self._has_testing_script, names))

    def _has_testing_script(self, name: str) -> bool:
        def answer() -> bool:
            return any(leads.names_tests(self.text(path)) for path in self.files.named(name))

        return self.remembered(("script", name), answer)

    def _unknown_program(self, command: Command) -> Status:
        """It may be a wrapper that is not listed, or a variable that holds one or is empty."""
        first, *rest = command.words
        if UNKNOWN in first and rest[:1] == ["-m"]:
            return self.run(command.running("python", *rest))
        if first == UNKNOWN or ("--" in rest and not leads.starts_no_tests(_program(first))):
            after = rest.index("--") + 1 if first != UNKNOWN else 0
            start = next(
                (i for i, word in enumerate(rest) if i >= after and self.knows(word)), None
            )
            if start is not None and "install" not in rest[:start]:
                return self.run(command.running(*rest[start:]))
        return self.outside(command)


@lru_cache(maxsize=4096)
def _program(word: str) -> str:
    name = options.program_name(word)
    is_python = _PYTHON.fullmatch(word.rpartition("/")[2]) or _PYTHON.fullmatch(name)
    return "python" if is_python else name
