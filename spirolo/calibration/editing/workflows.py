"""CI files as plain texts, lists and mappings, of which the mappings know their lines."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import Any, NamedTuple

import yaml

from spirolo.calibration.editing.document import CannotEditError

WORKFLOW = re.compile(r"\.github/workflows/[^/]+\.ya?ml$")


class Extent(NamedTuple):
    """Of a key with its value. Lines count from 1, and the key's column from 0."""

    first: int
    last: int
    column: int


class Entries(dict[str, Any]):
    def __init__(self) -> None:
        super().__init__()
        self.extents: dict[str, Extent] = {}

    def part(self, key: str) -> Entries:
        value = self.get(key)
        return value if isinstance(value, Entries) else Entries()

    def parts(self) -> Iterator[tuple[str, Entries]]:
        return ((key, value) for key, value in self.items() if isinstance(value, Entries))

    @property
    def steps(self) -> list[Entries]:
        return [step for step in self.get("steps", ()) if isinstance(step, Entries) and step]

    @property
    def lines(self) -> range:
        extents = self.extents.values()
        return range(min(e.first for e in extents), max(e.last for e in extents) + 1)


def load(text: str) -> Entries:
    try:
        nodes = list(yaml.compose_all(text, getattr(yaml, "CSafeLoader", yaml.SafeLoader)))
    except yaml.YAMLError as error:
        raise CannotEditError("a CI file does not parse") from error
    value = _plain(nodes[-1]) if nodes else None
    return value if isinstance(value, Entries) else Entries()


def _plain(node: yaml.Node) -> Any:
    if isinstance(node, yaml.SequenceNode):
        return [_plain(item) for item in node.value]
    if not isinstance(node, yaml.MappingNode):
        return node.value
    entries = Entries()
    for key, value in node.value:
        plain = _plain(value)
        if key.value == "<<":
            for merged in plain if isinstance(plain, list) else [plain]:
                entries.update({**merged, **entries})
            continue
        first = key.start_mark.line + 1
        entries[str(key.value)] = plain
        extent = Extent(first, max(first, _last_line(value)), key.start_mark.column)
        entries.extents[str(key.value)] = extent
    return entries


def _last_line(node: yaml.Node) -> int:
    """A block's own end mark lies on whatever follows it."""
    if isinstance(node, yaml.CollectionNode) and node.value and not node.flow_style:
        last = node.value[-1]
        return _last_line(last[1] if isinstance(last, tuple) else last)
    return int(node.end_mark.line) + bool(node.end_mark.column)
