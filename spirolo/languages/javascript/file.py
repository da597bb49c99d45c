"""A parsed JavaScript or TypeScript file."""

from __future__ import annotations

from tree_sitter import Node

from spirolo.languages import trees
from spirolo.languages.javascript import grammar, normal_form, scopes
from spirolo.languages.javascript.checks import read_checks
from spirolo.languages.javascript.declarations import read_declarations
from spirolo.languages.javascript.expressions import expression
from spirolo.languages.javascript.statements import Reader
from spirolo.languages.javascript.summary import summarize
from spirolo.model.patterns import lazy_regex
from spirolo.model.records import ScanOptions, Summary
from spirolo.model.source import SourceFile


class JavaScriptFile(SourceFile):
    language = "javascript"
    comment_start = lazy_regex(rb"/[/*]")
    expression = staticmethod(expression)
    lookup = staticmethod(scopes.lookup)
    parameter_names = staticmethod(scopes.parameter_names)

    def __init__(self, raw: bytes, path: str, options: ScanOptions) -> None:
        super().__init__(*grammar.parse(raw, path), options)
        outline = not (options.is_test_file or options.is_test_support)
        self._chains = Reader(self, outline=outline).read_module()
        read_checks(self, self._chains)
        if options.is_test_file:
            read_declarations(self, self._chains)

    def normal_form(self, node: Node) -> bytes:
        return trees.normal_form(node, normal_form.expand)

    def summary(self) -> Summary:
        return summarize(self, self._chains)
