"""Comparisons whose two sides are one value."""

from __future__ import annotations

from spirolo.model.checks import Check
from spirolo.model.expressions import Expr
from spirolo.model.patterns import lazy_regex
from spirolo.model.rule import Doubt, Suspect
from spirolo.rules import flow, titles
from spirolo.rules.weak_tests.vacuous_assertion import intent

_REFLEXIVE = frozenset({"==", "is", ">=", "<="})
_ABOUT_OPERATORS = (
    r"eq|ne\b|[lg][te]\b|compar|cmp|hash|refle|ident|order|operator|same|self|itself|singleton"
    r"|cach|memo|once|stable|lazy|lazi|referen|consisten|determin|unique|sentinel|enum|nan\b"
    r"|sub ?test"
)
_ABOUT_REFLEXIVITY = r"reflexi|itself|nan\b|circular"
_PLAIN_DATA = lazy_regex(
    r"(?:^|_|[a-z](?=[A-Z]))(?i:id|pk|name|title|text|length|size|count|status|code|type|url|email"
    r"|message|description|label|path|slug|value|version|total|amount|price|at|date|data|body|content)s?$"
)
_MAY_BE_SORTED = frozenset({"name", "member", "call"})
_LIST_MAKERS = frozenset({"list", "sorted", "split", "splitlines", "readlines", "listdir"})


def judge(check: Check) -> Suspect | Doubt | None:
    sides = check.comparison()
    if sides is None or sides[1] not in _REFLEXIVE:
        return None
    left, operator, right = sides
    file = check.step.function.file
    if left.shape == right.shape and _same_code(left, right):
        return _self_comparison(check, left, operator)
    if not (
        left.shape in _MAY_BE_SORTED
        and right.shape in _MAY_BE_SORTED
        and file.contains(b".sort(", b".reverse()")
    ):
        return None
    if file.language == "python":
        return _both_none(check, left.resolved(), right.resolved())
    return _sorted_in_place(check, left, right) or _sorted_in_place(check, right, left)


def _same_code(left: Expr, right: Expr) -> bool:
    if left.shape == "name":
        return left.node.text == right.node.text
    # Two calls may differ, and that they do not is worth a test.
    if left.shape not in ("member", "index") and left.method != "len":
        return False
    return left.name == right.name and _sketch(left) == _sketch(right) and left.form == right.form


def _sketch(expr: Expr) -> bytes:
    return expr.step.function.file.sketch(*expr.node.byte_range)


def _self_comparison(check: Check, side: Expr, operator: str) -> Suspect | None:
    file = check.step.function.file
    if flow.calls_code(side) or flow.is_expected_to_raise(check.step):
        return None
    test = file.test_at(check.node)
    said = f"{titles.words(test.title) if test else ''} {intent.remarks(side).lower()}"
    if titles.speaks_of(said, _ABOUT_REFLEXIVITY):
        return None
    # A JavaScript name has no getter, and its comparison cannot be overloaded.
    if side.shape != "name" or file.language == "python":
        if test is None or titles.says(test, _ABOUT_OPERATORS) or "itself" in file.text(check.node):
            return None
        if side.shape == "name" and titles.says(test.suite, "eq|compar|hash|operator"):
            return None
        if _is_compared_elsewhere(check, side) or _may_run_project_code(side, operator):
            return None
    message = f"`{side.brief}` is compared with itself"
    return Suspect("self-comparison", check.node, message, "Compare it with the expected value.")


def _is_compared_elsewhere(check: Check, side: Expr) -> bool:
    """Beside `!=` or a comparison with another value, it belongs to a test of the operator."""
    others = [other for other in check.step.function.checks if other is not check]
    return any(
        side.text in (texts := _compared(other)) and (len(texts) > 1 or _is_an_inequality(other))
        for other in others
    )


def _is_an_inequality(check: Check) -> bool:
    return check.claim == "!=" or (check.subject is not None and "!=" in check.subject.text)


def _compared(check: Check) -> set[str]:
    """The sides of its comparison, also of one that it denies."""
    if sides := check.comparison():
        return {sides[0].text, sides[2].text}
    subject = check.subject
    denied = subject.base if subject and subject.shape == "not" else subject
    return {part.text for part in denied.parts} if denied and denied.shape == "compare" else set()


def _may_run_project_code(side: Expr, operator: str) -> bool:
    """Reading a property twice tests a cache, and `==` on an object tests its `__eq__`."""
    if side.shape != "name":
        is_python = side.step.function.file.language == "python"
        if is_python and any(link.shape == "binary" for link in side.chain()):
            return True
        key = side.name or side.parts[-1].string or ""
        if side.shape == "call" or _PLAIN_DATA.search(key):
            return False
        return operator == "is" or is_python
    is_given = side.binding is not None and side.binding.kind == "parameter"
    is_an_object = is_given or any(
        name[:1].isupper() for name in (side.resolved().method, side.name)
    )
    return operator in (">=", "<=") or (operator == "==" and is_an_object)


def _both_none(check: Check, left: Expr, right: Expr) -> Suspect | Doubt | None:
    receivers = [side.receiver for side in (left, right) if side.method in ("sort", "reverse")]
    lists = [receiver.resolved() for receiver in receivers if receiver]
    if len(lists) < 2 or left.args or right.args:
        return None
    if any(
        item.shape in ("list", "comprehension") or item.method in _LIST_MAKERS for item in lists
    ):
        message = f"`list.{left.method}()` returns None, so this compares None with None"
        return Suspect("sort-result", check.node, message, "Compare `sorted(...)` of each side.")
    if any(item.method[:1].isupper() for item in lists):
        return None
    return Doubt(check.node, f"`.{left.method}()` gives None on both sides if they are lists")


def _sorted_in_place(check: Check, plain: Expr, other: Expr) -> Suspect | None:
    ordered = other.resolved()
    array = ordered.receiver if ordered.method in ("sort", "reverse") else None
    if (
        array is None
        or array.resolved().shape == "new"
        or flow.calls_code(array)
        or array.form != plain.form
    ):
        return None
    # Identity, or an argument that is no comparator, shows a chainable method of the project's.
    if check.claim != "==" or any(arg.shape not in ("function", "name") for arg in ordered.args):
        return None
    message = f"`.{ordered.method}()` reorders `{array.brief}` itself, so both sides are one array"
    return Suspect("sort-result", check.node, message, "Sort a copy: `[...items].sort()`.")
