"""Reads `.spirolorc.jsonc`, and says exactly where a mistake is."""

from __future__ import annotations

import re
from pathlib import Path
from typing import Any

import msgspec

from spirolo.model.errors import UsageError
from spirolo.model.wording import nearest
from spirolo.policy.config import CONFIG_NAME, Config
from spirolo.policy.config_types import Settings

Place = tuple[str | int, ...]
_TOKEN = re.compile(
    r"""//[^\n]*|/\*.*?\*/|("(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*'|[\w$+.-]+|\S)""", re.DOTALL
)


def find(start: Path, root: Path) -> Path | None:
    """The nearest config from this file or folder up to the root."""
    folders = (folder for folder in (start, *start.parents) if folder.is_relative_to(root))
    return next((f / CONFIG_NAME for f in folders if (f / CONFIG_NAME).is_file()), None)


def load(file: Path, root: Path) -> Config:
    try:
        text = file.read_text(encoding="utf-8-sig")
    except (OSError, UnicodeDecodeError) as error:
        raise UsageError(f"{file}: cannot be read as UTF-8 text: {error}") from error
    settings = parse(text, str(file))
    try:
        return Config(settings, file.resolve().parent.as_posix(), root.as_posix())
    except ValueError as error:
        raise UsageError(f"{file}: a path pattern is not valid: {error}") from error


def parse(text: str, name: str) -> Settings:
    if not any(token[1] for token in _TOKEN.finditer(text)):
        return Settings()
    content = _decode(text, name)
    lines = _lines(text, name)
    try:
        return msgspec.convert(content, Settings)
    except msgspec.ValidationError as error:
        place, problem = _explain(str(error))
        raise UsageError(f"{name}:{lines.get(place, 1)}: {problem}") from error


def _decode(text: str, name: str) -> Any:
    import pyjson5

    try:
        return pyjson5.decode(text)
    except pyjson5.Json5Exception as error:
        message = str(getattr(error, "message", "not valid JSON"))
        near = re.search(r" near (\d+)", message)
        line = text.count("\n", 0, max(int(near[1]) - 1, 0) if near else len(text.rstrip())) + 1
        problem = re.sub(r" (starting )?near \d+", "", message)
        problem = re.sub(r"U\+([0-9A-Fa-f]{4,6})", lambda m: repr(chr(int(m[1], 16))), problem)
        raise UsageError(f"{name}:{line}: not valid JSON: {problem}") from error


def _lines(text: str, name: str) -> dict[Place, int]:
    """The line of each key and list item of a well-formed document."""
    lines: dict[Place, int] = {}
    place: list[str | int] = []
    previous, line, offset = "", 1, 0
    for match in _TOKEN.finditer(text):
        if not (token := match[1]):
            continue
        line, offset = line + text.count("\n", offset, match.start()), match.start()
        if token in ("}", "]"):
            place.pop()
        elif previous in ("{", "[", ","):
            position = place[-1]
            place[-1] = position + 1 if isinstance(position, int) else token.strip("\"'")
            if tuple(place) in lines:
                raise UsageError(f"{name}:{line}: `{place[-1]}` is given twice")
            lines[tuple(place)] = line
        if token in ("{", "["):
            place.append("" if token == "{" else -1)
        previous = token
    return lines


def _explain(message: str) -> tuple[Place, str]:
    """Reword a validation error, such as "Invalid enum value 'x' - at `$.rules.dead-skip`"."""
    problem, _, path = message.partition(" - at `$")
    steps = re.findall(r"\.([^.\[`]+)|\[(\d+)\]", path)
    place: Place = tuple(key or int(index) for key, index in steps)
    keys, values = _accepted(place)
    if unknown := re.fullmatch(r"Object contains unknown field `(.*)`", problem, re.DOTALL):
        noun = "rule" if place[-1:] == ("rules",) else "key"
        return (*place, unknown[1]), f"unknown {noun} `{unknown[1]}`; {nearest(unknown[1], keys)}"
    if invalid := re.fullmatch(r"Invalid enum value ['\"](.*)['\"]", problem, re.DOTALL):
        if invalid[1] == "error":
            rule = next(step for step in reversed(place) if step != "severity")
            return place, f"{rule} is an Unused tests rule, which takes `warn` at most"
        return place, f"unknown value `{invalid[1]}`; {nearest(invalid[1], values)}"
    where = f"`{path[1:-1]}`: " if path else ""
    choices = f"; use one of {', '.join(values)}" if values else ""
    return place, f"{where}{problem[0].lower()}{problem[1:]}{choices}"


def _accepted(place: Place) -> tuple[list[str], list[str]]:
    """The keys and the words that the types allow at this place."""
    from msgspec import inspect

    def alternatives(kind: inspect.Type) -> list[inspect.Type]:
        kind = kind.type if isinstance(kind, inspect.Metadata) else kind
        return list(kind.types) if isinstance(kind, inspect.UnionType) else [kind]

    def fields(kinds: list[inspect.Type]) -> dict[str | int, inspect.Type]:
        structs = (kind for kind in kinds if isinstance(kind, inspect.StructType))
        return {field.encode_name: field.type for struct in structs for field in struct.fields}

    kinds = [inspect.type_info(Settings)]
    for step in place:
        items = (kind.item_type for kind in kinds if isinstance(kind, inspect.VarTupleType))
        kinds = alternatives(next(items, None) or fields(kinds)[step])
    words = [str(v) for kind in kinds if isinstance(kind, inspect.LiteralType) for v in kind.values]
    return list(map(str, fields(kinds))), words
