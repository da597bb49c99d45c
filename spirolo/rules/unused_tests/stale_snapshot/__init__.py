"""A stored snapshot belongs to no test."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING

from spirolo.model.rule import Rule, Surveyed
from spirolo.project import layout, snapshots

if TYPE_CHECKING:
    from spirolo.model.source import SourceFile
    from spirolo.project.survey import Survey


def _gather(file: SourceFile) -> object:
    if not file.tests:
        return None
    from spirolo.rules.unused_tests.stale_snapshot import javascript_facts, python_facts

    return (python_facts if file.language == "python" else javascript_facts).gather(file)


def _survey(survey: Survey) -> Iterator[Surveyed]:
    files = survey.project.files
    stores = [store for store in snapshots.stores(files) if not layout.is_sample(store.path, files)]
    if stores:
        from spirolo.rules.unused_tests.stale_snapshot.stores import judge_all

        yield from judge_all(stores, survey)


_KINDS = ("no-test-file", "no-test", "not-taken")
RULE = Rule(
    id="stale-snapshot",
    family="unused-tests",
    languages=("python", "javascript"),
    own_severity="info",
    summary="A stored snapshot belongs to no test.",
    kinds=_KINDS,
    kinds_by_name=_KINDS,
    gather=_gather,
    survey=_survey,
    subject="snapshot",
)
