"""The order of a set or of a folder's entries, compared with a fixed order."""

from __future__ import annotations

from collections.abc import Iterator

from msgspec import Struct
from msgspec.structs import replace

from spirolo.model.checks import Check
from spirolo.model.expressions import Expr
from spirolo.model.patterns import lazy_regex
from spirolo.model.questions import THIS_FILE
from spirolo.model.source import SourceFile
from spirolo.rules.flaky.flake_candidate.facts import Effect, Suspicion, Terms
from spirolo.rules.flaky.flake_candidate.tracing import (
    bodies_with,
    called,
    is_unconditional,
    mentions,
    plain_checks,
    steps_between,
    steps_matching,
    traced,
)
from spirolo.rules.flow import is_test_body

_LISTINGS = frozenset(
    {
        "os.listdir", "os.scandir", "glob.glob", "glob.iglob",
        "fast-glob", "fast-glob.sync", "fast-glob.glob", "fast-glob.globSync", "fast-glob.async",
        "globby.globby", "globby.globbySync", "glob.globSync",
    }
)  # fmt: skip
_PATH_LISTINGS = frozenset({"iterdir", "rglob", "glob"})
_IS_A_PATH = lazy_regex(r"tmp_?path|Path\(")
_SET_METHODS = frozenset({"union", "intersection", "difference", "symmetric_difference", "copy"})
_KEEPS_ORDER = frozenset({"list", "tuple", "iter", "Array.from"})
_IGNORES_ORDER = frozenset({"assertCountEqual", "assertSetEqual"})
_SET_SITES = (
    lazy_regex(rb"set\((?<![^\Wn]set\()"),
    lazy_regex(rb"""\{\s*(?:#.*\s*)?(?:["'][^"'\n]*["'],|[\w.()]+ for )"""),
)
_ITERATES = lazy_regex(rb"[ (.](?:list|tuple|join|iter)\(| for \w+ in [^\n]*\]")
_LIST_OF_TEXTS = lazy_regex(rb"""\[(?<=[=,\s] \[)(?:\s|#.*)*+["'][^"'\n]*["'],(?:\s|#.*)*+["']""")
_REPLACED_LISTING = {
    "python": r"""(?:listdir|scandir|iterdir|glob)["']\s*[,)]|fakefs|\(fs\b|, fs\b""",
    "javascript": r"""[mM]ock(?:Module)?\(\s*["'][\w:-]*(?:glob|fs)|memfs|mock-fs|spyOn\(""",
}
_DEPTH_LIMIT = 8


class _Unordered(Struct, frozen=True):
    source: Expr
    is_set: bool
    is_mapped: bool = False
    """The items that are compared are made from those of the source."""


def suspicions(file: SourceFile) -> Iterator[Suspicion]:
    if file.language == "python":
        bodies = bodies_with(file, b"listdir", b"scandir", b"iterdir", b"glob(")
        with_sets = {step.function: None for step in steps_matching(file, *_SET_SITES)}
        iterating = (body for body in with_sets if _ITERATES.search(body.node.text or b""))
        bodies += (body for body in iterating if body not in bodies and is_test_body(body))
    elif file.contains(b"glob'", b'glob"', b"globby"):
        bodies = [test.function for test in file.tests if test.function]
    else:
        return
    for body in bodies:
        yield from filter(None, map(_judge, plain_checks(body)))
    if file.language == "python":
        for step in steps_matching(file, _LIST_OF_TEXTS):
            if step.checks and is_test_body(step.function) and is_unconditional(step):
                yield from _ordered_by_a_callee(step.checks[0])


def _ordered_by_a_callee(check: Check) -> Iterator[Suspicion]:
    """`names() == ["a", "b"]`. The survey reads what the function returns."""
    written, relation, expected = check.comparison() or (None, "", None)
    if not (written and expected) or relation != "==" or check.name in _IGNORES_ORDER:
        return
    call = traced(written)
    if call.shape != "call" or _may_be_reordered(written, call):
        return
    is_listed = call.method == "list" and len(call.args) == 1
    if is_listed:
        written, call = call.args[0], traced(call.args[0])
    origin = call.base.origin if call.shape == "call" else None
    if not origin or "()" in origin or origin.startswith(("builtins.", THIS_FILE)):
        return
    texts = {item.string for item in expected.parts} if expected.shape == "list" else set()
    if len(texts) < 2 or None in texts or _may_be_reordered(written, call):
        return
    effects: tuple[Effect, ...] = ("gives-set" if is_listed else "gives-set-order", "gives-listing")
    for effect in effects:
        suspicion = _suspicion(written, _Unordered(call, is_set=effect != "gives-listing"))
        yield replace(suspicion, terms=Terms(suspicion.terms.relief, (), (origin,), effect))


def _judge(check: Check) -> Suspicion | None:
    sides = check.comparison()
    if sides is None or sides[1] not in ("==", "is") or check.name in _IGNORES_ORDER:
        return None
    left, _, right = sides
    for actual, expected in ((left, right), (right, left)):
        if found := _held_to_an_order(actual, traced(expected)):
            return _suspicion(actual, found)
    return None


def _held_to_an_order(actual: Expr, expected: Expr) -> _Unordered | None:
    if expected.shape in ("list", "tuple"):
        items = expected.parts
        if len(items) < 2 or not (found := _sequence(actual)):
            return None
        is_text = not found.is_mapped and all(item.shape == "string" for item in items)
        is_hashed = not found.is_set or is_text or _holds_texts(found.source)
        is_fixed = all(item.shape != "spread" and "ANY" not in item.text for item in items)
        return found if is_hashed and is_fixed and len({item.form for item in items}) > 1 else None
    text = expected.string
    if not text:
        return None
    value = traced(actual)
    if value.method == "join" and (joint := value.receiver) and joint.string and value.args:
        found = _iterated(value.args[0], 0)
        if found and found.is_set and found.is_mapped and not _holds_texts(found.source):
            return None
        return found if len(set(text.split(joint.string))) > 1 else None
    found = _one_item(value)
    return found if found and _has_several(found, actual) else None


def _one_item(value: Expr) -> _Unordered | None:
    if value.shape == "member":
        value = traced(value.base)
    if value.shape == "index" and value.parts[-1].shape == "number":
        return _sequence(value.base)
    if value.method == "next" and value.args:
        return _sequence(value.args[0])
    return None


def _has_several(found: _Unordered, actual: Expr) -> bool:
    """A set shows its items. A listing's length must be checked by the test."""
    if found.is_set:
        return not found.is_mapped and _holds_texts(found.source)
    if actual.shape == "member" and actual.name not in ("name", "stem"):
        return False
    for check in actual.step.function.checks:
        size, operator, expected = check.comparison() or (actual, "", actual)
        if operator == "==" and size.method == "len" and size.args and expected.text.isdigit():
            other = _sequence(size.args[0])
            if other and other.source.node == found.source.node and int(expected.text) > 1:
                return not found.is_mapped
    return False


def _sequence(written: Expr, depth: int = 0) -> _Unordered | None:
    """A list or an iterator whose order comes from a set or a folder."""
    expr = traced(written)
    if depth > _DEPTH_LIMIT or _may_be_reordered(written.unawaited(), expr):
        return None
    if expr.shape == "call":
        name, args = called(expr), expr.args
        if name in _LISTINGS or _lists_a_path(expr):
            return _Unordered(expr, is_set=False)
        if name in _KEEPS_ORDER and len(args) == 1:
            return _iterated(args[0], depth + 1)
        if expr.method == "map" and args:
            found = _iterated(expr.receiver or args[-1], depth + 1)
            return replace(found, is_mapped=True) if found else None
    elif expr.shape == "list" and len(expr.parts) == 1 and expr.parts[0].shape == "spread":
        return _iterated(expr.parts[0].base, depth + 1)
    elif expr.shape == "generator" or expr.node.type == "list_comprehension":
        item, *clauses = expr.parts
        loops = [clause.parts for clause in clauses if clause.node.type == "for_in_clause"]
        if len(loops) == 1 and (found := _iterated(loops[0][-1], depth + 1)):
            return replace(found, is_mapped=found.is_mapped or item.text != loops[0][0].text)
    return None


def _iterated(written: Expr, depth: int) -> _Unordered | None:
    expr = traced(written)
    is_python = expr.step.function.file.language == "python"
    if is_python and _is_set(expr, depth):
        return _Unordered(expr, is_set=True)
    return _sequence(written, depth)


def _is_set(expr: Expr, depth: int) -> bool:
    if expr.node.type in ("set", "set_comprehension") or called(expr) in ("set", "frozenset"):
        return True
    is_operation = expr.shape == "binary" and expr.operator in ("|", "&", "-", "^")
    operand = expr.parts[0] if is_operation else expr.receiver
    if operand is None or not (is_operation or expr.method in _SET_METHODS):
        return False
    return depth < _DEPTH_LIMIT and _is_set(traced(operand), depth + 1)


def _holds_texts(source: Expr) -> bool:
    """Python salts the hashes of texts anew in each process, but not those of numbers."""
    literal = traced(source.args[0]) if source.shape == "call" and source.args else source
    if literal.shape not in ("set", "list", "tuple"):
        return False
    texts = {item.string for item in literal.parts}
    return len(texts) > 1 and None not in texts


def _lists_a_path(call: Expr) -> bool:
    """Archives and remote stores have such methods too, and may keep an order."""
    folder = call.receiver if call.method in _PATH_LISTINGS else None
    if folder is None or call.step.function.file.language != "python":
        return False
    for _ in range(_DEPTH_LIMIT):
        folder = traced(folder)
        if folder.shape != "binary":
            break
        folder = folder.parts[0]
    return _IS_A_PATH.match(folder.text.removeprefix("pathlib.")) is not None


def _may_be_reordered(written: Expr, value: Expr) -> bool:
    if written.shape != "name":
        return False
    between = steps_between(value.step, written.step)
    return any(
        mentions(step, written.name) and (not step.checks or b"sort" in (step.node.text or b""))
        for step in between
    )


def _suspicion(actual: Expr, found: _Unordered) -> Suspicion:
    source = found.source
    if found.is_set:
        kind, relief = "set-order", r"PYTHONHASHSEED"
        cause = f"the set in `{source.brief}`, whose order changes with Python's hash seed"
    else:
        kind = "directory-order"
        relief = _REPLACED_LISTING[source.step.function.file.language]
        cause = f"`{source.brief}`, which promises none"
    return Suspicion(
        kind,
        actual,
        f"this check expects a fixed order, but takes its order from {cause}",
        "Sort the items first, or compare them without regard to order.",
        Terms(relief),
        ((source, "the order comes from here"),),
    )
