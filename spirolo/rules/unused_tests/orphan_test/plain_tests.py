"""Functions and plain classes in a file that only unittest or Django's runner loads."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import TYPE_CHECKING

from spirolo.model.commands import RunnerCall
from spirolo.model.patterns import lazy_regex
from spirolo.model.records import Definition
from spirolo.model.rule import Defect, Unsure
from spirolo.rules.unused_tests.orphan_test.intent import Intent
from spirolo.rules.unused_tests.orphan_test.leads import FOR_SUBCLASSES
from spirolo.rules.unused_tests.orphan_test.reach import Reach

if TYPE_CHECKING:
    from spirolo.project.survey import Survey

CASES_ONLY = ("unittest", "django")
_GATHERS_BY_CODE = lazy_regex(r"load_tests|FunctionTestCase|globals\(\)|locals\(\)|setattr\(")
_NEXT_STATEMENT = lazy_regex(r"[\w@]")


def find(
    path: str, call: RunnerCall, survey: Survey, reach: Reach, intent: Intent
) -> Iterator[Defect | Unsure]:
    plain = _only_for_pytest(path, survey)
    if not plain:
        return
    others = [each for each in reach.calls_for(path) if each.runner not in CASES_ONLY]
    if any(reach.says(each, path) for each in others):
        return
    text = survey.project.files.text(path)
    if _GATHERS_BY_CODE.search(text) or intent.is_no_suite(path, ""):
        return
    lines = text.split("\n")
    for title, first in plain.items():
        later = (at for at in range(first, len(lines)) if _NEXT_STATEMENT.match(lines[at]))
        last = next(later, len(lines))
        if not any("assert" in line or "raises(" in line for line in lines[first - 1 : last]):
            continue
        is_used_here = len(re.findall(rf"\b{re.escape(title)}\b", text)) > 1
        if is_used_here or intent.is_used_elsewhere(title, path):
            continue
        if reason := reach.doubt(path, "python", others):
            yield Unsure("python", path, first, title, reason)
            continue
        runner = "Django's runner" if call.runner == "django" else "unittest"
        yield Defect(
            "not-a-test-case",
            "python",
            path,
            survey.project.files.line_span(path, first),
            title,
            f"`{title}` never runs: {runner} takes only the methods of a `TestCase`",
            "Put it in a `TestCase`, or run the tests with pytest.",
            call.hops[-1:],
            silences=(first, last),
        )


def _only_for_pytest(path: str, survey: Survey) -> dict[str, int]:
    """The name and line of each such function or class."""
    scan = survey.scans[path]
    titles = dict.fromkeys(test.name.partition("::")[0] for test in scan.tests)
    names = scan.summary.names
    return {t: names[t].line for t in titles if t in names and _is_plain(t, names[t])}


def _is_plain(title: str, definition: Definition) -> bool:
    if definition.kind != "class":
        return definition.kind == "test"
    is_named = title.startswith("Test") and not FOR_SUBCLASSES.search(title)
    return is_named and set(definition.bases) <= {"builtins.object"}
