"""Task runners whose scripts are listed in TOML: hatch, PDM, Poe and taskipy."""

from __future__ import annotations

import re
import shlex
from typing import TYPE_CHECKING, Any

from msgspec.structs import replace

from spirolo.model.commands import UNKNOWN
from spirolo.model.patterns import lazy_regex
from spirolo.project import formats
from spirolo.project.commands import builders, options
from spirolo.project.files import folder_of, section
from spirolo.project.shell.scenario import OK, Command, Loss, Status
from spirolo.project.shell.syntax import Script

if TYPE_CHECKING:
    from spirolo.project.commands.machine import Machine

TABLES = {"poe": ("poe", "tasks"), "pdm": ("pdm", "scripts"), "task": ("taskipy", "tasks")}
_ARGUMENTS = lazy_regex(r"\{args(?::([^{}]*))?\}|\$\{?POE_EXTRA_ARGS\}?")
_HATCH_FIELD = lazy_regex(r"(?<!\$)\{[a-z]+(:[^{}]*)?\}")
_HATCH_TEST_OPTIONS = "-py --python -i --include -x --exclude --retries --retry-delay"
_HATCH_TEST_FLAGS = lazy_regex(r"-[acpr]|--(all|cover|cover-quiet|parallel|randomize)")
_COMMENT_OR_LINE_END = lazy_regex(r"""("[^"]*"|'[^']*')|(?<!\S)#.*|\\?\n""")


def run(command: Command, machine: Machine) -> Status:
    tool = options.program_name(command.words[0])
    words = options.split(command.words[1:], "-e --env -C -p").rest
    manifest = next(machine.files.above(command.folder, "pyproject.toml"), "")
    tools = section(machine.files.parsed(manifest, formats.toml), "tool") if manifest else {}
    if tool == "hatch":
        return _hatch(words, manifest, section(tools, "hatch"), command, machine)
    is_run = words[:1] == ["run"]
    words = options.split(words[1:]).rest if is_run else words
    has_shell = tool == "task" or section(tools, tool).get("default_task_type") == "shell"
    tasks = _Tasks(manifest, section(tools, *TABLES[tool]), machine, has_shell=has_shell)
    if words and words[0] in tasks.scripts:
        return tasks.run(words[0], words[1:], command)
    if tool == "task":  # Not taskipy's, so that of Taskfiles.
        return builders.run(command, machine)
    return machine.run(command.running(*words)) if is_run else machine.outside(command)


def _hatch(
    words: list[str], manifest: str, settings: dict[str, Any], command: Command, machine: Machine
) -> Status:
    if own := next(machine.files.above(command.folder, "hatch.toml"), None):
        manifest, settings = own, machine.files.parsed(own, formats.toml)
    if words[:1] == ["test"]:
        rest = [word for word in words[1:] if not _HATCH_TEST_FLAGS.fullmatch(word)]
        given = options.split(rest, _HATCH_TEST_OPTIONS)
        own_options = [word for word in rest if word in _HATCH_TEST_OPTIONS.split()]
        is_set_up = bool(section(settings, "envs", "hatch-test"))
        arguments = [*(given.rest if own_options else rest), *[UNKNOWN] * is_set_up]
        covered = ["--cov"] if len(rest) < len(words) - 1 else []
        return machine.run(command.running("pytest", *(arguments or ["tests"]), *covered))
    rest = [word for word in words[1:] if not word.startswith("+")]
    if words[:1] != ["run"] or not rest:
        return machine.outside(command)
    environment, _, name = rest[0].rpartition(":")
    names = ("default", environment.partition(".")[0])
    scripts = {k: v for n in names for k, v in section(settings, "envs", n, "scripts").items()}
    if name in scripts:
        return _Tasks(manifest, scripts, machine, is_hatch=True).run(name, rest[1:], command)
    return machine.run(command.running(name, *rest[1:]))


def _with_variables(task: dict[str, Any], command: Command) -> Command:
    variables = {}
    for name, value in section(task, "env").items():
        default = command.variables.get(name, section(value).get("default", UNKNOWN))
        variables[name] = str(default if isinstance(value, dict) else value)
    folder = task.get("cwd") or task.get("working_dir") or ""
    return command.setting(variables).inside(str(folder))


class _Tasks:
    def __init__(
        self,
        manifest: str,
        scripts: dict[str, Any],
        machine: Machine,
        *,
        is_hatch: bool = False,
        has_shell: bool = True,
    ) -> None:
        """Without `has_shell`, a task is one command unless it asks for a shell."""
        self._has_shell = has_shell
        self._is_hatch = is_hatch
        self.scripts = scripts
        self._manifest = manifest
        self._machine = machine

    def run(self, name: str, arguments: list[str], command: Command) -> Status:
        place = self._machine.place_of(
            self._manifest,
            rf"^\s*[\"']?{re.escape(name)}[\"']?(\.\w+)?\s*=|tasks\.{re.escape(name)}\]",
            f"task `{name}`",
        )
        self._machine.scenario.spend(len(command.hops))
        started = replace(command.through(place), folder=folder_of(self._manifest))
        return self._task(self.scripts[name], name, arguments, started, may_refer=self._is_hatch)

    def _task(
        self, task: Any, name: str, arguments: list[str], command: Command, *, may_refer: bool
    ) -> Status:
        """With `may_refer`, its first word may name another task."""
        has_shell = self._has_shell
        if isinstance(task, dict):
            has_shell = has_shell or "shell" in task
            if isinstance(task.get("cmd"), list):
                task = {**task, "cmd": shlex.join(map(str, task["cmd"]))}
            command, may_refer = _with_variables(task, command), "ref" in task
            keys = ("cmd", "shell", "sequence", "composite", "ref")
            task = next((task[key] for key in keys if key in task), None)
        if isinstance(task, list):
            statuses = (self._task(item, name, arguments, command, may_refer=True) for item in task)
            return next((status for status in statuses if status.code), OK)
        if not isinstance(task, str):
            return self._machine.outside(command)
        if not has_shell:
            task = _COMMENT_OR_LINE_END.sub(lambda m: m[1] or " ", task)
        place, is_ignored = command.hops[-1], task.startswith("- ")
        line, count = _ARGUMENTS.subn(
            lambda m: shlex.join(arguments) or m[1] or "", task.removeprefix("- ")
        )
        line = _HATCH_FIELD.sub(
            UNKNOWN, line if count else f"{line.rstrip()} {shlex.join(arguments)}"
        )
        first, *rest = options.words_of(line) or [""]
        if may_refer and first in self.scripts and first != name:
            status = self.run(first, rest, command)
        else:
            script = Script.at(place, line)
            status = self._machine.run_script(script, replace(command, hops=command.hops[:-1]))
        if is_ignored:
            return self._machine.scenario.discard(status, Loss("ignored", place, "a leading `-`"))
        return status
