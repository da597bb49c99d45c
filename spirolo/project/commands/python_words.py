"""The words of a command that Python code puts together."""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence
from functools import lru_cache

from msgspec import Struct

from spirolo.model.commands import UNKNOWN
from spirolo.model.expressions import Expr
from spirolo.model.patterns import lazy_regex
from spirolo.project.shell.paths import ROOT

_QUOTED = lazy_regex(r"""\A\w*('''|\"\"\"|['"])(.*)\1\Z""", re.DOTALL)
_PLACEHOLDER = lazy_regex(r"\{([^{}]*)\}|%s")
_EXTENDED = lazy_regex(r"\b(\w++)(?=\.(?:append|extend|insert)\(| \+=| = \[.*\*\1\b)")
_DEPTH_LIMIT = 12


class Words(Struct, frozen=True):
    path: str
    parameters: Mapping[str, list[str]]
    arguments: Sequence[str]
    """The script's own, or those that nox passes on."""

    def text(self, expr: Expr) -> str:
        return " ".join(self.of(expr))

    def of(self, expr: Expr, depth: int = 0) -> list[str]:
        """A string is one word, and a list is many."""
        shape, depth = expr.shape, depth + 1
        if depth > _DEPTH_LIMIT:
            return [UNKNOWN]
        if shape == "name":
            return self._named(expr, depth)
        if (string := expr.string) is not None:
            return [string]
        if shape == "number":
            return [expr.text]
        if shape in ("list", "tuple", "spread"):
            return [word for part in expr.parts for word in self.of(part, depth)]
        if shape == "or":
            return next(filter(None, (self.of(part, depth) for part in expr.parts)), [])
        if shape == "binary" and expr.operator == "+":
            left, right = (self.of(part, depth) for part in expr.parts)
            is_text = any(part.resolved().shape in ("string", "template") for part in expr.parts)
            return ["".join(left + right)] if is_text else left + right
        if expr.origin == "sys.executable":
            return ["python"]
        if expr.name == "posargs" or expr.text == "sys.argv[1:]":
            return list(self.arguments)
        if expr.method == "split" and (whole := next(iter(expr.args), expr.receiver)):
            return " ".join(self.of(whole, depth)).split()
        if expr.method == "join" and expr.receiver and expr.receiver.string == " " and expr.args:
            return [" ".join(self.of(expr.args[0], depth))]
        return [self._filled_in(expr)]

    def _named(self, name: Expr, depth: int) -> list[str]:
        binding = name.binding
        if name.name == "__file__":
            return [f"{ROOT}/{self.path}"]
        if binding is None or binding.kind == "parameter":
            return self.parameters.get(name.name, [UNKNOWN])
        if binding.path or binding.step is None:
            return [UNKNOWN]
        scope = binding.step.function
        if name.name not in _extended_in(scope.file.text(scope.node)):
            value = binding.value if binding.writes == 1 else None
            return self.of(value, depth) if value else [UNKNOWN]
        assigns = re.compile(rf"{re.escape(name.name)}(:[^=]*| )=(?!=)")
        values = (s.value for s in scope.steps if assigns.match(scope.file.text(s.node)))
        first = next((value.parts[-1] for value in values if value and value.parts), None)
        words = [*(self.of(first, depth) if first else ()), UNKNOWN]
        return [" ".join(words)] if first and first.shape in ("string", "template") else words

    def _filled_in(self, expr: Expr) -> str:
        """An f-string, or a string with `%` or `format`."""
        if expr.method == "format" and expr.receiver:
            expr = expr.receiver
        elif expr.shape == "binary" and expr.operator == "%":
            expr = expr.parts[0]
        quoted = _QUOTED.match(expr.text) if expr.shape in ("string", "template") else None
        return _PLACEHOLDER.sub(self._placeholder, quoted[2]) if quoted else UNKNOWN

    def _placeholder(self, match: re.Match[str]) -> str:
        known = {"sys.executable": ["python"], **self.parameters}
        return " ".join(known.get(match[1] or "", [UNKNOWN]))


@lru_cache(maxsize=256)
def _extended_in(code: str) -> frozenset[str]:
    """The names of the lists and strings that it adds to."""
    return frozenset(_EXTENDED.findall(code))
