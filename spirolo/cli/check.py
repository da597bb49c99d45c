"""`spirolo check`"""

from __future__ import annotations

import sys
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING

import click

from spirolo.cli import options, output
from spirolo.cli.rules import known_rule
from spirolo.model.errors import RunError, UnreadableError

if TYPE_CHECKING:
    from spirolo.model.analysis import Analysis
    from spirolo.policy.judge import Judgement

_OUTPUT = click.Path(dir_okay=False, allow_dash=True, path_type=Path)


@click.command()
@click.option("--all", "everything", is_flag=True, help="Also show experimental and hidden rules.")
@click.option(
    "--rule",
    "rules",
    multiple=True,
    metavar="ID",
    help="Show this rule in full, whatever its tier, and of the others only what gates.",
)
@options.output_format("human", "concise", "json")
@click.option("--output", "-o", "output_file", type=_OUTPUT, help="Write the report to this file.")
@click.option("--advisory", is_flag=True, help="Exit 0 whatever is found.")
@options.of_a_scan
def check(
    paths: tuple[Path, ...],
    everything: bool,
    rules: tuple[str, ...],
    format_name: str,
    output_file: Path | None,
    advisory: bool,
    config: Path | None,
    root: Path | None,
    no_cache: bool,
    jobs: int | None,
) -> None:
    """Report the tests that prove nothing.

    PATHS narrow what is reported. The whole project is always read.
    """
    from spirolo.cli.workspace import Workspace
    from spirolo.policy.judge import View, judge
    from spirolo.trust import status

    view = View(everything, tuple(known_rule(name).id for name in rules))
    workspace = Workspace.locate(paths, root, config)
    analysis = workspace.analyze(no_cache=no_cache, jobs=jobs)
    if not analysis.tests:
        raise RunError(_no_tests(analysis, workspace.root))
    judgement = judge(analysis.within(workspace.paths), status.built_in(), workspace.config, view)
    file = None if output_file == Path("-") else output_file
    _report(judgement, format_name, file, workspace.root, _same_run(paths, root, config))
    if judgement.gating_rule_crashed:
        raise RunError("a rule that gates did not finish; see the notes")
    if judgement.gating and not advisory:
        sys.exit(1)


def _same_run(paths: tuple[Path, ...], root: Path | None, config: Path | None) -> str:
    import shlex

    named = (f"{name}={path}" for name, path in (("--root", root), ("--config", config)) if path)
    return shlex.join(["spirolo", "check", *map(str, paths), *named])


def _report(
    judgement: Judgement, format_name: str, file: Path | None, root: Path, command: str
) -> None:
    from spirolo.engine.disk import DiskSource
    from spirolo.report import closing, concise, human, json_report

    @cache
    def lines_of(path: str) -> list[bytes]:
        try:
            return DiskSource(root).read(path).splitlines()
        except UnreadableError:
            return []

    def line_of(path: str, number: int) -> str:
        return b"".join(lines_of(path)[number - 1 : number]).decode("utf-8-sig", "replace")

    if format_name == "human":
        output.write(human.render(judgement, line_of, command), file)
    else:
        output.write((json_report if format_name == "json" else concise).render(judgement), file)
    if format_name == "concise" or file:
        for line in closing.closing_lines(judgement):
            output.remark(line)


def _no_tests(analysis: Analysis, root: Path) -> str:
    from spirolo.report.listing import passed_over_lines

    passed_over = passed_over_lines(analysis)
    more = ["more in `spirolo list`"] if len(passed_over) > 3 else []
    return "; ".join([f"no test was found in {root}", *passed_over[:3], *more])
