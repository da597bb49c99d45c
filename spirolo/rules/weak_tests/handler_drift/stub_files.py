"""Collects the stubs of a project's test files and of the files that they share."""

from __future__ import annotations

from spirolo.model.records import Language
from spirolo.project import layout
from spirolo.project.survey import Survey
from spirolo.project.text_search import TextSearch
from spirolo.rules.weak_tests.handler_drift import ID
from spirolo.rules.weak_tests.handler_drift.facts import STUB_SIGNS, Call, Facts


def stub_calls(survey: Survey) -> dict[Language, list[tuple[str, Call]]]:
    """Each with its path."""
    files = survey.project.files
    search = TextSearch(files, _may_hold_shared_stubs)
    signs = (sign.decode() for signs in STUB_SIGNS.values() for sign in signs)
    shared = {path for sign in signs for path, _ in search.holding(sign)}
    paths = {*survey.test_files, *(path for path in shared if not layout.is_sample(path, files))}
    found: dict[Language, list[tuple[str, Call]]] = {}
    for path, facts in survey.each_with_facts(ID, Facts, sorted(paths)):
        for call in facts.stubs:
            if call.test is None or call.test in survey.running.get(path, ()):
                found.setdefault(layout.language_of(path) or "python", []).append((path, call))
    return found


def _may_hold_shared_stubs(path: str) -> bool:
    if "mock/" in path or "mocks/" in path or "msw/" in path:
        return layout.language_of(path) is not None
    is_a_helper = "testing/" in path and path.endswith((".js", ".ts"))
    return is_a_helper or path.endswith(("andlers.js", "andlers.ts", "conftest.py"))
