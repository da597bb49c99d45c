"""Subjects whose type alone satisfies the matcher."""

from __future__ import annotations

from spirolo.model.checks import Check
from spirolo.model.expressions import Expr, KnownType, ValueType
from spirolo.model.rule import Suspect
from spirolo.rules import flow, titles

AWAIT_THE_SUBJECT = "Await it."
_EXISTENCE = frozenset({"truthy", "defined", "not-null", "exists"})
_SETTLES: dict[ValueType, frozenset[str]] = {
    "promise": _EXISTENCE,
    "locator": _EXISTENCE,
    "array": _EXISTENCE,
    "generator": frozenset({"truthy"}),
    "function": frozenset({"truthy"}),
    "nullable": frozenset({"defined"}),
    "boolean": _EXISTENCE - {"truthy"},
}
_EXPLAINED: dict[ValueType, tuple[str, str]] = {
    "promise": ("is not awaited, and passes whatever it would give", AWAIT_THE_SUBJECT),
    "locator": (
        "is a locator, which exists whether or not the element does",
        "Use a web-first check, such as `toBeVisible`, and await it.",
    ),
    "array": ("is an array, which passes even when empty", "Check its length or its items."),
    "generator": ("is a generator, which is true whatever it yields", "Wrap it in `all(...)`."),
    "function": ("is a function that is never called, and is always true", "Call it."),
    "nullable": (
        "gives null when nothing matches, and null is defined",
        "Check that it is not null, or that it is in the document.",
    ),
    "boolean": ("is true or false, and both pass", "Check that it is true."),
}


def judge(check: Check) -> Suspect | None:
    subject = check.subject
    if subject is None:
        return None
    if check.style == "wait":
        return _boolean_wait(check, subject)
    if check.claim == "not-raises":
        return _async_never_throws(check, subject)
    claim: str = check.claim
    if claim == "truthy" and subject.shape == "compare":
        left, operator, right = check.comparison() or (subject, "", subject)
        if operator != "is not" or right.shape not in ("null", "undefined"):
            return None
        subject, claim = left, "not-null" if right.shape == "null" else "defined"
    known = subject.known_type if claim in _EXISTENCE else None
    if (
        known is None
        or claim not in _SETTLES.get(known.type, ())
        or _is_meant(check, subject, known)
    ):
        return None
    is_constant = known.type in ("generator", "function")
    explanation, remedy = _EXPLAINED[known.type]
    message = f"`{subject.brief}` {explanation}"
    kind = "constant-condition" if is_constant else "settled-by-type"
    return Suspect(kind, subject.node, message, remedy, needs=known.needs)


def _is_meant(check: Check, subject: Expr, known: KnownType) -> bool:
    """The check is a guard before the real one, or the type is what the test is about."""
    function = check.step.function
    file = function.file
    if known.type == "function":
        # In JavaScript, naming a function is the way to use code that only has to compile.
        is_used = file.language != "python" or file.mentions(subject.name, function.node) > 2
        return subject.shape == "name" and is_used
    if known.type == "promise":
        if titles.says(file.test_at(check.node), "promise|corout|awaitable"):
            return True
        called = subject.resolved().unawaited().method.encode()
        if file.contains(b'"%s"' % called, b"'%s'" % called):
            return True  # Named in a string, it may have been replaced by a stub.
    binding = subject.binding
    if binding is None or binding.step is None:
        return False
    if binding.step.block not in check.step.enclosing_blocks():
        return True  # The check asks whether the assignment was made at all.
    if binding.step.node.end_byte <= check.step.node.start_byte:
        so_far = sum(file.mentions(subject.name, step.node) for step in (binding.step, check.step))
        if so_far == file.mentions(subject.name, function.node):
            return False  # This spares a long test a walk for each of its checks.
    return any(file.mentions(subject.name, step.node) for step in check.step.following())


def _async_never_throws(check: Check, subject: Expr) -> Suspect | None:
    function = subject.function
    if function is None or not function.is_async:
        return None
    if function.file.contains(b"bun:test"):
        return None  # Bun's `toThrow` waits for the promise.
    return Suspect(
        "settled-by-type",
        check.node,
        "an async function rejects and never throws, so this check holds whatever it does",
        "Await the call itself: a rejection then fails the test.",
    )


def _boolean_wait(check: Check, callback: Expr) -> Suspect | None:
    function = callback.function
    if check.name != "waitFor" or check.promise is None or function is None or function.checks:
        return None
    steps = function.steps
    result = steps[-1].value if steps and steps[-1].kind == "return" else None
    if result is None or any(step.kind != "assign" for step in steps[:-1]):
        return None
    for operand in result.operands("and" if result.shape == "and" else "or"):
        known = operand.known_type
        if known is None or known.needs or known.type not in ("boolean", "nullable", "array"):
            return None
    if any(map(_may_throw, flow.calls_in(steps))):
        return None  # A query or helper may throw until it finds something, and so make it wait.
    if check.expr and not flow.is_unused(check.expr):
        return None
    return Suspect(
        "wait-returns-boolean",
        result.node,
        f"`waitFor` ignores what `{result.brief}` gives, and retries only on a throw",
        "Put an `expect` in the callback.",
        needs=check.promise,
    )


def _may_throw(call: Expr) -> bool:
    getters = ("getBy", "getAllBy") if call.receiver else ("get",)
    return call.method.startswith(getters) or call.base.function is not None
