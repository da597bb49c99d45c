"""Stops a project's own pattern, which may backtrack for years, from hanging the run."""

from __future__ import annotations

import signal
from collections.abc import Callable
from functools import cache
from typing import NoReturn, TypeVar

_Result = TypeVar("_Result")
# Of processor time, so a busy machine changes no answer. A sound pattern takes microseconds.
_LIMIT_SECONDS = 0.5
_runaways: set[object] = set()


class RunawayError(Exception):
    pass


def bounded(match: Callable[[str], _Result], text: str) -> _Result:
    """Raises `RunawayError`, and at once for a pattern that has run away before."""
    if match in _runaways:
        raise RunawayError
    if not _has_timer():
        return match(text)
    try:
        signal.setitimer(signal.ITIMER_VIRTUAL, _LIMIT_SECONDS)
        return match(text)
    except RunawayError:
        _runaways.add(match)
        raise
    finally:
        signal.setitimer(signal.ITIMER_VIRTUAL, 0)


def fits(match: Callable[[str], object], text: str) -> bool | None:
    """None if the pattern runs away."""
    try:
        return bool(bounded(match, text))
    except RunawayError:
        return None


@cache
def _has_timer() -> bool:
    try:
        signal.signal(signal.SIGVTALRM, _stop)
    except (AttributeError, ValueError):  # Windows has none, and a second thread gets no signal.
        return False
    return True


def _stop(*_: object) -> NoReturn:
    raise RunawayError
