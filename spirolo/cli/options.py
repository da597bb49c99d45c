"""Options that several commands share."""

from __future__ import annotations

from collections.abc import Callable
from pathlib import Path
from typing import TypedDict, TypeVar

import click

_Command = TypeVar("_Command", bound=Callable[..., None])
FOLDER = click.Path(exists=True, file_okay=False, path_type=Path)
FILE = click.Path(exists=True, dir_okay=False, path_type=Path)

config = click.option("--config", type=FILE, help="Default: the nearest .spirolorc.jsonc.")
root = click.option("--root", type=FOLDER, help="The project's folder. Default: the git work tree.")
jobs = click.option(
    "--jobs", "-j", type=click.IntRange(1), help="Worker processes. Default: one for each core."
)


class OfAProject(TypedDict):
    """What `of_a_project` gives a command, for `Workspace.locate`."""

    config: Path | None
    root: Path | None
    no_cache: bool
    jobs: int | None


def output_format(*names: str) -> Callable[[_Command], _Command]:
    choice = click.Choice(names, case_sensitive=False)
    return click.option("--format", "format_name", type=choice, default=names[0], show_default=True)


def of_a_scan(command: _Command) -> _Command:
    paths = click.argument("paths", nargs=-1, type=click.Path(exists=True, path_type=Path))
    return paths(of_a_project(command))


def of_a_project(command: _Command) -> _Command:
    for option in (
        jobs,
        click.option("--no-cache", is_flag=True, help="Neither read nor write the cache."),
        root,
        config,
    ):
        command = option(command)
    return command
