"""The severity of a finding, from its row and the configuration."""

from __future__ import annotations

from spirolo.model.rule import Rule, Severity
from spirolo.policy.config import Config
from spirolo.policy.config_types import Level
from spirolo.trust.status import Row, StatusTable


def default_severity(rule: Rule, row: Row) -> Severity:
    return rule.own_severity if row.tier == "proven" else "info"


def severity(rule: Rule, row: Row, level: Level | None) -> Severity | None:
    """None when the rule is off."""
    if level == "off":
        return None
    return default_severity(rule, row) if level is None or row.tier == "hidden" else level


def gates(level: Level | None) -> bool:
    return level in ("warn", "error")


def unapplied_note(rule: Rule, table: StatusTable, config: Config) -> str | None:
    rows = [table.row(rule.id, language) for language in rule.languages]
    hidden = [row for row in rows if row.tier == "hidden"]
    if not hidden or not any(map(gates, config.levels(rule.id))):
        return None
    if len(hidden) == len(rows) and len({row.verdict for row in hidden}) == 1:
        state = str(hidden[0].verdict)
    else:
        state = " and ".join(f"{row.verdict} for {row.language}" for row in hidden)
    return f"config severity for {rule.id} not applied: rule is {state}"
