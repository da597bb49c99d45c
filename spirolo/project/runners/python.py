"""Which files a call of a Python runner selects."""

from __future__ import annotations

from typing import TYPE_CHECKING

from spirolo.model.commands import UNKNOWN, RunnerCall, Selection, UnknownSelection
from spirolo.project import layout
from spirolo.project.files import Files, folder_of

if TYPE_CHECKING:
    from spirolo.project.project import Project


def selection(call: RunnerCall, project: Project) -> Selection:
    if UNKNOWN in call.folder:
        return UnknownSelection()
    if call.runner == "pytest":
        from spirolo.project.runners import pytest_selection

        return pytest_selection.of(call, project)
    from spirolo.project.runners import unittest_selection

    if call.runner == "django":
        return unittest_selection.of_django(call, project)
    return unittest_selection.of_unittest(call, project)


def plain_calls(project: Project) -> list[RunnerCall]:
    configs = (config.path for config in project.pytest.every() if config.path)
    calls = [RunnerCall("pytest", folder=folder_of(path)) for path in configs]
    for path in project.files.named("manage.py"):
        if _starts_django(path, project.files):
            calls.append(RunnerCall("django", folder=folder_of(path), launcher=path))
    return calls


def _starts_django(path: str, files: Files) -> bool:
    if layout.is_sample(path, files):
        return False
    from spirolo.project.runners.unittest_selection import is_django_manager

    return is_django_manager(path, files)
