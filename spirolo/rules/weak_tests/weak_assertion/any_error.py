"""Checks that are content with any error."""

from __future__ import annotations

import re

from spirolo.model.checks import Check
from spirolo.model.declarations import Declaration
from spirolo.model.patterns import lazy_regex
from spirolo.model.rule import Suspect
from spirolo.model.source import SourceFile
from spirolo.model.statements import Function
from spirolo.rules import flow, titles

_BROADEST = ("builtins.Exception", "builtins.BaseException")
_BOUND = lazy_regex(rb"\s*\)?\s*as\s+([\w.]+)")
_PLAIN_ERROR_MADE = lazy_regex(
    rb"\b(Base)?Exception\(|(side_effect\s*=|raise)\s*(Base)?Exception\b"
)
_ACKNOWLEDGED = lazy_regex(
    r"B017|PT011|noqa(?!:)|NOSONAR|assert-raises-exception|broad|blind"
    r"|\b(any|some|whichever|generic) (kind of |type of )?(exception|error)"
    r"|\b(var(y|ies)|depend(s|ing|ent)|differs?|either|unspecified|exact|whatever)\b"
    r"|\b(versions?|older|newer|platforms?|backends?|(may|might|could) (raise|throw|be))\b"
    r"|\braises? [\w.]+.*[,;].*\braises? \w|(Error|Exception),? or\b",
    re.IGNORECASE,
)
_ABOUT_ANY_ERROR = (
    r"(any|generic|general|unexpected|base) (exception|error)|propagat|re ?rais|bubbl"
)
_ERROR_CLASS = lazy_regex(
    r"\b(?:[Tt]hrow|[Rr]eject|[Ff]ail|[Rr]aise)\w* (?:with )?(?:an? )?[`'\"]?"
    r"([A-Z]\w+(?:Error|Exception))\b"
)
_ABOUT_THE_WORDING = lazy_regex(
    r"\b(?:throw|reject|fail)\w* (?:with )?(?:an? |the )?"
    r"((?:helpful|descriptive|clear|meaningful|informative|specific|correct) (?:error|message))"
)
_THROW_MATCHERS = frozenset(
    {
        "toThrow", "toThrowError", "throw", "throws", "Throw", "rejected", "rejectedWith",
        "rejects", "isRejected",
    }
)  # fmt: skip


def judge(test: Declaration, checks: list[Check]) -> Suspect | None:
    if checks[0].step.function.file.language == "python":
        return _python(test, checks)
    promised = _ERROR_CLASS.search(test.title) or _ABOUT_THE_WORDING.search(test.title)
    if promised is None or not all(map(_takes_any_throw, checks)):
        return None
    message = f"the title promises `{promised[1]}`, but any error passes, an unrelated crash too"
    remedy = "Give the check the error's class or message."
    return Suspect("any-error", checks[0].node, message, remedy)


def _python(test: Declaration, checks: list[Check]) -> Suspect | None:
    body = test.function
    if body is None or not all(map(_takes_any_exception, checks)):
        return None
    if _injects_a_plain_error(test, body.file) or _says_any_will_do(test, body):
        return None
    message = "any exception passes here, so an unrelated crash counts as the intended failure"
    remedy = "Name the exception's class, or match its message."
    related = tuple((check.node, "this takes any exception too") for check in checks[1:])
    return Suspect("any-error", checks[0].node, message, remedy, related)


def _takes_any_exception(check: Check) -> bool:
    call, subject = check.expr, check.subject
    if call is None or subject is None or check.name not in ("raises", "assertRaises"):
        return False
    classes = subject.parts if subject.shape == "tuple" else [subject]
    if not any(cls.shape == "name" and cls.origin in _BROADEST for cls in classes):
        return False
    if "match" in call.fields or "check" in call.fields or flow.is_expected_to_raise(check.step):
        return False
    if check.step.kind != "with":
        return len(call.args) > 1
    function = check.step.function
    bound = _BOUND.match(function.file.source, call.node.end_byte)
    return bound is None or function.file.mentions(bound[1].decode(), function.node) == 1


def _injects_a_plain_error(test: Declaration, file: SourceFile) -> bool:
    """In the test itself, or in a fixture or stub of this file that it names."""
    bindings = file.module.body.bindings or {}
    named = bindings.keys() & set(re.findall(r"\w+", file.text(test.node)))
    nodes = [test.node, *(stub.node for name in named if (stub := bindings[name].function))]
    return any(_PLAIN_ERROR_MADE.search(file.source, *node.byte_range) for node in nodes)


def _says_any_will_do(test: Declaration, body: Function) -> bool:
    file = body.file
    above = map(file.text, file.comments_near(test.node))
    prose = [body.preamble, *above, *titles.comments_in(file, test.node)]
    return titles.says(test, _ABOUT_ANY_ERROR) or any(map(_ACKNOWLEDGED.search, prose))


def _takes_any_throw(check: Check) -> bool:
    expr = check.expr
    if expr is None or check.name not in _THROW_MATCHERS:
        return False
    if check.style != "assert" and (expr.method or expr.name) != check.name:
        return False
    if check.step.kind == "assign" or any(link.name in ("not", "then") for link in expr.chain()):
        return False
    wanted = expr.args[check.style == "assert" :]
    return all(arg.origin == "|Error" for arg in wanted)
