"""Finds the tests and suites of a JavaScript file."""

from __future__ import annotations

import re

from spirolo.languages.javascript import marks
from spirolo.languages.javascript.declarers import (
    GLOBALS,
    Declarer,
    declarer_of,
    forwarded_by,
    passes_on_its_parameters,
)
from spirolo.languages.javascript.statements import Chain
from spirolo.model.declarations import Declaration
from spirolo.model.expressions import Expr, brief
from spirolo.model.patterns import lazy_regex
from spirolo.model.source import SourceFile
from spirolo.model.statements import Function

_ESCAPE = lazy_regex(r"\\(u\{[0-9a-fA-F]{1,5}\}|u[0-9a-fA-F]{4}|x[0-9a-fA-F]{2}|.)", re.DOTALL)
_ESCAPED = {"n": "\n", "t": "\t", "r": "\r", "0": "\0", "\n": ""}
_HOOKS = frozenset({"before", "beforeAll", "beforeEach"})


def read_declarations(file: SourceFile, chains: list[Chain]) -> None:
    taking_callbacks = {f.passed_to_node.id for f in file.functions if f.passed_to_node}
    by_function: dict[Function, Declaration] = {file.module: file.root_suite}
    open_declarations = [file.root_suite]
    may_have_subtests = file.contains(b"node:test")
    for chain in chains:
        node = chain.node
        if chain.root not in GLOBALS and node.id not in taking_callbacks and chain.last != "skip":
            continue
        call = _without_settings(chain.expr)
        if call.shape != "call":
            continue
        while len(open_declarations) > 1 and open_declarations[-1].node.end_byte <= node.start_byte:
            open_declarations.pop()
        around = open_declarations[-1]
        may_skip = call.method in marks.SKIP_CALLS
        if around.is_test and not may_skip and not may_have_subtests:
            continue
        declarer = declarer_of(call.base)
        if declarer and (declaration := _declare(call, declarer, around)):
            (file.tests if declaration.is_test else file.suites).append(declaration)
            open_declarations.append(declaration)
            if declaration.function:
                by_function[declaration.function] = declaration
            marks.read_declared(file, declaration, declarer, call)
        elif may_skip and (target := _governed(chain.step.function, by_function)):
            marks.read_call(file, target, declarer, call)


def _without_settings(call: Expr) -> Expr:
    """Mocha lets `.timeout(5000)` follow a declaration."""
    while call.method in ("timeout", "retries", "slow") and (inner := call.receiver):
        call = inner
    return call


def _governed(function: Function, by_function: dict[Function, Declaration]) -> Declaration | None:
    """The declaration that a skip in this function switches off."""
    hook = function.passed_to
    if function not in by_function and hook and hook.method in _HOOKS and function.parent:
        function = function.parent
    return by_function.get(function)


def _declare(call: Expr, declarer: Declarer, around: Declaration) -> Declaration | None:
    args = call.args
    if declarer.role == "module" or declarer.awaits_arguments or not args:
        return None
    title, *rest = args
    if not declarer.origin.startswith("node:test|") and _is_in_a_test(around):
        return None
    if not _is_declaration(title, rest, declarer):
        return None
    if title.shape == "name" and passes_on_its_parameters(call) and _is_a_named_wrapper(call):
        return None
    body = _last_callback(args)
    is_test = declarer.role == "test"
    if declarer.is_presumed and body and _declares_tests(body):
        is_test = False
    text = _title(title)
    name = f"{around.name} > {text}" if around.name else text
    declaration = Declaration(text, name, call.node, title.node, call.step, body, around, is_test)
    declaration.declarer, declaration.is_presumed = declarer.origin, declarer.is_presumed
    declaration.modifiers = [call.base] + [arg for arg in rest if arg.shape != "function"]
    return declaration


def _is_in_a_test(declaration: Declaration) -> bool:
    while not declaration.is_test and declaration.suite:
        declaration = declaration.suite
    return declaration.is_test


def _is_declaration(title: Expr, rest: list[Expr], declarer: Declarer) -> bool:
    is_titled = title.shape in ("string", "template")
    has_body = "function" in [arg.shape for arg in rest]
    if declarer.is_presumed:
        return is_titled and has_body
    if declarer.has("skip", "fixme", "fail"):
        # Playwright's `test.skip(condition, reason)` declares nothing.
        return is_titled or has_body or any(arg.function for arg in rest)
    return is_titled or bool(rest) or title.shape == "function"


def _last_callback(args: list[Expr]) -> Function | None:
    for arg in reversed(args):
        if arg.shape == "function" and (function := arg.function):
            return function
    return None


def _is_a_named_wrapper(call: Expr) -> bool:
    """The calls of the wrapper that this call stands in are the declarations."""
    function = call.step.function
    return function.node.type != "method_definition" and forwarded_by(function) is not None


def _declares_tests(function: Function) -> bool:
    for inner in function.descendants():
        for call in inner.bare_values():
            if call.shape == "call" and call.chain()[-1].name in GLOBALS:
                declarer = declarer_of(call.base)
                if declarer and not declarer.is_presumed:
                    return True
    return False


def _title(title: Expr) -> str:
    """A title that is built at run time keeps its source text."""
    if title.shape == "function":
        return (title.function and title.function.name) or "<anonymous>"
    if title.shape == "binary":
        pieces = title.operands("binary")
        if all(piece.shape == "string" for piece in pieces):
            return "".join(map(_title, pieces))
    if title.shape not in ("string", "template"):
        return "${" + brief(title.text) + "}"
    text = title.text[1:-1]
    if "\\" not in text:
        return text
    text = _ESCAPE.sub(_unescape, text)
    # Escapes spell a character beyond the basic plane as two surrogates.
    return text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")


def _unescape(match: re.Match[str]) -> str:
    code = match[1]
    return chr(int(code[1:].strip("{}"), 16)) if len(code) > 1 else _ESCAPED.get(code, code)
