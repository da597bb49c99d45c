"""The output of `list`."""

from __future__ import annotations

from spirolo.model.analysis import Analysis
from spirolo.report.text import as_json, plain


def render_json(analysis: Analysis) -> str:
    return as_json(
        {
            "schema": 1,
            "tests": analysis.all_tests(),
            "unread": analysis.unread,
            "not_tested": analysis.not_tested,
            "samples": analysis.samples,
        }
    )


def render_lines(analysis: Analysis) -> str:
    tests = analysis.all_tests()
    return "".join(plain(f"{t.path}:{t.line}: {t.name} ({t.runner})") + "\n" for t in tests)


def passed_over_lines(analysis: Analysis) -> list[str]:
    kinds = {
        "unread": analysis.unread,
        "not-tested": analysis.not_tested,
        "sample": analysis.samples,
    }
    return [plain(f"{kind} {f.path}: {f.reason}") for kind, files in kinds.items() for f in files]
