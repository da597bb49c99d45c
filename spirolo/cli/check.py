"""`spirolo check`"""

from __future__ import annotations

import sys
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING, Unpack

import click

from spirolo.cli import options, output
from spirolo.cli.rules import complete_rule, known_rule
from spirolo.model.errors import RunError

if TYPE_CHECKING:
    from spirolo.policy.judge import Judgement
    from spirolo.report.context import Context

_OUTPUT = click.Path(dir_okay=False, allow_dash=True, path_type=Path)
_FORMATS = ("human", "concise", "json", "sarif", "junit", "markdown", "github", "gitlab")
_WITHOUT_CLOSING_LINES = ("concise", "gitlab")


@click.command()
@click.option("--all", "everything", is_flag=True, help="Also show experimental and hidden rules.")
@click.option(
    "--rule",
    "rules",
    multiple=True,
    metavar="ID",
    shell_complete=complete_rule,
    help="Show this rule in full, whatever its tier, and of the others only what gates.",
)
@options.output_format(*_FORMATS)
@click.option("--output", "-o", "output_file", type=_OUTPUT, help="Write the report to this file.")
@click.option("--since", metavar="REF", help="Only findings that the merge base with REF lacks.")
@click.option("--advisory", is_flag=True, help="Exit 0 whatever is found.")
@options.of_a_scan
def check(
    paths: tuple[Path, ...],
    everything: bool,
    rules: tuple[str, ...],
    format_name: str,
    output_file: Path | None,
    since: str | None,
    advisory: bool,
    **project: Unpack[options.OfAProject],
) -> None:
    """Report the tests that prove nothing.

    PATHS narrow what is reported. The whole project is always read.
    """
    from spirolo.cli.analysis import accepted, merge_base
    from spirolo.cli.context import context_of
    from spirolo.cli.workspace import Workspace
    from spirolo.engine.disk import DiskSource
    from spirolo.policy.judge import View, judge
    from spirolo.trust import status

    rules = tuple(map(known_rule, rules))
    workspace = Workspace.locate(paths, **project)
    with merge_base(workspace, since) as before:
        analysis, acceptance = accepted(workspace, before=before)
        view = View(everything, rules, workspace.paths)
        judgement = judge(analysis, status.built_in(), workspace.config, view, acceptance)
        given = {"--root": project["root"], "--config": project["config"], "--since": since}
        command = _same_run(paths, given)
        context = context_of(DiskSource(workspace.root), before[0] if before else None, command)
        _report(judgement, context, format_name, None if output_file == Path("-") else output_file)
    if judgement.gating_rule_crashed:
        raise RunError("a rule that gates did not finish; see the notes")
    if judgement.gating and not advisory:
        sys.exit(1)


def _same_run(paths: tuple[Path, ...], given: dict[str, Path | str | None]) -> str:
    import shlex

    named = (f"{name}={value}" for name, value in given.items() if value)
    return shlex.join(["spirolo", "check", *map(str, paths), *named])


def _report(judgement: Judgement, context: Context, format_name: str, file: Path | None) -> None:
    from spirolo.report import closing

    module = import_module(f"spirolo.report.{format_name}")
    output.write(module.render(judgement, context), file)
    if format_name in _WITHOUT_CLOSING_LINES or file:
        for line in closing.closing_lines(judgement):
            output.remark(line)
