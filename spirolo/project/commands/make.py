"""Runs a Makefile's targets. Each line of a recipe has a shell of its own."""

from __future__ import annotations

from fnmatch import fnmatchcase
from itertools import islice
from typing import TYPE_CHECKING

from msgspec.structs import replace

from spirolo.model.analysis import Related
from spirolo.model.commands import UNKNOWN
from spirolo.model.patterns import lazy_regex
from spirolo.project.commands import leads, options
from spirolo.project.commands.makefile import Line, Makefile
from spirolo.project.shell.paths import path_at
from spirolo.project.shell.scenario import OK, Command, Loss, Status
from spirolo.project.shell.syntax import Script

if TYPE_CHECKING:
    from spirolo.project.commands.machine import Machine

FILE_NAMES = ("GNUmakefile", "makefile", "Makefile")
_PREFIXES = "@+- \t"
_LINE_BREAK = lazy_regex(r"(?<!\\)\n")


def run(command: Command, machine: Machine) -> Status:
    given = options.split(command.words[1:], "-C --directory -f --file -I", anywhere=True)
    command = command.inside(given.last("-C", "--directory"))
    variables = {n: v for n, sign, v in (word.partition("=") for word in given.rest) if sign}
    paths = (path_at(command.folder, n) for n in given.values("-f", "--file") or FILE_NAMES)
    path = next((path for path in paths if path in machine.files), None)
    if path is None or given.has("-n", "--dry-run", "--version"):
        return machine.outside(command)
    makefile = read(path, command, variables, machine)
    first = islice((n for n in makefile.targets if not n.startswith(".") and "%" not in n), 1)
    goals = [word for word in given.rest if "=" not in word and not word.isdecimal()]
    build = _Build(makefile, machine, ignores_errors=given.has("-i", "--ignore-errors"))
    started = command.setting(variables)
    for goal in goals or makefile.variables.get(".DEFAULT_GOAL", "").split() or first:
        if build.rule_for(goal) is None:
            machine.outside(command, may_test=UNKNOWN in goal or leads.is_suspicious(goal, [goal]))
        elif (status := build.make(goal, {}, started)).code:
            return status
    return OK


def read(path: str, command: Command, given: dict[str, str], machine: Machine) -> Makefile:
    def text_of(name: str) -> str | None:
        return machine.text(name) if name in machine.files else None

    environment = {name: value.replace("$", "$$") for name, value in command.variables.items()}
    readings: list[Makefile] = machine.remembered(("make", path, command.folder), list)
    for earlier in readings:
        if makefile := earlier.reused(given, environment):
            return makefile
    readings.append(Makefile(command.folder, given, environment, text_of))
    readings[-1].read(path)
    return readings[-1]


class _Build:
    def __init__(self, makefile: Makefile, machine: Machine, *, ignores_errors: bool) -> None:
        self._makefile = makefile
        self._machine = machine
        self._ignores_errors = ignores_errors
        self._done: set[str] = set()

    def rule_for(self, goal: str) -> str | None:
        targets = self._makefile.targets
        if goal in targets:
            return goal
        patterns = (name for name in targets if "%" in name and targets[name].recipe)
        return next((p for p in patterns if fnmatchcase(goal, p.replace("%", "*"))), None)

    def make(self, goal: str, inherited: dict[str, str], command: Command) -> Status:
        name = self.rule_for(goal)
        if name is None or goal in self._done:
            return OK
        self._done.add(goal)
        self._machine.scenario.spend()
        target = self._makefile.targets[name]
        before, _, after = name.partition("%")
        stem = goal[len(before) : len(goal) - len(after)]
        local = {**inherited, **target.variables, "@": goal, "*": stem}
        for need in target.needs:
            if (status := self.make(need.replace("%", stem), local, command)).code:
                return status
        recipe = target.recipe
        if recipe and ".ONESHELL" in self._makefile.targets:
            lines = [recipe[0].text, *(line.text.lstrip(_PREFIXES) for line in recipe[1:])]
            recipe = [replace(recipe[0], text="\n".join(lines))]
        ignored = self._makefile.targets.get(".IGNORE")
        is_lax = self._ignores_errors or (ignored is not None and goal in (ignored.needs or [goal]))
        parts = (part for line in recipe for part in self._expanded(line, local))
        statuses = (self._run_line(line, local, command, is_lax=is_lax) for line in parts)
        return next((status for status in statuses if status.code), OK)

    def _expanded(self, line: Line, local: dict[str, str]) -> list[Line]:
        """A line's own breaks are escaped. Any other comes from a `define`, and ends a line."""
        text = self._makefile.expand(line.text, local)
        if ".ONESHELL" in self._makefile.targets:
            return [replace(line, text=text)]
        prefix = line.text.removesuffix(line.text.lstrip(_PREFIXES))
        return [replace(line, text=prefix + part) for part in _LINE_BREAK.split(text)]

    def _run_line(
        self, line: Line, local: dict[str, str], command: Command, *, is_lax: bool
    ) -> Status:
        machine, body = self._machine, line.text.lstrip(_PREFIXES)
        if not machine.scenario.has_failed and not machine.may_lead_to_tests(body):
            machine.scenario.others.append(command)
            return OK
        shell = self._makefile.expand("$(SHELL) $(.SHELLFLAGS)", local).replace(UNKNOWN, "bash")
        status = machine.run_script(Script(body, line.path, line.number), command, shell.split())
        has_dash = "-" in line.text.removesuffix(body)
        if not (has_dash or is_lax):
            return status
        place = Related(line.path, line.number, body.strip())
        cause = "a leading `-`" if has_dash else "Make's option to ignore errors"
        return machine.scenario.discard(status, Loss("ignored", place, cause))
