"""Why two Python tests with equal code may still not do the same."""

from __future__ import annotations

import re

from spirolo.model.declarations import Declaration
from spirolo.model.patterns import lazy_regex
from spirolo.model.statements import Function, Step
from spirolo.rules import flow, titles

# Replayed traffic is stored under the name of each test.
_RECORDERS = (
    b"VCR", b"Replay", b"Record", b"Scenario", b"Betamax", b"Golden", b"Snapshot", b"Approv",
)  # fmt: skip
_RECORDS = lazy_regex(
    rb"pytestmark\b[^=\n]*=\s*(\[[^\]]*|.*)(vcr|record|cassette)"
    rb"|class \w+\(.*(%s)\w*(Test|Mixin)" % b"|".join(_RECORDERS)
)
_STORED_BY_NAME = lazy_regex(
    r"golden|approv|baseline|betamax|recorded|recording|replay|snap_|screenshot|image_compar"
)
_READS_SOURCE = lazy_regex(
    rb"fmt: ?(off|skip)|getsource|lineno|__code__|reveal_type|assert_type|>>> "
    rb"|(type|pyright|ty): ?ignore"
)
_ORDERED = lazy_regex(
    rb"mark\.(order|dependency|incremental|run\b|serial)|def test_?(step_?)?(\d+|[b-e])_\w"
)
_SHARED_SET_UP = lazy_regex(
    rb"""scope=['"](class|module|package|session)|set_?up_?(class|module)""", re.IGNORECASE
)
_POSITION = lazy_regex(r"\b(\d+|[a-c]|one|two|three|first|second|third|1 st|2 nd)\b")
_SAYS_IT_REPEATS = lazy_regex(
    r"\b(again|twice|second\b|2nd|once more|repeat|re-?run|same (as|test)|identical|"
    r"duplicate of|on purpose|intentional|deliberate|isolat|leak|roll(ed|s)? ?back|"
    r"(previous|earlier|other|first|last|between|across) tests?)",
    re.IGNORECASE,
)
_USUAL_GROUP = 3


def doubt_about_group(original: Declaration, body: Function, size: int) -> str | None:
    file = body.file
    marks = (mark.text.partition("(")[0] for test in original.lineage() for mark in test.modifiers)
    calls = (call.method for call in flow.statement_calls(body.steps))
    words = " ".join([*body.parameter_names, *marks, *calls]).lower()
    is_recorded = file.contains(b"pytestmark", *_RECORDERS) and file.count(_RECORDS)
    if is_recorded or _STORED_BY_NAME.search(words):
        return "data may be stored under the name of each test"
    if size > _USUAL_GROUP or all(map(_passes_nothing_of_its_own, body.steps)):
        return "the tests may take their input from their names or docstrings"
    return None


def doubt_about_copy(copy: Declaration, original: Declaration) -> str | None:
    first, second = original.function, copy.function
    if first is None or second is None:
        return None
    texts = [first.file.source[t.title_node.end_byte : t.node.end_byte] for t in (original, copy)]
    if texts[0] != texts[1] and any(map(_READS_SOURCE.search, texts)):
        return "the layout or the comments of the two tests may be what they test"
    if _annotations_differ(first, second):
        return "the annotations of the parameters differ, and may choose their values"
    if _is_a_step(copy, original, second):
        return "the tests may be steps over shared state"
    return None


def docstring(body: Function) -> bytes:
    return body.file.code(body.body.node.start_byte, body.body.steps[0].node.start_byte).strip()


def _passes_nothing_of_its_own(step: Step) -> bool:
    """Such as `self.run_case()` or `check(compiler)`."""
    call = flow.statement_call(step)
    if call is None or any(check.subject for check in step.checks):
        return False
    given = (*call.args, *call.fields.values())
    return all(
        (arg.binding is not None and arg.binding.kind == "parameter")
        or (arg.shape == "call" and not arg.args and not arg.fields)
        for arg in given
    )


def _annotations_differ(first: Function, second: Function) -> bool:
    """`given(...)` and dependency injection read them."""
    one, other = first.parameters, second.parameters
    if one is None or other is None or not all(b":" in (p.text or b"") for p in (one, other)):
        return False
    return first.file.normal_form(one) != first.file.normal_form(other)


def _is_a_step(copy: Declaration, original: Declaration, body: Function) -> bool:
    file = body.file
    if any(_ORDERED.search(_head(test)) for test in (copy, *original.lineage()) if test.suite):
        return True
    added = _notes(copy) - _notes(original)
    if any(map(_SAYS_IT_REPEATS.search, added)):
        return True
    if file.source.find(b"def ", original.node.end_byte, copy.node.start_byte) < 0:
        # Twins such as `test_insert_1` and `test_insert_2` show that a fixture is reset.
        return copy.title != original.title and _stem(copy) == _stem(original)
    return titles.says(copy, "after|restored|reset") and file.count(_SHARED_SET_UP) > 0


def _head(test: Declaration) -> bytes:
    """Its decorators and its name."""
    return (test.node.text or b"")[: test.title_node.end_byte - test.node.start_byte]


def _notes(test: Declaration) -> set[str]:
    """Its docstring and comments."""
    body = test.function
    if body is None or not body.body.steps:
        return set()
    file = body.file
    comments = (*file.comments_near(test.node), *file.comments(*test.node.byte_range))
    return {docstring(body).decode(), *map(file.text, comments)}


def _stem(test: Declaration) -> list[str]:
    return _POSITION.sub("", titles.words(test.title)).split()
