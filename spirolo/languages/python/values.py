"""What type a Python expression has, where that is certain without running it."""

from __future__ import annotations

from spirolo.model.expressions import Expr, KnownType
from spirolo.model.questions import IsAsync
from spirolo.model.statements import Function

_LAZY_BUILTINS = frozenset({"builtins.map", "builtins.filter", "builtins.zip"})
_BOOLEAN_BUILTINS = frozenset(
    f"builtins.{name}"
    for name in ("isinstance", "issubclass", "hasattr", "callable", "all", "any", "bool")
)
_BOOLEAN_METHODS = frozenset(
    {"startswith", "endswith", "issubset", "issuperset", "isdisjoint", "is_file", "is_dir"}
)
_BOOLEAN_FUNCTIONS = frozenset(
    {"os.path.exists", "os.path.isfile", "os.path.isdir", "math.isclose"}
    | {f"numpy.{name}" for name in ("allclose", "isclose", "array_equal")}
    | {"torch.allclose", "torch.equal"}
)
_LOCATOR_METHODS = frozenset(
    {"locator"}
    | {
        f"get_by_{what}"
        for what in ("role", "text", "label", "placeholder", "alt_text", "title", "test_id")
    }
)
_KEEPS_FUNCTION = frozenset({"staticmethod", "classmethod", "override", "abstractmethod"})


def known_type(expr: Expr) -> KnownType | None:
    shape = expr.shape
    if shape == "name":
        expr = expr.resolved()
        shape = expr.shape
    if shape == "call":
        return _type_of_call(expr)
    if shape in ("compare", "not"):
        return KnownType("boolean")
    if shape == "generator" or shape == "function":
        return KnownType(shape)
    if shape == "member" and expr.name in ("first", "last") and _is_locator(expr.base):
        return KnownType("locator")
    if shape == "member" and expr.name in ("call_count", "await_count"):
        return KnownType("size")
    if shape == "name" and (function := expr.function) and _is_plain(function):
        return KnownType("function")
    return None


def is_async(function: Function) -> bool | None:
    """Whether a call gives a coroutine. None when a decorator may have changed that."""
    return function.is_async and (_is_plain(function) or None)


def _is_plain(function: Function) -> bool:
    return function.kind == "function" and all(
        decorator.name in _KEEPS_FUNCTION for decorator in function.decorators
    )


def _type_of_call(call: Expr) -> KnownType | None:
    callee = call.base
    if callee.shape == "member" and callee.name in _BOOLEAN_METHODS:
        return KnownType("boolean")
    if _is_locator(call):
        return KnownType("locator")
    if function := callee.function:
        return KnownType("promise") if is_async(function) else None
    origin = callee.origin
    if origin is None:
        return None
    if origin == "builtins.len":
        return KnownType("size")
    if origin in _LAZY_BUILTINS:
        return KnownType("generator")
    if origin in _BOOLEAN_BUILTINS or origin in _BOOLEAN_FUNCTIONS:
        return KnownType("boolean")
    return None if origin.startswith("builtins.") else KnownType("promise", (IsAsync(origin),))


def _is_locator(expr: Expr) -> bool:
    return (
        expr.method in _LOCATOR_METHODS
        and (page := expr.receiver) is not None
        and any(link.name.endswith("page") for link in page.chain())
        and expr.step.function.file.contains(b"playwright")
    )
