"""Comparisons whose two sides are one value."""

from __future__ import annotations

import re

from spirolo.model.checks import Check
from spirolo.model.expressions import Expr
from spirolo.model.rule import Doubt, Suspect
from spirolo.rules import flow, titles

_REFLEXIVE = frozenset({"==", "is", ">=", "<="})
_ABOUT_OPERATORS = (
    r"eq|ne\b|[lg][te]\b|compar|cmp|hash|reflex|ident|order|operator|same|self|itself|singleton"
    r"|cach|memo|once|stable|lazy|lazi|referen|consisten|determin|unique|sentinel|enum|nan\b"
)
_PLAIN_DATA = re.compile(
    r"(?:^|_|[a-z](?=[A-Z]))(?i:id|pk|name|title|text|length|size|count|status|code|type|url|email"
    r"|message|description|label|path|slug|value|version)s?$"
)
_LIST_MAKERS = frozenset({"list", "sorted", "split", "splitlines", "readlines", "listdir"})


def judge(check: Check) -> Suspect | Doubt | None:
    sides = check.comparison()
    if sides is None or sides[1] not in _REFLEXIVE:
        return None
    left, operator, right = sides
    file = check.step.function.file
    if left.shape == right.shape and _same_code(left, right):
        return _self_comparison(check, left, operator)
    if not file.contains(b".sort(", b".reverse("):
        return None
    if file.language == "python":
        return _both_none(check, left.resolved(), right.resolved())
    return _sorted_in_place(check, left, right) or _sorted_in_place(check, right, left)


def _same_code(left: Expr, right: Expr) -> bool:
    if left.shape == "name":
        return left.node.text == right.node.text
    if left.shape not in ("member", "index", "call"):
        return False
    file = left.step.function.file
    first, second = (
        file.sketch(side.node.start_byte, side.node.end_byte) for side in (left, right)
    )
    return first == second and left.form == right.form


def _self_comparison(check: Check, side: Expr, operator: str) -> Suspect | None:
    file = check.step.function.file
    test = file.test_at(check.node)
    if flow.calls_code(side) or flow.is_expected_to_raise(check.step):
        return None
    is_plain_name = side.shape == "name" and (file.language != "python" or operator == "is")
    if not is_plain_name and (test is None or _may_test_an_operator(check, side, operator)):
        return None
    if titles.says(test, _ABOUT_OPERATORS) and not (is_plain_name and file.language != "python"):
        return None
    message = f"`{side.brief}` is compared with itself"
    return Suspect("self-comparison", check.node, message, "Compare it with the expected value.")


def _may_test_an_operator(check: Check, side: Expr, operator: str) -> bool:
    """Reading a property twice tests a cache, and `==` on an object tests its `__eq__`."""
    is_python = check.step.function.file.language == "python"
    if side.shape != "name":
        key = side.name or (side.parts[-1].string or "")
        is_data = side.shape == "call" or _PLAIN_DATA.search(key) is not None
        if is_data or not (is_python or operator == "is"):
            return False
        if operator == "is":
            return True
    made_by = side.resolved().method
    if operator != "==" or made_by[:1].isupper() or side.chain()[-1].name[:1].isupper():
        return True
    others = (other.comparison() for other in check.step.function.checks if other is not check)
    return any(sides[1] != "==" and sides[0].form == side.form for sides in others if sides)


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
    if array is None or flow.calls_code(array) or array.form != plain.form:
        return None
    if plain.shape not in ("name", "member") or (check.claim == "is" and check.name != "equal"):
        return None
    message = f"`.{ordered.method}()` reorders `{array.brief}` itself, so both sides are one array"
    return Suspect("sort-result", check.node, message, "Sort a copy: `[...items].sort()`.")
