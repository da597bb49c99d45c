"""`spirolo corpus`"""

from __future__ import annotations

import sys
from collections import Counter
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, TypeVar

import click

from spirolo.cli import options, output
from spirolo.cli.rules import known_rule
from spirolo.model.errors import RunError, UsageError
from spirolo.model.wording import counted, nearest

if TYPE_CHECKING:
    from spirolo.calibration.manifest import Repository
    from spirolo.calibration.runs import Record

_Command = TypeVar("_Command", bound=Callable[..., None])
_FILE = click.Path(dir_okay=False, path_type=Path)
_NEW_FOLDER = click.Path(file_okay=False, path_type=Path)


@click.group()
def corpus() -> None:
    """Run the rules over real repositories."""


def _selection(command: _Command) -> _Command:
    roles = click.Choice(["tuning", "sample", "held-out"])
    for option in (
        click.option("--repo", "names", multiple=True, metavar="OWNER/NAME", help="Only this one."),
        click.option("--role", type=roles, default="tuning", help="Default: tuning."),
        click.option("--clones", type=_NEW_FOLDER, required=True, help="The folder of clones."),
        click.option("--manifest", type=_FILE, default="corpus/manifest.tsv", show_default=True),
    ):
        command = option(command)
    return command


@corpus.command()
@_selection
def fetch(manifest: Path, clones: Path, role: str, names: tuple[str, ...]) -> None:
    """Get the pinned commit of each repository that has no clone yet."""
    from spirolo.calibration.clones import fetch as fetch_one

    failed = _for_each(_selected(manifest, role, names), lambda r: str(fetch_one(r, clones)))
    if failed:
        raise RunError(f"{failed} could not be fetched")


@corpus.command()
@_selection
@click.option("--output", "-o", "folder", type=_NEW_FOLDER, required=True, help="The run's folder.")
@options.jobs
def run(
    manifest: Path, clones: Path, role: str, names: tuple[str, ...], folder: Path, jobs: int | None
) -> None:
    """Record every finding of each repository. Run it again to resume."""
    from spirolo.calibration import runs

    records: list[Record] = []

    def run_one(repository: Repository) -> str:
        records.append(record := runs.run(repository, clones, folder, jobs))
        return f"{counted(record.tests, 'test')}, {counted(len(record.findings), 'finding')}"

    failed = _for_each(_selected(manifest, role, names), run_one)
    rows = Counter((f.rule, f.language) for record in records for f in record.findings)
    lines = [f"{rule}, {language}: {amount:,}" for (rule, language), amount in sorted(rows.items())]
    crashes = sum(len(record.crashes) for record in records)
    lines.append(
        f"{counted(sum(record.tests for record in records), 'test')} in"
        f" {counted(sum(record.test_files for record in records), 'file')};"
        f" {sum(len(record.unread) for record in records):,} unread, {crashes:,} crashed"
    )
    output.write("\n".join(lines) + "\n")
    if failed or crashes:
        raise RunError(f"the run is not complete: {failed} not read, {crashes} crashed")


@corpus.command()
@click.argument("before", type=options.FOLDER)
@click.argument("after", type=options.FOLDER)
@click.option("--rule", "rules", multiple=True, metavar="ID", help="Only this rule.")
def diff(before: Path, after: Path, rules: tuple[str, ...]) -> None:
    """Show the findings that one of two runs has and the other lacks. Exit 1 if there are any."""
    from spirolo.calibration import runs
    from spirolo.report.text import plain

    wanted = {known_rule(name).id for name in rules}
    old, new = runs.load(before), runs.load(after)
    compared = [name for name in old if name in new and old[name].commit == new[name].commit]
    for name in sorted({*old, *new} - {*compared}):
        output.remark(plain(f"not compared: {name} is not in both runs at one commit"))
    if not compared:
        raise UsageError("the two runs have no repository in common")
    lines = [
        plain(f"{sign} {name} {f.path}:{f.span.line} {f.rule}/{f.kind}: {f.message}")
        for name in compared
        for sign, f in runs.changes(old[name], new[name])
        if not wanted or f.rule in wanted
    ]
    added = sum(line.startswith("+") for line in lines)
    total = (
        f"{added:,} added, {len(lines) - added:,} removed; repositories compared: {len(compared)}"
    )
    output.write("\n".join([*lines, total]) + "\n")
    if lines:
        sys.exit(1)


def _selected(manifest: Path, role: str, names: tuple[str, ...]) -> list[Repository]:
    from spirolo.calibration.manifest import read

    by_name = {r.name.lower(): r for r in read(manifest) if r.role == role}
    if not by_name:
        raise UsageError(f"{manifest} has no {role} repository")
    if unknown := next((name for name in names if name.lower() not in by_name), None):
        raise UsageError(f"no {role} repository `{unknown}`; {nearest(unknown, list(by_name))}")
    return [by_name[name] for name in dict.fromkeys(map(str.lower, names))] or list(
        by_name.values()
    )


def _for_each(repositories: list[Repository], act: Callable[[Repository], str]) -> int:
    """One that fails does not stop the others. Gives the number that failed."""
    from spirolo.report.text import plain

    failed = 0
    for number, repository in enumerate(repositories, 1):
        try:
            result = act(repository)
        except RunError as error:
            failed, result = failed + 1, f"failed: {error}"
        except Exception as error:
            failed, result = failed + 1, f"failed: internal error: {error!r}"
        output.remark(plain(f"[{number}/{len(repositories)}] {repository.name}: {result}"))
    return failed
