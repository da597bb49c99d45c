"""Runs inside the project under test, on its own Python: the standard library only.

Each function writes `set` to the log once its trap is in place, and `used` when it springs.
With `springs`, for the control, it is sprung at once.
"""

from __future__ import annotations

import pkgutil
import sys
from collections.abc import Callable
from typing import Any

_WATCHED = "_spirolo_watched"
_INSPECTING = ("inspect", "functools", "asyncio.coroutines", "pkgutil")
_PATCHING = ("unittest.mock", "mock.mock", "_pytest.monkeypatch", "<run_path>")
_OPERATIONS = (
    "call bool len iter next contains getitem setitem enter exit aenter aexit await aiter eq ne lt "
    "le gt ge add radd sub rsub mul rmul truediv rtruediv int float index str format fspath "
    "instancecheck subclasscheck mro_entries"
)


def _note(log: str, event: str) -> None:
    # Past `open`, which a test may have replaced.
    with sys.modules["_io"].FileIO(log, "a") as stream:
        stream.write(f"{event}\n".encode())


def _spring(log: str) -> None:
    _note(log, "used")
    raise AssertionError("spirolo-probe")


def watched(log: str, springs: bool) -> Callable[[Any], Any]:
    """Marks a mock, so that `read` knows it under any name."""

    def mark(mock: Any) -> Any:
        vars(mock)[_WATCHED] = True
        _note(log, "set")
        return read(log, springs)(mock) if springs else mock

    return mark


def read(log: str, springs: bool) -> Callable[[Any], Any]:
    def look(value: Any) -> Any:
        if _WATCHED in getattr(value, "__dict__", ()):
            _spring(log)
        return value

    return look


def unstartable(log: str, springs: bool) -> Callable[[Any], Any]:
    """Gives a patcher that fails when it is started, entered or used as a decorator."""

    def change(patcher: Any) -> Any:
        ways = dict.fromkeys(("start", "__enter__", "__call__"), lambda *_: _spring(log))
        patcher.__class__ = type("Unstartable", (type(patcher),), ways)
        _note(log, "set")
        return patcher.start() if springs else patcher

    return change


def failing_patch(log: str, springs: bool) -> Callable[[Any], Any]:
    """Wraps `patch` or its like. The test keeps its mock, and the patched name gets a tripwire."""

    def put(owner: Any, name: str) -> None:
        setattr(owner, name, _tripwire(log, getattr(owner, name)))
        _note(log, "set")
        if springs:
            getattr(owner, name)()

    def changed(patcher: Any) -> Any:
        plain = type(patcher)

        def enter(self: Any) -> Any:
            mock = plain.__enter__(self)
            put(self.target, self.attribute)
            return mock

        ways = {"__enter__": enter, "copy": lambda self: changed(plain.copy(self))}
        patcher.__class__ = type("Failing", (plain,), ways)
        return patcher

    def wrap(maker: Any) -> Any:
        def make(*args: Any, **kwargs: Any) -> Any:
            made = maker(*args, **kwargs)
            if type(made).__name__ == "_patch":
                return made if made.additional_patchers else changed(made)
            if type(made).__name__ == "_patch_dict" or getattr(maker, "__name__", "") in (
                "dict",
                "multiple",
            ):
                return made
            if isinstance(args[0], str):
                owner, _, name = args[0].rpartition(".")
                put(pkgutil.resolve_name(owner), name)
            else:
                put(*args[:2])
            return made

        return make

    return wrap


def _tripwire(log: str, replacement: Any) -> Any:
    def attribute(_: Any, name: str) -> Any:
        """Another patch may look into it, and so may tools that inspect every module."""
        frame = sys._getframe(1)
        while frame.f_back and frame.f_globals.get("__name__") in _INSPECTING:
            frame = frame.f_back
        by_mock = frame.f_globals.get("__name__") in _PATCHING
        return getattr(replacement, name) if by_mock or name.startswith("__") else _spring(log)

    ways = {f"__{name}__": lambda *_, **__: _spring(log) for name in _OPERATIONS.split()}
    return type("Tripwire", (), {**ways, "__getattr__": attribute, "__hash__": object.__hash__})()
