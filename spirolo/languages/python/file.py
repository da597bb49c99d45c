"""A parsed Python file."""

from __future__ import annotations

from tree_sitter import Node

from spirolo.languages import trees
from spirolo.languages.python import grammar, normal_form, scopes
from spirolo.languages.python.checks import read_checks
from spirolo.languages.python.declarations import read_declarations
from spirolo.languages.python.expressions import expression
from spirolo.languages.python.statements import read_module
from spirolo.languages.python.summary import summarize
from spirolo.model.patterns import lazy_regex
from spirolo.model.records import ScanOptions, Summary
from spirolo.model.source import SourceFile


class PythonFile(SourceFile):
    language = "python"
    comment_start = lazy_regex(rb"#")
    expression = staticmethod(expression)
    lookup = staticmethod(scopes.lookup)
    parameter_names = staticmethod(scopes.parameter_names)

    def __init__(self, raw: bytes, options: ScanOptions) -> None:
        super().__init__(*grammar.parse(raw), options)
        # Any module may hold a base class with tests in it.
        outline = not (
            options.is_test_file or options.is_test_support or b"def test" in self.source
        )
        read_module(self, outline=outline)
        read_checks(self)
        read_declarations(self)

    def normal_form(self, node: Node) -> bytes:
        return trees.normal_form(node, normal_form.expand)

    def summary(self) -> Summary:
        return summarize(self)
