"""Follows the statements of a configuration module, and its imports, to what it exports."""

from __future__ import annotations

import posixpath
from collections.abc import Mapping
from contextlib import suppress
from itertools import islice
from typing import Protocol

from tree_sitter import Node

from spirolo.languages.javascript import config_library as library
from spirolo.languages.javascript.config_expressions import MAX_STEPS, Expressions, TooComplexError
from spirolo.languages.javascript.config_reuse import Environment, Exports, Kept, Store
from spirolo.languages.javascript.config_scopes import Closure, Import, Scope
from spirolo.languages.javascript.config_values import (
    COMPUTED,
    ROOT,
    Record,
    Unknown,
    as_list,
    assigned,
    either,
    is_exact,
    truth,
    unwrapped,
)
from spirolo.languages.trees import children, field, text

_DECLARATIONS = ("lexical_declaration", "variable_declaration")
_MAY_RUN = (
    "for_statement", "while_statement", "do_statement", "switch_statement", "switch_body",
    "switch_case", "switch_default", "try_statement", "catch_clause", "finally_clause",
    "labeled_statement",
)  # fmt: skip
_MAX_DEPTH = 20


class Modules(Protocol):
    def tree(self, path: str) -> Node | None:
        """None if the file cannot be read. JSON is given as a CommonJS module."""

    def resolve(self, specifier: str, importer: str) -> str | None: ...


class Evaluation(Expressions):
    """One load of a configuration. Its modules may change each other, so loads share no value."""

    def __init__(
        self,
        modules: Modules,
        environment: Environment,
        constants: Mapping[str, object],
        store: Store,
    ) -> None:
        """Evaluations with the same constants may share a `store`."""
        super().__init__(environment)
        self._modules = modules
        self._constants = constants
        self._store = store
        self._returned: list[list[object]] = [[]]
        self._requested: list[str] = []
        self.loaded: Exports = {}

    def exported(self, path: str, arguments: list[object]) -> object:
        """The default export. A function is called, as is one in an exported list."""
        try:
            value = self.settled(_default_of(self._load(path)), arguments)
            if isinstance(value, list):
                return [self.settled(item, arguments) for item in value]
        except (TooComplexError, RecursionError):
            return COMPUTED
        return value

    def known(self, value: object) -> object:
        found = self._constants.get(value.origin, value) if isinstance(value, Unknown) else value
        return list(found) if isinstance(found, list) else found

    def require(self, specifier: str, importer: str) -> object:
        if path := self._modules.resolve(specifier, importer):
            return self._load(path)
        return COMPUTED if specifier.startswith(".") else Unknown(library.module_name(specifier))

    def locate(self, specifier: str, importer: str) -> object:
        if path := self._modules.resolve(specifier, importer):
            return f"{ROOT}/{path}"
        return COMPUTED if specifier.startswith(".") else specifier

    def _load(self, path: str) -> object:
        self._requested.append(path)
        if path not in self.loaded:
            alike = self._store.setdefault((path, len(self._returned)), [])
            if not self._environment.is_as_given:
                self._run_module(path)
            elif kept := next(filter(self._may_reuse, alike), None):
                self.loaded |= kept.replay(self._environment)
                self._requested += kept.exports
                self._steps += kept.steps
            elif kept := self._run_and_keep(path):
                alike.append(kept)
        return self.loaded[path]()

    def _may_reuse(self, kept: Kept) -> bool:
        """A run would give the same."""
        return (
            kept.holds_in(self._environment)
            and self.loaded.keys().isdisjoint(kept.exports)
            and self._steps + kept.steps <= MAX_STEPS
        )

    def _run_and_keep(self, path: str) -> Kept | None:
        """Nothing is kept if it uses a module that was loaded, and maybe changed, before it."""
        environment, returned = self._environment, self._returned[-1]
        steps, returns, asked = self._steps, len(returned), len(environment.asked)
        requested, loaded = len(self._requested), len(self.loaded)
        self._run_module(path)
        own = dict(islice(self.loaded.items(), loaded, None))
        is_alone = own.keys() >= {*self._requested[requested:]} and returns == len(returned)
        if is_alone and not environment.is_used_whole:
            with suppress(RecursionError):
                return Kept.of(own, environment, asked, self._steps - steps)
        return None

    def _run_module(self, path: str) -> None:
        self.loaded[path] = lambda: COMPUTED
        if (tree := self._modules.tree(path)) is None:
            return
        scope, exports, file = Scope(path), Record(), f"{ROOT}/{path}"
        module = Record({"exports": exports})
        scope.names = {"module": module, "exports": exports}
        scope.names |= {"__filename": file, "__dirname": posixpath.dirname(file)}
        before, self.is_certain = self.is_certain, True
        self._run_all(children(tree), scope)
        self.is_certain = before
        exported = module.get("exports")
        self.loaded[path] = lambda: exported

    def run_function(self, closure: Closure, arguments: list[object]) -> object:
        if len(self._returned) > _MAX_DEPTH:
            raise TooComplexError
        node, scope = closure.node, Scope(closure.scope.path, closure.scope)
        if single := node.child_by_field_name("parameter"):
            self._bind(single, arguments[0] if arguments else None, scope)
        else:
            self._bind_each(children(field(node, "parameters")), arguments, scope)
        body = field(node, "body")
        self._returned.append(returned := [])
        with self.perhaps(is_certain=True):
            if body.type != "statement_block":
                returned.append(self.value(body, scope))
            elif not self._run(body, scope):
                returned.append(None)
        self._returned.pop()
        result = returned[0] if returned else COMPUTED
        for other in returned[1:]:
            result = either(result, other)
        return result

    def _run_all(self, statements: list[Node], scope: Scope) -> bool:
        for statement in statements:
            declared = statement.child_by_field_name("declaration") or statement
            if declared.type == "function_declaration":
                scope.names[text(field(declared, "name"))] = Closure(declared, scope)
            elif statement.type == "import_statement":
                self._import(statement, scope)
        for statement in statements:
            returns = len(self._returned[-1])
            if self._run(statement, scope):
                return True
            if len(self._returned[-1]) > returns:
                self.is_certain = False
        return False

    def _run(self, node: Node, scope: Scope) -> bool:
        """Whether the statement is sure to leave its function."""
        match node.type:
            case "expression_statement":
                for expression in children(node):
                    self.value(expression, scope)
            case "export_statement":
                self._export(node, scope)
            case "statement_block" | "else_clause":
                return self._run_all(children(node), Scope(scope.path, scope))
            case "return_statement":
                values = [self.value(child, scope) for child in children(node)]
                self._returned[-1].append(values[0] if values else None)
                return True
            case "throw_statement":
                return True
            case "break_statement" | "continue_statement":
                self.is_certain = False
            case "if_statement":
                return self._branch(node, scope)
            case "for_in_statement":
                self._loop(node, scope)
            case kind if kind in _DECLARATIONS:
                self._declare(node, scope)
            case kind if kind in _MAY_RUN:
                with self.perhaps():
                    for child in children(node):
                        self._run(child, scope)
            case "update_expression" | "augmented_assignment_expression":
                self.value(node, scope)
        return False

    def _branch(self, node: Node, scope: Scope) -> bool:
        holds = truth(self.value(field(node, "condition"), scope))
        branches = [node.child_by_field_name(name) for name in ("consequence", "alternative")]
        if holds is not None:
            taken = branches[not holds]
            return taken is not None and self._run(taken, scope)
        with self.perhaps():
            leaves = [branch is not None and self._run(branch, scope) for branch in branches]
        return all(leaves)

    def _loop(self, node: Node, scope: Scope) -> None:
        source, body = self.value(field(node, "right"), scope), field(node, "body")
        is_of = text(field(node, "operator")) == "of"
        may_jump = any(word in text(body) for word in ("break", "continue", "return"))
        for item in list(as_list(source)) if is_of else [COMPUTED]:
            inner = Scope(scope.path, scope)
            self._bind(field(node, "left"), unwrapped(item), inner)
            with self.perhaps(is_exact([item]) and not may_jump):
                self._run(body, inner)

    def _declare(self, node: Node, scope: Scope) -> None:
        for declarator in children(node):
            given = declarator.child_by_field_name("value")
            self._bind(field(declarator, "name"), given and self.value(given, scope), scope)

    def _bind(self, pattern: Node, value: object, scope: Scope) -> None:
        match pattern.type:
            case "identifier" | "shorthand_property_identifier_pattern":
                scope.names[text(pattern)] = value
            case "required_parameter" | "optional_parameter":
                if value is None and (default := pattern.child_by_field_name("value")):
                    value = self.value(default, scope)
                self._bind(field(pattern, "pattern"), value, scope)
            case "assignment_pattern" | "object_assignment_pattern":
                if value is None:
                    value = self.value(field(pattern, "right"), scope)
                self._bind(field(pattern, "left"), value, scope)
            case "rest_pattern":
                self._bind(children(pattern)[0], value, scope)
            case "array_pattern":
                has_holes = text(pattern).count(",") >= len(children(pattern))
                is_known = isinstance(value, list) and is_exact(value) and not has_holes
                unknown: list[object] = [COMPUTED] * len(children(pattern))
                self._bind_each(children(pattern), as_list(value) if is_known else unknown, scope)
            case "object_pattern":
                self._bind_keys(pattern, value, scope)

    def _bind_each(self, patterns: list[Node], values: list[object], scope: Scope) -> None:
        for index, pattern in enumerate(patterns):
            rest = values[index:]
            is_rest = text(pattern).startswith("...")
            self._bind(pattern, rest if is_rest else next(iter(rest), None), scope)

    def _bind_keys(self, pattern: Node, value: object, scope: Scope) -> None:
        has_rest = any(entry.type == "rest_pattern" for entry in children(pattern))
        rest = assigned(value if has_rest else None)
        for entry in children(pattern):
            if entry.type == "rest_pattern":
                self._bind(entry, rest, scope)
                continue
            name = entry.child_by_field_name("key") or entry.child_by_field_name("left") or entry
            key = self.key(name, scope)
            rest.values.pop(str(key), None)
            self._bind(entry.child_by_field_name("value") or entry, self.member(value, key), scope)

    def _import(self, node: Node, scope: Scope) -> None:
        clauses = children(node)
        holder = clauses[0] if clauses[0].type == "import_require_clause" else node
        specifier = text(field(holder, "source"))[1:-1]
        for part in children(clauses[0]):
            if part.type == "named_imports":
                names = [_renaming(each) for each in children(part)]
            elif part.type == "namespace_import":
                names = [("*", text(children(part)[0]))]
            else:
                names = [("default", text(part))] if part.type == "identifier" else []
            for name, local in names:
                scope.names[local] = Import(specifier, name, scope.path)

    def imported(self, name: Import) -> object:
        module = self.require(name.specifier, name.importer)
        if name.name == "default":
            return _default_of(module)
        value = module if name.name == "*" else self.member(module, name.name)
        # It is a class, an enum or something else that is not followed.
        return COMPUTED if value is None else value

    def _export(self, node: Node, scope: Scope) -> None:
        exports = scope.names.get("exports")
        if not isinstance(exports, Record):
            return
        words = {child.type for child in node.children}
        declared, source = (node.child_by_field_name(name) for name in ("declaration", "source"))
        if "default" in words or "=" in words:
            exports.values["default"] = self.value(children(node)[-1], scope)
        elif declared:
            self._run(declared, scope)
            holders = children(declared) if declared.type in _DECLARATIONS else [declared]
            for name in (text(field(holder, "name")) for holder in holders):
                exports.values[name] = scope.names.get(name, COMPUTED)
        elif "*" in words and source:
            others = assigned(self.require(text(source)[1:-1], scope.path))
            others.values.pop("default", None)
            exports.values = others.values | exports.values
        for clause in (child for child in children(node) if child.type == "export_clause"):
            for entry in children(clause):
                name, public = _renaming(entry)
                exports.values[public] = (
                    self.imported(Import(text(source)[1:-1], name, scope.path))
                    if source
                    else self.value(field(entry, "name"), scope)
                )


def _renaming(specifier: Node) -> tuple[str, str]:
    name = field(specifier, "name")
    return text(name), text(specifier.child_by_field_name("alias") or name)


def _default_of(module: object) -> object:
    return module.values.get("default", module) if isinstance(module, Record) else module
