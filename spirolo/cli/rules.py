"""`spirolo explain` and `spirolo rule-status`"""

from __future__ import annotations

from typing import TYPE_CHECKING

import click

from spirolo.cli import options, output
from spirolo.model.errors import UsageError
from spirolo.model.wording import nearest

if TYPE_CHECKING:
    from spirolo.model.rule import Rule


@click.command()
@click.argument("rule")
def explain(rule: str) -> None:
    """Show a rule's page and its measured rows."""
    from importlib import resources

    from spirolo.report.status import render_details
    from spirolo.trust import status

    known, table = known_rule(rule), status.built_in()
    page = resources.files("spirolo_pages").joinpath(f"{known.id}/README.md").read_text("utf-8")
    rows = "".join(render_details(table.row(known.id, language)) for language in known.languages)
    output.write(f"{page}\n## Measured\n\n{rows}")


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
