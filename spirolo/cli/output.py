"""Writes a command's result."""

from __future__ import annotations

import os
import sys
from pathlib import Path

import click

from spirolo.model.errors import RunError, UsageError


def write(text: str, file: Path | None = None) -> None:
    """In UTF-8 whatever the locale, and in colour only on a terminal."""
    in_colour = file is None and sys.stdout.isatty() and _wants_colour()
    content = (text if in_colour else click.unstyle(text)).encode()
    if file is None:
        _echo(content, err=False)
        return
    try:
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_bytes(content)
    except OSError as error:
        raise UsageError(f"cannot write {file}: {error.strerror}") from error


def remark(line: str) -> None:
    """A line for the person, beside output that is meant for a program."""
    _echo(f"{click.unstyle(line)}\n".encode(), err=True)


def _wants_colour() -> bool:
    return not os.environ.get("NO_COLOR") and os.environ.get("TERM") != "dumb"


def _echo(content: bytes, *, err: bool) -> None:
    try:
        click.echo(content, nl=False, err=err)
    except OSError as error:
        # Python would try the rest again on its way out, and change the exit code.
        os.dup2(os.open(os.devnull, os.O_WRONLY), (sys.stderr if err else sys.stdout).fileno())
        # A closed pipe only means that the reader has seen enough.
        if not err and not isinstance(error, BrokenPipeError):
            raise RunError(f"cannot write the output: {error.strerror}") from error
