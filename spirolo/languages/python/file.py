"""A parsed Python file."""

from __future__ import annotations

from tree_sitter import Node

from spirolo.languages import trees
from spirolo.languages.python import grammar, normal_form, scopes
from spirolo.languages.python.checks import read_checks
from spirolo.languages.python.declarations import read_declarations
from spirolo.languages.python.expressions import PythonExpr
from spirolo.languages.python.statements import read_module
from spirolo.languages.python.summary import summarize
from spirolo.model.expressions import Expr
from spirolo.model.patterns import lazy_regex
from spirolo.model.records import ScanOptions, Summary
from spirolo.model.source import SourceFile
from spirolo.model.statements import Binding, Function, Step


class PythonFile(SourceFile):
    language = "python"
    comment_start = lazy_regex(rb"#")

    def __init__(self, raw: bytes, options: ScanOptions) -> None:
        super().__init__(*grammar.parse(raw), options)
        # Any module may hold a base class with tests in it.
        outline = not (
            options.is_test_file or options.is_test_support or b"def test" in self.source
        )
        self.module = read_module(self, outline=outline)
        read_checks(self)
        read_declarations(self, options.test_functions)

    def expression(self, node: Node, step: Step) -> Expr:
        return PythonExpr(node, step)

    def lookup(self, name: str, step: Step) -> Binding | None:
        return scopes.lookup(name, step)

    def parameter_names(self, function: Function) -> list[str]:
        return scopes.parameter_names(function)

    def normal_form(self, node: Node) -> bytes:
        return trees.normal_form(node, normal_form.expand)

    def summary(self) -> Summary:
        return summarize(self)
