"""Hands each check to the judges that may have something to say about it."""

from __future__ import annotations

from collections.abc import Callable, Iterator

from spirolo.model.checks import Check
from spirolo.model.questions import IsProjectCode, Not
from spirolo.model.rule import Doubt, Suspect
from spirolo.model.source import SourceFile
from spirolo.rules.weak_tests.vacuous_assertion import (
    conditions,
    messages,
    mocks,
    sameness,
    settled,
    unfinished,
)

_Judges = tuple[Callable[[Check], Suspect | Doubt | None], ...]

# The first of these that speaks is the check's one finding.
_JUDGES: _Judges = (
    unfinished.judge,
    conditions.judge,
    sameness.judge,
    messages.judge,
    mocks.judge,
    settled.judge,
)
# The commonest checks need only a few of them.
_BY_CLAIM: dict[str, _Judges] = {
    **dict.fromkeys(("==", "is"), (conditions.judge, sameness.judge)),
    "other": (settled.judge,),
    "raises": (unfinished.judge,),
}
_BY_OPERATOR: dict[str, _Judges] = {
    **dict.fromkeys(("==", "is", "<=", ">="), (conditions.judge, sameness.judge)),
    **dict.fromkeys(("<", ">"), (conditions.judge,)),
    "is not": (settled.judge,),
}


def find(file: SourceFile) -> Iterator[Suspect | Doubt]:
    for check in file.checks:
        claim, subject = check.claim, check.subject
        if check.flaw:
            judges = _JUDGES
        elif claim == "truthy" and subject and subject.shape == "compare":
            judges = _BY_OPERATOR.get(subject.operator, ())
        else:
            judges = _BY_CLAIM.get(claim, _JUDGES)
        for judge in judges:
            if verdict := judge(check):
                yield _if_the_librarys(verdict, check)
                break


def _if_the_librarys(verdict: Suspect | Doubt, check: Check) -> Suspect | Doubt:
    """A project's own `assert` or `assertTrue` may mean anything."""
    links = check.expr.chain() if check.expr and check.style in ("unittest", "assert") else []
    origin = next((link.base.origin for link in reversed(links) if link.shape == "call"), None)
    if origin is None or isinstance(verdict, Doubt):
        return verdict
    return verdict._replace(needs=(*verdict.needs, Not(IsProjectCode(origin))))
