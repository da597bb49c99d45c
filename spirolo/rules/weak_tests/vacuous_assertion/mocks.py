"""Mock checks under names that a mock makes up on demand, so that they always pass."""

from __future__ import annotations

import re

from spirolo.model.checks import Check
from spirolo.model.expressions import Expr
from spirolo.model.questions import AllowsVersionBelow, MemberIsDefined, Needs, Not
from spirolo.model.rule import Suspect

# From Python 3.12 a mock refuses these names, so the test is no longer green.
_REFUSED_LATER = frozenset(
    {"called_once", "called_with", "called_once_with", "any_call", "has_calls", "not_called"}
)
_MADE_UP = re.compile(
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
_MOCK_MAKERS = re.compile(r"\b(\w*Mock|patch|create_autospec|mocker)\b")
_WORD_IN_SOURCE = (b"called", b"awaited", b"_call", b"_await")


def judge(check: Check) -> Suspect | None:
    subject = check.subject
    if subject is None or check.claim != "truthy":
        return None
    if subject.name in _SINON_METHODS and subject.shape == "member":
        message = f"`{subject.name}` is a method, and is true without being called"
        return Suspect(
            "uncalled-check", subject.node, message, "Call it with the expected arguments."
        )
    if subject.shape == "member" and subject.name.startswith(
        ("assert_called", "assert_not_called")
    ):
        message = f"`{subject.name}` is a method, and is true without being called"
        return Suspect("uncalled-check", subject.node, message, "Call it, without `assert`.")
    return misspelt(subject)


def misspelt(expr: Expr) -> Suspect | None:
    """`mock.called_once_with(1)`, asserted or standing alone."""
    file = expr.step.function.file
    if file.language != "python" or not file.contains(*_WORD_IN_SOURCE):
        return None
    member = expr.base if expr.shape == "call" else expr
    name = member.name if member.shape == "member" else ""
    if name not in _REFUSED_LATER and not _MADE_UP.fullmatch(name):
        return None
    needs: Needs = (AllowsVersionBelow("python", (3, 12)),) if name in _REFUSED_LATER else ()
    holder = member.base.resolved()
    if not _MOCK_MAKERS.search(holder.origin or ""):
        defined_here = re.search(
            rb"(def |\.)%s\s*[(:]?\s*(self|=[^=])" % name.encode(), file.source
        )
        if defined_here or holder.shape == "call" or not file.contains(b"mock", b"Mock", b"patch"):
            return None
        needs += (Not(MemberIsDefined(name)),)
    real = (
        f"`assert_{name}`"
        if not re.match("was|is|ha[sv]e?_(been|not|called)|never", name)
        else "`assert_called...`"
    )
    return Suspect(
        "misspelt-mock-check",
        expr.node,
        f"`{name}` is no check: a mock makes up the attribute, and it is always true",
        f"Call {real} as a statement.",
        needs=needs,
    )
