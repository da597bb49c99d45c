"""Mock checks under names that a mock makes up on demand, so that they always pass."""

from __future__ import annotations

import re

from spirolo.model.checks import Check
from spirolo.model.expressions import Expr
from spirolo.model.patterns import lazy_regex
from spirolo.model.questions import AllowsVersionBelow, MemberIsDefined, Needs, Not
from spirolo.model.rule import Doubt, Suspect

# From Python 3.12 a mock refuses these names, so the test is no longer green.
_REFUSED_LATER = frozenset(
    {"called_once", "called_with", "called_once_with", "any_call", "has_calls", "not_called"}
)
_MADE_UP = lazy_regex(
    r"(not_awaited|awaited_(once|with|once_with)|any_await|has_awaits|called_twice|never_called"
    r"|(was|is|has|have)_(been_)?(not_)?called(_once)?(_with)?|called_(once_)?with_args)"
)
_SINON_METHODS = frozenset(
    {
        "calledWith", "calledOnceWith", "calledWithExactly", "calledOnceWithExactly",
        "calledWithMatch", "calledBefore", "calledAfter", "calledOn", "neverCalledWith",
        "alwaysCalledWith",
    }
)  # fmt: skip
_MOCK_METHODS = ("assert_called", "assert_not_", "assert_awaited", "assert_any_", "assert_has_")
_MOCK_MAKERS = lazy_regex(r"\bmock\.(\w*Mock|create_autospec)\(")


def judge(check: Check) -> Suspect | Doubt | None:
    subject = check.subject
    if subject is None or check.claim != "truthy" or subject.shape not in ("member", "call"):
        return None
    name = subject.name
    if name in _SINON_METHODS or name.startswith(_MOCK_METHODS):
        message = f"`{name}` is a method, and is true without being called"
        remedy = "Call it." if name in _SINON_METHODS else "Call it as a statement of its own."
        return Suspect("uncalled-check", subject.node, message, remedy)
    return misspelt(subject)


def misspelt(expr: Expr) -> Suspect | Doubt | None:
    """`mock.called_once_with(1)`, asserted or standing alone."""
    file = expr.step.function.file
    if file.language != "python":
        return None
    member = expr.base if expr.shape == "call" else expr
    name = member.name if member.shape == "member" else ""
    if name not in _REFUSED_LATER and not _MADE_UP.fullmatch(name):
        return None
    needs: Needs = (AllowsVersionBelow("python", (3, 12)),) if name in _REFUSED_LATER else ()
    if re.search(rb"def %s\b|\b%s\s*=[^=]" % (name.encode(), name.encode()), file.source):
        return None
    if not _MOCK_MAKERS.search(member.base.origin or ""):
        maker = member.base.resolved().method
        if maker[:1].isupper() and "Mock" not in maker:
            return None  # An instance of a real class would raise if it lacked the name.
        if expr is member and not file.contains(b"ock", b"patch"):
            return Doubt(expr.node, f"`{name}` is no check on a mock, but this may be no mock")
        if name == "called_once" and expr is member and file.contains(b"request"):
            return Doubt(expr.node, "`called_once` is no check on a mock, but requests-mock has it")
        needs += (Not(MemberIsDefined(name)),)
    is_prefixed = name in _REFUSED_LATER or name.startswith(
        ("awaited", "not_", "any_", "has_awaits")
    )
    real = f"assert_{name}" if is_prefixed else "assert_called..."
    return Suspect(
        "misspelt-mock-check",
        expr.node,
        f"`{name}` is no check: a mock makes up the attribute, and it is always true",
        f"Call `{real}` as a statement.",
        needs=needs,
    )
