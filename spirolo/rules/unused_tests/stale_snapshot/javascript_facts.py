"""The names that a JavaScript file's tests can have, and the calls that may declare more."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import TYPE_CHECKING

from msgspec import Struct

from spirolo.model.patterns import lazy_regex
from spirolo.model.questions import THIS_FILE
from spirolo.model.runners import RUNNER_MODULES
from spirolo.rules import flow
from spirolo.rules.unused_tests.stale_snapshot.facts import HOLE, JOINT, MANY, Call, Facts, Owner
from spirolo.rules.unused_tests.stale_snapshot.javascript_counts import Counts

if TYPE_CHECKING:
    from spirolo.model.declarations import Declaration
    from spirolo.model.expressions import Expr
    from spirolo.model.source import SourceFile
    from spirolo.model.statements import Block, Function, Step

_PLACEHOLDER = lazy_regex(r"%[a-zA-Z#$%]|\$[\w.$#]+")
_ODD_PERCENT = lazy_regex(r"%(?![sdifjoOp#$])")
# Runners, and versions of one, differ in how they store these.
_UNSURE_TEXT = lazy_regex(r"[\r\n\ufffd]+")
_ESCAPE = lazy_regex(r"\\(?:u\{\w+\}|u\w{4}|x\w{2}|.)", re.DOTALL)
_ITERATORS = frozenset({"forEach", "map", "flatMap"})
_DECLARES_NOTHING = lazy_regex(
    rb"(?:await )?(?:(?:before|after)(?:Each|All)?|jest|vi|vitest|expect|console|process)[.(]"
)
_NEVER_COUNTED = lazy_regex(rb"[\w.]*\.(?:todo|fails|failing)\b")
_BUILT_IN = frozenset({"Object", "Array", "Date", "Math", "Reflect", "window", "document"})
_PIECE_LIMIT = 32


class _Name(Struct, frozen=True, gc=False):
    pattern: str
    is_repeated: bool = False


def gather(file: SourceFile) -> Facts:
    counts = Counts(file)
    names = _Names(file)
    skipped = {skip.target for skip in file.skips if skip.kind == "skip"}
    has_focus = any(skip.kind == "focus" for skip in file.skips)
    owners = [Owner(HOLE, 1)] if counts.has_keys_of_its_own else []
    for test in file.tests:
        name, line = names.of(test), file.line_of(test.node.start_byte)
        takes = counts.of(test)
        if takes and name.is_repeated:
            takes = dict.fromkeys(takes, MANY)
        may_be_skipped = (
            has_focus
            or bool(skipped and not skipped.isdisjoint(test.lineage()))
            or _NEVER_COUNTED.match(file.source, test.node.start_byte) is not None
        )
        owners.append(Owner(name.pattern, line, takes, may_be_skipped))
        if (loose := names.loosely(test)) is not None:
            owners.append(Owner(loose, line))
    return Facts(owners, list(_calls(file, names)))


class _Names:
    def __init__(self, file: SourceFile) -> None:
        self._file = file
        self._tables = {table.target for table in file.tables}
        self._names = {file.root_suite: _Name("")}
        self._starts: dict[tuple[Block, Declaration], _Name] = {}
        self._wrapped = set(_wrapped(file))

    def of(self, declaration: Declaration) -> _Name:
        if declaration not in self._names:
            assert declaration.suite
            assert declaration.step
            start = self.start_at(declaration.step, declaration.suite)
            is_repeated = start.is_repeated or declaration in self._tables
            self._names[declaration] = _Name(start.pattern + self._title(declaration), is_repeated)
        return self._names[declaration]

    def start_at(self, step: Step, suite: Declaration) -> _Name:
        """What stands before the title of something that this statement declares."""
        key = step.block, suite
        if key not in self._starts:
            self._starts[key] = self._find_start(step, suite)
        return self._starts[key]

    def _find_start(self, step: Step, suite: Declaration) -> _Name:
        outer = self.of(suite)
        pattern, is_repeated = outer.pattern + JOINT if outer.pattern else "", outer.is_repeated
        while step.function is not suite.function and step.function.step:
            call = step.function.passed_to
            if not (call and call.method in _ITERATORS):
                pattern += HOLE  # The function may be called inside any further suites.
            is_repeated, step = True, step.function.step
        return _Name(pattern, is_repeated or bool(step.block.owner and step.is_inside("loop")))

    def loosely(self, test: Declaration) -> str | None:
        """The name, if a wrapper around `it` or `describe` may add to it."""
        if not self._wrapped or self._wrapped.isdisjoint(test.lineage()):
            return None
        pattern = self.of(test).pattern
        if test in self._wrapped:
            pattern = _PLACEHOLDER.sub(HOLE, pattern) + HOLE
        return HOLE + pattern.replace(JOINT, HOLE)

    def _title(self, declaration: Declaration) -> str:
        node = declaration.title_node
        if declaration.is_presumed and not declaration.is_test:
            return HOLE  # It holds tests, but its first argument need not be a title.
        if node.type == "string":
            title = declaration.title
        else:
            assert declaration.step
            title = _fixed_parts(self._file.expression(node, declaration.step))
        if declaration in self._tables:
            # Some versions append a value for each `%` that is no placeholder.
            title = _PLACEHOLDER.sub(HOLE, title) + (HOLE if _ODD_PERCENT.search(title) else "")
        is_plain = title.isascii() and title.isprintable()
        return (title if is_plain else _UNSURE_TEXT.sub(HOLE, title)) or HOLE


def _wrapped(file: SourceFile) -> Iterator[Declaration]:
    """Those that a function of the project or of a package declares, and not the runner's own."""
    known: dict[tuple[Block, bytes], bool] = {}
    for declaration in (*file.suites, *file.tests):
        callee = declaration.modifiers[0]
        key = callee.step.block, file.source[callee.node.start_byte : callee.node.end_byte]
        if key not in known:
            binding = callee.chain()[-1].binding
            known[key] = binding is not None and binding.origin not in RUNNER_MODULES
        if known[key]:
            yield declaration


def _fixed_parts(title: Expr) -> str:
    pieces: list[str] = []
    pending: list[Expr | str] = [title]
    while pending and len(pieces) + len(pending) < _PIECE_LIMIT:
        piece = pending.pop()
        if isinstance(piece, str):
            pieces.append(_ESCAPE.sub(HOLE, piece))
        elif (expr := piece.resolved()).shape == "string":
            pending.append(expr.string or "")
        elif expr.shape == "template":
            pending += reversed(list(_template_pieces(expr)))
        elif expr.shape == "binary" and expr.operator == "+":
            pieces.append("")  # Counts towards the limit, which ends a name defined by itself.
            pending += reversed(expr.parts)
        else:
            pieces.append(HOLE)
    return "".join(pieces) + (HOLE if pending else "")


def _template_pieces(template: Expr) -> Iterator[Expr | str]:
    file = template.step.function.file
    for node in template.node.named_children:
        if node.type != "template_substitution":
            yield file.text(node)
        elif node.named_child_count == 1:
            yield file.expression(node.named_children[0], template.step)
        else:
            yield HOLE


def _calls(file: SourceFile, names: _Names) -> Iterator[Call]:
    pending: list[tuple[Function, Declaration]] = [(file.module, file.root_suite)]
    while pending:
        function, suite = pending.pop()
        inert = set()
        for step in function.steps:
            if declared := file.declared_at.get(step):
                if declared.is_test:
                    inert.add(step)
                elif declared.function is None:
                    start = names.of(declared).pattern
                    yield from (Call(start, o, True) for o in _foreign(declared.modifiers[1:]))
            elif step.kind == "expression" or (step.kind == "return" and function.passed_to_node):
                if step.checks or _DECLARES_NOTHING.match(file.source, step.node.start_byte):
                    inert.add(step)
                else:
                    yield from _calls_in(step, suite, names)
        for child in function.children:
            if child.step and child.step not in inert:
                pending.append((child, file.declared_at.get(child.step, suite)))


def _calls_in(step: Step, suite: Declaration, names: _Names) -> Iterator[Call]:
    call = step.value.unawaited() if step.value else None
    if call is None or call.shape != "call":
        return
    is_iteration = call.method in _ITERATORS
    origins = list(_foreign([call.receiver or call, *call.args] if is_iteration else [call]))
    if not origins:
        return
    callbacks = flow.functions_in(step)
    named = (function for arg in call.args if (function := arg.function))
    has_checks = not is_iteration and any(f.all_checks() for f in (*callbacks, *named))
    start = names.start_at(step, suite).pattern
    yield from (Call(start, origin, has_checks) for origin in origins)


def _foreign(values: list[Expr]) -> Iterator[str]:
    for value in values:
        origin = value.origin or ""
        module, _, name = origin.rpartition("|")
        is_built_in = not module and name.partition(".")[0] in _BUILT_IN
        if origin and module != THIS_FILE and not is_built_in:
            yield origin
