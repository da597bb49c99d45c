"""`spirolo explain` and `spirolo rule-status`"""

from __future__ import annotations

import re
from typing import Unpack

import click

from spirolo.cli import options, output
from spirolo.model.errors import UsageError
from spirolo.model.wording import nearest


def complete_rule(context: click.Context, parameter: click.Parameter, typed: str) -> list[str]:
    from spirolo.trust import status

    return [name for name in status.built_in().rules if name.startswith(typed)]


@click.command(short_help="Show a rule's page, or a finding with its evidence.")
@click.argument("name", metavar="RULE|ID", shell_complete=complete_rule)
@options.of_a_project
def explain(name: str, **project: Unpack[options.OfAProject]) -> None:
    """Show a rule's page and its measured rows; or, given a finding's id, that finding."""
    from spirolo.report.status import render_details
    from spirolo.trust import pages, status

    if re.fullmatch(r"(?=.*\d)[0-9a-fA-F]+|[a-fA-F]{6,}", name):
        output.write(_evidence(name, project))
        return
    rule = known_rule(name)
    rows = "".join(render_details(row) for row in status.built_in().rows if row.rule == rule)
    output.write(f"{pages.page_of(rule)}\n## Measured\n\n{rows}")


def _evidence(given: str, project: options.OfAProject) -> str:
    from spirolo.cli.analysis import accepted, finding_with
    from spirolo.cli.context import context_of
    from spirolo.cli.workspace import Workspace
    from spirolo.engine.disk import DiskSource
    from spirolo.policy.judge import graded
    from spirolo.report import evidence
    from spirolo.trust import status

    workspace = Workspace.locate(**project)
    analysis, acceptance = accepted(workspace, anchored=True)
    finding = finding_with(given, analysis)
    item = next(graded([finding], status.built_in(), workspace.config, acceptance), None)
    if item is None:
        raise UsageError(f"{finding.id} is a finding of {finding.rule}, which is off there")
    return evidence.render(item, context_of(DiskSource(workspace.root), None, ""))


@click.command("rule-status", short_help="Show each rule's measured precision and tier.")
@options.output_format("human", "json")
def rule_status(format_name: str) -> None:
    """Show each rule's measured precision, and the tier that follows from it."""
    from spirolo.report.status import render_json, render_table
    from spirolo.trust import status

    rows = list(status.built_in().rows)
    output.write(render_json(rows) if format_name == "json" else render_table(rows))


def known_rule(name: str) -> str:
    from spirolo.trust import status

    if name.lower() not in (known := status.built_in().rules):
        raise UsageError(f"unknown rule `{name}`; {nearest(name, known)}")
    return name.lower()
