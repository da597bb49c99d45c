"""What type a JavaScript expression has, where that is certain without running it."""

from __future__ import annotations

import re

from spirolo.languages.javascript import libraries
from spirolo.model.expressions import Expr, KnownType, ValueType
from spirolo.model.patterns import lazy_regex
from spirolo.model.questions import IsAsync, RunsUnder
from spirolo.model.source import SourceFile, once_a_file
from spirolo.model.statements import Function

IN_PLAYWRIGHT = (RunsUnder(("playwright",)),)
_BY_QUERY: dict[str | None, ValueType] = {
    "find": "promise",
    "findAll": "promise",
    "query": "nullable",
    "queryAll": "array",
}
_BY_METHOD: dict[str, ValueType] = {
    **dict.fromkeys(("querySelector", "getElementById"), "nullable"),
    **dict.fromkeys(("querySelectorAll", "getElementsByClassName"), "array"),
    "getElementsByTagName": "array",
    **dict.fromkeys(("includes", "startsWith", "endsWith", "existsSync"), "boolean"),
    **dict.fromkeys(("hasAttribute", "hasOwnProperty"), "boolean"),
}
_BY_METHOD_WITH_CALLBACK: dict[str, ValueType] = {
    **dict.fromkeys(("filter", "map", "flatMap"), "array"),
    **dict.fromkeys(("some", "every"), "boolean"),
    "then": "promise",
}
_BY_GLOBAL: dict[str | None, ValueType] = {
    **{f"|Object.{name}": "array" for name in ("keys", "values", "entries")},
    "|Array.from": "array",
    "|Boolean": "boolean",
    "|Array.isArray": "boolean",
}
_DOCUMENT = lazy_regex(r"doc|dom|shadow|root|fragment|svg", re.IGNORECASE)
_BUILDER = lazy_regex(r"^string$|(builder|stream|observable|schema|chain|\$)$", re.IGNORECASE)
_MOCKED_MODULE = lazy_regex(rb"""ock\w*\(\s*(?:import\(\s*)?['"`]([^'"`]+)""")
_ASKS_THE_PAGE = lazy_regex(
    r"is(Visible|Hidden|Enabled|Disabled|Checked|Editable)|count|textContent|innerText|innerHTML"
    r"|inputValue|getAttribute|all|allTextContents|allInnerTexts|boundingBox|title|content|\$\$?"
)


def known_type(expr: Expr) -> KnownType | None:
    expr = expr.resolved()
    shape = expr.shape
    if shape in ("compare", "not"):
        return KnownType("boolean")
    if shape == "function" or (shape == "name" and expr.function):
        return KnownType("function")
    links = expr.chain()
    # `a?.b()` may be undefined, whatever `b` gives.
    if any(
        child.type in ("optional_chain", "?.") for link in links for child in link.node.children
    ):
        return None
    if shape == "member":
        return KnownType("size") if expr.name == "length" else None
    if shape == "await":
        return _answer_of_the_page(expr.base)
    return _type_of_call(expr) if shape == "call" else None


def gives_promise(function: Function) -> bool:
    if function.is_async:
        return function.node.child_by_field_name("body") is not None and not _is_generator(function)
    last = function.body.steps[-1:]
    return any(c.promise == () for step in last if step.kind == "return" for c in step.checks)


def _is_generator(function: Function) -> bool:
    return any(child.type == "*" for child in function.node.children)


def _type_of_call(call: Expr) -> KnownType | None:
    if variant := libraries.query_variant(call):
        return KnownType(_BY_QUERY[variant]) if variant in _BY_QUERY else None
    if libraries.is_locator(call):
        return KnownType("locator", IN_PLAYWRIGHT)
    if _asks_the_page(call):
        return KnownType("promise", IN_PLAYWRIGHT)
    callee, method = call.base, call.method
    if function := callee.function:
        return KnownType("promise") if gives_promise(function) else None
    if callee.shape == "member" or method == "existsSync":
        if _may_be_a_namesake(call):
            return None
        if method in _BY_METHOD:
            return KnownType(_BY_METHOD[method])
        if method in _BY_METHOD_WITH_CALLBACK and [a.shape for a in call.args] == ["function"]:
            return KnownType(_BY_METHOD_WITH_CALLBACK[method])
        if method == "test" and callee.base.resolved().shape == "regex":
            return KnownType("boolean")
    origin = callee.origin
    if origin in _BY_GLOBAL:
        return KnownType(_BY_GLOBAL[origin])
    module, _ = libraries.split(origin)
    if origin is None or not module or _is_mocked(module, call):
        return None
    return KnownType("promise", (IsAsync(origin),))


def _may_be_a_namesake(call: Expr) -> bool:
    """Builders, streams and models have methods with the names of the built-in ones."""
    method, receiver = call.method, call.receiver
    if receiver is None:
        return False
    if method == "getElementById":
        return not _DOCUMENT.search(receiver.text)
    if method in ("includes", "startsWith", "endsWith"):
        return len(call.args) != 1 or _is_a_builder(receiver)
    if method in ("map", "flatMap"):
        known = receiver.known_type
        is_array = receiver.resolved().shape == "list" or (known and known.type == "array")
        return not is_array and not receiver.name.endswith("s")
    return method == "filter" and _is_a_builder(receiver)


def _is_a_builder(receiver: Expr) -> bool:
    made = receiver.resolved()
    return made.shape == "new" or bool(_BUILDER.search(receiver.name or receiver.method))


def _answer_of_the_page(call: Expr) -> KnownType | None:
    if libraries.is_locator(call):
        return KnownType("locator", IN_PLAYWRIGHT)
    if not _asks_the_page(call):
        return None
    if call.method.startswith("is"):
        return KnownType("boolean", IN_PLAYWRIGHT)
    return KnownType("size", IN_PLAYWRIGHT) if call.method == "count" else None


def _asks_the_page(call: Expr) -> bool:
    receiver = call.receiver
    return (
        receiver is not None
        and _ASKS_THE_PAGE.fullmatch(call.method) is not None
        and (receiver.name == "page" or libraries.is_locator(receiver))
    )


def _is_mocked(module: str, call: Expr) -> bool:
    return module.encode() in _mocked_modules(call.step.function.file)


@once_a_file
def _mocked_modules(file: SourceFile) -> frozenset[bytes]:
    return frozenset(_MOCKED_MODULE.findall(file.source))
