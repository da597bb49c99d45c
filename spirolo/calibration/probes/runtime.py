"""Runs inside the project under test, on its own Python: the standard library only."""

from __future__ import annotations

import asyncio
import builtins
import contextlib
import functools
import gc
import inspect
import os
import sys
from collections.abc import Awaitable, Callable, Iterator
from typing import Any

_PLAIN = (str, bytes, int, float, bool, type(None))


def spoil(value: Any) -> Any:
    """A wrong value of the same type."""
    if inspect.iscoroutine(value):
        value.close()
        return _Pending()
    if isinstance(value, Iterator):
        return (False for _ in range(1))
    if isinstance(value, (tuple, list, set)):
        return type(value)(False for _ in value)
    if hasattr(type(value), "locator"):
        return value.locator("#no-such-element")
    if hasattr(type(value), "sort"):
        return object.__new__(type(value))
    return (lambda *args, **kwargs: False) if callable(value) else None


class _Pending:
    """Like a coroutine that would give None, without the warning that it was never awaited."""

    def __await__(self) -> Iterator[None]:
        return iter(())


async def failing_late(work: Awaitable[Any], message: str) -> None:
    """The work is still done, since the rest of the test may rely on it."""
    await work
    await asyncio.sleep(1)
    raise AssertionError(message)


def wrong_mock(mock: Any, check: str) -> Any:
    """A fresh one, called if the check says that it was not."""
    fresh = type(mock).__mro__[1]() if hasattr(type(mock), "reset_mock") else type(mock)()
    if "not" in check or "never" in check:
        fresh()
    return fresh


def traced(output: str) -> Callable[[Any], Any]:
    """A decorator that writes down the project lines that a test runs, and what it passes them."""

    return lambda test: _within(test, lambda: _tracing(output, test.__code__.co_filename))


def _within(test: Any, context: Callable[[], Any]) -> Any:
    @functools.wraps(test)
    def run(*args: Any, **kwargs: Any) -> Any:
        with context():
            return test(*args, **kwargs)

    @functools.wraps(test)
    async def run_async(*args: Any, **kwargs: Any) -> Any:
        with context():
            return await test(*args, **kwargs)

    return run_async if inspect.iscoroutinefunction(test) else run


@contextlib.contextmanager
def _tracing(output: str, test_file: str) -> Iterator[None]:
    root, events = os.getcwd(), {"start"}

    def on_line(frame: Any, event: str, _: Any) -> Any:
        events.add(f"{frame.f_code.co_filename[len(root) :]}:{frame.f_lineno}")
        return on_line

    def on_call(frame: Any, event: str, _: Any) -> Any:
        code = frame.f_code
        if code.co_filename == test_file:
            return None
        if frame.f_back and frame.f_back.f_code.co_filename == test_file:
            arguments = inspect.getargvalues(frame)
            names = [*arguments.args, *filter(None, (arguments.varargs, arguments.keywords))]
            events.add(f"{code.co_name}({[_shown(arguments.locals.get(name)) for name in names]})")
        is_own = code.co_filename.startswith(root) and "site-packages" not in code.co_filename
        return on_line if is_own else None

    # When finalizers run must not tell two tests apart.
    was_collecting = gc.isenabled()
    gc.collect()
    gc.disable()
    earlier = sys.gettrace()
    sys.settrace(on_call)
    try:
        yield
    finally:
        sys.settrace(earlier)
        if was_collecting:
            gc.enable()
        with open(output, "a", encoding="utf-8") as stream:
            stream.writelines(ascii(event) + "\n" for event in events)


def _shown(value: Any, depth: int = 3) -> Any:
    """Without calling any of the project's code."""
    if type(value) in _PLAIN:
        return value
    if depth and type(value) in (list, tuple):
        return [_shown(item, depth - 1) for item in value[:50]]
    if depth and type(value) is dict:
        return [(_shown(key, 0), _shown(item, depth - 1)) for key, item in list(value.items())[:50]]
    return type(value).__name__


def watched(output: str, control: str) -> Callable[[Any], Any]:
    """A decorator that lists the functions which run once the test calls `spirolo_watch()`."""
    # Taken now, since the test may patch them.
    opened, write, close = os.open, os.write, os.close
    planted = compile("def control(): pass\ncontrol()", control, "exec")

    @contextlib.contextmanager
    def watching() -> Iterator[None]:
        seen = set()

        def on_event(frame: Any, event: str, _: Any) -> None:
            if event == "call":
                seen.add(f"{frame.f_code.co_filename}\t{frame.f_code.co_name}\n")

        def start() -> None:
            sys.setprofile(on_event)
            exec(planted, {})

        vars(builtins)["spirolo_watch"] = start
        try:
            yield
        finally:
            sys.setprofile(None)
            stream = opened(output, os.O_WRONLY | os.O_APPEND)
            write(stream, "".join(seen).encode())
            close(stream)

    return lambda test: _within(test, watching)


@contextlib.contextmanager
def crashing(message: str) -> Iterator[None]:
    """The work is still done, and its error gives way to an unrelated one."""
    try:
        yield
    except Exception:
        raise type("UnrelatedError", (Exception,), {})(message) from None
