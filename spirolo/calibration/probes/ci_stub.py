"""Stands in for every outside command of a CI step, by the name under which it is called.

It records the call and succeeds. A launcher starts what it is given, a package manager runs the
project's scripts, and a test runner fails if the probe asks for that.
"""

from __future__ import annotations

import fnmatch
import json
import os
import re
import sys
from collections.abc import Iterator

TYPE_CHECKING = False  # Importing `typing` would slow every stub down.
if TYPE_CHECKING:
    from typing import Any

_RUNNER = re.compile(
    r"(py\.?test|unittest|nose2|nosetests|trial|stestr|behave|jest|vitest|_?mocha|ava|tape?|uvu"
    r"|jasmine|karma|stryker)( |$)|(manage|django|django-admin|playwright|react-scripts|craco|ng"
    r"|vue-cli-service) test|cypress run|(node|tsx) (.* )?--test( |$)"
)
_TASK_RUNNER = re.compile(r"(tox|nox|just|task|poe|inv|invoke|hatch|pixi|mise|nx|gulp|grunt)$")
_LAUNCHER = re.compile(
    r"(npx|pnpx|bunx|uvx|cross-env|dotenvx?|env-cmd|xvfb-run|sudo|time|timeout|nyc|c8|corepack) "
    r"|(uv|poetry|pipenv|pdm|rye|pipx|conda|micromamba|coverage) (.* )?run "
    r"|docker(-compose)? (.* )?(run|exec) "
)
_LAUNCHED = re.compile(
    r"(python[\d.]*|node|tsx|npm|pnpm|yarn|bun|turbo|lerna|bash|sh|make|coverage|nyc|c8|npx|uv"
    r"|poetry|cross-env|playwright|react-scripts|django-admin|ruff|mypy|pip|eslint|tsc)$|.*\.(sh|py)$"
)
_TAKES_A_PACKAGE = ("--with", "--group", "--extra", "--package", "--from", "--name", "--source")
_SELECTS = ("--filter", "-F", "--workspace", "--scope")
_MOVES = ("--prefix", "-C", "--dir", "--cwd", "--directory")
_STARTS_TESTS = re.compile(r"pytest|unittest|jest|vitest|mocha|\btox\b|[\"' ]test[\"':]")
_ONLY_BUILDS = re.compile(r"(tsc|tsup|rollup|webpack|eslint|biome|prettier|rimraf)( [^&|;]*)?$")
_ROOT = os.environ.get("SPIROLO_ROOT", "")


def record(role: str, words: list[str]) -> int:
    folder = os.path.relpath(os.getcwd(), _ROOT)
    words = [*words, *os.environ.get("PYTEST_ADDOPTS", "").split()] if "pytest" in words else words
    key = f"{folder} {' '.join(words)}"
    is_blamed = "SPIROLO_BLAMED" in os.environ
    entry = {"role": role, "words": words, "folder": folder, "is_blamed": is_blamed, "key": key}
    entry["is_guessed"] = "SPIROLO_GUESSED" in os.environ
    with open(os.path.join(os.environ["SPIROLO_HOME"], "log"), "a") as log:
        log.write(json.dumps(entry) + "\n")
    if role == "other" or "SPIROLO_PASSING" not in os.environ:
        return 0
    # A call that the green run did not make is a retry, which broken tests fail too.
    fails = key not in json.loads(os.environ["SPIROLO_PASSING"])
    sys.stdout.write("FAILED: 1 failed\n" if fails else "1 passed\n")
    return int(fails)


def start(words: list[str], folder: str | None = None, **variables: str) -> int:
    import subprocess

    try:
        return subprocess.run(words, cwd=folder, env={**os.environ, **variables}).returncode
    except OSError:
        return record("unfollowed", words) if os.path.exists(words[0]) else act(words)


def act(words: list[str]) -> int:
    name = re.sub(r"(?<=.)@.*|\.(py|[cm]?js)$", "", os.path.basename(words[0]))
    words = [name, *words[1:]]
    line = " ".join(words)
    if words[1:] in (["--version"], ["--help"]):
        return 0
    if _RUNNER.match(line):
        return record("runner", words)
    if _TASK_RUNNER.match(name):
        return record("unfollowed", words)
    record("other", words)
    if _LAUNCHER.match(line):
        return _launch(words)
    if name in ("npm", "pnpm", "yarn", "bun", "turbo", "lerna"):
        return _manage(name, words[1:])
    if name in ("run-s", "run-p", "npm-run-all", "concurrently"):
        return _several(name, [word for word in words[1:] if not word.startswith("-")])
    if re.match(r"python[\d.]*$|(node|tsx|ts-node)$", name):
        return _interpret(words)
    return 0


def _launch(words: list[str]) -> int:
    for at, word in enumerate(words[1:], 1):
        name = os.path.basename(word).partition("@")[0]
        if words[at - 1] in _MOVES and os.path.isdir(word):
            os.chdir(word)
        elif setting := re.fullmatch(r"([A-Z_]+)=(.*)", word):
            os.environ[setting[1]] = setting[2]
        elif word == "-m" and words[0] in ("coverage", "uv"):
            return act(words[at + 1 :])
        elif words[at - 1] not in _TAKES_A_PACKAGE and not word.startswith("-"):
            if word.endswith(".py"):
                return act(["python", *words[at:]])
            if _RUNNER.match(name) or _TASK_RUNNER.match(name) or _LAUNCHED.match(name):
                if words[0].startswith("docker"):
                    os.environ["SPIROLO_GUESSED"] = "1"  # The image's files are not the checkout.
                return start(words[at:])
    return record("unfollowed", words) if re.search(r"\btest", " ".join(words)) else 0


def _interpret(words: list[str]) -> int:
    """The project's own script is run if it may start tests."""
    if "-m" in words[1:4]:
        return act(words[words.index("-m") + 1 :])
    at = next((n for n, w in enumerate(words) if n and re.search(r"\.(py|[cm]?[jt]s)$|bin/", w)), 0)
    if not at:
        return 0
    script, arguments = words[at], words[at + 1 :]
    if "node_modules" in script or script.endswith("manage.py") or not os.path.isfile(script):
        return act([script, *arguments])
    with open(script, errors="replace") as file:
        text = file.read()
    if os.path.relpath(script, _ROOT) == os.environ.get("SPIROLO_SCRIPT"):
        os.environ["SPIROLO_BLAMED"] = "1"
    elif not _STARTS_TESTS.search(text):
        return 0
    log = os.path.join(os.environ["SPIROLO_HOME"], "log")
    before = os.path.getsize(log)
    if script.endswith(".py"):
        status = _in_python(script, arguments)
    else:
        status = start([os.environ["SPIROLO_NODE"] or "false", script, *arguments])
    return status if os.path.getsize(log) > before else record("unfollowed", words)


def _in_python(script: str, arguments: list[str]) -> int:
    import runpy
    import types
    import unittest

    def run(*_: object) -> unittest.TestResult:
        result = unittest.TestResult()
        if record("runner", ["unittest", script]):
            result.failures.append((unittest.TestCase(), "failed"))
        return result

    pytest: Any = types.ModuleType("pytest")
    pytest.main = lambda args=arguments, **_: record("runner", ["pytest", *map(str, args)])
    sys.modules["pytest"] = pytest
    unittest.TextTestRunner.run = run  # type: ignore[assignment, method-assign]
    sys.executable = os.path.join(os.environ["SPIROLO_HOME"], "bin", "python")
    sys.argv, sys.path[:0] = [script, *arguments], [os.path.dirname(os.path.abspath(script))]
    try:
        runpy.run_path(script, run_name="__main__")
    except SystemExit as end:
        return end.code if isinstance(end.code, int) else int(end.code is not None)
    except Exception as error:
        sys.stderr.write(f"{error!r}\n")
        return 1
    return 0


def _manifest(folder: str) -> dict[str, Any]:
    try:
        with open(os.path.join(folder, "package.json"), encoding="utf-8-sig") as file:
            return dict(json.load(file))
    except (OSError, ValueError):
        return {}


def _manage(tool: str, words: list[str]) -> int:
    wanted: list[str] = []
    everywhere = tool in ("turbo", "lerna")
    while words and (words[0].startswith("-") or words[0] in ("run", "workspaces", "foreach")):
        everywhere |= words[0] in ("-r", "--recursive", "workspaces")
        words = _without_option(tool, words, wanted)
    if words[:1] == ["workspace"]:
        wanted, words = words[1:2], [word for word in words[2:] if word != "run"]
    if not words or words[0] in ("install", "ci", "add", "i"):
        return 0
    name, *rest = words
    own, handed = rest, []
    if "--" in rest:
        own, handed = rest[: rest.index("--")], rest[rest.index("--") + 1 :]
    if tool in ("pnpm", "yarn", "bun") or name == "exec":
        own, handed = [], own + handed
    names = ["test" if name == "t" else name]
    while own:
        everywhere |= own[0] in ("--workspaces", "-ws")
        if not own[0].startswith("-"):
            (names if tool == "turbo" else handed).append(own[0])
        own = _without_option(tool, own, wanted)
    here = os.getcwd()
    while not _manifest(here) and here.startswith(_ROOT + "/"):
        here = os.path.dirname(here)
    statuses = []
    for folder in _members(here, wanted) if wanted or everywhere else [here]:
        scripts = _manifest(folder).get("scripts", {})
        statuses += [_script(folder, each, handed) for each in names if each in scripts]
        if name not in scripts and tool == "bun" and name == "test":
            statuses.append(record("runner", ["bun", *words]))
        elif name not in scripts and (name == "exec" or not (everywhere or tool == "npm")):
            command = handed if name in ("exec", "dlx") else words
            statuses += [start(command, folder)] if command else []
    return next(filter(None, statuses), 0)


def _without_option(tool: str, words: list[str], wanted: list[str]) -> list[str]:
    """Takes the first word off, with its value if it has one that matters."""
    option, joined, value = words[0].partition("=")
    selects = option in _SELECTS or (option, tool) == ("-w", "npm")
    if not selects and option not in _MOVES:
        return words[1:]
    value = value if joined else "".join(words[1:2])
    if selects:
        wanted.append(value)
    elif os.path.isdir(value):
        os.chdir(value)
    return words[1 if joined else 2 :]


def _members(top: str, wanted: list[str]) -> Iterator[str]:
    """All the packages below, where the filter is more than names and folders."""
    is_plain = not any(re.search(r"\.\.\.|[\[!{^]|spirolo_unknown", each) for each in wanted)
    if not is_plain or not wanted:
        os.environ["SPIROLO_GUESSED"] = "1"
    for folder, inner, files in os.walk(top):
        inner[:] = sorted(name for name in inner if name != "node_modules" and name[0] != ".")
        if folder == top or "package.json" not in files:
            continue
        name = str(_manifest(folder).get("name"))
        names = (name, name.rpartition("/")[2], os.path.relpath(folder, top))
        if not (wanted and is_plain) or any(
            fnmatch.filter(names, os.path.normpath(each)) for each in wanted
        ):
            yield folder


def _script(folder: str, name: str, arguments: list[str]) -> int:
    import shlex

    scripts = _manifest(folder).get("scripts", {})
    for stage, more in ((f"pre{name}", []), (name, arguments), (f"post{name}", [])):
        command = f"{scripts.get(stage)} {shlex.join(more)}"
        matters = stage in scripts and not _ONLY_BUILDS.match(command)
        if matters and (status := start(["sh", "-c", command], folder)):
            return status
    return 0


def _several(tool: str, tasks: list[str]) -> int:
    scripts, statuses = _manifest(".").get("scripts", {}), []
    for task in tasks:
        if tool == "concurrently" and not task.startswith("npm:"):
            statuses += [start(["sh", "-c", task])] if " " in task else []
        else:
            pattern, *arguments = task.removeprefix("npm:").split()
            statuses += [_script(".", name, arguments) for name in fnmatch.filter(scripts, pattern)]
    return next(filter(None, statuses), 0)


if __name__ == "__main__":
    sys.exit(act(sys.argv[1:] if sys.argv[0].endswith("/stub") else sys.argv))
