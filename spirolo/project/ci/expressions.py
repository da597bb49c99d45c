"""GitHub's `${{ }}` expressions, with unknown as a value of its own."""

from __future__ import annotations

import json
import re
from collections.abc import Mapping
from functools import lru_cache
from typing import Any

from spirolo.model.commands import UNKNOWN
from spirolo.model.patterns import lazy_regex

Context = Mapping[str, Any]
"""Also has `success()`, `failure()` and `cancelled()` by those names."""

_EMBEDDED = lazy_regex(r"\$\{\{((?:[^'}]|'[^']*'|\}(?!\}))*+)\}\}")
_TOKEN = lazy_regex(r"'(?:[^']|'')*'|&&|\|\||[=!<>]=|-?\d[\w.]*|[\w-]+|\S")
_STATUS_FUNCTION = lazy_regex(r"\b(always|success|failure|cancelled)\s*\(", re.IGNORECASE)
_LITERALS = {"true": True, "false": False, "null": None}
_COMPARISONS = ("==", "!=", "<", ">", "<=", ">=")


class Partial(dict[str, Any]):
    """An object whose other keys are unknown, where a plain one's are null."""


def render(text: str, context: Context) -> str:
    if "${{" not in text:
        return text
    return _EMBEDDED.sub(lambda match: as_text(evaluate(match[1], context)), text)


def value_of(text: str, context: Context) -> Any:
    """A text that is one expression keeps that one's type."""
    whole = _EMBEDDED.fullmatch(text.strip())
    return evaluate(whole[1], context) if whole else render(text, context)


def holds(condition: str, context: Context) -> bool | None:
    """An `if`. With no status function in it, `success()` is implied."""
    if not condition:
        return truth(context.get("success()", UNKNOWN))
    whole = _EMBEDDED.fullmatch(condition.strip())
    code = (whole[1] if whole else condition).strip() or "true"
    return truth(
        evaluate(code if _STATUS_FUNCTION.search(code) else f"success() && ({code})", context)
    )


def evaluate(code: str, context: Context) -> Any:
    reader = _Reader(_tokens(code), context)
    try:
        value = reader.either()
    except (IndexError, ValueError, RecursionError):
        return UNKNOWN
    return UNKNOWN if reader.tokens else value


@lru_cache(maxsize=1024)
def _tokens(code: str) -> list[str]:
    return _TOKEN.findall(code)


def truth(value: Any) -> bool | None:
    return None if value == UNKNOWN else isinstance(value, list | dict) or bool(value)


def as_text(value: Any) -> str:
    if isinstance(value, list | dict):
        return UNKNOWN
    return "" if value is None else str(value).lower() if isinstance(value, bool) else str(value)


class _Reader:
    def __init__(self, tokens: list[str], context: Context) -> None:
        self.tokens = tokens[::-1]
        self._context = context

    def either(self) -> Any:
        value = self._both()
        while self._takes("||"):
            right = self._both()
            if truth(value) is None:
                value = True if right is True else UNKNOWN
            else:
                value = value if truth(value) else right
        return value

    def _both(self) -> Any:
        value = self._comparison()
        while self._takes("&&"):
            right = self._comparison()
            if truth(value) is None:
                value = False if truth(right) is False else UNKNOWN
            else:
                value = right if truth(value) else value
        return value

    def _comparison(self) -> Any:
        value = self._negation()
        while self.tokens and self.tokens[-1] in _COMPARISONS:
            sign = self.tokens.pop()
            same = _equal(value, self._negation())
            value = UNKNOWN if same is None or sign[0] in "<>" else same is (sign == "==")
        return value

    def _negation(self) -> Any:
        if not self._takes("!"):
            return self._members(self._operand())
        answer = truth(self._negation())
        return UNKNOWN if answer is None else not answer

    def _operand(self) -> Any:
        token = self.tokens.pop()
        if token == "(":
            value = self.either()
            self.tokens.pop()
            return value
        if token.startswith("'"):
            return token[1:-1].replace("''", "'")
        if token.lower() in _LITERALS:
            return _LITERALS[token.lower()]
        if token.removeprefix("-")[:1].isdecimal():
            return int(token) if token.lstrip("-").isdecimal() else token
        if not self._takes("("):
            return self._context.get(token.lower(), UNKNOWN)
        arguments = []
        while not self._takes(")"):
            arguments.append(self.either())
            self._takes(",")
        return self._call(token.lower(), arguments)

    def _members(self, value: Any) -> Any:
        is_filtered = False
        while self.tokens and self.tokens[-1] in (".", "["):
            is_index = self.tokens.pop() == "["
            key = as_text(self.either()) if is_index else self.tokens.pop()
            if is_index:
                self.tokens.pop()
            if key == "*" and isinstance(value, dict | list):
                value = list(value.values() if isinstance(value, dict) else value)
                is_filtered = True
            elif is_filtered and isinstance(value, list):
                value = [_member(item, key) for item in value]
            else:
                value = _member(value, key)
        return value

    def _call(self, name: str, arguments: list[Any]) -> Any:
        texts = [as_text(argument) for argument in arguments]
        match name, arguments:
            case "always", []:
                return True
            case _, []:
                return self._context.get(f"{name}()", UNKNOWN)
            case "contains", [list(items), wanted]:
                answers = {_equal(item, wanted) for item in items}
                return True if True in answers else UNKNOWN if None in answers else False
            case "join", [list(items), *_]:
                return "".join(texts[1:2] or ",").join(map(as_text, items))
            case "format", [_, *_]:
                return re.sub(r"\{(\d)\}", lambda match: texts[int(match[1]) + 1], texts[0])
            case "tojson", [dict(table)]:
                # Only what a script would search for: the results, and not the outputs.
                results = {
                    k: {"result": v.get("result")} for k, v in table.items() if isinstance(v, dict)
                }
                return json.dumps(results, indent=2) if len(results) == len(table) else UNKNOWN
        if UNKNOWN in "".join(texts):
            return UNKNOWN
        match name, [text.lower() for text in texts]:
            case "contains", [whole, part]:
                return part in whole
            case "startswith", [whole, part]:
                return whole.startswith(part)
            case "endswith", [whole, part]:
                return whole.endswith(part)
            case "fromjson", [_]:
                return json.loads(texts[0])
        return UNKNOWN

    def _takes(self, token: str) -> bool:
        return bool(self.tokens) and self.tokens[-1] == token and bool(self.tokens.pop())


def _member(value: Any, key: str) -> Any:
    if value is None:
        return None
    if not isinstance(value, dict) or UNKNOWN in key:
        return UNKNOWN
    if key in value:
        return value[key]
    found = (item for name, item in value.items() if name.lower() == key.lower())
    return next(found, UNKNOWN if isinstance(value, Partial) else None)


def _equal(left: Any, right: Any) -> bool | None:
    one, other = as_text(left).lower(), as_text(right).lower()
    if UNKNOWN in one + other:
        return None
    if isinstance(left, str) and isinstance(right, str):
        return one == other
    # Unlike types are compared as numbers, so `true == 'true'` is false.
    numbers = [str(int(v)) if isinstance(v, bool) else as_text(v) or "0" for v in (left, right)]
    return numbers[0] == numbers[1]
