"""vacuous-assertion: the check does not check what it appears to."""

from __future__ import annotations

from collections.abc import Iterator

from spirolo.model.checks import Check
from spirolo.model.questions import IsProjectCode, Not
from spirolo.model.rule import Doubt, Rule, Suspect
from spirolo.model.source import SourceFile
from spirolo.rules.weak_tests.vacuous_assertion import (
    conditions,
    dropped,
    messages,
    mocks,
    sameness,
    settled,
    unfinished,
)

# The first of these that speaks is the check's one finding.
_JUDGES = (
    unfinished.judge,
    conditions.judge,
    sameness.judge,
    messages.judge,
    mocks.judge,
    settled.judge,
)
# The commonest checks need only a few of them.
_BY_CLAIM = {
    **dict.fromkeys(("==", "is"), (conditions.judge, sameness.judge)),
    "other": (settled.judge,),
    "raises": (unfinished.judge,),
}


def check(file: SourceFile) -> Iterator[Suspect | Doubt]:
    for assertion in file.checks:
        for judge in _JUDGES if assertion.flaw else _BY_CLAIM.get(assertion.claim, _JUDGES):
            if verdict := judge(assertion):
                yield _if_the_librarys(verdict, assertion)
                break
    yield from dropped.find(file)


def _if_the_librarys(verdict: Suspect | Doubt, assertion: Check) -> Suspect | Doubt:
    """A project's own `assert` or `assertTrue` may mean anything."""
    is_named_alike = assertion.expr is not None and assertion.style in ("unittest", "assert")
    calls = assertion.expr.chain() if assertion.expr and is_named_alike else []
    origin = next((link.base.origin for link in reversed(calls) if link.shape == "call"), None)
    if origin is None or isinstance(verdict, Doubt):
        return verdict
    return verdict._replace(needs=(*verdict.needs, Not(IsProjectCode(origin))))


RULE = Rule(
    id="vacuous-assertion",
    family="weak-tests",
    languages=("python", "javascript"),
    own_severity="warn",
    summary="The check does not check what it appears to: a wrong result passes.",
    kinds=(
        "constant-condition",
        "literal-operand",
        "tautology",
        "self-comparison",
        "sort-result",
        "expected-as-message",
        "dropped-comparison",
        "returned-verdict",
        "misspelt-mock-check",
        "raises-not-entered",
        "no-matcher",
        "uncalled-check",
        "settled-by-type",
        "wait-returns-boolean",
    ),
    check=check,
)
