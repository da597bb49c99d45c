"""Recognises the checks of pytest, unittest and `unittest.mock`."""

from __future__ import annotations

from spirolo.languages.python.expressions import PythonExpr, expression
from spirolo.model.checks import TWO_SIDED, Check, Claim
from spirolo.model.expressions import Expr
from spirolo.model.patterns import lazy_regex
from spirolo.model.source import SourceFile
from spirolo.model.statements import Step

_UNITTEST: dict[str, Claim] = {
    "assertTrue": "truthy",
    "assert_": "truthy",
    "failUnless": "truthy",
    "assertFalse": "falsy",
    "failIf": "falsy",
    "assertIsNotNone": "not-null",
    "assertIs": "is",
    "assertIsNot": "is not",
    "assertNotEqual": "!=",
    "assertGreaterEqual": ">=",
    "assertLessEqual": "<=",
    "assertGreater": ">",
    "assertLess": "<",
    "assertIsInstance": "instance",
    "fail": "fail",
    **dict.fromkeys(("assertRaises", "assertRaisesRegex", "assertRaisesRegexp"), "raises"),
    "assertRaisesMessage": "raises",
    **dict.fromkeys(("assertWarns", "assertWarnsRegex", "assertWarnsMessage"), "warns"),
    **dict.fromkeys(("assertLogs", "assertNoLogs", "assertNumQueries"), "warns"),
    **dict.fromkeys(("assertEqual", "assertEquals", "assertAlmostEqual"), "=="),
    **{
        f"assert{kind}Equal": "=="
        for kind in ("Count", "Dict", "List", "MultiLine", "Sequence", "Set", "Tuple")
    },
}
_PYTEST: dict[str, Claim] = {
    "pytest.raises": "raises",
    "pytest.RaisesGroup": "raises",
    "pytest.warns": "warns",
    "pytest.deprecated_call": "warns",
    "pytest.fail": "fail",
}
_ONE_SUBJECT = frozenset({"truthy", "falsy", "not-null"})
_MOCK_METHODS = lazy_regex(
    r"assert_(not_(called|awaited)|(called|awaited)(_once)?(_with)?|any_(call|await)"
    r"|has_(calls|awaits))"
)
_NAME_OF_A_CHECK = lazy_regex(r"_*assert(?!_type$|_never$)")
_PLAIN_UNITTEST = lazy_regex(rb"self\.(assert[A-Z]\w*)\(")
_TEST_CASE_NAME = lazy_regex(r"self|cls|_*(test_?case|test|case|tc)")
_MAY_CHECK = lazy_regex(rb"assert|fail|raises|warns|deprecated_call|RaisesGroup|expect")


def read_checks(file: SourceFile) -> None:
    has_aliases = file.contains(b"= self.assert", b"from pytest import")
    for function in file.functions:
        for step in function.steps:
            kind = step.kind
            if kind == "expression" or kind == "with" or kind == "return":
                checks = _called_checks(step, file.source, has_aliases)
            elif kind == "assert":
                checks = [_assert_statement(step)]
            elif kind == "raise" and step.value and step.value.text.startswith("AssertionError"):
                checks = [Check(step, None, "statement", "raise", "fail")]
            else:
                continue
            if checks:
                step.checks = checks
                function.checks += checks
        file.checks += function.checks


def _called_checks(step: Step, source: bytes, has_aliases: bool) -> list[Check]:
    checks = []
    for head in step.heads:
        start = head.start_byte
        # Most checks of a unittest suite have this one form, which needs no look-up.
        plain = _PLAIN_UNITTEST.match(source, start)
        if plain and head.type == "call" and head.child(0).end_byte == plain.end(1):
            checks.append(_unittest_check(PythonExpr(head, step, "call"), plain[1].decode()))
        elif (has_aliases or _MAY_CHECK.search(source, start, head.end_byte)) and (
            check := _check(expression(head, step), step)
        ):
            checks.append(check)
    return checks


def _assert_statement(step: Step) -> Check:
    values = iter(step.values)
    return Check(
        step, None, "statement", "assert", "truthy", next(values, None), None, next(values, None)
    )


def _check(value: Expr, step: Step) -> Check | None:
    expr = value.unawaited()
    if expr.shape == "member":
        return _uncalled(expr, step) if step.kind == "expression" else None
    if expr.shape != "call":
        return None
    callee = expr.base
    if callee.shape == "name":
        callee = callee.resolved()
    name = callee.name
    if callee.shape == "member":
        if _is_unittest_name(name) and _TEST_CASE_NAME.fullmatch(callee.base.name):
            return _unittest_check(expr, name)
        if _MOCK_METHODS.fullmatch(name):
            return Check(step, expr, "mock", name, "other", callee.base)
    if step.function.file.contains(b"pytest") and (claim := _PYTEST.get(callee.origin or "")):
        return Check(step, expr, "pytest", name, claim, next(iter(expr.args), None))
    if name.startswith(("to_", "not_to_")) and _is_expect(callee):
        return Check(step, expr, "web", name, "other")
    if _NAME_OF_A_CHECK.match(name):
        return Check(step, expr, "pytest", name, "other")
    return None


def _is_unittest_name(name: str) -> bool:
    return name in _UNITTEST or (name.startswith("assert") and name[6:7].isupper())


def _is_expect(matcher: Expr) -> bool:
    return matcher.shape == "member" and matcher.base.method == "expect"


def _unittest_check(call: Expr, name: str) -> Check:
    step, claim = call.step, _UNITTEST.get(name, "other")
    if claim == "other" or claim == "fail":
        return Check(step, call, "unittest", name, claim)
    args = call.args
    if claim in TWO_SIDED:
        if len(args) < 2 or args[0].shape == "spread":
            return Check(step, call, "unittest", name, "other")
        return Check(step, call, "unittest", name, claim, args[0], args[1])
    check = Check(step, call, "unittest", name, claim, args[0] if args else None)
    if claim in _ONE_SUBJECT and len(args) == 2:
        check.message = args[1]
    return check


def _uncalled(member: Expr, step: Step) -> Check | None:
    name = member.name
    is_mock = bool(_MOCK_METHODS.fullmatch(name))
    if not is_mock and not (name in _UNITTEST and member.base.name == "self"):
        return None
    check = Check(step, member, "mock" if is_mock else "unittest", name, "other")
    check.flaw = "uncalled"
    return check
