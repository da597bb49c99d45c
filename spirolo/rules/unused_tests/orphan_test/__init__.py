"""No runner ever runs this test."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING

from spirolo.model.rule import Doubt, Rule, Surveyed, Suspect
from spirolo.model.source import SourceFile
from spirolo.rules.unused_tests.orphan_test import (
    leads,
    misplaced_javascript,
    misplaced_python,
    passed_over,
    rows,
    shadowed,
    unselected,
)
from spirolo.rules.unused_tests.orphan_test.intent import Intent

if TYPE_CHECKING:
    from spirolo.project.survey import Survey


def check(file: SourceFile) -> Iterator[Suspect | Doubt]:
    if file.language == "python":
        yield from shadowed.find(file)
        yield from misplaced_python.find(file)
        yield from rows.in_python(file)
    else:
        yield from misplaced_javascript.find(file)
        yield from rows.in_javascript(file)


def survey(survey: Survey) -> Iterator[Surveyed]:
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
