"""Builds the statement tree of a Python file, in one walk that enters no expression."""

from __future__ import annotations

from tree_sitter import Node

from spirolo.languages.trees import children, field, named_children, text
from spirolo.model.source import SourceFile
from spirolo.model.statements import Block, BlockRole, Function, Step, StepKind

_KINDS: dict[str, StepKind] = {
    "expression_statement": "expression",
    "assert_statement": "assert",
    "return_statement": "return",
    "raise_statement": "raise",
    "break_statement": "jump",
    "continue_statement": "jump",
    "pass_statement": "pass",
    "import_statement": "import",
    "import_from_statement": "import",
    "future_import_statement": "import",
    "function_definition": "define",
    "class_definition": "define",
    "decorated_definition": "define",
    "if_statement": "if",
    "for_statement": "loop",
    "while_statement": "loop",
    "try_statement": "try",
    "with_statement": "with",
    "match_statement": "switch",
    # The grammar reads `type(mock).name = value` as a type alias.
    "type_alias_statement": "assign",
    "delete_statement": "other",
    "global_statement": "other",
    "nonlocal_statement": "other",
    "print_statement": "other",
    "ERROR": "block",
}
_CLAUSES: dict[str, BlockRole] = {
    "elif_clause": "branch",
    "else_clause": "else",
    "except_clause": "handler",
    "finally_clause": "finally",
}


def read_module(file: SourceFile, *, outline: bool) -> None:
    """An outline leaves out the bodies of functions."""
    _fill(file.module.body, file.root, outline)


def _fill(block: Block, container: Node, outline: bool) -> None:
    function, steps = block.function, block.steps
    for node in named_children(container):
        kind = _KINDS.get(node.type)
        if kind is None:
            continue
        step = Step(kind, node, block, function, len(steps))
        if kind == "expression":
            heads = step.heads = named_children(node)
            head_type = heads[0].type
            if head_type in ("assignment", "augmented_assignment"):
                step.kind = "assign"
            elif head_type == "ellipsis":
                step.kind = "pass"
            elif head_type == "string" and not steps and block.owner is None and len(heads) == 1:
                continue  # A docstring.
        steps.append(step)
        function.steps.append(step)
        if kind != "expression":
            _read_parts(step, outline)


def _read_parts(step: Step, outline: bool) -> None:
    node, kind = step.node, step.kind
    if kind in ("assert", "return", "raise", "assign", "other"):
        step.heads = children(node)
    elif kind == "define":
        _define(step, outline)
    elif kind == "with":
        clause = _part_of_type(node, "with_clause")
        step.heads = [field(item, "value") for item in children(clause)]
        step.blocks = [_block("body", field(node, "body"), step, outline)]
    elif kind == "switch":
        step.heads = node.children_by_field_name("subject")
        cases = children(field(node, "body"))
        step.blocks = [_clause("branch", case, step, outline) for case in cases]
    elif kind == "block":
        step.blocks = [_block("body", node, step, outline)]
    elif kind in ("if", "loop", "try"):
        _read_clauses(step, outline)


def _read_clauses(step: Step, outline: bool) -> None:
    node = step.node
    head = node.child_by_field_name("condition") or node.child_by_field_name("right")
    heads = [head] if head else []
    blocks = []
    for part in node.named_children:
        if part.type == "block":
            blocks.append(_block("branch" if step.kind == "if" else "body", part, step, outline))
        elif role := _CLAUSES.get(part.type):
            blocks.append(_clause(role, part, step, outline))
            heads += part.children_by_field_name("condition")
    step.heads, step.blocks = heads, blocks


def _clause(role: BlockRole, clause: Node, step: Step, outline: bool) -> Block:
    block = _block(role, _part_of_type(clause, "block"), step, outline)
    block.node = clause
    if role == "handler":
        _read_caught(block, step)
    return block


def _part_of_type(node: Node, kind: str) -> Node:
    """Broken code may lack it: the node itself stands in."""
    for part in named_children(node):
        if part.type == kind:
            return part
    return node


def _read_caught(handler: Block, step: Step) -> None:
    caught: list[str] = []
    for value in handler.node.children_by_field_name("value"):
        if value.type == "as_pattern":
            handler.caught_as = text(field(value, "alias"))
        types = step.function.file.expression(value, step)
        caught += [t.name or t.text for t in (types.parts if types.shape == "tuple" else [types])]
    handler.caught = tuple(caught)


def _block(role: BlockRole, node: Node, step: Step, outline: bool) -> Block:
    block = Block(role, node, step, step.function)
    _fill(block, node, outline)
    return block


def _define(step: Step, outline: bool) -> None:
    node, parent = step.node, step.function
    if node.type == "decorated_definition":
        marks = [part for part in named_children(node) if part.type == "decorator"]
        step.heads = [expression for mark in marks for expression in children(mark)[:1]]
        node = field(node, "definition")
    is_class = node.type == "class_definition"
    name = text(field(node, "name"))
    function = Function(parent.file, "class" if is_class else "function", name, node, step)
    function.decorator_nodes = step.heads
    parent.children.append(function)
    parent.file.functions.append(function)
    body = function.body.node = field(node, "body")
    if not is_class:
        function.is_async = parent.file.source.startswith(b"async", node.start_byte)
        function.parameters = node.child_by_field_name("parameters")
        if outline:
            return
    _fill(function.body, body, outline)
