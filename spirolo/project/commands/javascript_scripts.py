"""JavaScript that starts tests: the project's own runner scripts."""

from __future__ import annotations

import re
from typing import TYPE_CHECKING

from msgspec.structs import replace

from spirolo.model.analysis import Related
from spirolo.model.commands import UNKNOWN
from spirolo.model.patterns import lazy_regex
from spirolo.project.commands import leads, package_scripts, runners
from spirolo.project.shell.paths import ROOT
from spirolo.project.shell.scenario import Command, Loss, Status

if TYPE_CHECKING:
    from spirolo.project.commands.machine import Machine

# In a string of a script: a runner's name, `playwright test`, or Node's `--test`.
_NAMES_A_RUNNER = lazy_regex(
    r"""["'`/ ](?:(jest|vitest|_?mocha)(?=["'`]| run\b| --|(?:\.m?js))|(playwright)["', ]+test\b"""
    r"""|(--test)\b(?!-))"""
)
_STARTS_PROGRAMS = lazy_regex(r"child_process|execa|\bzx\b|cross-spawn|shelljs|tinyexec|Bun\.spawn")
_RUNS_ITSELF = lazy_regex(
    r"\b(jest)\.run\(|runCLI\(|start(Vitest)\(|new (Mocha)\(|\brun\b.*(node:test)"
)
_CAN_FAIL = lazy_regex(
    r"\bexit\b|exitCode|\bthrow\b|reject|exec(File)?Sync|execa|\bzx\b|promisify|assert"
)
# A statement of the top level that spells its command out, and keeps no result.
_BARE_SPAWN = lazy_regex(
    r"""(?<=[;\n]\n)spawnSync\(\s*(?P<words>["'][\w-]+["'],\s*\[(\s*["'][^"'\\]*["'],?)*\s*\])"""
    r"""(,\s*\{\s*stdio: ["']inherit["'],?\s*\})?\s*\);?\s*$""",
    re.MULTILINE,
)
_DECLARES_A_TEST = lazy_regex(r"^[ \t]*(await )?(test|it|describe)\(", re.MULTILINE)
_NAMED_FOR_TESTS = lazy_regex(r"test|spec|e2e|jest|mocha|cover", re.IGNORECASE)
_STRING_OR_COMMENT = lazy_regex(r"""("[^"\n]*"|'[^'\n]*')|(?<![ \t])[ \t]*+//.*""")


def run(path: str, command: Command, machine: Machine) -> Status:
    """Such scripts build their command lines at run time, so only the runner's name is taken."""
    text = machine.text(path)
    if "node:test" in text and _DECLARES_A_TEST.search(text):
        return runners.start("node:test", (f"{ROOT}/{path}",), command, machine)
    starts_programs, match = machine.remembered(("launch", path), lambda: _launch_in(text))
    wrapped = command.words[2 if command.words[0] == "node" else 1 :]
    if starts_programs and "process.argv" in text and wrapped and machine.knows(wrapped[0]):
        return machine.run(command.running(*wrapped))
    if starts_programs and (bare := _bare_spawn_in(text)):
        line, words = bare
        place = Related(path, line, " ".join(words))
        status = machine.run(command.through(place).running(*words))
        return machine.scenario.discard(status, Loss("script", place))
    if match is None or not _NAMED_FOR_TESTS.search(path):
        may_test = match or (
            starts_programs and package_scripts.may_be_started_by(text, command, machine)
        )
        may_test = may_test or leads.asks_for_tests(wrapped)
        return machine.outside(command, may_test=bool(may_test), may_inspect=True)
    name = next(filter(None, match.groups()), "jest").lower().lstrip("_")
    place = Related(path, text.count("\n", 0, match.start()) + 1, f"starts {name}")
    launched = replace(command.through(place), launcher=path)
    status = runners.start("node:test" if name == "--test" else name, (UNKNOWN,), launched, machine)
    if match.re.pattern == _RUNS_ITSELF.pattern or _CAN_FAIL.search(text):
        return status
    return machine.scenario.discard(status, Loss("script", place))


def _launch_in(text: str) -> tuple[bool, re.Match[str] | None]:
    """Whether it starts other programs, and where it names a runner."""
    starts_programs = _STARTS_PROGRAMS.search(text) is not None
    named = _NAMES_A_RUNNER.search(text) if starts_programs else None
    return starts_programs, _RUNS_ITSELF.search(text) or named


def _bare_spawn_in(text: str) -> tuple[int, list[str]] | None:
    """The line and words of the one command of a script that has no way to fail."""
    if "\nspawnSync(" not in text or _CAN_FAIL.search(text):
        return None
    code = _STRING_OR_COMMENT.sub(r"\1", text)
    bare = _BARE_SPAWN.search(code)
    if bare is None or len(re.findall(r"\b(?:spawn|exec|fork)\w*\(|chdir", text)) != 1:
        return None
    return code.count("\n", 0, bare.start()) + 1, re.findall(r"""["']([^"']*)["']""", bare["words"])
