"""Checks that are begun and never carried out."""

from __future__ import annotations

from spirolo.model.checks import Check
from spirolo.model.expressions import Expr
from spirolo.model.patterns import lazy_regex
from spirolo.model.questions import Asserts, IsFunction, Needs, Not
from spirolo.model.rule import Doubt, Suspect
from spirolo.rules import flow
from spirolo.rules.weak_tests.vacuous_assertion import intent

# With this many arguments there is no callable, and the result is a context manager.
_MANAGER_ARGUMENTS = {
    **dict.fromkeys(("raises", "warns", "assertRaises", "assertWarns"), 1),
    **dict.fromkeys(("assertRaisesRegex", "assertRaisesMessage"), 2),
    **dict.fromkeys(("assertWarnsRegex", "assertWarnsMessage"), 2),
}
_MAY_THROW = lazy_regex(r"(parse|verify|done)(Async|Sync)?|\w+Or(Throw|Fail)")
_PRESENCE = frozenset({"toBeInTheDocument", "toBeTruthy", "toBeDefined", "toBeOnTheScreen"})


def judge(check: Check) -> Suspect | Doubt | None:
    expr = check.expr
    if expr is None:
        return _asserted_manager(check)
    if check.flaw:
        suspect = _flawed(check, expr) if flow.is_unused(expr) else None
    elif check.name in _MANAGER_ARGUMENTS and check.step.kind == "expression":
        suspect = _not_entered(expr, check.name)
    else:
        return None
    return None if suspect and flow.is_expected_to_raise(check.step) else suspect


def _flawed(check: Check, expr: Expr) -> Suspect | Doubt | None:
    subject = check.subject
    is_about_presence = check.flaw == "no-matcher" or check.name in _PRESENCE
    is_negated = any(link.name == "not" for link in expr.chain())
    if subject and is_about_presence and not is_negated and _throws_if_absent(subject):
        return None
    if intent.is_for_the_compiler(check):
        return None
    if check.flaw == "uncalled":
        if is_negated and "throw" in check.name.lower() and subject and subject.shape == "await":
            return None  # The `await` throws, which is all that the matcher would rule out.
        message = f"`{check.name}` is never called, so it checks nothing"
        return Suspect("uncalled-check", expr.node, message, f"Call it: `{check.name}(...)`.")
    needs = _makes_no_check(subject.unawaited()) if subject else ()
    if needs is None:
        return None
    if _is_bare(expr):
        if subject and _MAY_THROW.fullmatch(subject.unawaited().method):
            reason = "there is no matcher, but the subject may throw on a wrong result"
            return Doubt(expr.node, reason)
        if _is_of_unknown_make(expr.base):
            return Doubt(expr.node, "there is no matcher, but this `expect` may need none")
        origin = expr.base.origin
        needs += (Not(IsFunction(origin)),) if origin and origin.startswith(".") else ()
    message = f"`{expr.brief}` has no matcher, so nothing is checked"
    remedy = "Add a matcher after the closing parenthesis."
    return Suspect("no-matcher", expr.node, message, remedy, needs=needs)


def _is_bare(expr: Expr) -> bool:
    """Not even `.to` or `.resolves` follows, which would show the library."""
    return expr.shape == "call"


def _is_of_unknown_make(expect: Expr) -> bool:
    """It is handed to a helper, or comes out of the project's own factory."""
    binding = expect.binding
    if binding is None:
        return False
    if binding.kind == "parameter":
        return not binding.path[1:]
    return expect.resolved().method not in ("", "require", "extend", "configure")


def _makes_no_check(subject: Expr) -> Needs | None:
    """An `expect` around a check, or around a helper that makes one, does no harm."""
    if subject.shape != "call":
        # `expect(3)` is how QUnit counts its checks.
        return None if subject.shape in ("true", "number") else ()
    if subject.method.startswith(("validate", "ensure")) and len(subject.step.function.checks) == 1:
        return None  # It throws, and the test is that it does not.
    helper, origin = subject.base.function, subject.base.origin
    if intent.is_fluent_check(subject) or (helper and helper.checks):
        return None
    if subject.base.shape == "name" and subject.method.startswith(("assert", "expect")):
        return None
    return (Not(Asserts(origin)),) if origin else ()


def _throws_if_absent(subject: Expr) -> bool:
    """`expect(getByText("a"))` fails when the text is missing, which is all that it says."""
    query = subject.resolved()
    if query.shape == "await":
        return query.base.method.startswith(("findBy", "findAllBy", "getBy", "getAllBy", "waitFor"))
    is_on_page = any(link.name == "page" for link in query.chain())
    if query.method in ("get", "getComponent"):  # Vue Test Utils
        return "wrapper" in query.chain()[-1].name.lower()
    return query.method.startswith(("getBy", "getAllBy")) and not is_on_page


def _asserted_manager(check: Check) -> Suspect | None:
    subject = check.subject
    if subject and subject.shape == "call" and subject.method in ("raises", "warns"):
        is_pytest = subject.base.origin == f"pytest.{subject.method}"
        return _not_entered(subject, subject.method) if is_pytest else None
    return None


def _not_entered(call: Expr, name: str) -> Suspect | None:
    args = call.args
    if len(args) != _MANAGER_ARGUMENTS[name] or any(arg.shape == "spread" for arg in args):
        return None
    if not set(call.fields) <= {"match", "msg"}:
        return None
    message = f"`{call.brief}` is never entered, so it requires nothing"
    remedy = "Put the call that fails under `with`."
    return Suspect("raises-not-entered", call.node, message, remedy)
