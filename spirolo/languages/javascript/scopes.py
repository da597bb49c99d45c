"""JavaScript's names: which are bound where."""

from __future__ import annotations

from collections.abc import Iterator

from tree_sitter import Node

from spirolo.languages.trees import children, field, text
from spirolo.model.statements import Binding, Block, Function, Step

_NAMES = frozenset({"identifier", "shorthand_property_identifier_pattern", "undefined"})
# Stands in a path for a step that no origin can follow: an index, a rest or a default.
OPAQUE = "?"


def lookup(name: str, step: Step) -> Binding | None:
    block = step.block
    while True:
        if block.bindings and (binding := block.bindings.get(name)):
            return binding
        around = block.owner or block.function.step
        if around is None:
            return None
        block = around.block


def declare(block: Block, binding: Binding) -> None:
    if block.bindings is None:
        block.bindings = {}
    if earlier := block.bindings.get(binding.name):
        binding.writes += earlier.writes
    block.bindings[binding.name] = binding


def declare_variables(declaration: Node, step: Step) -> None:
    block = step.function.body if declaration.type == "variable_declaration" else step.block
    for declarator in step.heads:
        value = declarator.child_by_field_name("value")
        for name, path in pattern_names(field(declarator, "name")):
            binding = Binding(name, "value", step, None if OPAQUE in path else value, path)
            binding.writes = 1 if value else 0
            declare(block, binding)


def declare_parameters(function: Function) -> None:
    for position, parameter in enumerate(parameters(function)):
        for name, path in pattern_names(parameter):
            declare(function.body, Binding(name, "parameter", path=(str(position), *path)))


def declare_imports(step: Step) -> None:
    for clause in step.node.named_children:
        holder = clause if clause.type == "import_require_clause" else step.node
        source = holder.child_by_field_name("source")
        if source is None or clause.type not in ("import_clause", "import_require_clause"):
            continue
        module = text(source)[1:-1]
        for name, path in _imported_names(clause):
            declare(step.block, Binding(name, "import", step, path=path, origin=module))


def record_write(target: Node, value: Node | None, step: Step) -> None:
    """A name that is declared bare and assigned once, as in a hook, has that one value."""
    for name, path in pattern_names(target):
        if binding := lookup(name, step):
            binding.writes += 1
            if binding.writes == 1 and OPAQUE not in path:
                binding.step, binding.value_node, binding.path = step, value, path


def parameters(function: Function) -> list[Node]:
    node = function.parameters
    if node is None:
        return []
    listed = children(node) if node.type == "formal_parameters" else [node]
    if not listed:
        return []
    patterns = [item.child_by_field_name("pattern") or item for item in listed]
    return [pattern for pattern in patterns if pattern.type != "this"]


def parameter_names(function: Function) -> list[str]:
    return [text(node) if node.type == "identifier" else "" for node in parameters(function)]


def pattern_names(pattern: Node) -> Iterator[tuple[str, tuple[str, ...]]]:
    """Each name that a pattern binds, with the keys that lead to it."""
    pending: list[tuple[Node, tuple[str, ...]]] = [(pattern, ())]
    while pending:
        node, path = pending.pop()
        kind = node.type
        if kind in _NAMES:
            name = text(node)
            yield name, (path if kind == "identifier" else (*path, name))
        elif kind == "pair_pattern":
            pending.append((field(node, "value"), (*path, text(field(node, "key")))))
        elif kind in ("assignment_pattern", "object_assignment_pattern"):
            pending.append((field(node, "left"), (*path, OPAQUE)))
        elif kind in ("object_pattern", "parenthesized_expression", "non_null_expression"):
            pending += [(child, path) for child in node.named_children]
        elif kind in ("array_pattern", "rest_pattern"):
            pending += [(child, (*path, OPAQUE)) for child in node.named_children]


def _imported_names(clause: Node) -> Iterator[tuple[str, tuple[str, ...]]]:
    for part in clause.named_children:
        if part.type == "identifier":
            yield text(part), (("default",) if clause.type == "import_clause" else ())
        elif part.type == "namespace_import":
            yield text(part.children[-1]), ()
        elif part.type == "named_imports":
            for specifier in children(part):
                imported = field(specifier, "name")
                yield text(specifier.child_by_field_name("alias") or imported), (text(imported),)
