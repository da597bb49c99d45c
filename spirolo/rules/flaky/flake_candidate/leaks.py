"""Environment variables and the working directory that a test changes and leaves changed."""

from __future__ import annotations

import re
from collections.abc import Iterator

from spirolo.model.expressions import Expr
from spirolo.model.source import SourceFile
from spirolo.model.statements import Function, Step
from spirolo.rules.flaky.flake_candidate.facts import Suspicion, Terms
from spirolo.rules.flaky.flake_candidate.tracing import (
    api,
    assignment,
    called,
    is_unconditional,
    steps_with,
)
from spirolo.rules.flow import is_expected_to_raise, is_test_body, statement_call

# Any use of the environment as a whole, or by a computed key, may save or restore it.
_WHOLE_ENVIRONMENT = {
    "python": r"""(?<! in os\.)\benviron\b(?!(?:\[|\.(?:get|setdefault|pop)\()\s*["'])"""
    r"""|(?:set|del)env\(\s*[^"'\s]|EnvironmentVarGuard""",
    "javascript": r"""process\.env\b(?!\.\w|\[["'])|\(\s*process,\s*["']env|\}\s*=\s*process\b"""
    r"|mocked-?[eE]nv",
}
_KEEPS_DIRECTORY = (
    r"chdir|pytester|testdir|isolated_filesystem|fakefs|\(fs\b|, fs\b"
    r"|=\s*(?:os\.getcwd|(?:pathlib\.)?Path\.cwd)\("
)


def suspicions(file: SourceFile) -> Iterator[Suspicion]:
    words = (b"environ[",) if file.language == "python" else (b"process.env", b"stubEnv(")
    changes: dict[tuple[Function, str], list[Expr]] = {}
    for step in steps_with(file, *words, b"chdir("):
        if is_change(step) and (change := _change(step)):
            changes.setdefault((step.function, change[0]), []).append(change[1])
    for (_, key), places in changes.items():
        if _is_back_to_default(key, places[-1]):
            continue
        last = places[-1].step
        is_checked = any(later.checks for later in last.following())
        if is_checked or (len(places) == 1 and is_used_afterwards(last)):
            yield _environment(key, places) if key else _directory(places)


def is_change(step: Step) -> bool:
    """A statement of a test that surely takes effect, and is no part of a clean-up."""
    return is_test_body(step.function) and is_unconditional(step) and not is_expected_to_raise(step)


def is_used_afterwards(step: Step) -> bool:
    """A change that nothing follows is the test's way of putting things back."""
    return any(later.checks or later.kind != "assign" for later in step.following())


def _is_back_to_default(key: str, change: Expr) -> bool:
    """Jest and Vitest start with `NODE_ENV` at `test`."""
    value = change.parts[-1] if change.shape == "assign" else change.args[-1] if key else None
    return value is not None and (
        value.text == "undefined" or (key, value.string) == ("NODE_ENV", "test")
    )


def _change(step: Step) -> tuple[str, Expr] | None:
    """The variable's name, which is empty for the directory, and the code that changes it."""
    if call := statement_call(step):
        name = called(call)
        if name in ("os.chdir", "process.chdir"):
            return "", call
        key = call.args[0].string if name.endswith("vi.stubEnv") and call.args else None
        return (key, call) if key else None
    target, _ = assignment(step) or (None, None)
    if target is None or target.shape not in ("member", "index") or step.value is None:
        return None
    if api(target.base) not in ("os.environ", "process.env"):
        return None
    key = target.name or target.parts[-1].string
    return (key, step.value) if key else None


def _environment(key: str, places: list[Expr]) -> Suspicion:
    language = places[0].step.function.file.language
    relief = rf"\b{re.escape(key)}\b|{_WHOLE_ENVIRONMENT[language]}|unstubAllEnvs"
    is_stubbed = any(place.shape == "call" for place in places)
    return Suspicion(
        "leaked-environment",
        places[0],
        f"the test sets the environment variable `{key}` and nothing puts it back",
        "Use `monkeypatch.setenv` or `patch.dict(os.environ)`."
        if language == "python"
        else "Restore the variable in `afterEach`.",
        Terms(relief, ("unstubEnvs",) if is_stubbed else (), variable=key),
        own=tuple(places),
        state=relief,
    )


def _directory(places: list[Expr]) -> Suspicion:
    is_python = places[0].step.function.file.language == "python"
    return Suspicion(
        "leaked-directory",
        places[0],
        "the test changes the working directory and nothing changes it back",
        "Use `monkeypatch.chdir` or `contextlib.chdir`."
        if is_python
        else "Change back in `afterEach`.",
        Terms(_KEEPS_DIRECTORY if is_python else "chdir"),
        own=(places[0],),  # A second change may be the way back.
        state="chdir",
    )
