"""The config that `spirolo init` writes."""

from __future__ import annotations

import textwrap

from spirolo.model.records import Language
from spirolo.policy.gating import default_severity
from spirolo.rules.catalog import RULES
from spirolo.trust.status import StatusTable


def starter_config(stack: dict[Language, list[str]], table: StatusTable) -> str:
    """`stack` gives the runners found for each language."""
    found = "; ".join(f"{language} ({', '.join(runners)})" for language, runners in stack.items())
    lines = [
        f"// spirolo's configuration. Tests found: {found or 'none'}.",
        "{",
        '  // "warn" and "error" show a rule and fail the run on its findings; "info" never fails',
        '  // it; "off" drops the findings. These are the defaults of today. Because they are',
        "  // written out, an upgrade that proves a rule does not start to fail your builds.",
        '  "rules": {',
    ]
    for rule in RULES.values():
        languages = [name for name in rule.languages if name in stack] or rule.languages
        rows = [table.row(rule.id, language) for language in languages]
        # One setting serves every language, and must not make an unproven row gate.
        severities = {default_severity(rule, row) for row in rows}
        severity = severities.pop() if len(severities) == 1 else "info"
        tiers = ", ".join(f"{row.language}: {row.tier}" for row in rows)
        lines += [f"    // {line}" for line in textwrap.wrap(f"{rule.summary} ({tiers})", 92)]
        lines.append(f'    "{rule.id}": "{severity}",')
    lines += [
        "  },",
        "  // Other severities for some paths. The last match wins. For example:",
        '  // { "paths": ["legacy/**"], "rules": { "dead-skip": "off" } }',
        '  "overrides": [],',
        "  // Files that are not judged, as patterns in the style of .gitignore.",
        '  "exclude": [],',
        "}",
    ]
    return "\n".join(lines) + "\n"
