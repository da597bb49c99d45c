"""Finds what may be a test in a Python file, with its skips and tables.

Whether a runner collects a class depends on its bases, which the linker settles.
"""

from __future__ import annotations

from collections.abc import Iterator

from spirolo.languages.trees import field
from spirolo.model.declarations import Declaration, Row, Skip, Table
from spirolo.model.expressions import Expr
from spirolo.model.patterns import lazy_regex
from spirolo.model.runners import matches_pytest_name
from spirolo.model.source import SourceFile
from spirolo.model.statements import Function, Step

_UNITTEST_CONDITIONS = {"skipIf": True, "skipUnless": False}
_SKIP_CALLS = frozenset(
    {
        "pytest.skip", "pytest.skip.Exception", "pytest.xfail", "unittest.SkipTest",
        "unittest.case.SkipTest",
    }
)  # fmt: skip
_NO_MARK = lazy_regex(rb"(mock\.)?patch\b|\w+_settings\(")
_SKIP_WORDS = lazy_regex(r"[sS]kip|xfail")
_NO_TEST = lazy_regex(rb"(\w+\.)*((yield_)?fixture|(cached_)?property|nottest|setter)\b(?!\.)")
_TABLES = frozenset({"parameterized.parameterized.expand", "parameterized.parameterized"})


def read_declarations(file: SourceFile) -> None:
    _read_suite(file, file.root_suite, file.module)
    may_call_skip = file.contains(b"kipTest", b"skip(", b"xfail(")
    for declaration in (file.root_suite, *file.suites, *file.tests):
        if declaration.modifiers or not declaration.is_test:
            _read_marks(file, declaration)
        if may_call_skip and declaration.function:
            _read_skip_calls(declaration.function, declaration)


def _read_suite(file: SourceFile, suite: Declaration, scope: Function) -> None:
    test_functions = file.options.test_functions
    for child in scope.children:
        is_class, name, step = child.kind == "class", child.name, child.step
        is_method = scope.kind == "class" and (name.startswith("test") or name == "runTest")
        if step is None or not (is_class or is_method or matches_pytest_name(name, test_functions)):
            continue
        decorators = child.decorators
        if decorators and not is_class and any(map(_makes_it_no_test, decorators)):
            continue
        qualified = f"{suite.name}::{name}" if suite.name else name
        title = field(child.node, "name")
        declaration = Declaration(
            name, qualified, step.node, title, step, child, suite, not is_class, decorators
        )
        if is_class:
            file.suites.append(declaration)
            _read_suite(file, declaration, child)
        else:
            file.tests.append(declaration)


def _makes_it_no_test(decorator: Expr) -> bool:
    source = decorator.step.function.file.source
    return _NO_TEST.match(source, decorator.node.start_byte) is not None


def _read_marks(file: SourceFile, declaration: Declaration) -> None:
    function = declaration.function
    if function is None:
        return
    marks = declaration.modifiers
    if not declaration.is_test:
        marks = [*marks, *_pytestmarks(function)]
    for mark in marks:
        if mark.shape == "call" and _NO_MARK.match(file.source, mark.node.start_byte):
            continue
        if skip := _skip_mark(mark, declaration):
            file.skips.append(skip)
        elif rows := _rows(mark.resolved()):
            file.tables.append(Table(declaration, rows))


def _read_skip_calls(function: Function, declaration: Declaration) -> None:
    set_ups = (c for c in function.children if c.name in ("setUp", "setUpClass", "setup_method"))
    for scope in (function, *(set_ups if function.kind == "class" else ())):
        if skip := _skip_call(scope, declaration):
            function.file.skips.append(skip)


def _pytestmarks(scope: Function) -> Iterator[Expr]:
    for step in scope.body.steps:
        if step.kind == "assign" and scope.file.source.startswith(
            b"pytestmark", step.node.start_byte
        ):
            marks = step.values[0].parts[-1]
            yield from marks.parts if marks.shape in ("list", "tuple") else [marks]


def _skip_mark(written: Expr, target: Declaration) -> Skip | None:
    mark = written.resolved()
    origin = (mark.origin or "").removesuffix("()")
    library, _, name = origin.rpartition(".")
    if library == "pytest.mark" and name in ("skip", "skipif", "xfail"):
        args, fields = mark.args, mark.fields
        condition = None if name == "skip" else args[0] if args else fields.get("condition")
        if len(args) > 1 and name != "skip":
            return None
        if name != "xfail" or ((run := fields.get("run")) and run.truth is False):
            return Skip("skip", written, target, condition)
        # Anything but a literal False may make it strict.
        strict = fields["strict"].truth is not False if "strict" in fields else None
        return Skip("xfail", written, target, condition, strict=strict)
    if library in ("unittest", "unittest.case"):
        if name == "skip":
            return Skip("skip", written, target)
        if name in _UNITTEST_CONDITIONS and mark.args:
            return Skip("skip", written, target, mark.args[0], _UNITTEST_CONDITIONS[name])
    return None


def _skip_call(scope: Function, target: Declaration) -> Skip | None:
    """A skip in the scope's own body that no earlier check or way out comes before."""
    for step in scope.body.steps:
        if (call := _called(step)) and _SKIP_WORDS.search(call.text) and _skips(call):
            return Skip("skip", call, target)
        if step.checks or (
            step.blocks and any(s.checks or s.kind == "return" for s in step.walk())
        ):
            break
    return None


def _called(step: Step) -> Expr | None:
    value = step.value if step.kind in ("expression", "raise", "return") else None
    return value if value and (value.shape == "call" or step.kind == "raise") else None


def _skips(call: Expr) -> bool:
    origin = (call.origin or "").removesuffix("()")
    return origin in _SKIP_CALLS or call.method == "skipTest"


def _rows(mark: Expr) -> list[Row]:
    if mark.shape != "call":
        return []
    origin = mark.base.origin
    if origin == "pytest.mark.parametrize":
        values = mark.args[1] if len(mark.args) > 1 else mark.fields.get("argvalues")
    else:
        values = mark.args[0] if origin in _TABLES and mark.args else None
    if values is None or (table := values.resolved()).shape not in ("list", "tuple"):
        return []
    return [Row(item.node, _row_values(item)) for item in table.parts]


def _row_values(item: Expr) -> list[Expr]:
    if item.method == "param" and item.base.origin == "pytest.param":
        return [*item.args, *(value for key, value in item.fields.items() if key != "id")]
    return item.parts if item.shape == "tuple" and len(item.parts) > 1 else [item]
