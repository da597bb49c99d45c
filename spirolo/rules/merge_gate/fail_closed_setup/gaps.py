"""What the rule's two languages share. It keeps one result for each configuration and kind."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING

from msgspec import Struct

from spirolo.model.analysis import Related
from spirolo.model.records import Language
from spirolo.model.rule import Defect, Seen, Surveyed, Unsure

if TYPE_CHECKING:
    from tree_sitter import Node

    from spirolo.model.source import SourceFile
    from spirolo.project.files import Files

ID = "fail-closed-setup"
Guard = bool | str
"""Whether something closes a gap, or why that is not known."""


class Gap(Struct, frozen=True):
    kind: str
    line: int
    """In the configuration."""
    message: str
    help: str
    example: Related


class Gaps:
    def __init__(self, files: Files) -> None:
        self._files = files
        self._configs: dict[str, Language] = {}
        self._found: dict[tuple[str, str], Gap] = {}
        self._doubts: dict[tuple[str, str], str] = {}

    def see(self, config: str, language: Language) -> None:
        self._configs[config] = language

    def add(self, config: str, gap: Gap) -> None:
        self._found.setdefault((config, gap.kind), gap)

    def doubt(self, config: str, kind: str, reason: str) -> None:
        self._doubts.setdefault((config, kind), reason)

    def results(self) -> Iterator[Surveyed]:
        yield from (Seen(language, config) for config, language in self._configs.items())
        for (config, kind), gap in self._found.items():
            span = self._files.line_span(config, gap.line)
            language = self._configs[config]
            yield Defect(kind, language, config, span, kind, gap.message, gap.help, (gap.example,))
        for (config, kind), reason in self._doubts.items():
            if (config, kind) not in self._found:
                yield Unsure(self._configs[config], config, 1, config, f"{kind}: {reason}")


def strongest(guards: Iterable[Guard]) -> Guard:
    """One guard is enough, and one that is not known may be it."""
    found: Guard = False
    for guard in guards:
        if guard is True:
            return True
        found = found or guard
    return found


def in_code(pattern: re.Pattern[bytes], file: SourceFile) -> Iterator[tuple[re.Match[bytes], Node]]:
    """The matches that start at a name, not in a comment or a string, each with that name."""
    for match in pattern.finditer(file.source):
        node = file.root.descendant_for_byte_range(match.start(), match.start() + 1)
        if node and node.type.endswith("identifier"):
            yield match, node
