"""Gives the reports what they need from the project's files."""

from __future__ import annotations

from functools import cache
from typing import TYPE_CHECKING

from spirolo.project.files import or_empty
from spirolo.report.context import Context

if TYPE_CHECKING:
    from spirolo.fixes.files import FixableFile
    from spirolo.model.analysis import Finding
    from spirolo.model.fix import Fix
    from spirolo.project.files import FileSource


def context_of(source: FileSource, before: FileSource | None, command: str) -> Context:
    @cache
    def content_of(path: str) -> bytes:
        return or_empty(source.read, path)

    @cache
    def lines_of(path: str) -> list[bytes]:
        return content_of(path).splitlines()

    def line_of(path: str, number: int) -> str:
        return b"".join(lines_of(path)[number - 1 : number]).decode("utf-8-sig", "replace")

    @cache
    def fixable(path: str) -> FixableFile:
        from spirolo.fixes.files import FixableFile

        return FixableFile(path, content_of(path))

    def fix_of(finding: Finding) -> Fix | None:
        return fixable(finding.path).suggestion(finding)

    @cache
    def changed_lines(path: str) -> set[int]:
        from spirolo.engine import merge_base

        return merge_base.changed_lines(path, before or source, source)

    def is_changed(path: str, line: int) -> bool:
        return before is None or line in changed_lines(path)

    return Context(line_of, fix_of, is_changed, command)
