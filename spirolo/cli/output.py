"""Writes a command's result."""

from __future__ import annotations

import os
import sys
from pathlib import Path

import click

from spirolo.model.errors import UsageError


def write(text: str, file: Path | None = None) -> None:
    """In UTF-8 whatever the locale, and in colour only on a terminal."""
    in_colour = file is None and sys.stdout.isatty() and not os.environ.get("NO_COLOR")
    content = (text if in_colour else click.unstyle(text)).encode()
    if file is not None:
        try:
            file.parent.mkdir(parents=True, exist_ok=True)
            file.write_bytes(content)
        except OSError as error:
            raise UsageError(f"cannot write {file}: {error.strerror}") from error
        return
    try:
        click.echo(content, nl=False)
    except BrokenPipeError:
        # The reader has seen enough. The exit code must still be the run's own.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())


def remark(line: str) -> None:
    """A line for the person, beside output that is meant for a program."""
    click.echo(click.unstyle(line), err=True)
