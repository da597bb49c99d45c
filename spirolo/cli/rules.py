"""`spirolo explain` and `spirolo rule-status`"""

from __future__ import annotations

import re
from pathlib import Path
from typing import TYPE_CHECKING

import click

from spirolo.cli import options, output
from spirolo.model.errors import UsageError
from spirolo.model.wording import nearest

if TYPE_CHECKING:
    from spirolo.model.rule import Rule


def complete_rule(context: click.Context, parameter: click.Parameter, typed: str) -> list[str]:
    from spirolo.rules.catalog import RULES

    return [name for name in RULES if name.startswith(typed)]


@click.command(short_help="Show a rule's page, or a finding with its evidence.")
@click.argument("name", metavar="RULE|ID", shell_complete=complete_rule)
@options.of_a_project
def explain(
    name: str, config: Path | None, root: Path | None, no_cache: bool, jobs: int | None
) -> None:
    """Show a rule's page and its measured rows; or, given a finding's id, that finding."""
    from spirolo.report.status import render_details
    from spirolo.trust import pages, status

    if re.fullmatch(r"(?=.*\d)[0-9a-fA-F]+|[a-fA-F]{6,}", name):
        output.write(_evidence(name, config, root, no_cache, jobs))
        return
    rule, table = known_rule(name), status.built_in()
    rows = "".join(render_details(table.row(rule.id, language)) for language in rule.languages)
    output.write(f"{pages.page_of(rule.id)}\n## Measured\n\n{rows}")


def _evidence(
    given: str, config: Path | None, root: Path | None, no_cache: bool, jobs: int | None
) -> str:
    from spirolo.cli.context import context_of
    from spirolo.cli.workspace import Workspace
    from spirolo.engine.disk import DiskSource
    from spirolo.policy.judge import graded
    from spirolo.report import evidence
    from spirolo.trust import status

    workspace, _, acceptance, finding = Workspace.of_a_finding(
        given, root, config, no_cache=no_cache, jobs=jobs
    )
    item = next(graded([finding], status.built_in(), workspace.config, acceptance), None)
    if item is None:
        raise UsageError(f"{finding.id} is a finding of {finding.rule}, which is off there")
    return evidence.render(item, context_of(DiskSource(workspace.root), None, ""))


@click.command("rule-status", short_help="Show each rule's measured precision and tier.")
@options.output_format("human", "json")
def rule_status(format_name: str) -> None:
    """Show each rule's measured precision, and the tier that follows from it."""
    from spirolo.report.status import render_json, render_table
    from spirolo.rules.catalog import RULES
    from spirolo.trust import status

    table = status.built_in()
    rows = [table.row(rule.id, language) for rule in RULES.values() for language in rule.languages]
    output.write(render_json(rows) if format_name == "json" else render_table(rows))


def known_rule(name: str) -> Rule:
    from spirolo.rules.catalog import RULES

    if name.lower() not in RULES:
        raise UsageError(f"unknown rule `{name}`; {nearest(name, list(RULES))}")
    return RULES[name.lower()]
