"""Measures one command."""

from __future__ import annotations

import contextlib
import subprocess
import time
from pathlib import Path
from typing import NamedTuple

import click
import psutil


class Command(NamedTuple):
    name: str
    arguments: list[str]
    folder: Path
    edited: Path | None = None
    """A file to change before each run, so that a cache has one miss."""


def wall_seconds(command: Command) -> float:
    start = time.perf_counter()
    _finish(command, _start(command))
    return time.perf_counter() - start


def peak_megabytes(command: Command) -> float:
    """Resident memory over all processes. Polling takes time, so this is a run of its own."""
    process, peak = _start(command), 0
    while process.poll() is None:
        with contextlib.suppress(psutil.Error):
            parent = psutil.Process(process.pid)
            family = [parent, *parent.children(recursive=True)]
            peak = max(peak, sum(member.memory_info().rss for member in family))
        time.sleep(0.01)
    _finish(command, process)
    return peak / 1024**2


def _start(command: Command) -> subprocess.Popen[bytes]:
    if command.edited:
        with command.edited.open("a") as file:
            file.write("\n")
    quiet = subprocess.DEVNULL
    try:
        return subprocess.Popen(command.arguments, cwd=command.folder, stdout=quiet, stderr=quiet)
    except OSError as error:
        raise click.ClickException(f"cannot run {command.name}: {error}") from error


def _finish(command: Command, process: subprocess.Popen[bytes]) -> None:
    """Exit code 1 means findings. A run that failed must not count as a fast one."""
    if process.wait() not in (0, 1):
        raise click.ClickException(f"{command.name} exited with {process.returncode}")
