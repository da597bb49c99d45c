"""The test files that calls of a runner stand for."""

from __future__ import annotations

from collections.abc import Iterable

from spirolo.model.commands import RunnerCall
from spirolo.model.maybe import any_of
from spirolo.model.records import Language
from spirolo.project import layout
from spirolo.project.survey import Survey

_PYTHON_RUNNERS = (
    "pytest", "unittest", "django", "nose2", "nosetests", "trial", "stestr", "behave",
)  # fmt: skip


def language_of(call: RunnerCall) -> Language:
    return "python" if call.runner in _PYTHON_RUNNERS else "javascript"


def files_for(call: RunnerCall, survey: Survey, folder: str = "") -> list[str]:
    """Those in the runner's language, whether the call selects them or not."""
    language = language_of(call)
    paths = survey.project.files.under(folder) if folder else survey.tests
    return [p for p in paths if p in survey.tests and layout.language_of(p) == language]


def is_selected(path: str, calls: Iterable[RunnerCall], survey: Survey) -> bool | None:
    language, selections = layout.language_of(path), survey.project.selections
    own = (call for call in calls if language_of(call) == language)
    # The calls in its own folders are the likeliest, and the others need not be read then.
    nearest_first = sorted(own, key=lambda call: not path.startswith(call.folder))
    return any_of(selections.of(call).selects(path) for call in nearest_first)
