"""No runner ever runs this test."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING

from spirolo.model.rule import Doubt, Rule, Surveyed, Suspect
from spirolo.rules.unused_tests.orphan_test import leads

if TYPE_CHECKING:
    from spirolo.model.source import SourceFile
    from spirolo.project.survey import Survey

# The parts are imported on first use: a run needs few of them if it is cached, or in one language.


def check(file: SourceFile) -> Iterator[Suspect | Doubt]:
    from spirolo.rules.unused_tests.orphan_test import rows

    if file.language == "python":
        from spirolo.rules.unused_tests.orphan_test import misplaced_python, shadowed

        yield from shadowed.find(file)
        yield from misplaced_python.find(file)
        yield from rows.in_python(file)
    else:
        from spirolo.rules.unused_tests.orphan_test import misplaced_javascript

        yield from misplaced_javascript.find(file)
        yield from rows.in_javascript(file)


def survey(survey: Survey) -> Iterator[Surveyed]:
    from spirolo.rules.unused_tests.orphan_test import passed_over, unselected
    from spirolo.rules.unused_tests.orphan_test.intent import Intent

    intent = Intent(survey.project)
    yield from passed_over.find(survey, intent)
    yield from unselected.find(survey, intent)


RULE = Rule(
    id=leads.RULE_ID,
    family="unused-tests",
    languages=("python", "javascript"),
    own_severity="warn",
    summary="No runner ever runs this test.",
    kinds=(
        "shadowed",
        "nested",
        "stranded",
        "unfinished-declaration",
        "class-with-init",
        "body-not-started",
        "missing-prefix",
        "empty-rows",
        "spent-iterator",
        "not-a-test-case",
        "undiscovered-folder",
        "unselected-file",
        "unquoted-globstar",
    ),
    kinds_by_name=("undiscovered-folder", "unselected-file", "unquoted-globstar"),
    silences=True,
    check=check,
    gather=leads.gather,
    survey=survey,
)
