"""Judges each file of snapshots, and gives one finding for each kind of stale entry in it."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING

from spirolo.model.analysis import Related
from spirolo.model.records import Language, Span
from spirolo.model.rule import Defect, Seen, Surveyed, Unsure
from spirolo.model.wording import counted
from spirolo.rules.unused_tests.stale_snapshot import missing_files
from spirolo.rules.unused_tests.stale_snapshot.facts import RULE_ID, Facts
from spirolo.rules.unused_tests.stale_snapshot.javascript import JavaScriptKeys
from spirolo.rules.unused_tests.stale_snapshot.python import PythonKeys
from spirolo.rules.unused_tests.stale_snapshot.surroundings import Surroundings
from spirolo.rules.unused_tests.stale_snapshot.verdicts import NOT_READ, Stale, Unknown, Verdict

if TYPE_CHECKING:
    from spirolo.project.snapshots import Entry, Store
    from spirolo.project.survey import Survey

_LISTED = 10
_UPDATES = {"jest": "jest -u", "vitest": "vitest run -u", "syrupy": "pytest --snapshot-update"}
_NAMING_SYRUPY = (
    "pyproject.toml", "setup.cfg", "setup.py", "tox.ini", "uv.lock", "poetry.lock", "conftest.py",
    "requirements.txt", "requirements-dev.txt", "requirements-test.txt", "requirements_test.txt",
)  # fmt: skip


def judge_all(stores: list[Store], survey: Survey) -> Iterator[Surveyed]:
    around = Surroundings(survey)
    for store in stores:
        if store.unread:
            yield Seen(_language(store), store.path)
            yield Unsure(_language(store), store.path, 1, store.path, store.unread)
        elif store.entries and (runners := _runners(store, survey, around)):
            yield Seen(_language(store), store.entries[0].path, len(store.entries))
            if store.test_file in survey.project.files:
                yield from _judge_entries(store, _judge_of(store, runners, survey, around), survey)
            elif reason := missing_files.doubt(store, stores, survey.project, around):
                yield from (_unsure(store, entry, reason) for entry in store.entries)
            else:
                yield _without_test_file(store, survey)


def _runners(store: Store, survey: Survey, around: Surroundings) -> set[str]:
    """Those that may read the snapshots. Empty if they are another tool's."""
    path, project = store.test_file, survey.project
    if store.writer == "syrupy":
        is_syrupys = store.path.endswith(".ambr") or (
            project.pytest.applying_to(path).collects(path)
            and any("syrupy" in around.text(p) for p in project.files.above(path, *_NAMING_SYRUPY))
        )
        return {"syrupy"} if is_syrupys else set()
    tests = survey.tests.get(path)
    runner = tests[0].runner if tests else project.javascript_runners.of_globals(path, ())
    if runner in ("jest", "vitest"):
        return {runner, store.writer}
    if runner == "unknown" or project.javascript_runners.of_globals(path, ("jest",)) == "jest":
        return {store.writer}
    return {"vitest"} if store.writer == "vitest" else set()


def _judge_of(
    store: Store, runners: set[str], survey: Survey, around: Surroundings
) -> Callable[[str], Verdict]:
    path = store.test_file
    if path in survey.tests and all(case.rule for case in survey.scans[path].open_cases):
        if store.writer == "syrupy":
            return PythonKeys(path, survey, around).judge
        if facts := survey.facts(RULE_ID, Facts, path):
            return JavaScriptKeys(path, runners, facts, survey, around).judge
    return lambda key: NOT_READ


def _judge_entries(
    store: Store, judge: Callable[[str], Verdict], survey: Survey
) -> Iterator[Surveyed]:
    by_kind: dict[str, list[tuple[Entry, Stale]]] = {}
    for entry in store.entries:
        verdict = judge(entry.key)
        if isinstance(verdict, Unknown):
            yield _unsure(store, entry, verdict.reason)
        elif verdict:
            by_kind.setdefault(verdict.kind, []).append((entry, verdict))
    for stale in by_kind.values():
        yield _stale(store, stale, survey)


def _stale(store: Store, stale: list[tuple[Entry, Stale]], survey: Survey) -> Defect:
    (first, verdict), *others = stale
    message = f"nothing is compared with the snapshot `{_shown(first)}`: {verdict.why}"
    if others:
        message += f"; the same goes for {counted(len(others), 'other snapshot')} of that file"
    related = [Related(e.path, e.line, f"`{_shown(e)}`: {v.why}") for e, v in others[:_LISTED]]
    if verdict.test_line:
        related.insert(0, Related(store.test_file, verdict.test_line, "the test"))
    return Defect(
        verdict.kind,
        _language(store),
        first.path,
        _span(store, first.line, survey),
        "\n".join(sorted(entry.key for entry, _ in stale)),
        message,
        f"Remove what is stale with `{_UPDATES[store.writer]}`, or bring the check back.",
        tuple(related),
    )


def _without_test_file(store: Store, survey: Survey) -> Defect:
    amount = counted(len(store.entries), "snapshot")
    return Defect(
        "no-test-file",
        _language(store),
        store.entries[0].path,
        _span(store, 1, survey),
        store.test_file,
        f"`{store.test_file}` does not exist, so nothing is compared with its {amount}",
        f"Delete `{store.path}`, or move it to follow the test file.",
    )


def _span(store: Store, line: int, survey: Survey) -> Span:
    """A snapshot in a file of its own may be no text."""
    if store.path.endswith("/"):
        return Span(1, 1, 1, 1)
    return survey.project.files.line_span(store.path, line)


def _unsure(store: Store, entry: Entry, reason: str) -> Unsure:
    return Unsure(_language(store), entry.path, entry.line, entry.key, reason)


def _shown(entry: Entry) -> str:
    return " ".join(entry.key.splitlines())


def _language(store: Store) -> Language:
    return "python" if store.writer == "syrupy" else "javascript"
