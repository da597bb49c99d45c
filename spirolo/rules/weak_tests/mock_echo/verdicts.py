"""Names the kind of echo that a followed test is, and words the finding."""

from __future__ import annotations

from spirolo.model.checks import Check
from spirolo.model.declarations import Declaration
from spirolo.model.expressions import Expr, brief
from spirolo.model.patterns import lazy_regex
from spirolo.model.questions import Asserts, Not
from spirolo.model.rule import Doubt, Suspect
from spirolo.rules import titles
from spirolo.rules.weak_tests.mock_echo import intent
from spirolo.rules.weak_tests.mock_echo.trace import Trace
from spirolo.rules.weak_tests.mock_echo.values import NotAnEchoError

_MAY_CHECK = lazy_regex(r"\b(assert|expect|check|verify|validate|ensure|should|must|wait|raise)")


def judge(test: Declaration) -> Suspect | Doubt | None:
    body = test.function
    checks = body.all_checks() if body else []
    if body is None or not checks or intent.is_about_the_tools(test):
        return None
    trace = Trace(body, checks)
    try:
        trace.follow()
    except NotAnEchoError:
        return None
    reading = [
        check for check in checks if check.is_real and (trace.mock_calls or _reads_a_name(check))
    ]
    if not reading or intent.is_about_a_spec(test, body.file):
        return None
    first = min(reading, key=lambda check: check.node.start_byte)
    suspect = (_of_mocks if trace.mock_calls else _of_literals)(trace, test, first)
    if suspect and trace.doubt:
        return Doubt(first.node, trace.doubt)
    return suspect and suspect._replace(needs=tuple(dict.fromkeys(trace.needs)))


def _reads_a_name(check: Check) -> bool:
    """A check of nothing but constants is another rule's."""
    values = check.step.values if check.expr is None else [check.subject or check.expr]
    return any(part.shape == "name" for value in values for part in value.walk())


def _of_mocks(trace: Trace, test: Declaration, first: Check) -> Suspect | None:
    if call := next((call.expr for call in trace.mock_calls if call.is_by_real_name), None):
        if intent.is_about_replacing(test) or not _are_mere_set_up(trace, trace.acts):
            return None
        name = call.base.brief
        return Suspect(
            "patched-subject",
            first.node,
            f"`{name}` is replaced by a mock and then called by the test itself, so the checks "
            "see only the mock and pass whatever the real code does",
            f"Leave `{name}` real and mock what it depends on, or call the code that uses it.",
            ((call.node, "this call reaches the mock"),),
        )
    calls = (expr for expr in trace.set_up if expr not in trace.operations)
    acts = [expr for expr in calls if expr in trace.acts or not _only_builds(expr)]
    if not _are_mere_set_up(trace, acts):
        return None
    call = trace.mock_calls[0].expr
    name = call.base.brief
    return Suspect(
        "called-mock",
        first.node,
        f"the test calls the mock `{name}` itself and checks only what it put in, "
        "so it passes whatever the project does",
        "Give the mock to the code that the test is about, call that code, and check its result.",
        ((call.node, "the test calls the mock here"),),
    )


def _are_mere_set_up(trace: Trace, acts: list[Expr]) -> bool:
    """They check nothing, and are over before the test makes the mocks that it calls."""
    if not acts:
        return True
    end = max(act.node.end_byte for act in acts)
    for mock in (call.mock for call in trace.mock_calls):
        is_a_spy = mock.source and any(link.method == "spyOn" for link in mock.source.chain())
        made = mock.source if mock.kind == "mock" or is_a_spy else None
        if made is None or not end <= made.node.start_byte < trace.test.node.end_byte:
            return False
    for act in acts:
        helper = act.base.function
        if _MAY_CHECK.search(titles.words(act.method)) or (helper and helper.all_checks()):
            return False
        if origin := act.base.origin:
            trace.needs.append(Not(Asserts(origin)))
    return True


def _only_builds(set_up: Expr) -> bool:
    """It imports, sets a field or calls a class. Any other call may be the test's act."""
    name = set_up.method
    return not name or name[0].isupper() or name in ("require", "import")


def _of_literals(trace: Trace, test: Declaration, first: Check) -> Suspect | None:
    if trace.set_up or trace.uses_outer_values or intent.is_about_types(test, trace.file):
        return None
    return Suspect(
        "own-literal",
        first.node,
        f"`{brief(trace.file.text(first.node))}`, like every check in this test, reads a value "
        "that the test wrote itself, so it passes whatever the project does",
        "Get the value from the project's code, or delete the test.",
    )
