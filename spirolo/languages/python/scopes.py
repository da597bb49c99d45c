"""Python's names: which are bound where. A scope is read when it is first asked about."""

from __future__ import annotations

from collections.abc import Iterator

from tree_sitter import Node

from spirolo.languages.python.expressions import own_origin
from spirolo.languages.trees import children, field, text
from spirolo.model.patterns import lazy_regex
from spirolo.model.statements import Binding, Function, Step

STAR = "*"
_WALRUS = lazy_regex(rb"\b(\w+)\s*:=")
_NOT_BINDING = frozenset({"attribute", "subscript"})


def lookup(name: str, step: Step) -> Binding | None:
    function: Function | None = step.function
    while function:
        # A method does not see the names of its class's body.
        if function.kind != "class" or function is step.function:
            binding = (function.body.bindings or bindings(function)).get(name)
            if binding:
                return binding
        function = function.step.function if function.step else None
    return None


def bindings(function: Function) -> dict[str, Binding]:
    """The names that a scope binds. A star import is listed as `*module`."""
    scope = function.body.bindings
    if scope is None:
        scope = function.body.bindings = {}
        for binding in _declared(function):
            if earlier := scope.get(binding.name):
                binding.writes += earlier.writes
            scope[binding.name] = binding
        _apply_outer_declarations(function, scope)
    return scope


def parameter_names(function: Function) -> list[str]:
    names = []
    for node in function.parameters.named_children if function.parameters else ():
        while node.type != "identifier" and (inner := node.named_children):
            node = inner[0]
        if node.type == "identifier":
            names.append(text(node))
    return names


def _declared(function: Function) -> Iterator[Binding]:
    for position, name in enumerate(parameter_names(function)):
        is_self = position == 0 and name in ("self", "cls")
        owner = function.parent if is_self else None
        origin = own_origin(owner) if owner and owner.kind == "class" else None
        yield Binding(name, "parameter", origin=origin)
    defined = {child.step: child for child in function.children}
    for step in function.steps:
        kind = step.kind
        if kind == "assign":
            yield from _assigned(step)
        elif kind == "import":
            yield from _imported(step)
        elif child := defined.get(step) if kind == "define" else None:
            yield Binding(child.name, "definition", step, function=child)
        elif step.blocks:
            yield from _bound_by_header(step)
    if function.kind == "function" and b":=" in (code := function.node.text or b""):
        for name in _WALRUS.findall(code):
            yield Binding(name.decode(), "value")


def _assigned(step: Step) -> Iterator[Binding]:
    node = step.heads[0]
    is_plain = node.type == "assignment"
    targets = []
    value: Node | None = node
    while value and value.type in ("assignment", "augmented_assignment"):
        targets.append(field(value, "left"))
        value = value.child_by_field_name("right")
    for target in targets if value else ():
        if target.type == "identifier":
            yield Binding(text(target), "value", step, value if is_plain else None)
        else:
            yield from _unpacked(target, step)


def _bound_by_header(step: Step) -> Iterator[Binding]:
    if step.kind == "loop" and (target := step.node.child_by_field_name("left")):
        yield from _unpacked(target, step)
    elif step.kind == "with":
        for head in step.heads:
            item = children(head)[0] if head.type == "parenthesized_expression" else head
            if item.type == "as_pattern":
                yield from _unpacked(field(item, "alias"), step)
    for block in step.blocks:
        if block.caught_as:
            yield Binding(block.caught_as, "value", step)
        elif step.kind == "switch":
            for pattern in block.node.named_children:
                if pattern.type == "case_pattern":
                    yield from _unpacked(pattern, step)


def _unpacked(target: Node, step: Step) -> Iterator[Binding]:
    pending = [target]
    while pending:
        node = pending.pop()
        if node.type == "identifier":
            yield Binding(text(node), "value", step)
        elif node.type not in _NOT_BINDING:
            pending += node.named_children


def _imported(step: Step) -> Iterator[Binding]:
    node = step.node
    prefix = ""
    if module := node.child_by_field_name("module_name"):
        source = "".join(text(module).split())
        prefix = source if source.endswith(".") else source + "."
        if any(part.type == "wildcard_import" for part in node.named_children):
            yield Binding(STAR + source, "import", step, origin=source)
    for item in node.children_by_field_name("name"):
        if item.type == "aliased_import":
            name, imported = text(field(item, "alias")), text(field(item, "name"))
        else:
            name = imported = text(item).partition(".")[0]
        yield Binding(name, "import", step, origin=prefix + imported)


def _apply_outer_declarations(function: Function, scope: dict[str, Binding]) -> None:
    """A name that an inner scope declares `global` or `nonlocal` may be written there."""
    keyword = b"global" if function.kind == "module" else b"nonlocal"
    if not function.file.contains(keyword + b" "):
        return
    for inner in function.descendants():
        for step in inner.steps:
            if step.kind == "other" and step.node.type == f"{keyword.decode()}_statement":
                for name in map(text, step.heads):
                    if name in scope:
                        scope[name].writes += 1
