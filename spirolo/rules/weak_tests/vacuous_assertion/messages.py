"""An expected value that is passed where the failure message goes."""

from __future__ import annotations

import re

from spirolo.model.checks import Check
from spirolo.model.expressions import COLLECTIONS, Expr
from spirolo.model.patterns import lazy_regex
from spirolo.model.rule import Suspect
from spirolo.rules import titles

_PREDICATE_NAME = lazy_regex(
    r"\b(is|has|have|can|should|was|did|are|ok|okay|success\w*|valid\w*|exists?|match\w*|found"
    r"|equals?|contains?|includes?|test|search|all|any|some|every|isinstance|issubclass|hasattr"
    r"|startswith|endswith|allclose|check\w*|verify|compare|done|ready|condition|\w+ed)\b"
)
_VALUE_NAME = lazy_regex(
    r"\b(len|length|size|count|status|code|type|id|pk|name|title|text|value|url|email|slug|path"
    r"|state|label|content|username|version|total)$"
)
_NOT_A_WORD = lazy_regex(r"[\d/@.]")
_LABEL = lazy_regex(
    r"^(#|gh|issue|bug|step|case|test|check|line)[-_#]?\d+$|[.!?:)]$"
    r"|(\b|_)(missing|empty|fail(ed|ure)?|required|no|not|should|must|wrong|bad|oops)(\b|_)",
    re.IGNORECASE,
)


def judge(check: Check) -> Suspect | None:
    message, subject = check.message, check.subject
    if message is None or subject is None or check.claim not in ("truthy", "falsy"):
        return None
    if not _is_expected_value(message, subject, check.claim == "truthy"):
        return None
    if _is_predicate(subject) or _is_a_search(subject.resolved()):
        return None
    return Suspect(
        "expected-as-message",
        message.node,
        f"`{message.brief}` is the failure message, and is never compared with `{subject.brief}`",
        "Use an equality check.",
    )


def _is_predicate(subject: Expr) -> bool:
    subject = subject.unawaited()
    if subject.shape in ("compare", "not", "and", "or", "true", "false"):
        return True
    if _PREDICATE_NAME.search(_last_words(subject)):
        return True
    known = subject.known_type
    return known is not None and known.type == "boolean"


def _is_a_search(source: Expr) -> bool:
    """What was looked for is the natural message when nothing is found."""
    return source.method in ("match", "search", "fullmatch", "exec")


def _is_expected_value(value: Expr, subject: Expr, wants_truth: bool) -> bool:
    if value.shape in ("true", "false", "null", "undefined"):
        return value.truth is not wants_truth and value.shape != "null"
    if value.shape == "number" or (value.shape in COLLECTIONS and value.is_literal):
        if value.shape == "tuple" and all(" " in (part.string or "") for part in value.parts):
            return False  # A message with a stray comma.
        # `assertFalse(items, [])` asks for much the same as it appears to.
        return wants_truth or bool(value.truth)
    if not wants_truth:
        return False
    if (text := value.string) is not None:
        # Some scripts write a sentence without spaces.
        if not text or " " in text or not text.isascii() or _LABEL.search(text):
            return False
        is_telling = _names_a_value(subject) or _NOT_A_WORD.search(text) is not None
        return is_telling and text.lower() not in subject.text.lower()
    if value.shape not in ("name", "member", "index", "call"):
        return False
    file = subject.step.function.file
    if any(file.mentions(value.text, source.node) for source in (subject, subject.resolved())):
        return False  # What the subject itself uses is a label, as the key of a loop is.
    described = _last_words(value)
    if titles.speaks_of(described, r"(msg|message|reason|error|err|description|hint)s?\b"):
        return False
    names_a_value = _names_a_value(subject)
    return (
        titles.speaks_of(described, "expect|want")
        or (names_a_value and described == _last_words(subject))
        or (subject.method == "type" and value.shape in ("name", "member"))
        or (names_a_value and value.shape == "member" and value.name.isupper())
    )


def _names_a_value(subject: Expr) -> bool:
    return subject.operator == "typeof" or _VALUE_NAME.search(_last_words(subject)) is not None


def _last_words(expr: Expr) -> str:
    key = expr.parts[-1].string if expr.shape == "index" else None
    return titles.words(key or expr.name or expr.method)
