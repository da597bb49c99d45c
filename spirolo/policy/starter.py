"""The config that `spirolo init` writes."""

from __future__ import annotations

import json
import textwrap
from collections import defaultdict

from spirolo.model.records import Language
from spirolo.policy.gating import default_severity
from spirolo.project.layout import JAVASCRIPT_SUFFIXES
from spirolo.rules.catalog import RULES
from spirolo.trust.status import StatusTable

_SUFFIXES = {"python": (".py",), "javascript": JAVASCRIPT_SUFFIXES}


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
    by_language: dict[Language, dict[str, str]] = defaultdict(dict)
    for rule in RULES.values():
        languages = [name for name in rule.languages if name in stack] or rule.languages
        rows = [table.row(rule.id, language) for language in languages]
        severities = {row.language: default_severity(rule, row) for row in rows}
        # This setting serves every language, and must not make an unproven row gate.
        shared = "info" if "info" in severities.values() else rule.own_severity
        raised = [language for language in severities if severities[language] != shared]
        for language in raised:
            by_language[language][rule.id] = severities[language]
        tiers = ", ".join(f"{row.language}: {row.tier}" for row in rows)
        lines += [f"    // {line}" for line in textwrap.wrap(f"{rule.summary} ({tiers})", 92)]
        remark = f"  // For {' and '.join(raised)}, see the overrides." if raised else ""
        lines.append(f'    "{rule.id}": "{shared}",{remark}')
    lines += [
        "  },",
        "  // Other severities for some paths. The last match wins. For example:",
        '  // { "paths": ["legacy/**"], "rules": { "dead-skip": "off" } }',
        '  "overrides": [',
        *(_override(language, rules) for language, rules in by_language.items()),
        "  ],",
        "  // Files that are not judged, as patterns in the style of .gitignore.",
        '  "exclude": [],',
        "}",
    ]
    return "\n".join(lines) + "\n"


def _override(language: Language, rules: dict[str, str]) -> str:
    override = {"paths": [f"*{suffix}" for suffix in _SUFFIXES[language]], "rules": rules}
    return f"    // These are proven for {language} alone.\n    {json.dumps(override)},"
