"""Evaluates the expressions of a configuration module. Nothing of the project is run."""

from __future__ import annotations

import posixpath
import re
from abc import ABC, abstractmethod
from collections.abc import Iterator
from contextlib import contextmanager

from tree_sitter import Node

from spirolo.languages.javascript import config_library as library
from spirolo.languages.javascript.config_reuse import Environment
from spirolo.languages.javascript.config_scopes import Closure, Import, Scope
from spirolo.languages.javascript.config_values import (
    COMPUTED,
    ROOT,
    Record,
    Regex,
    Unknown,
    as_list,
    assigned,
    either,
    is_exact,
    optional,
    truth,
    unwrapped,
)
from spirolo.languages.trees import children, field, text
from spirolo.model.patterns import lazy_regex

_FUNCTIONS = (
    "arrow_function", "function_expression", "function_declaration", "method_definition",
)  # fmt: skip
_WRAPPERS = (
    "parenthesized_expression", "as_expression", "satisfies_expression", "non_null_expression",
    "await_expression",
)  # fmt: skip
_CONSTANTS = {"true": True, "false": False, "null": None, "undefined": None}
_ESCAPES = {"n": "\n", "t": "\t", "r": "\r", "b": "\b", "\n": ""}
_REORDERS = ("sort", "reverse")
_REMOVES = ("pop", "shift", "splice", "fill")
_ONLY_READS = lazy_regex(r"console\.|JSON\.|Object\.|assert")
MAX_STEPS = 50_000
_MAX_LENGTH = 10_000


class TooComplexError(Exception):
    pass


class Expressions(ABC):
    def __init__(self, environment: Environment) -> None:
        self._environment = environment
        self._steps = 0
        self.is_certain = True
        """The code at hand runs whatever the unknown values are."""

    @abstractmethod
    def run_function(self, closure: Closure, arguments: list[object]) -> object: ...

    @abstractmethod
    def require(self, specifier: str, importer: str) -> object: ...

    @abstractmethod
    def imported(self, name: Import) -> object: ...

    @abstractmethod
    def locate(self, specifier: str, importer: str) -> object: ...

    @abstractmethod
    def known(self, value: object) -> object:
        """The value of an outside name, if the caller has stated it."""

    @contextmanager
    def perhaps(self, is_certain: bool = False) -> Iterator[None]:
        """For code that may or may not run. What it assigns is merged with the old value."""
        before, self.is_certain = self.is_certain, self.is_certain and is_certain
        try:
            yield
        finally:
            self.is_certain = before

    def value(self, node: Node, scope: Scope) -> object:
        self._steps += 1
        if self._steps > MAX_STEPS:
            raise TooComplexError
        value = self._value(node, scope)
        if isinstance(value, str | list) and len(value) > _MAX_LENGTH:
            return COMPUTED
        return value

    def _value(self, node: Node, scope: Scope) -> object:
        match node.type:
            case "string" | "template_string":
                return self._text(node, scope)
            case "identifier" | "shorthand_property_identifier":
                return self._named(text(node), scope)
            case "object":
                return self._record(node, scope)
            case "array":
                return self._items(node, scope)
            case "member_expression" | "subscript_expression":
                owner = self.value(field(node, "object"), scope)
                return self.member(owner, self._accessed(node, scope))
            case "call_expression" | "new_expression":
                return self._call(node, scope)
            case "number":
                return float(text(node)) if re.fullmatch(r"\d+(\.\d+)?", text(node)) else COMPUTED
            case "regex":
                return Regex(*text(node)[1:].rsplit("/", 1))
            case "meta_property":
                file = f"{ROOT}/{scope.path}"
                names = {"url": library.FILE_URL + file, "dirname": posixpath.dirname(file)}
                return Record({**names, "filename": file}, is_open=True)
            case "ternary_expression":
                return self._choice(node, scope)
            case "binary_expression":
                return self._binary(node, scope)
            case "unary_expression":
                return self._unary(node, scope)
            case "assignment_expression":
                value = self.value(field(node, "right"), scope)
                self._assign(field(node, "left"), value, scope)
                return value
            case "augmented_assignment_expression" | "update_expression":
                self._assign(children(node)[0], COMPUTED, scope)
            case "type_assertion" | "sequence_expression":
                return [self.value(child, scope) for child in children(node)][-1]
            case kind if kind in _WRAPPERS and children(node):
                return self.value(children(node)[0], scope)
            case kind if kind in _FUNCTIONS:
                return Closure(node, scope)
        return _CONSTANTS.get(node.type, COMPUTED)

    def _text(self, node: Node, scope: Scope) -> object:
        parts: list[object] = []
        for part in node.named_children:
            if part.type == "template_substitution":
                parts += [self.value(inner, scope) for inner in children(part)]
            elif part.type == "escape_sequence":
                escaped = text(part)[1:]
                parts.append(_ESCAPES.get(escaped, escaped) if len(escaped) == 1 else COMPUTED)
            else:
                parts.append(text(part))
        return _joined(parts)

    def _named(self, name: str, scope: Scope) -> object:
        value = scope.holder(name).names.get(name, Unknown(name))
        return self.imported(value) if isinstance(value, Import) else value

    def _record(self, node: Node, scope: Scope) -> Record:
        record = Record()
        for entry in children(node):
            if entry.type == "spread_element":
                self._spread(children(entry)[0], record, scope)
                continue
            is_pair = entry.type == "pair"
            name = field(entry, "key") if is_pair else entry.child_by_field_name("name") or entry
            key = self.key(name, scope)
            if isinstance(key, str):
                value = self.value(field(entry, "value") if is_pair else entry, scope)
                record.put(key, value, scope.place(entry))
            else:
                record.forget()
        return record

    def _spread(self, node: Node, record: Record, scope: Scope) -> None:
        """`...(a && { b })` and `...(a ? { b } : {})` leave the other keys known."""
        while node.type in _WRAPPERS and children(node):
            node = children(node)[0]
        if node.type == "ternary_expression":
            condition = field(node, "condition")
            branches = [field(node, "consequence"), field(node, "alternative")]
        elif node.type == "binary_expression" and text(field(node, "operator")) == "&&":
            condition, branches = field(node, "left"), [field(node, "right")]
        else:
            record.spread(self.value(node, scope))
            return
        holds = truth(self.value(condition, scope))
        outcomes = [assigned(record), assigned(record)]
        for branch, outcome in zip(branches, outcomes, strict=False):
            with self.perhaps():
                self._spread(branch, outcome, scope)
        record.spread(either(*outcomes) if holds is None else outcomes[not holds])

    def key(self, node: Node, scope: Scope) -> object:
        if node.type == "computed_property_name":
            return self.value(children(node)[0], scope)
        return self.value(node, scope) if node.type == "string" else text(node)

    def _accessed(self, node: Node, scope: Scope) -> object:
        index = node.child_by_field_name("index")
        return self.value(index, scope) if index else text(field(node, "property"))

    def _items(self, node: Node, scope: Scope) -> list[object]:
        items: list[object] = []
        for item in children(node):
            if item.type == "spread_element":
                items += as_list(self.value(children(item)[0], scope))
            else:
                items.append(self.value(item, scope))
        return items

    def member(self, owner: object, key: object) -> object:
        match owner, key:
            case Record() as record, str(name):
                return record.get(name)
            case Unknown("process"), "env":
                return self._environment
            case Unknown(origin), str(name) if origin:
                is_module = name == "default"
                return owner if is_module else self.known(library.outside(f"{origin}.{name}"))
            case list(items), "length" if is_exact(items):
                return float(len(items))
            case list(items), float(index) if is_exact(items[: int(index) + 1]):
                return items[int(index)] if index < len(items) else None
            case str(url), "pathname" | "href":
                return url if key == "href" else url.removeprefix(library.FILE_URL)
            case Regex(source), "source":
                return source
            case None, _:
                return None
        return COMPUTED

    def _choice(self, node: Node, scope: Scope) -> object:
        holds = truth(self.value(field(node, "condition"), scope))
        branches = field(node, "consequence"), field(node, "alternative")
        if holds is not None:
            return self.value(branches[not holds], scope)
        with self.perhaps():
            return either(*(self.value(branch, scope) for branch in branches))

    def _binary(self, node: Node, scope: Scope) -> object:
        operator, left = text(field(node, "operator")), self.value(field(node, "left"), scope)
        holds = truth(left)
        stops_early = {"&&": not holds, "||": holds, "??": left is not None}.get(operator)
        if holds is not None and stops_early:
            return left
        with self.perhaps(holds is not None):
            right = self.value(field(node, "right"), scope)
        if holds is None or truth(right) is None:
            return COMPUTED
        if operator in ("&&", "||", "??"):
            return right
        if operator in ("===", "!==") or (operator in ("==", "!=") and type(left) is type(right)):
            return (left == right) == operator.startswith("=")
        return _joined([left, right]) if operator == "+" and isinstance(left, str) else COMPUTED

    def _unary(self, node: Node, scope: Scope) -> object:
        operator, operand = text(field(node, "operator")), field(node, "argument")
        if operator == "delete":
            self._assign(operand, None, scope)
            return True
        holds = truth(self.value(operand, scope))
        return not holds if operator == "!" and holds is not None else COMPUTED

    def _assign(self, target: Node, value: object, scope: Scope) -> None:
        if target.type == "identifier":
            name = text(target)
            scope.holder(name).names[name] = self._updated(self._named(name, scope), value)
        elif target.type in ("member_expression", "subscript_expression"):
            owner, key = self.value(field(target, "object"), scope), self._accessed(target, scope)
            if isinstance(owner, Record) and isinstance(key, str):
                owner.put(key, self._updated(owner.get(key), value), scope.place(target))
            else:
                _forget(owner)
        else:
            for name in re.findall(r"[\w$]+", text(target)):
                scope.holder(name).names[name] = COMPUTED

    def _updated(self, old: object, new: object) -> object:
        return new if self.is_certain else either(old, new)

    def _call(self, node: Node, scope: Scope) -> object:
        callee = node.child_by_field_name("function") or field(node, "constructor")
        given = node.child_by_field_name("arguments")
        if given is None or given.type != "arguments":
            is_raw = given and text(callee) == "String.raw" and "${" not in text(given)
            return text(given)[1:-1] if given and is_raw else COMPUTED
        arguments = self._items(given, scope)
        if callee.type == "member_expression":
            owner, method = self.value(field(callee, "object"), scope), field(callee, "property")
            if isinstance(owner, str):
                return library.call_on_text(owner, text(method), arguments)
            if isinstance(owner, list):
                return self._call_on_list(owner, text(method), arguments)
            function = self.member(owner, text(method))
        else:
            function = Unknown("require") if callee.type == "import" else self.value(callee, scope)
        match function, arguments:
            case Unknown("require" | "module.createRequire()"), [str(specifier), *_]:
                return self.require(specifier, scope.path)
            case Unknown("require.resolve" | "module.createRequire().resolve"), [str(specifier)]:
                return self.locate(specifier, scope.path)
            case Unknown("Object.assign"), [Record() as target, *sources] if not self.is_certain:
                if children(given)[0].type != "object":
                    target.spread(either(target, assigned(target, *sources)))
                    return target
        result = self.invoke(function, arguments)
        if isinstance(function, Unknown) and isinstance(result, Unknown):
            self._hand_over(function, arguments, node)
        return result

    def _hand_over(self, function: Unknown, arguments: list[object], call: Node) -> None:
        """Unknown code may call what it gets. Called for its effect, it may change that too."""
        is_statement = call.parent is not None and call.parent.type == "expression_statement"
        for argument in arguments:
            if isinstance(argument, Closure):
                with self.perhaps():
                    self.run_function(argument, [COMPUTED] * 3)
            elif is_statement and not _ONLY_READS.match(function.origin):
                _forget(argument)

    def _call_on_list(self, items: list[object], method: str, arguments: list[object]) -> object:
        if method in ("push", "unshift"):
            added = arguments if self.is_certain else [optional(item) for item in arguments]
            at = len(items) if method == "push" else 0
            items[at:at] = added
        elif method in _REMOVES:
            _forget(items)
        elif method in _REORDERS:
            return items
        return library.call_on_list(items, method, arguments, self._invoke_on_item)

    def _invoke_on_item(self, function: object, arguments: list[object]) -> object:
        item, *rest = arguments
        with self.perhaps(is_exact([item])):
            return self.invoke(function, [unwrapped(item), *rest])

    def invoke(self, function: object, arguments: list[object]) -> object:
        if isinstance(function, Closure):
            return self.run_function(function, arguments)
        if isinstance(function, Unknown) and function.origin:
            folder = self._environment.folder
            return library.call_outside(function.origin, arguments, folder, self.settled)
        # A wrapper such as next/jest gives a function, for which its result stands.
        return function if isinstance(function, Record) else COMPUTED

    def settled(self, value: object, arguments: list[object]) -> object:
        """A configuration may be a function that gives one."""
        return self.run_function(value, arguments) if isinstance(value, Closure) else value


def _joined(parts: list[object]) -> object:
    texts = [f"{part:g}" if isinstance(part, float) else part for part in parts]
    return "".join(map(str, texts)) if all(isinstance(t, str) for t in texts) else COMPUTED


def _forget(value: object) -> None:
    if isinstance(value, Record):
        value.forget()
    elif isinstance(value, list):
        value[:] = [*map(optional, value), COMPUTED]
