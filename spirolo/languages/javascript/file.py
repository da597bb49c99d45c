"""A parsed JavaScript or TypeScript file."""

from __future__ import annotations

from tree_sitter import Node

from spirolo.languages import trees
from spirolo.languages.javascript import grammar, normal_form, scopes
from spirolo.languages.javascript.checks import read_checks
from spirolo.languages.javascript.declarations import read_declarations
from spirolo.languages.javascript.expressions import JavaScriptExpr
from spirolo.languages.javascript.statements import Reader
from spirolo.languages.javascript.summary import summarize
from spirolo.model.expressions import Expr
from spirolo.model.patterns import lazy_regex
from spirolo.model.records import ScanOptions, Summary
from spirolo.model.source import SourceFile
from spirolo.model.statements import Binding, Function, Step


class JavaScriptFile(SourceFile):
    language = "javascript"
    comment_start = lazy_regex(rb"/[/*]")

    def __init__(self, raw: bytes, path: str, options: ScanOptions) -> None:
        super().__init__(*grammar.parse(raw, path), options)
        reader = Reader(self, outline=not (options.is_test_file or options.is_test_support))
        self.module = reader.read_module()
        self._chains = reader.chains
        read_checks(self, self._chains)
        read_declarations(self, self._chains if options.is_test_file else [])

    def expression(self, node: Node, step: Step) -> Expr:
        return JavaScriptExpr(node, step)

    def lookup(self, name: str, step: Step) -> Binding | None:
        return scopes.lookup(name, step)

    def parameter_names(self, function: Function) -> list[str]:
        patterns = scopes.parameters(function)
        return [trees.text(node) if node.type == "identifier" else "" for node in patterns]

    def normal_form(self, node: Node) -> bytes:
        return trees.normal_form(node, normal_form.expand)

    def summary(self) -> Summary:
        return summarize(self, self._chains)
