"""A file's mocks, patches, spies and module mocks, with their targets."""

from __future__ import annotations

import re
from functools import cached_property
from typing import TYPE_CHECKING, Literal

from spirolo.model.patterns import lazy_regex
from spirolo.model.source import SourceFile, once_a_file
from spirolo.rules.flow import functions_in
from spirolo.rules.places import alias_of, calls_at

if TYPE_CHECKING:
    from spirolo.model.expressions import Expr
    from spirolo.model.statements import Function

MockKind = Literal["bare", "patch", "spy", "module"]
"""A `bare` mock replaces nothing by itself. A `spy` calls the original until told otherwise."""
Library = Literal["mock", "mocker", "monkeypatch", "jest", "vi", "sinon", "node"]

MODULE_ENDING = r"(?:/index)?(?:\.[cm]?[jt]sx?)?"
TIMER_FUNCTION = r"(?:set|clear)(?:Timeout|Interval|Immediate)|\w+AnimationFrame"
"""A stand-in for one of these on a fake clock goes with that clock."""

# Each pattern opens with a literal, which makes the search fast.
_PYTHON_SITES = (
    lazy_regex(rb"patch(?:\.\w+)?(?=\()"),
    lazy_regex(rb"Mock(?=\()"),
    lazy_regex(rb"create_autospec(?=\()"),
    lazy_regex(rb"mock_open(?=\()"),
    lazy_regex(rb"ocker\.(?:spy|\w*stub)(?=\()"),
)
_JAVASCRIPT_SITES = (
    lazy_regex(rb"\.(?:fn|spyOn|mock|doMock|unstable_mockModule|stub|spy|fake|method)(?=[(<])"),
)
_RENAMED = lazy_regex(rb"(?:patch|Mock) as (\w+)")
_BARE = frozenset(
    {
        "Mock", "MagicMock", "AsyncMock", "NonCallableMock", "NonCallableMagicMock",
        "PropertyMock", "create_autospec", "mock_open", "stub", "async_stub",
    }
)  # fmt: skip
_PYTHON_KINDS: dict[str, MockKind] = {
    **dict.fromkeys(_BARE, "bare"),
    **dict.fromkeys(("patch", "patch.object", "patch.dict", "patch.multiple"), "patch"),
    **dict.fromkeys(("setattr", "delattr"), "patch"),
    "spy": "spy",
}
_OF_MOCK = lazy_regex(r"(?:^|\.)mock\.(patch(?:\.\w+)?|\w+)$")
_OF_FIXTURE = lazy_regex(r"(?:self\.)?(?:\w*_)?(mocker|monkeypatch)\.([\w.]+)")
_JEST_KINDS: dict[str, MockKind] = {
    "fn": "bare",
    "spyOn": "spy",
    **dict.fromkeys(("mock", "doMock", "unstable_mockModule"), "module"),
}
_JAVASCRIPT_OWNERS: dict[str | None, Library] = {
    "|jest": "jest",
    "@jest/globals|jest": "jest",
    "node:test|mock": "node",
    **dict.fromkeys(("|vi", "|vitest", "vitest|vi", "vitest|vitest", "vite-plus/test|vi"), "vi"),
    **{
        sinon + sandbox: "sinon"
        for sinon in ("|sinon", "sinon|default")
        for sandbox in ("", ".createSandbox()")
    },
    **dict.fromkeys(("sinon|", "sinon|createSandbox()"), "sinon"),
}
_CONFIGURING = {
    "python": lazy_regex(r"configure_mock|reset_mock"),
    "javascript": lazy_regex(
        r"mock(Return|Resolved|Rejected|Implementation|Name|Clear|Reset)\w*"
        r"|returns(Arg|This)?|resolves|rejects|throws|callsFake|callThrough|withArgs|on\w*Call"
        r"|reset(History|Behavior)?"
    ),
}
_FAKES_EVERY_CALL = lazy_regex(
    r"mock(?:Implementation|(?:Return|Resolved|Rejected)Value|ReturnThis)"
)
_PATCHES_MANY = ("patch.dict", "patch.multiple")


class Mock:
    def __init__(self, kind: MockKind, library: Library, maker: str, call: Expr) -> None:
        self.kind = kind
        self.library = library
        self.maker = maker  # The library's name for it, such as `patch.object` or `spyOn`.
        self.call = call
        self._args = [] if kind == "bare" else call.args

    @property
    def needs_starting(self) -> bool:
        """It does nothing until it is entered, started or used as a decorator."""
        return self.kind == "patch" and self.library == "mock"

    @property
    def owner(self) -> Expr | None:
        """The object whose member it replaces, unless a string names that."""
        has_owner = self.kind != "module" and self._args and not self._is_named_by_string
        return self._args[0] if has_owner else None

    @cached_property
    def target(self) -> str | None:
        """A module mock's specifier, or the origin of what is replaced. None if it is computed."""
        args = self._args
        if not args:
            return None
        if self.kind == "module":
            named = args[0].args[0] if args[0].method == "import" and args[0].args else args[0]
            return named.string
        if self._is_named_by_string:
            return args[0].resolved().string
        owner = args[0].origin
        if self.maker in _PATCHES_MANY:
            return owner
        member = self.member
        return f"{owner}.{member}".replace("|.", "|") if owner and member else None

    @property
    def member(self) -> str | None:
        """The one name that it replaces."""
        args = self._args
        if not args or self.kind == "module" or self.maker in _PATCHES_MANY:
            return None
        if self._is_named_by_string:
            return (args[0].resolved().string or "").rpartition(".")[2] or None
        return args[1].resolved().string if len(args) > 1 else None

    @cached_property
    def replacement(self) -> Expr | None:
        """The value or factory that stands in, where the library does not make one."""
        args = self._args
        if not args:
            return None
        position = 1 if self.kind == "module" or self._is_named_by_string else 2
        return args[position] if len(args) > position else self.call.fields.get("new")

    @property
    def decorated(self) -> Function | None:
        step = self.call.step
        if step.kind != "define" or self.call.node not in step.heads:
            return None
        return next(iter(functions_in(step)), None)

    @cached_property
    def handle(self) -> str | None:
        """The name or `self.name` that is assigned its value, or that `with` binds."""
        step, node = self.call.step, self.call.node
        if step.kind == "with":
            return alias_of(self.call)
        for value in step.values if step.kind == "assign" else ():
            parts = value.parts if value.shape == "assign" else []
            if len(parts) > 1 and unconfigured(parts[-1]).node == node:
                return parts[0].text
        return None

    @property
    def parameter(self) -> str | None:
        """The parameter in which a decorated function gets the mock."""
        function = self.decorated
        if function is None or not self._is_passed():
            return None
        start, names = self.call.node.start_byte, function.parameter_names
        below = (mock_made_by(d) for d in function.decorators if d.node.start_byte > start)
        position = sum(1 for mock in below if mock and mock._is_passed())
        position += names[:1] in (["self"], ["cls"])
        return names[position] if position < len(names) else None

    def _is_passed(self) -> bool:
        return self.maker in ("patch", "patch.object") and self.replacement is None

    @property
    def _is_named_by_string(self) -> bool:
        return self.maker == "patch" or self._args[0].resolved().shape in ("string", "template")


@once_a_file
def mocks_in(file: SourceFile) -> list[Mock]:
    """In source order."""
    return list(filter(None, map(mock_made_by, calls_at(file, _sites(file)))))


def mock_made_by(call: Expr) -> Mock | None:
    if call.shape != "call":
        return None
    is_python = call.step.function.file.language == "python"
    return _python_mock(call) if is_python else _javascript_mock(call)


def unconfigured(expr: Expr) -> Expr:
    """The `mock` of `mock.mockReturnValue(1).mockName("a")`."""
    configuring = _CONFIGURING[expr.step.function.file.language]
    while configuring.fullmatch(expr.method) and (receiver := expr.receiver):
        expr = receiver
    return expr


def fakes_every_call(call: Expr) -> bool:
    """It gives a Jest or Vitest spy a result that lasts until the spy is reset or restored."""
    return _FAKES_EVERY_CALL.fullmatch(call.method) is not None


def module_stem(specifier: str) -> str:
    """The same for each way to spell one module."""
    return re.sub(f"^node:|{MODULE_ENDING}$", "", specifier)


def _sites(file: SourceFile) -> list[int]:
    """Where a name ends that may make a mock."""
    source = file.source
    if file.language == "python" and not file.contains(b"mock", b"monkeypatch"):
        return []
    sites = _PYTHON_SITES if file.language == "python" else _JAVASCRIPT_SITES
    ends = {match.end() for site in sites for match in site.finditer(source)}
    if file.language == "python" and file.contains(b"patch as ", b"Mock as "):
        for name in set(_RENAMED.findall(source)):
            ends.update(match.end() for match in re.finditer(name + rb"(\.\w+)?(?=\()", source))
    return sorted(ends)


def _python_mock(call: Expr) -> Mock | None:
    callee = call.base
    library: Library = "mock"
    if match := _OF_MOCK.search(callee.origin or ""):
        maker = match[1]
    elif match := _OF_FIXTURE.fullmatch(callee.text):
        library, maker = "mocker" if match[1] == "mocker" else "monkeypatch", match[2]
    else:
        return None
    kind = _PYTHON_KINDS.get(maker)
    return Mock(kind, library, maker, call) if kind else None


def _javascript_mock(call: Expr) -> Mock | None:
    receiver = call.receiver
    library = _JAVASCRIPT_OWNERS.get(receiver.origin) if receiver else None
    if library is None:
        return None
    maker = call.method
    kind: MockKind | None = None
    if library in ("jest", "vi"):
        kind = _JEST_KINDS.get(maker)
    elif maker in ("fn", "fake") or (maker in ("stub", "spy") and not call.args):
        kind = "bare"
    elif maker in ("stub", "spy", "method"):
        kind = "patch" if maker == "stub" else "spy"
    return Mock(kind, library, maker, call) if kind else None
