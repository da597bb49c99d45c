"""npm, Yarn, pnpm and Bun, and the scripts of `package.json`."""

from __future__ import annotations

import re
import shlex
from functools import lru_cache
from typing import TYPE_CHECKING, Any

from msgspec.structs import replace

from spirolo.model.commands import UNKNOWN
from spirolo.model.patterns import lazy_regex
from spirolo.project import packages
from spirolo.project.backtracking import RunawayError, bounded
from spirolo.project.commands import leads, options
from spirolo.project.files import Files, folder_of, section
from spirolo.project.shell.paths import ROOT, path_at
from spirolo.project.shell.scenario import OK, Command, Status
from spirolo.project.shell.syntax import Script

if TYPE_CHECKING:
    from spirolo.project.commands.machine import Machine

MANAGERS = ("npm", "yarn", "pnpm", "bun")
_FOLDER_OPTIONS = ("--prefix", "--cwd", "-C", "--dir")
_FILTER_OPTIONS = ("--filter", "-F", "--workspace")
_VALUED = " ".join(
    (*_FOLDER_OPTIONS, *_FILTER_OPTIONS, "--workspace-concurrency --loglevel --package")
)
_FOREACH_OPTIONS = "--include --exclude --from -j --jobs"
_SCRIPT_IN_CODE = lazy_regex(
    r"""\b(?:npm|pnpm|yarn|turbo|lerna|nx|bun)(?:["'`, \[]++(?:run\b|-[\w=@/-]++|workspace \S+))*"""
    r"""["'`, \[]++([\w:${-]+)"""
)
_KEY = lazy_regex(r'"([^"\n]*)"\s*:')
_RUN = ("run", "run-script")
_TEST = ("test", "t", "tst", "it", "cit", "install-test", "install-ci-test")
_OWN_COMMANDS = frozenset({
    "", "install", "i", "add", "remove", "up", "update", "upgrade", "publish", "pack", "link",
    "config", "set", "cache", "store", "audit", "view", "info", "version", "why", "list", "ls",
    "init", "create", "dedupe", "rebuild", "global", "uninstall", "deploy", "npm", "pkg",
    "bin", "outdated", "dist-tag", "whoami", "prune", "fetch", "plugin", "constraints", "pm",
})  # fmt: skip


def manager(command: Command, machine: Machine) -> Status:
    tool = options.program_name(command.words[0])
    is_npm = tool == "npm"
    valued = f"{_VALUED} -w" if is_npm else _VALUED
    given = options.split(command.words[1:], valued, anywhere=is_npm)
    words = given.rest
    if not is_npm and words[:1] and words[0] in (*_RUN, "exec"):
        more = options.split(words[1:], valued)
        given.given.update(more.given)
        words = [words[0], *(more.rest or more.passed_on)]
    command = command.inside(given.last(*_FOLDER_OPTIONS))
    filters = given.values(*_FILTER_OPTIONS, *["-w"] * is_npm)
    if given.has("-r", "--recursive", "--workspaces", "-ws"):
        filters = filters or ["*"]
    if words[:1] == ["workspace"]:
        filters, words = words[1:2], words[2:]
    elif words[:2] == ["workspaces", "foreach"]:
        each = options.split(words[2:], _FOREACH_OPTIONS)
        filters, words = each.values("--include", "--from") or ["*"], each.rest
    elif words[:2] == ["workspaces", "run"]:
        filters, words = ["*"], words[1:]
    words = [*words, *given.passed_on]
    if not filters:
        return _subcommand(tool, words, command, machine)
    folders = machine.workspace.folders(filters, command.folder)
    if not folders:
        return machine.outside(command)
    return max(
        _subcommand(tool, words, replace(command, folder=f), machine, is_one_of_many=True)
        for f in folders
    )


def _subcommand(
    tool: str, words: list[str], command: Command, machine: Machine, *, is_one_of_many: bool = False
) -> Status:
    name, *rest = words or [""]
    scripts = scripts_in(command.folder, machine.files)
    if name in ("exec", "dlx", "x"):
        return machine.run(command.running(*rest))
    if name in _RUN:
        name, *rest = rest or [""]
    elif tool == "bun" and name == "build":
        return OK
    elif name in _TEST:
        name = "test"
    elif is_own_command(tool, name):
        return OK
    rest = rest[1:] if rest[:1] == ["--"] and tool != "npm" else rest
    if name in scripts or UNKNOWN in name or name.startswith("/"):
        # Yarn has run no `pre` or `post` scripts since version 2.
        has_hooks = tool != "yarn" or not any(machine.files.above(command.folder, ".yarnrc.yml"))
        return run(name, rest, command, machine, has_hooks=has_hooks)
    if words[0] == "ci":  # An install, in pnpm and Bun.
        return OK
    if is_one_of_many and (tool != "yarn" or not machine.knows(name)):
        return OK
    if tool == "bun" and path_at(command.folder, name) in machine.files:
        return machine.run(command.running("node", name, *rest))
    if tool == "yarn" and ":" in name and (owners := machine.workspace.with_script(name)):
        return run(name, rest, replace(command, folder=owners[0]), machine)
    return machine.run(command.running(name, *rest))


def is_own_command(tool: str, name: str) -> bool:
    """It starts no script or program of the project. Only npm never takes a script's bare name."""
    if tool == "npm" and name and not name.startswith(("-", UNKNOWN)):
        return name not in (*_RUN, *_TEST, "exec", "x", "start")
    return name in _OWN_COMMANDS


def may_be_started_by(code: str, command: Command, machine: Machine) -> bool:
    """The code of a script names a package script that may run tests."""
    scripts = scripts_in(command.folder, machine.files)
    return any(
        leads.is_suspicious(name, [name, str(scripts.get(name, ""))]) or "${" in name
        for name in _SCRIPT_IN_CODE.findall(code)
    )


def scripts_in(folder: str, files: Files) -> dict[str, Any]:
    manifest = next(files.above(folder, "package.json"), None) if UNKNOWN not in folder else None
    return section(packages.manifest(manifest, files), "scripts") if manifest else {}


def run(
    name: str, arguments: list[str], command: Command, machine: Machine, *, has_hooks: bool = True
) -> Status:
    scripts = scripts_in(command.folder, machine.files)
    chosen = [name] if name in scripts else _fitting(name, scripts)
    if not chosen or name == UNKNOWN:
        return machine.outside(command, may_test=True)
    if UNKNOWN in name:
        chosen = [n for n in chosen if machine.scenario.choose(f"{name} is {n}", likely=False)]
    manifest = next(machine.files.above(command.folder, "package.json"))
    for script in chosen:
        parts = (f"pre{script}", script, f"post{script}") if has_hooks else (script,)
        for part in filter(scripts.__contains__, parts):
            status = _run_one(manifest, part, arguments if part == script else [], command, machine)
            if status.code:
                return status
    return OK


def _fitting(name: str, scripts: dict[str, Any]) -> list[str]:
    """Those that a partly unknown name may mean, or that pnpm's `/pattern/` does."""
    pattern = name[1:-1] if name.startswith("/") else ".*".join(map(re.escape, name.split(UNKNOWN)))
    try:
        return [script for script in scripts if bounded(re.compile(pattern).match, script)]
    except (re.error, OverflowError, RunawayError):
        return []


@lru_cache(maxsize=4096)
def _line_of(table: str, name: str, text: str) -> int:
    """JSON's parser keeps no positions."""
    keys = _KEY.finditer(text)
    start = next((key.end() for key in keys if key[1] == table), 0)
    own = next((key.start() for key in keys if key[1] == name), start)
    return text.count("\n", 0, own) + 1


def _run_one(
    manifest: str, name: str, arguments: list[str], command: Command, machine: Machine
) -> Status:
    content = packages.manifest(manifest, machine.files)
    text = section(content, "scripts").get(name)
    if not isinstance(text, str):
        return OK
    key = "wireit" if text == "wireit" else "scripts"
    if key == "wireit":
        text = str(section(content, key, name).get("command", ""))
        if leads.names_tests(str(section(content, key, name).get("dependencies"))):
            machine.outside(command, may_test=True)
    line = f"{text} {shlex.join(arguments)}"
    if not machine.scenario.has_failed and not machine.may_lead_to_tests(line):
        return machine.outside(command, may_test=False)
    script = Script(line, manifest, _line_of(key, name, machine.text(manifest)), keeps_lines=False)
    variables = {"npm_execpath": "npm", "INIT_CWD": f"{ROOT}/{command.folder}"}
    started = replace(command, folder=folder_of(manifest)).setting(variables)
    return machine.run_script(script, started)
