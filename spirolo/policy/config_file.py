"""Reads `.spirolorc.jsonc`, and says exactly where a mistake is."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import msgspec

from spirolo.model.errors import UsageError
from spirolo.model.patterns import lazy_regex
from spirolo.model.wording import nearest
from spirolo.policy.config import CONFIG_NAME, Config, compiled
from spirolo.policy.config_types import Settings, glob_options
from spirolo.rules.catalog import RULES

Place = tuple[str | int, ...]
_TOKEN = lazy_regex(
    r"""//[^\n\r\u2028\u2029]*|/\*.*?\*/|("(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*'|[\w$+.-]+|\S)""",
    re.DOTALL,
)
_PARSER_WORDS = {"IdentifierStart": "a key", "JSON5Value": "a value"}
_TYPE_WORDS = {"str": "string", "int": "number", "float": "number", "bool": "boolean"}


def find(start: Path, root: Path) -> Path | None:
    """The nearest config from this file or folder up to the root."""
    files = (f / CONFIG_NAME for f in (start, *start.parents) if f.is_relative_to(root))
    # A broken link must be an error: passing over it would switch the gate off.
    found = next((file for file in files if os.path.lexists(file) and not file.is_dir()), None)
    if found and found.exists() and not found.is_file():
        raise UsageError(f"{found}: cannot be read: not a regular file")
    return found


def load(file: Path, root: Path) -> Config:
    try:
        text = file.read_text(encoding="utf-8-sig")
    except OSError as error:
        raise UsageError(f"{file}: cannot be read: {error.strerror}") from error
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        raise UsageError(f"{file}:{line}: not UTF-8 text; save the file as UTF-8") from error
    return Config(parse(text, str(file)), file.parent.resolve().as_posix(), root.as_posix())


def parse(text: str, name: str) -> Settings:
    if not any(token[1] for token in _TOKEN.finditer(text)):
        return Settings()
    content = _decode(text, name)
    lines = _lines(text, name)
    try:
        settings = msgspec.convert(content, Settings)
    except msgspec.ValidationError as error:
        place, problem = _explain(str(error))
        raise UsageError(f"{name}:{lines.get(place, 1)}: {problem}") from error
    for place, glob in _globs(settings):
        try:
            compiled((glob,))
        except (ValueError, re.error) as error:
            problem = f"`{glob}` is not a valid pattern; write it as in .gitignore"
            raise UsageError(f"{name}:{lines.get(place, 1)}: {problem}") from error
    return settings


def _globs(settings: Settings) -> Iterator[tuple[Place, str]]:
    for index, glob in enumerate(settings.exclude):
        yield ("exclude", index), glob
    for number, override in enumerate(settings.overrides):
        for index, glob in enumerate(override.paths):
            yield ("overrides", number, "paths", index), glob
    for rule in RULES:
        for option, globs in glob_options(settings.rules, rule):
            for index, glob in enumerate(globs):
                yield ("rules", rule, option, index), glob


def _decode(text: str, name: str) -> Any:
    import pyjson5

    try:
        return pyjson5.decode(text)
    except pyjson5.Json5Exception as error:
        message = str(getattr(error, "message", "not valid JSON"))
        near = re.search(r" near (\d+)", message)
        line = text.count("\n", 0, max(int(near[1]) - 1, 0) if near else len(text.rstrip())) + 1
        problem = re.sub(r" (starting )?near \d+", "", message)
        problem = re.sub(r"b'(\w+)'", lambda m: _PARSER_WORDS.get(m[1], m[1]), problem)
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
    at = re.search(r" - at `\$((?:\.[\w$-]+|\[\d+\])+)`\Z", message)
    problem, path = (message[: at.start()], at[1]) if at else (message, "")
    steps = re.findall(r"\.([^.\[`]+)|\[(\d+)\]", path)
    place: Place = tuple(key or int(index) for key, index in steps)
    keys, values = _accepted(place)
    if unknown := re.fullmatch(r"Object contains unknown field `(.*)`", problem, re.DOTALL):
        if unknown[1] in RULES:
            return (*place, unknown[1]), f"the rule `{unknown[1]}` belongs directly under `rules`"
        if place[:1] == ("overrides",) and place[3:] and unknown[1] in _accepted(place[2:])[0]:
            problem = f"an override sets only severities; give `{unknown[1]}` in the outer `rules`"
            return (*place, unknown[1]), problem
        noun = "rule" if place[-1:] == ("rules",) else "key"
        return (*place, unknown[1]), f"unknown {noun} `{unknown[1]}`; {nearest(unknown[1], keys)}"
    if invalid := re.fullmatch(r"Invalid enum value ['\"](.*)['\"]", problem, re.DOTALL):
        if invalid[1] == "error":
            rule = next(step for step in reversed(place) if step != "severity")
            return place, f"{rule} is an Unused tests rule, which takes `warn` at most"
        return place, f"unknown value `{invalid[1]}`; {nearest(invalid[1], values)}"
    where = f"`{path[1:]}`: " if path else ""
    problem = re.sub(r"\w+", lambda word: _TYPE_WORDS.get(word[0], word[0]), problem)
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
        kinds = alternatives(next(items, None) or fields(kinds).get(step) or kinds[0])
    words = [str(v) for kind in kinds if isinstance(kind, inspect.LiteralType) for v in kind.values]
    return list(map(str, fields(kinds))), words
