"""What a file does with the name that holds a mock."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import Literal

from spirolo.model.expressions import Expr
from spirolo.model.patterns import lazy_regex
from spirolo.model.source import SourceFile
from spirolo.model.statements import Function, Step
from spirolo.rules.mocking import Mock, unconfigured
from spirolo.rules.places import scope_of, step_at, word_offsets

Use = Literal["set-up", "stop", "denial", "other"]
"""`denial` is a check that the mock was not called. With `other`, it may reach any code."""

# All that may stand before the name on its line, in any use but `other`.
_LEAD = lazy_regex(
    rb"\s*(|expect\(|assert (not )?|self\.assert(False|Equal)\(|(let|var) |(#|//).*"
    rb"|[\w.]*(add\w*Cleanup|addfinalizer)\()(self\.)?"
)
_DENIAL = lazy_regex(
    rb"""
    @(\.\w+)*\.assert_not_(called|awaited)\(\)
    | assert(not@(\.\w+)*\.called | @(\.\w+)*\.(call_count==0|calledisFalse))
    | self\.assert(False\(@(\.\w+)*\.called | Equal\(@(\.\w+)*\.call_count,0)\)
    | expect\(@\)\.(
        not\.to(HaveBeen|Be)Called(With\([^@]*|\()\) | to(HaveBeen|Be)CalledTimes\(0\)
        | to\.(not\.have|have\.not)\.been\.called
    );?
    | expect\(@\.(called\)\.to\.be\.false | notCalled\)\.to\.be\.true);?
    """,
    re.VERBOSE,
)
_STOP = lazy_regex(rb"@\.stop\(\)|[\w.]*(add\w*Cleanup|addfinalizer)\(@\.stop\)")
_DECLARATION = lazy_regex(rb"(let|var)@(:[^=]*)?;?")
_WHOLE_SELF = lazy_regex(rb"[(\[,=:]\s*self\s*[,)\]}\n]")
_SIGNATURE_OR_SUPER = lazy_regex(rb"def \w+\(\s*self|super\(\w+, self|\.(setUp|tearDown)\(self")
_BY_REFLECTION = (b"locals()", b"vars(", b"eval(", b"exec(", b"_getframe(", b"currentframe(")


def uses_of_handle(mock: Mock, handle: str) -> set[Use]:
    """Beside the assignment itself. A `self.name` is looked for in the whole file."""
    step = mock.call.step
    file = step.function.file
    if cls := owning_class(step, handle):
        found = uses(handle, file.module, step)
        return {"other"} if "other" in found or _exposes_its_attributes(cls) else found
    binding = file.lookup(handle, step)
    if binding is None or file.source.startswith(b"export", step.node.start_byte):
        return {"other"}
    scope = scope_of(binding, step)
    is_importable = file.language == "python" and scope.kind != "function"
    return {"other"} if is_importable else uses(handle, scope, step)


def owning_class(step: Step, handle: str) -> Function | None:
    """The class that `self.name` or `cls.name` belongs to."""
    owner, _, name = handle.partition(".")
    cls = step.function.parent
    is_member = owner in ("self", "cls") and name.isidentifier()
    return cls if is_member and cls and cls.kind == "class" else None


def _exposes_its_attributes(cls: Function) -> bool:
    """The class hands its instance on, or the file reads attributes by reflection."""
    if cls.file.contains(b"getattr(self", b"vars(self", b"self.__dict__"):
        return True
    code = _SIGNATURE_OR_SUPER.sub(b"", cls.file.code(*cls.node.byte_range))
    return _WHOLE_SELF.search(code) is not None


def may_be_meant_to_raise(step: Step) -> bool:
    """It stands under `raises`, so that making or setting up the mock is what is tested."""
    owners = (block.owner for block in step.enclosing_blocks() if block.owner)
    return any(owner.kind == "with" and owner.checks for owner in owners)


def uses(handle: str, scope: Function, maker: Step | None = None) -> set[Use]:
    """It stops at the first `other`."""
    found: set[Use] = set()
    for use in _uses(handle, scope, maker):
        if use == "other":
            return {use}
        found.add(use)
    file, body = scope.file, scope.body.node
    if any(file.source.find(word, body.start_byte, body.end_byte) >= 0 for word in _BY_REFLECTION):
        return {"other"}
    return found


def configured_by(step: Step) -> Expr | None:
    """The `mock.a` of `mock.a.b = 1` or of `mock.a.mockReturnValue(1)`."""
    value = step.value if len(step.heads) == 1 else None
    if value and step.kind == "assign" and value.shape == "assign":
        target = value.parts[0]
        return target.base if target.shape in ("member", "index") else None
    if value and step.kind == "expression" and (mock := unconfigured(value)) is not value:
        return mock
    return None


def _uses(handle: str, scope: Function, maker: Step | None) -> Iterator[Use]:
    source, body = scope.file.source, scope.body.node
    word = handle.rpartition(".")[2].encode()
    own = source.find(word, maker.node.start_byte) if maker else -1
    if maker and maker.kind == "with":
        own = source.rfind(word, maker.node.start_byte, maker.blocks[0].node.start_byte)
    pending = []
    # Most mocks are plainly used, which their lines show without a look at the tree.
    for offset in word_offsets(source, word, body.start_byte, body.end_byte):
        if offset != own and ("." in handle or not _is_a_label(scope.file, offset, len(word))):
            if not _LEAD.fullmatch(source, source.rfind(b"\n", 0, offset) + 1, offset):
                yield "other"
            pending.append(offset)
    for offset in pending:
        node = scope.file.root.descendant_for_byte_range(offset, offset + 1)
        if not (node and node.type == "comment"):
            step = step_at(scope.file, offset)
            yield _use(handle, step, offset + len(word)) if step else "other"


def _is_a_label(file: SourceFile, offset: int, length: int) -> bool:
    """The word is an attribute, a key or a keyword, which only shares the variable's name."""
    source, end = file.source, offset + length
    if source.endswith(b".", 0, offset):
        return not source.endswith(b"...", 0, offset)
    if not source.startswith((b":", b"="), end):
        return False
    node = file.root.descendant_for_byte_range(offset, end)
    around = node.parent if node else None
    is_keyword = around is not None and around.type == "keyword_argument"
    return is_keyword or (node is not None and node.type == "property_identifier")


def _use(handle: str, step: Step, end: int) -> Use:
    """The use of the name that ends at this byte."""
    file = step.function.file
    start = end - len(handle.encode())
    if start < step.node.start_byte or not file.source.startswith(handle.encode(), start):
        return "other"
    before, after = file.code(step.node.start_byte, start), file.code(end, step.node.end_byte)
    if not before and (mock := configured_by(step)):
        is_used = any(link.shape == "call" for link in mock.chain()) or may_be_meant_to_raise(step)
        return "other" if is_used else "set-up"
    outline = b"".join((before + b"@" + after).split())
    if _DECLARATION.fullmatch(outline):
        return "set-up"
    if _DENIAL.fullmatch(outline):
        return "denial"
    return "stop" if _STOP.fullmatch(outline) else "other"
