"""Tells a computed result from an answer whose mere existence is the expectation."""

from __future__ import annotations

from spirolo.model.checks import Check
from spirolo.model.expressions import Expr
from spirolo.model.patterns import lazy_regex
from spirolo.model.source import SourceFile, once_a_file
from spirolo.rules import flow, titles

_PREDICATE = lazy_regex(
    r"\b(is|are|was|has|have|can|should|needs?|wants?|allows?|allowed|supports?|accepts?|exists?"
    r"|contains?|includes?|match(es)?|fullmatch|equals?|valid\w*|verif\w+|check\w*|enabled|uses"
    r"|requires?|looks|ok|able|authenticate|authorize|acquire|try|compare|same|done|called)\b"
    r"|^(is|has)[a-z]+$|(starts|ends) ?with|^(test|some|every|any|all|exec|bool|boolean)$|^\w+ed$"
)
_SEARCH = lazy_regex(
    r"\b(find\w*|search\w*|query|lookup|look up|locate|locator|select\w*|detect\w*|by|closest)\b"
    r"|^(get|first|last|at|pop|peek|next|one|one or none|scalar|fetchone|prop|path|item|xpath)$"
)
_FETCH = lazy_regex(r"(a?get|load|read|fetch|retrieve|resolve)\b")
_NOTHING = frozenset({"null", "undefined", "false"})
_WANTS_NOTHING = frozenset({"toBeNull", "toBeUndefined", "null", "undefined", "false"})


def carries_the_expectation(call: Expr) -> bool:
    """It is a predicate, a search or a keyed lookup, or not the project's code at all."""
    name = titles.words(flow.imported_name(call) if call.shape == "call" else call.base.name)
    if not name or (call.base.origin or "").startswith(("builtins.", "|")) or call.base.function:
        return True
    file = call.step.function.file
    if name.startswith(("render", "mount")) and file.contains(b"testing-library"):
        return True  # What it gives is a set of tools, and no result.
    if call.shape == "new":
        return False
    if _PREDICATE.search(name) or _SEARCH.search(name):
        return True
    if _FETCH.match(name) and any(map(_is_a_key, [*call.args, *call.fields.values()])):
        return True
    return call.method in _expected_to_give_nothing(file)


def _is_a_key(argument: Expr) -> bool:
    is_text = argument.resolved().shape in ("string", "template")
    return is_text or titles.speaks_of(titles.words(argument.name), "(id|key|name|uuid|pk)$")


@once_a_file
def _expected_to_give_nothing(file: SourceFile) -> set[str]:
    """Where one test wants nothing from a function, getting something is an outcome."""
    return {
        value.unawaited().resolved().unawaited().method
        for check in file.checks
        if (value := _wanted_to_be_nothing(check))
    }


def _wanted_to_be_nothing(check: Check) -> Expr | None:
    subject = check.subject
    if check.name == "assertIsNone":
        return next(iter(check.expr.args if check.expr else ()), None)
    if subject is None or check.claim in ("defined", "not-null"):
        return None
    if check.claim == "falsy" or check.name in _WANTS_NOTHING:
        return subject
    if check.claim == "truthy" and subject.shape == "not":
        return subject.base
    sides = check.comparison()
    return sides[0] if sides and sides[1] in ("is", "==") and sides[2].shape in _NOTHING else None
