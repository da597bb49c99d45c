"""Recognizes the test runners."""

from __future__ import annotations

import posixpath
from typing import TYPE_CHECKING

from msgspec.structs import replace

from spirolo.model.commands import UNKNOWN, RunnerCall
from spirolo.model.patterns import lazy_regex
from spirolo.project.shell.paths import ROOT
from spirolo.project.shell.scenario import OK, Command, Loss, Status

if TYPE_CHECKING:
    from spirolo.project.commands.machine import Machine

# The words that start it, and the runner that they start.
_RUNNERS = {
    **dict.fromkeys(("pytest", "py.test", "pytest-3"), "pytest"),
    **dict.fromkeys(("django-admin test", "django test", "manage.py test"), "django"),
    **dict.fromkeys(
        ("jest", "jest.js", "react-scripts test", "craco test", "rescripts test"), "jest"
    ),
    **dict.fromkeys(("react-app-rewired test", "vue-cli-service test:unit"), "jest"),
    **dict.fromkeys(("vitest", "vitest.mjs", "vp test"), "vitest"),
    **dict.fromkeys(("mocha", "_mocha", "mocha.js", "ts-mocha", "electron-mocha"), "mocha"),
    "unittest": "unittest",
    "playwright test": "playwright",
    "borp": "node:test",
    **{name: name for name in ("ava", "tap", "tape", "uvu", "jasmine", "qunit", "wdio", "rstest")},
    **{name: name for name in ("nose2", "nosetests", "trial", "stestr", "behave", "testcafe")},
    "bun test": "bun",
    "deno test": "deno",
    "cypress run": "cypress",
    "karma start": "karma",
    "ng test": "karma",
    "twisted.trial": "trial",
}
_OWN_NAMES = lazy_regex(
    r"_?(py\.?test.*|jest|vitest|mocha|unittest|playwright|django(-admin)?)(\.m?js)?"
)
_RUNS_NO_TEST = frozenset({
    "--version", "--help", "-h", "--collect-only", "--co", "--fixtures", "--dead-fixtures",
    "--markers", "--listTests", "--list", "--clearCache", "--showConfig", "--init",
    "--merge-reports", "--mergeReports",
})  # fmt: skip
_ALWAYS_PASSES = lazy_regex(
    r"--testFailureExitCode[ =]0\b|--pass-on-failing-test-suite(?!=false)"
    r"|--suppress-tests-failed-exit-code"
)
_VITEST_SUBCOMMANDS = ("list", "bench", "init")
PROGRAMS = frozenset(words.split()[0] for words in _RUNNERS)


def run_if_known(program: str, command: Command, machine: Machine) -> Status | None:
    if program not in PROGRAMS:
        return None
    rest = command.words[1:]
    with_subcommand = _RUNNERS.get(" ".join((program, *rest[:1]))) if rest else None
    runner = with_subcommand or _RUNNERS.get(program)
    if runner is None:
        return None
    if not _OWN_NAMES.fullmatch(program) and program != runner:
        command = replace(command, launcher=command.launcher or program)
    return start(runner, rest[1:] if with_subcommand else rest, command, machine)


def start(runner: str, arguments: tuple[str, ...], command: Command, machine: Machine) -> Status:
    is_idle = runner == "vitest" and "".join(arguments[:1]) in _VITEST_SUBCOMMANDS
    if is_idle or not _RUNS_NO_TEST.isdisjoint(word.partition("=")[0] for word in arguments):
        machine.scenario.others.append(command)
        return OK
    folder = command.folder
    root = UNKNOWN if UNKNOWN in folder else posixpath.relpath(ROOT, f"{ROOT}/{folder}")
    words = tuple(word.replace(f"{ROOT}/{folder}", "").replace(ROOT, root) for word in arguments)
    call = RunnerCall(
        runner, words, folder, command.variables, command.launcher, command.hops, command.globs
    )
    status = machine.scenario.start(call)
    if option := _ALWAYS_PASSES.search(" ".join(words)):
        return machine.scenario.discard(status, Loss("ignored", command.hops[-1], f"`{option[0]}`"))
    return status
