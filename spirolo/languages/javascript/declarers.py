"""Works out whether an expression is a runner's `it` or `describe`, and with which modifiers."""

from __future__ import annotations

from typing import Literal

from msgspec import Struct
from msgspec.structs import replace

from spirolo.languages.javascript.scopes import parameters
from spirolo.languages.trees import text
from spirolo.model.expressions import Expr
from spirolo.model.runners import RUNNER_MODULES
from spirolo.model.statements import Binding, Function

Role = Literal["test", "suite", "module"]
GLOBALS: dict[str, tuple[Role, str | None]] = {
    **dict.fromkeys(("it", "test", "specify"), ("test", None)),
    **dict.fromkeys(("describe", "context", "suite"), ("suite", None)),
    **dict.fromkeys(("xit", "xtest", "xspecify"), ("test", "skip")),
    **dict.fromkeys(("xdescribe", "xcontext"), ("suite", "skip")),
    "fit": ("test", "only"),
    "fdescribe": ("suite", "only"),
}
_FLAGS = frozenset(
    {
        "only", "skip", "todo", "fixme", "fail", "fails", "failing", "concurrent", "sequential",
        "serial", "parallel", "shuffle",
    }
)  # fmt: skip
# These take arguments of their own, and give back a declarer.
_FACTORIES = frozenset({"each", "for", "skipIf", "runIf", "extend", "override"})
_DEPTH_LIMIT = 16
_WRAPPER_STEPS = 8


class Modifier(Struct, frozen=True):
    name: str
    call: Expr | None = None


class Declarer(Struct, frozen=True):
    role: Role
    origin: str
    modifiers: tuple[Modifier, ...] = ()
    is_presumed: bool = False
    """An import from the project under some other name: the linker has to confirm it."""

    @property
    def awaits_arguments(self) -> bool:
        last = self.modifiers[-1] if self.modifiers else None
        return last is not None and last.name in _FACTORIES and not last.call

    def has(self, *names: str) -> bool:
        """One of these modifiers."""
        return bool(self.modifiers) and any(modifier.name in names for modifier in self.modifiers)


_GLOBAL_SCOPE = Declarer("module", "|")


def declarer_of(expr: Expr, depth: int = 0) -> Declarer | None:
    if depth > _DEPTH_LIMIT:
        return None
    if expr.shape == "name":
        return _named(expr, depth + 1)
    if expr.shape == "member":
        return _member(declarer_of(expr.base, depth + 1), expr.name)
    if expr.shape == "call":
        return _called(expr, depth + 1)
    if expr.shape == "ternary":
        return _either(expr.parts[1:], depth + 1)
    if expr.shape == "function":
        wrapper = expr.function
        return forwarded_by(wrapper, depth + 1) if wrapper else None
    return declarer_of(expr.base, depth + 1) if expr.shape in ("index", "await") else None


def forwarded_by(function: Function, depth: int = 0) -> Declarer | None:
    """A wrapper that hands its title and body straight to `it` is itself an `it`."""
    if function.passed_to_node or len(function.steps) > _WRAPPER_STEPS:
        return None
    callees = [call.base for call in function.bare_values() if passes_on_its_parameters(call)]
    return _either(callees, depth + 1)


def passes_on_its_parameters(call: Expr) -> bool:
    """It has no callback of its own, and starts with two parameters of its function, or all."""
    function = call.step.function
    if call.shape != "call" or function.passed_to_node or not function.parameters:
        return False
    args = call.args
    if any(arg.shape == "function" for arg in args):
        return False
    given = [arg.text for arg in args[:2]]
    taken = [text(node) for node in parameters(function)[:2]]
    return given == taken and (len(given) == 2 or "".join(given).startswith("..."))


def _named(name: Expr, depth: int) -> Declarer | None:
    binding = name.binding
    if binding is None:
        return _member(_GLOBAL_SCOPE, name.name)
    declarer: Declarer | None
    if binding.function and binding.writes == 1:
        return forwarded_by(binding.function, depth)
    if binding.kind == "import":
        declarer = _module(binding.origin or "")
    elif binding.writes == 1 and (value := binding.value):
        declarer = declarer_of(value, depth)
    else:
        return _test_context(binding, name)
    for key in binding.path:
        declarer = _member(declarer, key)
    if declarer and declarer.is_presumed and name.name in ("it", "test", "describe"):
        return replace(declarer, role=GLOBALS[name.name][0], is_presumed=False)
    return declarer


def _test_context(binding: Binding, name: Expr) -> Declarer | None:
    """`node:test` hands each test a context, whose `test` declares a subtest."""
    is_context = binding.kind == "parameter" and binding.path == ("0",)
    if is_context and name.step.function.file.contains(b"node:test"):
        return Declarer("module", "node:test|context.")
    return None


def _module(module: str) -> Declarer:
    # `node:test` and its like are themselves the test function.
    role: Role = "test" if module in ("node:test", "tape", "ava") else "module"
    return Declarer(role, f"{module}|")


def _member(base: Declarer | None, name: str) -> Declarer | None:
    if base is None:
        return None
    if base.role != "module":
        if name in _FLAGS or name in _FACTORIES:
            return replace(base, modifiers=(*base.modifiers, Modifier(name)))
        if name in ("describe", "suite", "it", "test"):
            return replace(base, role=GLOBALS[name][0])
        return base if name == "default" else None
    module = base.origin.rpartition("|")[0]
    is_foreign = bool(module) and module not in RUNNER_MODULES
    if name in GLOBALS and not (is_foreign and name not in ("it", "test", "describe")):
        if base.origin.endswith("context.") and name != "test":
            return None
        role, flag = GLOBALS[name]
        return Declarer(role, base.origin + name, (Modifier(flag),) if flag else ())
    if name == "default" and module in ("@playwright/test", "mocha"):
        return Declarer("test", f"{module}|test") if "playwright" in module else base
    return Declarer("test", base.origin + name, is_presumed=True) if is_foreign else None


def _called(call: Expr, depth: int) -> Declarer | None:
    callee = call.base
    if callee.name in ("require", "import") and call.args and (module := call.args[0].string):
        return _module(module)
    if callee.name == "mergeTests" and call.args:
        return declarer_of(call.args[0], depth)
    if function := callee.function:
        return _either(_returned(function), depth)
    declarer = declarer_of(callee, depth)
    if declarer is None or not declarer.awaits_arguments:
        return None
    *earlier, last = declarer.modifiers
    return replace(declarer, modifiers=(*earlier, Modifier(last.name, call)))


def _returned(function: Function) -> list[Expr]:
    return [value for step in function.steps if step.kind == "return" and (value := step.value)]


def _either(choices: list[Expr], depth: int) -> Declarer | None:
    """`condition ? it : it.skip` declares a test whose skip is conditional."""
    for choice in choices:
        declarer = declarer_of(choice, depth)
        if declarer and not declarer.is_presumed and declarer.role != "module":
            kept = tuple(m for m in declarer.modifiers if m.name in _FACTORIES)
            return replace(declarer, modifiers=kept)
    return None
