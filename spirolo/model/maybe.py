"""Logic with three values: yes, no, and None for unknown."""

from collections.abc import Iterable


def any_of(answers: Iterable[bool | None]) -> bool | None:
    found: bool | None = False
    for answer in answers:
        if answer:
            return True
        if answer is None:
            found = None
    return found


def all_of(answers: Iterable[bool | None]) -> bool | None:
    return negated(any_of(map(negated, answers)))


def negated(answer: bool | None) -> bool | None:
    return None if answer is None else not answer
