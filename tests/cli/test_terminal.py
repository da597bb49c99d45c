import contextlib
import os
import pty
from concurrent.futures import ThreadPoolExecutor

import pytest


@pytest.fixture(autouse=True)
def _enough_files_for_a_bar(sandbox, monkeypatch):
    monkeypatch.delenv("NO_COLOR", raising=False)
    monkeypatch.setenv("TERM", "xterm")
    for number in range(60):
        sandbox.write(f"test_{number}.py", sandbox.SOUND)


def drained(descriptor):
    chunks = []
    with contextlib.suppress(OSError):  # How Linux says that the other end is closed.
        while chunk := os.read(descriptor, 4096):
            chunks.append(chunk)
    os.close(descriptor)
    return b"".join(chunks)


def on_a_terminal(sandbox, stream, *arguments):
    """What the terminal shows when it is the one stream, and the finished process."""
    screen, device = pty.openpty()
    with ThreadPoolExecutor() as pool:
        shown = pool.submit(drained, screen)
        try:
            done = sandbox.process("check", *arguments, **{stream: device})
        finally:
            os.close(device)
    assert done.returncode == 0
    return shown.result(), done


def test_colour_only_where_stdout_is_a_terminal(sandbox):
    shown, done = on_a_terminal(sandbox, "stdout")
    assert b"\x1b[1m60 tests" in shown
    assert done.stderr == b""


def test_progress_only_where_stderr_is_a_terminal(sandbox):
    shown, done = on_a_terminal(sandbox, "stderr")
    assert b"Scanning" in shown
    assert b"\x1b" not in done.stdout
    assert done.stdout.endswith(b"60 tests: 0 findings shown, 0 gating.\n")


@pytest.mark.parametrize(("name", "value"), [("NO_COLOR", "1"), ("TERM", "dumb")])
def test_colour_can_be_refused(sandbox, monkeypatch, name, value):
    monkeypatch.setenv(name, value)
    shown, _ = on_a_terminal(sandbox, "stdout")
    assert b"60 tests" in shown
    assert b"\x1b" not in shown


def test_output_is_utf_8_in_any_locale(sandbox, monkeypatch):
    monkeypatch.setenv("PYTHONIOENCODING", "ascii")
    sandbox.write("test_a.py", sandbox.SOUND.replace("sound", "größe"))
    assert "test_größe" in sandbox.process("list", "test_a.py").stdout.decode()
