"""Python patches of a name whose test shows no effect of them. They may be misplaced."""

from __future__ import annotations

from functools import lru_cache

from spirolo.model.expressions import Expr
from spirolo.model.patterns import lazy_regex
from spirolo.model.statements import Function
from spirolo.project.python_standard import is_standard
from spirolo.rules import titles
from spirolo.rules.flow import once_a_function
from spirolo.rules.mocking import Mock
from spirolo.rules.unused_tests.unused_mock.facts import NamePatch, site_of
from spirolo.rules.unused_tests.unused_mock.handles import uses, uses_of_handle

_VARIABLE = lazy_regex(r"(?<![\w.])\w+")
_DENIES = r"(not?|never|doesn'?t|without|ignor\w+|regardless|independent\w*|un(affect|chang)ed)\b"
_SAYS_INDEPENDENT = (
    r"regardless|independent of|unaffected|no effect|(not|never|no longer) (depend|rel[yi]|consult)"
)


def name_patch(mock: Mock) -> NamePatch | None:
    step = mock.call.step
    file = step.function.file
    if step.function.kind != "function" and step.kind != "define":
        return None  # It may come before the imports.
    if file.contains(b"reload(", b"sys.modules"):
        return None
    target = mock.target if mock.maker in ("patch", "patch.object", "setattr") else None
    if not target or "." not in target or "()" in target or target.startswith("@"):
        return None
    if is_standard(target) or _shows_an_effect(mock) or _stand_in_is_watched(mock):
        return None
    site, test = site_of(mock.call, target), file.test_at(mock.call.node)
    may_be_meant = test is not None and _claims_to_ignore(test.title, (mock.member or "").isupper())
    return NamePatch(site, target, may_be_meant)


@lru_cache(16)  # One test often has many patches.
def _claims_to_ignore(title: str, is_a_setting: bool) -> bool:
    return titles.speaks_of(titles.words(title), _DENIES if is_a_setting else _SAYS_INDEPENDENT)


def _stand_in_is_watched(mock: Mock) -> bool:
    """The test checks a variable that its own fake or mock stands in, or writes to."""
    given = (mock.replacement, *map(mock.call.fields.get, ("side_effect", "wraps")))
    stand_ins = [expr for expr in given if expr and not expr.is_literal]
    function = mock.decorated or mock.call.step.function
    if not stand_ins or not (checked := _checked_variables(function)):
        return False
    named = (part.function for expr in stand_ins for part in expr.walk() if part.shape == "name")
    nodes = [expr.node for expr in stand_ins] + [fake.node for fake in named if fake]
    return not checked.isdisjoint(_VARIABLE.findall(" ".join(map(function.file.text, nodes))))


@once_a_function
def _checked_variables(function: Function) -> set[str]:
    subjects = (check.subject or check.expr for check in function.all_checks())
    parts = (part for subject in subjects if subject for part in subject.walk())
    return {part.name for part in parts if part.shape == "name" and _is_a_variable(part)}


def _is_a_variable(name: Expr) -> bool:
    binding = name.binding
    return binding is not None and binding.kind != "import"


def _shows_an_effect(mock: Mock) -> bool:
    """A green test that checks the mock's calls, or hands it on, does use it."""
    step = mock.call.step
    if mock.needs_starting and step.kind not in ("with", "define"):
        return not step.function.file.source.startswith(b".start()", mock.call.node.end_byte) or (
            step.kind != "expression"
        )
    if handle := mock.handle:
        return "other" in uses_of_handle(mock, handle)
    if step.kind == "define":
        function, parameter = mock.decorated, mock.parameter
        return bool(function and parameter and "other" in uses(parameter, function))
    return step.kind == "return"
