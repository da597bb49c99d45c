"""What the functions and constants that configuration modules import are known to give."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Callable

from spirolo.languages.javascript.config_values import (
    COMPUTED,
    Record,
    Regex,
    Unknown,
    as_list,
    assigned,
    is_exact,
    merged,
    optional,
    truth,
    unwrapped,
)
from spirolo.model.patterns import lazy_regex

Invoke = Callable[[object, list[object]], object]
Folder = Callable[[], str]
"""Gives the absolute working folder. It is asked only where the result depends on it."""
FILE_URL = "file://"
_ALIASES = lazy_regex(
    r"^node:|(?P<vite>^(?:vitest/config|vitest/node|vite-plus(?:/test/config)?|vitest)(?=\.|$))"
    r"|(?<=^next/jest)\.js"
)
_PASSES_ITS_ARGUMENT = lazy_regex(
    r"vite\.define(Config|Project|Workspace)|Object\.freeze|Promise\.resolve|structuredClone"
    r"|(jest|jest-config)\.defineConfig|fs\.realpathSync"
)
_PLAYWRIGHT_CONFIG = lazy_regex(r"(@playwright/[\w-]+|playwright/test)\.defineConfig")
_TRANSFORM_PRESET = lazy_regex(
    r"(ts-jest|jest-preset-angular)(/presets\S*)?\.(create\w+Preset\(\)|defaults\w*|jsWith\w+)"
)


def module_name(specifier: str) -> str:
    return _ALIASES.sub(lambda match: "vite" if match["vite"] else "", specifier)


def outside(origin: str) -> object:
    """The value of a name from outside the project."""
    if _TRANSFORM_PRESET.fullmatch(origin):
        return Record({"transform": COMPUTED})
    return "/" if origin == "path.sep" else Unknown("path" if origin == "path.posix" else origin)


def call_outside(origin: str, arguments: list[object], folder: Folder, invoke: Invoke) -> object:
    first = arguments[0] if arguments else None
    texts = [argument for argument in arguments if isinstance(argument, str)]
    if len(texts) == len(arguments) and (known := _of_texts(origin, texts, folder)) is not None:
        return known
    if _PASSES_ITS_ARGUMENT.fullmatch(origin):
        return first
    if _PLAYWRIGHT_CONFIG.fullmatch(origin):
        return _playwright_config(arguments)
    match origin, arguments:
        case "vite.mergeConfig", [base, over, *_]:
            return merged(base, over)
        case "Object.assign", [Record() as target, *sources]:
            for source in sources:
                target.spread(source)
            return target
        case "Object.keys", [Record(is_open=False) as record]:
            return list(record.values)
        case "Object.values", [Record(is_open=False) as record]:
            return list(record.values.values())
        case "Object.entries", [Record(is_open=False) as record]:
            return [list(entry) for entry in record.values.items()]
        case "Boolean", [value, *_] if truth(value) is not None:
            return truth(value)
        case "Array.isArray", [value] if not isinstance(value, Unknown):
            return isinstance(value, list)
        case "next/jest()", _:
            return _next_config(invoke(first, []))
    return outside(f"{origin}()")


def _of_texts(origin: str, texts: list[str], folder: Folder) -> object:
    match origin.replace("pathe.", "path."), texts:
        case "process.cwd", []:
            return folder()
        case "path.resolve", _:
            return _resolved(folder, *texts)
        case "path.join" | "path.normalize", [*_, last]:
            joined = posixpath.normpath(re.sub("/+", "/", "/".join(filter(None, texts))))
            return joined + "/" * last.endswith("/")
        case "path.dirname", [path]:
            return posixpath.dirname(path.rstrip("/")) or "."
        case "path.basename", [path]:
            return posixpath.basename(path.rstrip("/"))
        case "path.relative", [start, path]:
            return posixpath.relpath(_resolved(folder, path), _resolved(folder, start))
        case "url.fileURLToPath", [url]:
            return url.removeprefix(FILE_URL)
        case "URL" | "url.URL", [path, base] if base.startswith(FILE_URL):
            start = posixpath.dirname(base.removeprefix(FILE_URL))
            is_folder = posixpath.basename(path) in ("", ".", "..")
            return FILE_URL + posixpath.normpath(posixpath.join(start, path)) + "/" * is_folder
        case "RegExp", [_] | [_, _]:
            return Regex(*texts)
        case "String" | "vite.normalizePath", [text]:
            return text
    return None


def _resolved(folder: Folder, *paths: str) -> str:
    start = "" if any(path.startswith("/") for path in paths) else folder()
    return posixpath.normpath(posixpath.join(start, *paths))


def _playwright_config(configs: list[object]) -> Record:
    config = assigned(*configs)
    # Projects of the same name are merged.
    if sum(assigned(each).get("projects") is not None for each in configs) > 1:
        config.values["projects"] = COMPUTED
    return config


def _next_config(custom: object) -> Record:
    config = assigned(custom)
    ignored = as_list(config.get("testPathIgnorePatterns"))
    config.values["testPathIgnorePatterns"] = ["/node_modules/", "/.next/", *ignored]
    config.values["moduleNameMapper"] = assigned(COMPUTED, config.get("moduleNameMapper"))
    return config


def call_on_text(text: str, method: str, arguments: list[object]) -> object:
    match method, arguments:
        case "replace", [str(old), str(new)] if "$" not in new:
            return text.replace(old, new, 1)
        case "replaceAll", [str(old), str(new)] if "$" not in new:
            return text.replace(old, new)
        case "replace" | "replaceAll", [Regex(source="\\\\"), str(new)]:
            return text.replace("\\", new)
        case "split", [str(separator)] if separator:
            return text.split(separator)
        case "includes", [str(part)]:
            return part in text
        case "startsWith", [str(part)]:
            return text.startswith(part)
        case "endsWith", [str(part)]:
            return text.endswith(part)
        case "toLowerCase", []:
            return text.lower()
        case "trim", []:
            return text.strip()
        case "toString", []:
            return text
    return COMPUTED


def call_on_list(
    items: list[object], method: str, arguments: list[object], invoke: Invoke
) -> object:
    """For the methods that leave the list as it is. `invoke` must take a `Maybe` too."""
    match method, arguments:
        case "concat", _:
            return [*items, *(item for argument in arguments for item in as_list(argument))]
        case "slice", []:
            return list(items)
        case "flat", []:
            return _flat(items)
        case "join", [str(separator)] if all(isinstance(item, str) for item in items):
            return separator.join(map(str, items))
        case "includes", [str(wanted)] if wanted in items or is_exact(items):
            return wanted in items
        case "filter", [keeps]:
            verdicts = [(item, truth(invoke(keeps, [item, COMPUTED]))) for item in items]
            return [i if kept else optional(i) for i, kept in verdicts if kept is not False]
        case "map" | "flatMap" | "forEach", [function]:
            results = [invoke(function, [item, COMPUTED]) for item in items]
            mapped = [_in_place_of(*pair) for pair in zip(items, results, strict=True)]
            return _flat(mapped) if method == "flatMap" else mapped
    return COMPUTED


def _in_place_of(item: object, result: object) -> object:
    return result if is_exact([item]) else optional(result)


def _flat(items: list[object]) -> list[object]:
    return [_in_place_of(item, each) for item in items for each in as_list(unwrapped(item))]
