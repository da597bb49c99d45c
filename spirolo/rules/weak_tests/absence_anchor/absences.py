"""Recognises the checks that hold on an empty page."""

from __future__ import annotations

import re

from spirolo.model.checks import Check
from spirolo.model.expressions import Expr
from spirolo.model.patterns import lazy_regex
from spirolo.rules import flow

_THROWING_QUERY = lazy_regex(r"(get|find)(All)?By[A-Z]\w+")
_ONE_OR_NULL = lazy_regex(r"queryBy[A-Z]\w+|querySelector|getElementById")
_ALL = lazy_regex(r"queryAllBy[A-Z]\w+|querySelectorAll|getElementsBy\w+|findAll(Components)?")
LOCATOR = lazy_regex(r"locator|getBy[A-Z]\w+|first|last|nth|filter")
_NEGATIVE = lazy_regex(rb"\bnot|[nN]ull|[fF]als[ey]|\b0\b|\[\]|Hidden|[tT]hrow")
_A_MISS = lazy_regex(r"Error|.Unable to find( an? (accessible )?element[^<\n]*)?.i?", re.I)
_ROOTS = frozenset({"container", "baseElement", "document", "body"})
_IS_NULL = frozenset({"toBeNull", "toBeFalsy", "null", "isNull", "notExists"})
# jest-dom's other matchers throw on null, negated or not.
_NOT_THERE = frozenset({"toBeInTheDocument", "toBeOnTheScreen", "toBeTruthy", "exist", "ok"})
_COUNTS = frozenset({"toHaveLength", "length", "lengthOf", "toHaveCount"})
_CONTAINS = frozenset({"toContain", "toMatch", "contain", "include", "toHaveTextContent"})


def needs_judging(check: Check) -> bool:
    """A wait asks only what its callback does, and so does a query that is meant to throw."""
    is_a_subject = check.style == "query" and flow.callback_of(check.step.function) == "expect"
    return check.style != "wait" and check.claim != "counts" and not is_a_subject


def is_negative(check: Check) -> bool:
    """A quick look at the matcher, which rules most checks out."""
    subject, node = check.subject, check.node
    start = subject.node.end_byte if subject and check.style != "assert" else node.start_byte
    return _NEGATIVE.search(check.step.function.file.source, start, node.end_byte) is not None


def query_of(check: Check) -> Expr | None:
    """What the check finds absent, if it passes on an empty page."""
    if check.subject is None or check.expr is None or check.flaw:
        return None
    subject = _looked_through(check.subject)
    is_negated = any(link.name == "not" for link in check.expr.chain())
    if _is_locator(subject):
        return subject if _wants_no_match(check, is_negated) else None
    if is_negated and check.name in _CONTAINS:
        return subject if _is_all_the_text(subject) else None
    if check.claim == "raises":
        return _throwing_query(subject) if _wants_any_miss(check.expr, subject) else None
    if _asks_the_root(subject, _ONE_OR_NULL):
        wants_null = check.name in (_NOT_THERE if is_negated else _IS_NULL)
        return subject if wants_null or _equals(check, "null") else None
    if _asks_the_root(subject, _ALL):
        return subject if _equals(check, "[]") or (_counts_none(check) and not is_negated) else None
    return _counted_query(check, subject) or _missing_wrapper(check, subject)


def _looked_through(expr: Expr) -> Expr:
    """Past names, and past a helper that only returns a query."""
    expr = expr.unawaited().resolved().unawaited()
    return (_returned(expr.base) if expr.shape == "call" else None) or expr


def _returned(callable_: Expr) -> Expr | None:
    function = callable_.function
    steps = function.steps if function else []
    return steps[0].value if len(steps) == 1 and steps[0].kind in ("return", "expression") else None


def _equals(check: Check, literal: str) -> bool:
    expected = check.expected
    return check.claim in ("is", "==") and expected is not None and expected.text == literal


def _counts_none(check: Check) -> bool:
    args = check.expr.args if check.expr else []
    return check.name in _COUNTS and [arg.text for arg in args[:1]] == ["0"]


def _counted_query(check: Check, subject: Expr) -> Expr | None:
    if subject.name != "length" or subject.shape != "member":
        return None
    query = _looked_through(subject.base)
    is_none = _equals(check, "0") or check.claim == "falsy"
    return query if is_none and _asks_the_root(query, _ALL) else None


def _missing_wrapper(check: Check, subject: Expr) -> Expr | None:
    """Vue Test Utils: `wrapper.find(".a").exists()` is false."""
    if subject.method != "exists" or subject.receiver is None:
        return None
    query = _looked_through(subject.receiver)
    is_false = check.claim == "falsy" or _equals(check, "false")
    is_found = query.method in ("find", "findComponent") and _is_a_wrapper(query.receiver)
    return query if is_false and is_found else None


def _wants_any_miss(check: Expr, thrower: Expr) -> bool:
    """Other wording, or a snapshot of the error, tells of the page or of the query itself."""
    wanted = (arg.text for arg in check.args if arg.node != thrower.node)
    return "Snapshot" not in check.method and all(map(_A_MISS.fullmatch, wanted))


def _throwing_query(thrower: Expr) -> Expr | None:
    query = _returned(thrower) if thrower.shape == "function" else None
    return query if query and _asks_the_root(query, _THROWING_QUERY) else None


def _asks_the_root(call: Expr, method: re.Pattern[str]) -> bool:
    """A query on an element would throw when that element is missing."""
    if not method.fullmatch(call.method):
        return False
    receiver = call.receiver
    if call.method in ("findAll", "findAllComponents"):
        return _is_a_wrapper(receiver)
    if "By" not in call.method or call.method.startswith("getElement"):
        return receiver is not None and _is_a_root(receiver)
    if receiver is None:
        return len(call.args) < 2 or call.args[1].shape == "dict" or _is_a_root(call.args[0])
    made = receiver.resolved()
    if made.method == "within":
        return bool(made.args) and _is_a_root(made.args[0])
    return receiver.shape == "name" or made.shape == "call"


def _is_a_root(expr: Expr) -> bool:
    made = expr.resolved()
    if made.shape == "name" and made.binding and made.binding.writes > 1:
        return made.name == "container"
    return made.name in _ROOTS and (made.name != "body" or made.text == "document.body")


def _is_a_wrapper(expr: Expr | None) -> bool:
    return expr is not None and expr.shape == "name" and expr.step.function.file.contains(b"vue")


def _is_all_the_text(subject: Expr) -> bool:
    if subject.shape == "member" and subject.name in ("textContent", "innerHTML"):
        return _is_a_root(subject.base)
    return _is_a_root(subject) or (
        subject.method in ("text", "html") and _is_a_wrapper(subject.receiver)
    )


def _is_locator(expr: Expr) -> bool:
    links = 0
    while LOCATOR.fullmatch(expr.method) and expr.receiver and links < 16:
        expr, links = expr.receiver.resolved(), links + 1
    return links > 0 and expr.name == "page"


def _wants_no_match(check: Check, is_negated: bool) -> bool:
    if check.style != "web" or (check.expr and re.search(r"visible:|attached:", check.expr.text)):
        return False
    if is_negated:
        return check.name in ("toBeVisible", "toBeAttached")
    return check.name == "toBeHidden" or _counts_none(check)
