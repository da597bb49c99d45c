"""Tells by their words alone whether a command or a script may start tests."""

from __future__ import annotations

import re
from collections.abc import Sequence
from functools import lru_cache
from itertools import takewhile

from spirolo.model.commands import UNKNOWN
from spirolo.model.patterns import lazy_regex

_TEST_WORD = lazy_regex(
    r"(?<![a-z])((run|py|unit|vi)?tests?|e2e|jest|mocha|tox|nox)(?![a-z])", re.IGNORECASE
)
# A script with none of these is not even parsed.
_HINT = lazy_regex(
    r"test|mocha|jest|cov|stryker|e2e|\.(sh|bash|py|[cm]?[jt]s)\b|\./|(scripts?|bin)/"
    r"|(^|[;&|])\s*\"?[$\ufffc]|\b(npm|npx|yarn|pnpm|bunx?|g?make|just|[tn]ox|turbo|nx|lerna|hatch"
    r"|poe|pdm|inv|invoke|task|run|eval|exec|source|python[\d.]*|node|bash|sh|ava|tape?|uvu|jasmine"
    r"|qunit|wdio|nose2|trial|stestr|behave|karma|borp|docker|pre.commit|prek|cibuildwheel"
    r"|mise|gulp|grunt|rake|earthly|nix|gradlew?|mvnw?|moon|rush|lage|dagger|pants|skaffold|find|pwsh|powershell|ps1)\b",
    re.MULTILINE,
)
_STARTS_NO_TESTS = frozenset("""
    7z actionlint adduser alembic apk apt apt-get autopep8 awk aws az babel bandit basename biome
    black brew build c8 cargo cat changeset chmod choco chown cmp codeclimate-test-reporter codecov
    codespell command compileall composer conda cosign coverage coveralls cp cpy createdb createuser
    cspell curl cut date del df diff diff-cover dnf dotnet dpkg dprint dropdb du egrep esbuild
    eslint export file find flake8 gcloud gh git go gpg gradle gradlew grep gunzip gzip head helm
    install isort jq junitparser kill killall knip kubectl lhci ln ls markdownlint mkdir mktemp
    mongosh mount mv mvn mypy mysql ncp nyc openapi-typescript openssl oxfmt oxlint pg_isready pgrep
    pip pip-compile pip3 pipx pkill playwright poetry pre-commit prek prettier psql py_compile
    pycodestyle pydocstyle pyflakes pyinstaller pylint pyright qemu-img redis-cli rg rimraf rm rmdir
    rollup rsync ruff scp sed sha256sum shellcheck shx sleep sort sphinx-build stat stylelint swc
    tail tar tee touch tr tree tsc tsd tsgo tstyche tsup twine ty type unzip useradd uv venv
    virtualenv vite vue-tsc wait-on wc webpack wget which xcodebuild xmllint xo xz yamllint yq yum
    zip cog ffmpeg flow kind maestro pyrefly semgrep sg sqlite3 swift vulture zuban
""".split())  # fmt: skip  # noqa: SIM905
_CONTAINER_STARTS = frozenset({"run", "exec", "up"})
_DETACHING = frozenset({"-d", "--detach", "-itd", "-dit", "--wait"})
_INLINE_CODE = frozenset({"-c", "-e", "-p", "-", "-pe", "-0777", "-i~"})
_RUNS_TESTS_IN_CODE = lazy_regex(
    r"\b(pytest|unittest|jest|mocha|vitest|node:test)\b|[\s.](run_?)?tests?\("
)
# A script of this name that was not found often runs the tests among other things.
_NAMED_AS_A_GATE = lazy_regex(r"ci|check|verify|validate|cover\w*:\w+|spec")
_STARTED_BY_FIND = lazy_regex(r"pytest|unittest|jest|vitest|mocha|tox|tests?|run|node|(ba)?sh")
_ASKS_FOR_TESTS = lazy_regex(
    r"(--)?((py|unit|vi)[-_]?)?(test|jest|mocha)([:_-][\w:-]+)?|ci|(\S*/)?(--)?run[-_]?tests?(\.\w+)?"
)
_TEST_TASK = lazy_regex(r"(\w+[:.])?(test|e2e)[\w:-]*")
_CHECKS_CODE = lazy_regex(r"(?!.*test)[\w-]+(lint|pyright|fmt)")
_OTHER_WORK = frozenset(
    {"build", "check", "compile", "format", "generate", "lint", "load", "scan", "validate"}
)
# Settings, addresses, files of data and long texts say nothing about what a program does.
_TELLS_NOTHING = lazy_regex(
    r"[\w.-]+=\S*|\w+://.*|\S+\.(txt|in|xml|md|html|log|zip|gz|tar|qcow2|db|csv|lcov)|.*\n.*",
    re.DOTALL,
)


@lru_cache(maxsize=4096)
def has_hint(text: str) -> bool:
    return _HINT.search(text) is not None


def names_tests(text: str) -> bool:
    return _TEST_WORD.search(text) is not None


@lru_cache(maxsize=4096)
def starts_no_tests(program: str) -> bool:
    return program in _STARTS_NO_TESTS or _CHECKS_CODE.fullmatch(program) is not None


def tells_nothing(word: str) -> bool:
    return _TELLS_NOTHING.fullmatch(word) is not None


def asks_for_tests(arguments: Sequence[str]) -> bool:
    """One is a subcommand, a task or a script that is named for running them."""
    return any(map(_ASKS_FOR_TESTS.fullmatch, arguments))


def is_suspicious(program: str, words: Sequence[str]) -> bool:
    """Of a command that is not followed."""
    if program == "find" and (start := next((i for i, w in enumerate(words) if "-exec" in w), 0)):
        return any(map(_STARTED_BY_FIND.fullmatch, words[start:]))
    if starts_no_tests(program) or "--version" in words or "--help" in words:
        return False
    if program.startswith("docker"):
        return starts_container(words) and any(map(_TEST_WORD.search, words))
    if program in ("python", "node", "perl") and not _INLINE_CODE.isdisjoint(words[1:3]):
        return any(map(_RUNS_TESTS_IN_CODE.search, words))
    if any(map(_NAMED_AS_A_GATE.fullmatch, words if program in ("make", "just") else [program])):
        return True
    if words[0] == UNKNOWN and all(word.startswith((UNKNOWN, "-")) for word in words):
        return True
    if not _OTHER_WORK.isdisjoint(words[1:2]) and not names_tests(words[0]):
        return asks_for_tests(words[2:]) or any(map(_TEST_TASK.fullmatch, words[2:]))
    return any(_TEST_WORD.search(word) for word in words if not tells_nothing(word))


def starts_container(words: Sequence[str]) -> bool:
    """And waits for its end. One that is left running is a service."""
    leading = takewhile(lambda word: word not in ("sh", "bash", "pytest", "python"), words)
    return not _CONTAINER_STARTS.isdisjoint(words) and _DETACHING.isdisjoint(leading)
