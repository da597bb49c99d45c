"""The runner's set-up lets a kind of mistake pass, and this suite is exposed to it."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING

from spirolo.model.rule import Rule, Surveyed
from spirolo.rules.merge_gate.fail_closed_setup.gaps import ID, Gaps

if TYPE_CHECKING:
    from spirolo.model.source import SourceFile
    from spirolo.project.survey import Survey

# A language's parts are imported only if the project uses it.


def gather(file: SourceFile) -> object:
    if file.language == "python":
        from spirolo.rules.merge_gate.fail_closed_setup import python_facts

        return python_facts.gather(file)
    from spirolo.rules.merge_gate.fail_closed_setup import javascript_facts

    return javascript_facts.gather(file)


def survey(survey: Survey) -> Iterator[Surveyed]:
    gaps = Gaps(survey.project.files)
    if paths := [path for path in survey.tests if path.endswith(".py")]:
        from spirolo.rules.merge_gate.fail_closed_setup import python

        python.find(survey, paths, gaps)
    if paths := [path for path in survey.tests if not path.endswith(".py")]:
        from spirolo.rules.merge_gate.fail_closed_setup import javascript

        javascript.find(survey, paths, gaps)
    return gaps.results()


_KINDS = (
    "unrestored-spies",
    "console-errors",
    "unhandled-requests",
    "lax-markers",
    "unawaited-coroutines",
)
RULE = Rule(
    id=ID,
    family="merge-gate",
    languages=("python", "javascript"),
    own_severity="info",
    summary="The runner's set-up lets a kind of mistake pass, and this suite is exposed to it.",
    kinds=_KINDS,
    kinds_by_name=_KINDS,
    gather=gather,
    survey=survey,
    subject="config",
)
