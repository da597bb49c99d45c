"""Tools whose own configuration may run tests. They are not followed, only disclosed."""

from __future__ import annotations

import re
from typing import TYPE_CHECKING

from spirolo.model.commands import UNKNOWN
from spirolo.model.patterns import lazy_regex
from spirolo.project.commands import leads, options
from spirolo.project.shell.paths import path_at
from spirolo.project.shell.scenario import Command, Status

if TYPE_CHECKING:
    from spirolo.project.commands.machine import Machine

# A runner at the start of a command, and not as a package to install.
_TEST_COMMAND = (
    r"""["']?((uv|poetry|pipenv|pdm) run |python[\d.]* -m |npx |yarn |pnpm )?"""
    r"(pytest|unittest|tox|nox|jest|vitest|mocha|(npm|yarn|pnpm|make) (run )?test)(?![\w=<>/.-])"
)
_IN_A_DOCKERFILE = lazy_regex(rf"(^RUN|&&|;)\s+(--\S+\s+)*{_TEST_COMMAND}", re.MULTILINE)
_IN_A_HOOK = lazy_regex(rf"""\bentry:\s+(\w*sh -c )?{_TEST_COMMAND}""")
_IN_A_WHEEL = lazy_regex(r"^\s*test-command\b", re.MULTILINE)
_CONTAINER_FILE = lazy_regex(r"(^|/)([^/]*compose[^/]*\.ya?ml|[^/]*Dockerfile[^/]*)$")
_AS_A_CONTAINERS_COMMAND = lazy_regex(
    r"^\s*(CMD|ENTRYPOINT|command:|entrypoint:)(.|\n\s*- |[|>]-?\n)*?(test|jest|mocha|tox)",
    re.MULTILINE,
)
_NAMES_A_RUNNER = lazy_regex(
    r"pytest|unittest|jest|mocha|playwright|karma|\b[tn]ox\b|(npm|yarn)\w*\W.*test|NpmTask|npm_"
)
# Each with the files that list its tasks. One whose file is not found may run anything.
_TASK_FILES = {
    "task": ("Taskfile.yml", "Taskfile.yaml", "taskfile.yml", "Taskfile.dist.yml"),
    "mise": ("mise.toml", ".mise.toml", ".config/mise.toml"),
    "gulp": ("gulpfile.js", "gulpfile.mjs", "gulpfile.cjs", "gulpfile.ts", "Gulpfile.js"),
    "grunt": ("Gruntfile.js", "Gruntfile.cjs", "gruntfile.js"),
    "rake": ("Rakefile",),
    "earthly": ("Earthfile",),
    "nix": ("flake.nix",),
    **dict.fromkeys(("gradle", "gradlew"), ("build.gradle", "build.gradle.kts")),
    **dict.fromkeys(("mvn", "mvnw"), ("pom.xml",)),
    **dict.fromkeys(("moon", "rush", "lage", "dagger", "pants", "skaffold"), ()),
}
_PLAINLY_OTHER_TASK = lazy_regex(r"(lint|format|fmt|docs|clean|setup|update|trust|use)\b")
PROGRAMS = frozenset({"pre-commit", "pre_commit", "prek", "cibuildwheel", *_TASK_FILES})


def run(command: Command, machine: Machine) -> Status:
    program = options.program_name(command.words[0])
    if program in _TASK_FILES:
        return machine.outside(command, may_test=_task_may_test(program, command, machine))
    if program == "cibuildwheel":
        return machine.outside(command, may_test=wheels_are_tested(command, machine))
    return machine.outside(command, may_test="run" in command.words and hooks_run_tests(machine))


def _task_may_test(program: str, command: Command, machine: Machine) -> bool:
    if _PLAINLY_OTHER_TASK.match(command.words[-1]) or "--version" in command.words:
        return False
    paths = list(machine.files.above(command.folder, *_TASK_FILES[program]))
    is_named = not paths or any(_has(_NAMES_A_RUNNER, p, machine) for p in paths)
    return is_named or leads.is_suspicious(program, command.words)


def container(command: Command, machine: Machine) -> Status:
    """One that runs the command of its image or its compose file."""

    def any_runs_tests() -> bool:
        paths = (p for p in machine.files.paths if "ocker" in p or "compose" in p)
        described = filter(_CONTAINER_FILE.search, paths)
        return any(_has(_AS_A_CONTAINERS_COMMAND, path, machine) for path in described)

    is_set = leads.starts_container(command.words) and machine.remembered("images", any_runs_tests)
    return machine.outside(command, may_test=is_set or None)


def docker_build(command: Command, machine: Machine) -> Status:
    given = options.split(command.words, "-f --file", anywhere=True)
    named = given.last("-f", "--file") or f"{given.rest[-1]}/Dockerfile"
    return machine.outside(command, may_test=image_runs_tests(named, command.folder, machine))


def image_runs_tests(dockerfile: str, folder: str, machine: Machine) -> bool:
    path = path_at(folder, dockerfile)
    return _has(_IN_A_DOCKERFILE, "Dockerfile" if path == UNKNOWN else path, machine)


def hooks_run_tests(machine: Machine) -> bool:
    return _has(_IN_A_HOOK, ".pre-commit-config.yaml", machine)


def wheels_are_tested(command: Command, machine: Machine) -> bool:
    is_set = any(name.startswith("CIBW_TEST_COMMAND") for name in command.variables)
    return is_set or _has(_IN_A_WHEEL, f"{command.folder}pyproject.toml", machine)


def _has(pattern: re.Pattern[str], path: str, machine: Machine) -> bool:
    return path in machine.files and pattern.search(machine.text(path)) is not None
