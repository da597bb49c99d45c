"""Runs tox environments."""

from __future__ import annotations

import fnmatch
from functools import lru_cache
from typing import TYPE_CHECKING

from msgspec import Struct
from msgspec.structs import replace

from spirolo.model.analysis import Related
from spirolo.model.commands import UNKNOWN
from spirolo.model.expressions import brief
from spirolo.model.patterns import lazy_regex
from spirolo.project.commands import options, tox_config
from spirolo.project.commands.tox_config import ToxConfig
from spirolo.project.files import folder_of
from spirolo.project.shell.paths import path_at
from spirolo.project.shell.scenario import OK, Command, Loss, Status

if TYPE_CHECKING:
    from spirolo.project.commands.machine import Machine

_VALUED = """-e -c --conf -x --override --workdir --root --installpkg --result-json --discover
    --skip-missing-interpreters --colored --hashseed --runner --exit-and-dump-after"""
_RUNNING = ("run", "r", "run-parallel", "p", "legacy", "le")
_OTHER_SUBCOMMANDS = ("list", "l", "config", "c", "devenv", "d", "depends", "de", "quickstart")
_RUNS_NOTHING = ("--notest", "-n", "-l", "-a", "--listenvs", "--showconfig", "--version")
_ENVIRONMENT_LIMIT = 200
_READ_BY_RUNNERS = lazy_regex("PYTEST|DJANGO|PYTHONWARNINGS")


class _Plan(Struct, frozen=True):
    commands: tuple[str, ...]
    folder: str
    variables: tuple[tuple[str, str], ...]
    is_ignored: bool


def run(command: Command, machine: Machine) -> Status:
    given = options.split(command.words[1:], _VALUED, anywhere=True)
    subcommand = "".join(given.rest[:1])
    if given.has(*_RUNS_NOTHING) or subcommand in _OTHER_SUBCOMMANDS:
        return OK
    if subcommand in ("exec", "e"):
        return machine.run(command.running(*given.passed_on))
    named = path_at(command.folder, given.last("-c", "--conf"))
    folder = command.inside(given.last("-c", "--conf")).folder
    config = machine.remembered(
        ("tox", named), lambda: tox_config.find(folder, named, machine.files)
    )
    chosen = _chosen(config, given, command) if config else []
    if config is None or not 0 < len(chosen) <= _ENVIRONMENT_LIMIT:
        return machine.outside(command, may_test=True)
    machine.scenario.effort += len(chosen)
    started = replace(command, folder=folder_of(config.path))
    # Environments that differ only in their dependencies run the same commands.
    plans = {_plan(config, name, given.passed_on, started): name for name in reversed(chosen)}
    return max(_run_plan(plan, name, config.path, started, machine) for plan, name in plans.items())


def _chosen(config: ToxConfig, given: options.Options, command: Command) -> list[str]:
    listed = ",".join(given.values("-e")) or command.variables.get("TOXENV", "")
    words = [word for word in given.rest if word not in _RUNNING]
    known = config.environments
    if given.has("-m"):
        return [e for e in known if set(words) & set(config.lines(e, "labels", (), {}))]
    if given.has("-f"):
        matching = [e for e in known if any(tox_config.has_factors(e, word) for word in words)]
        return matching or config.defaults
    chosen = []
    picked = config.on_github if "GITHUB_ACTIONS" in command.variables else []
    for name in tox_config.environments_in(listed) or picked or config.defaults:
        pattern = "*" if name == "ALL" else name.replace(UNKNOWN, "*")
        chosen += (fnmatch.filter(known, pattern) if "*" in pattern else []) or [name]
    return list(dict.fromkeys(chosen))


def _plan(config: ToxConfig, name: str, arguments: list[str], command: Command) -> _Plan:
    def lines(key: str) -> list[str]:
        return config.lines(name, key, arguments, variables)

    variables = dict(command.variables)
    assignments = (line.partition("=") for line in lines("set_env"))
    own = {key.strip(): value.strip() for key, _, value in assignments}
    variables |= own
    return _Plan(
        (*lines("commands_pre"), *lines("commands"), *lines("commands_post")),
        "".join(lines("change_dir")),
        tuple(item for item in own.items() if _READ_BY_RUNNERS.search(item[0])),
        "".join(lines("ignore_outcome")).lower() == "true",
    )


def _run_plan(plan: _Plan, name: str, path: str, command: Command, machine: Machine) -> Status:
    status = OK
    started = command.inside(plan.folder).setting(dict(plan.variables))
    for line in plan.commands:
        words = options.words_of(line.removeprefix("-").removeprefix("!"))
        if not words or not (machine.scenario.has_failed or machine.may_lead(words)):
            continue
        place = Related(path, _line_of(name, "commands", words, machine.text(path)), brief(line))
        result = machine.run(started.through(place).running(*words))
        if line.startswith("-"):
            machine.scenario.drop(result, Loss("ignored", place, "a leading `-`"))
        elif not line.startswith("!"):
            status = max(status, result)
    if not plan.is_ignored:
        return status
    line_number = _line_of(name, "ignore_outcome", (), machine.text(path))
    place = Related(path, line_number, f"environment `{name}`")
    return machine.scenario.discard(status, Loss("ignored", place, "`ignore_outcome`"))


@lru_cache(maxsize=4096)
def _line_of(environment: str, key: str, words: tuple[str, ...], text: str) -> int:
    """The parsers keep no positions, so the section, the key and a word are looked for in turn."""
    headings = (f":{environment}]", f".{environment}]", f'."{environment}"]')
    start = max(0, *(text.find(heading) for heading in headings))
    setting = next((i for i in (text.find(f"\n{key}", s) for s in (start, 0)) if i >= 0), -1) + 1
    named = next((word for word in words if word.isalpha() and word != "python"), "")
    return text.count("\n", 0, max(setting, text.find(named, setting))) + 1
