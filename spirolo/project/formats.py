"""Parsers for configuration files. Each is imported only if the project has such a file."""

from __future__ import annotations

import re
from typing import Any

from spirolo.model.patterns import lazy_regex

# `tomllib` takes time and memory by the square of a dotted key's parts.
_DEEP_KEY = lazy_regex(r"""^[ \t\[]*+(?:(?:[\w-]++|"[^"\n]*+"|'[^'\n]*+') *+\. *+){100}""", re.M)


def toml(text: str) -> Any:
    import tomllib

    if _DEEP_KEY.search(text):
        raise ValueError("nested too deeply")
    return tomllib.loads(text)


def ini(text: str) -> Any:
    import configparser

    parser = configparser.ConfigParser(interpolation=None, strict=False, allow_no_value=True)
    try:
        parser.read_string(text)
    except configparser.Error as error:
        raise ValueError(error.message.splitlines()[0]) from error
    except AttributeError as error:  # What `configparser` raises for it.
        raise ValueError("a line continues a key that has no value") from error
    return {name: dict(parser[name]) for name in parser.sections()}


def jsonc(text: str) -> Any:
    import pyjson5

    try:
        return pyjson5.decode(text) if text.strip() else {}
    except pyjson5.Json5Exception as error:
        raise ValueError(str(getattr(error, "message", "not JSON"))) from error
