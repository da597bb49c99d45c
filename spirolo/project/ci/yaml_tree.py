"""YAML as plain text, lists and mappings that know their lines."""

from __future__ import annotations

from collections.abc import Iterable
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from spirolo.project.files import Files

_DEPTH_LIMIT = 100


class Text(str):
    """Every scalar is one: `on` and `3.10` stay as written."""

    line = 1
    keeps_lines = False


class Table(dict[str, Any]):
    line = 1

    def __init__(self, *entries: Any) -> None:
        super().__init__(*entries)
        self.key_lines: dict[str, int] = {}

    def text(self, key: str) -> Text:
        value = self.get(key)
        return value if isinstance(value, Text) else _NO_TEXT

    def table(self, key: str) -> Table:
        value = self.get(key)
        return value if isinstance(value, Table) else _NO_TABLE

    def listed(self, key: str) -> list[Any]:
        """One value, or the keys of a mapping, count as a list."""
        value = self.get(key)
        return list(value) if isinstance(value, list | dict) else [value] if value else []

    def texts(self, key: str) -> list[str]:
        return [str(item) for item in self.listed(key) if isinstance(item, str)]

    def line_of(self, key: str) -> int:
        return self.key_lines.get(key, self.line)


class Reference(list[Any]):
    """GitLab's `!reference`."""


_NO_TEXT = Text()
_NO_TABLE = Table()


def document(path: str, files: Files) -> Table:
    """Empty if the file is broken, or no mapping."""
    content = files.parsed(path, parse)
    return content if isinstance(content, Table) else _NO_TABLE


def parse(text: str) -> Any:
    """The last document. An alias shares its anchor's value, and cannot lie inside it."""
    import yaml

    try:
        return _built(yaml.parse(text, getattr(yaml, "CSafeLoader", yaml.SafeLoader)))
    except yaml.YAMLError as error:
        raise ValueError(" ".join(str(error).split())) from error


def _built(events: Iterable[Any]) -> Any:
    anchors: dict[str, Any] = {}
    items: list[Any] = []
    opened: list[tuple[Any, list[Any]]] = []
    value: Any
    for event in events:
        start, kind = event, type(event).__name__
        if kind == "ScalarEvent":
            value = Text(event.value)
            value.line = event.start_mark.line + 1 + (event.style in ("|", ">"))
            value.keeps_lines = event.style == "|"
        elif kind in ("MappingEndEvent", "SequenceEndEvent"):
            inner, (start, items) = items, opened.pop()
            if kind == "MappingEndEvent":
                value = _table(inner, start.start_mark.line + 1)
            else:
                value = Reference(inner) if start.tag == "!reference" else inner
        elif kind == "AliasEvent":
            if event.anchor not in anchors:
                raise ValueError(f"the alias `{event.anchor}` has no anchor before it")
            value = anchors[event.anchor]
        else:
            if kind in ("MappingStartEvent", "SequenceStartEvent"):
                opened.append((event, items))
                items = []
            if len(opened) > _DEPTH_LIMIT:
                raise ValueError("nested too deeply")
            continue
        items.append(value)
        if start.anchor:
            anchors[start.anchor] = value
    return items[-1] if items else None


def _table(items: list[Any], line: int) -> Table:
    table = Table()
    table.line = line
    for key, value in zip(items[::2], items[1::2], strict=True):
        if key == "<<":
            for merged in value if isinstance(value, list) else [value]:
                for name in merged if isinstance(merged, Table) else ():
                    table.key_lines.setdefault(name, merged.line_of(name))
                    table.setdefault(name, merged[name])
        elif isinstance(key, Text):
            table[key], table.key_lines[key] = value, key.line
    return table
