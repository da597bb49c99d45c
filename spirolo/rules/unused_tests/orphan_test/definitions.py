"""What a Python definition's own text says about whether it is a test, and who else holds it."""

from __future__ import annotations

from typing import TYPE_CHECKING

from spirolo.model.expressions import Expr
from spirolo.model.patterns import lazy_regex
from spirolo.model.statements import Function

if TYPE_CHECKING:
    from tree_sitter import Node

# These neither keep the function elsewhere nor run a coroutine for it.
_INERT = lazy_regex(
    r"pytest\.mark\.|(unittest\.)?mock\.patch|unittest\.(skip|expectedFailure)"
    r"|django\.test\.(utils\.)?(override_settings|modify_settings|tag|skip)"
)


def title_of(function: Function) -> Node:
    return function.node.child_by_field_name("name") or function.node


def whole_of(function: Function) -> Node:
    """With its decorators."""
    return function.step.node if function.step else function.node


def is_inert(decorator: Expr) -> bool:
    return _INERT.match(decorator.origin or "") is not None


def has_inert_decorators(function: Function) -> bool:
    return all(map(is_inert, function.decorators))


def makes_checks(function: Function) -> bool:
    return any(check.is_real for check in function.all_checks())


def is_named_once(function: Function, within: Function) -> bool:
    return function.file.mentions(function.name, within.node) == 1


def is_generator(function: Function) -> bool:
    return any(
        node.type == "yield"
        for step in function.steps
        for head in step.heads
        for node in (head, head.child_by_field_name("right") or head)
    )
