"""A constant that closes a test in which nothing else is checked."""

from __future__ import annotations

from spirolo.model.checks import Check
from spirolo.model.declarations import Declaration
from spirolo.model.patterns import lazy_regex
from spirolo.model.rule import Suspect
from spirolo.model.statements import Function, Step
from spirolo.rules import flow, titles

_FOR_THE_COMPILER = lazy_regex(
    rb"@ts-expect-error|xpectType|assert_type|reveal_type|\bsatisfies "
    rb"|(?i:type[ -]?(check|level|safe|test)|compil|typescript|mypy|pyright)"
)
_ABOUT_ENDING = lazy_regex(
    r"(?i)\b(hang(s|ing)?\b|dead ?lock|forever|(infinite|endless)(ly)? loop|(not|n't) block)"
)
_JOINS = ("race", "join")
_ABOUT_TYPES = r"typ(es?|ed|ing|ings|escript|echecks?)\b|compil|infer|mypy|pyright"


def judge(test: Declaration, checks: list[Check]) -> Suspect | None:
    last, body = checks[-1], test.function
    if body is None or last.step.function is not body or last.step.is_inside("if", "loop"):
        return None
    if last.message and last.message.shape not in ("string", "template"):
        return None  # `assert 1, 2 == pair()` means to compare.
    if last.step.block.role == "handler" or any(map(_acts, last.step.following())):
        return None
    if not any(map(_acts, body.steps)) or titles.says(test, _ABOUT_TYPES, with_suites=True):
        return None
    if _FOR_THE_COMPILER.search(body.file.source, *body.node.byte_range):
        return None
    if _checks_by_waiting(test, body):
        return None
    message = (
        f"`{test.title}` only asserts a constant, so it passes whatever its calls return or do"
    )
    remedy = (
        "Assert what the calls return or change. If not raising is the point, drop the constant."
    )
    return Suspect("closing-constant", last.node, message, remedy)


def _checks_by_waiting(test: Declaration, body: Function) -> bool:
    """It fails by hanging: it awaits work that it started earlier, or says that ending counts."""
    awaited = (s.value.unawaited() for s in body.steps if s.value and s.value.shape == "await")
    if any(work.shape == "name" or work.method in _JOINS for work in awaited):
        return True
    comments = titles.comments_in(body.file, body.node)
    return any(map(_ABOUT_ENDING.search, (titles.words(test.title), body.preamble, *comments)))


def _acts(step: Step) -> bool:
    is_cleanup = step.block.role == "finally"
    if step.checks or is_cleanup or flow.is_logging(step):
        return False
    return any(map(flow.calls_code, step.values))
