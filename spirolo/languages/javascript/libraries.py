"""What the names of test libraries mean."""

from __future__ import annotations

from spirolo.model.expressions import Expr
from spirolo.model.patterns import lazy_regex

ASSERT_MODULES = frozenset(
    {"assert", "node:assert", "assert/strict", "node:assert/strict", "power-assert"}
)
_QUERY = lazy_regex(
    r"(get|find|query)(All)?By"
    r"(Text|Role|LabelText|PlaceholderText|AltText|Title|DisplayValue|TestId)"
)
_LOCATOR_MAKERS = lazy_regex(
    r"locator|getBy(Text|Role|Label|Placeholder|AltText|Title|TestId)|first|last|nth|filter"
)
_LINK_LIMIT = 32


def split(origin: str | None) -> tuple[str | None, list[str]]:
    """An origin's module and names. A default import counts as the module itself."""
    if origin is None:
        return None, []
    module, _, path = origin.rpartition("|")
    names = path.split(".") if path else []
    return module, names[1:] if names[:1] == ["default"] else names


def query_variant(call: Expr) -> str | None:
    """For a Testing Library query: `get`, `find` or `query`, with `All` if it is plural."""
    if call.shape != "call" or not (match := _QUERY.fullmatch(call.method)):
        return None
    variant, receiver = match[1] + (match[2] or ""), call.receiver
    if receiver and (receiver.name == "screen" or receiver.method == "within"):
        return variant
    file, root = call.step.function.file, call.chain()[-1]
    origin = (call.base.origin or "").lower()
    is_imported_object = receiver is not None and bool(root.binding and root.binding.origin)
    if (
        file.contains(b"playwright")
        or _is_on_page(call)
        or (is_imported_object and "(" not in origin)
    ):
        return None
    is_rendered = "render" in origin or file.contains(b"testing-library")
    return variant if is_rendered else None


def is_locator(expr: Expr) -> bool:
    """It has the form of a Playwright locator. Only the file's runner makes that certain."""
    for _ in range(_LINK_LIMIT):
        expr = expr.resolved()
        receiver = expr.receiver
        if receiver is None or not _LOCATOR_MAKERS.fullmatch(expr.method):
            break
        if expr.method == "locator" or expr.method.startswith("getBy"):
            return True
        expr = receiver
    return False


def _is_on_page(call: Expr) -> bool:
    return any(link.name == "page" for link in call.chain())
