"""A rule's cases: small projects, each in one text file, with the findings that they must give.

A case opens with a description. Each `-- path --` line then starts a file. A comment
`want: KIND` marks the line of a finding; a case with none is clean.
"""

from __future__ import annotations

import re
from pathlib import Path
from typing import NamedTuple

from spirolo.calibration import case_inputs
from spirolo.engine.analyze import analyze
from spirolo.policy import config_file
from spirolo.policy.config import CONFIG_NAME, Config

_FILE_HEADER = re.compile(r"^-- (\S+) --\n", re.MULTILINE)
_WANT = re.compile(r"(?:#|//|/\*) want: ([a-z-]+)")


class Mark(NamedTuple):
    path: str
    line: int
    kind: str


class MemorySource:
    identity = "memory"

    def __init__(self, files: dict[str, bytes]) -> None:
        self._files = files

    def paths(self) -> list[str]:
        return list(self._files)

    def read(self, path: str) -> bytes:
        return self._files[path]


class Case(NamedTuple):
    rule: str
    language: str
    name: str
    files: dict[str, str]

    def wanted(self) -> list[Mark]:
        return sorted(
            Mark(path, number, kind)
            for path, text in self.files.items()
            for number, line in enumerate(text.split("\n"), 1)
            for kind in _WANT.findall(line)
        )

    def source(self) -> MemorySource:
        return MemorySource({path: text.encode() for path, text in self.files.items()})

    def found(self) -> list[Mark]:
        """Raises `ValueError` if the case is quiet only because it could not be judged."""
        config = Config(config_file.parse(self.files.get(CONFIG_NAME, ""), CONFIG_NAME))
        given = case_inputs.added_to(config.given(), self.files)
        analysis = analyze(self.source(), given=given, jobs=1)
        if problems := [*analysis.unread, *analysis.crashes]:
            raise ValueError(f"case {self.name} could not be judged: {problems[0]}")
        if not (analysis.tests or analysis.samples):
            raise ValueError(f"case {self.name} holds no test")
        own = (finding for finding in analysis.findings if finding.rule == self.rule)
        return sorted(Mark(finding.path, finding.span.line, finding.kind) for finding in own)


def files_in(text: str) -> dict[str, str]:
    _, *parts = _FILE_HEADER.split(text)
    return dict(zip(parts[::2], parts[1::2], strict=True))


def load(rules_folder: Path) -> list[Case]:
    """Every `<rule>/<language>/{clean,defect}/<name>.txt`."""
    cases = []
    for file in sorted(rules_folder.glob("*/*/*/*.txt")):
        rule, language, group, _ = file.relative_to(rules_folder).parts
        files = files_in(file.read_text(encoding="utf-8"))
        cases.append(Case(rule, language, f"{group}/{file.stem}", files))
    return cases
