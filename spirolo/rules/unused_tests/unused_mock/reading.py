"""Notes what one file shows about each of its mocks."""

from __future__ import annotations

from spirolo.model.source import SourceFile
from spirolo.rules.mocking import Mock, mocks_in
from spirolo.rules.unused_tests.unused_mock import restored, undone, unread
from spirolo.rules.unused_tests.unused_mock.facts import (
    Facts,
    Lead,
    Open,
    site_of,
)
from spirolo.rules.unused_tests.unused_mock.module_mocks import module_mock
from spirolo.rules.unused_tests.unused_mock.name_patches import name_patch


def gather(file: SourceFile) -> Facts | None:
    is_for_tests = file.tests or (file.language == "python" and file.contains(b"fixture"))
    mocks = mocks_in(file) if is_for_tests else []
    if not mocks:
        return None
    return Facts(len(mocks), [lead for mock in mocks if (lead := _lead(mock))])


def _lead(mock: Mock) -> Lead | None:
    step = mock.call.step
    if step.function.node.has_error:
        return Open(site_of(mock.call, mock.maker), "the code around the mock could not be parsed")
    if mock.kind == "module":
        return module_mock(mock)
    if mock.kind == "bare":
        return unread.never_read(mock)
    if mock.needs_starting and (idle := unread.never_started(mock)):
        return idle
    if step.function.file.language == "javascript":
        return restored.restored_early(mock)
    return undone.undone_early(mock) or name_patch(mock)
