"""Reads a Cobertura or lcov report."""

from __future__ import annotations

import codecs

from spirolo.model.errors import UnreadableError
from spirolo.model.health import CoverageReport, Lines
from spirolo.project import xml_elements

_FOREIGN = "it is neither Cobertura nor lcov"


def parse(path: str, raw: bytes) -> CoverageReport:
    """A report that cannot be trusted has a problem and no files."""
    content = raw.removeprefix(codecs.BOM_UTF8).lstrip()
    try:
        report = _Cobertura(path, content).report if content[:1] == b"<" else _lcov(path, content)
    except UnreadableError as error:
        return CoverageReport(path, problem=str(error))
    except (ValueError, KeyError, IndexError):
        return CoverageReport(path, problem="the record of a line is malformed")
    if not any(any(lines.values()) for lines in report.files.values()):
        return CoverageReport(path, problem="it shows no line as run, so nothing was measured")
    return report


def _lcov(path: str, content: bytes) -> CoverageReport:
    if not content.startswith((b"TN:", b"SF:")):
        raise UnreadableError(_FOREIGN)
    if not content.rstrip().endswith(b"end_of_record"):
        raise UnreadableError("it is cut short")
    files: dict[str, Lines] = {}
    lines: Lines = {}
    for row in content.splitlines():
        if row.startswith(b"DA:"):
            fields = row[3:].split(b",")
            _note(lines, int(fields[0]), float(fields[1]))
        elif row.startswith(b"SF:"):
            lines = files.setdefault(row[3:].decode(errors="replace"), {})
    return CoverageReport(path, files)


class _Cobertura:
    def __init__(self, path: str, content: bytes) -> None:
        self._files: dict[str, Lines] = {}
        self._lines: Lines = {}
        self._sources: list[str] = []
        self._latest = ""
        xml_elements.stream(content, self._start, text=self._text)
        self.report = CoverageReport(path, self._files, tuple(map(str.strip, self._sources)))

    def _start(self, tag: str, attributes: dict[str, str]) -> None:
        if not self._latest and (tag != "coverage" or "line-rate" not in attributes):
            raise UnreadableError(_FOREIGN)
        self._latest = tag
        if tag == "line":
            _note(self._lines, int(attributes["number"]), float(attributes["hits"]))
        elif tag == "class":
            self._lines = self._files.setdefault(attributes["filename"], {})
        elif tag == "source":
            self._sources.append("")

    def _text(self, text: str) -> None:
        if self._latest == "source":
            self._sources[-1] += text


def _note(lines: Lines, number: int, hits: float) -> None:
    lines[number] = hits != 0 or lines.get(number, False)
