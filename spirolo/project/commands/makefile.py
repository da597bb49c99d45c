"""Reads a Makefile: its variables, conditionals, includes and rules."""

from __future__ import annotations

import copy
import re
from collections.abc import Callable, Iterator, Mapping
from itertools import takewhile

from msgspec import Struct
from msgspec.structs import replace

from spirolo.model.commands import UNKNOWN
from spirolo.model.patterns import lazy_regex
from spirolo.project.shell.paths import absolute, path_at

_LOGICAL_LINE = lazy_regex(r"(?:[^\n\\]++|\\.)*+\n", re.DOTALL)
_ASSIGNMENT = lazy_regex(
    r"(?:(?:export|override)\s+)*([^\s:=?+!]+)\s*([:?+!]{0,3})=\s*(.*)", re.DOTALL
)
_RULE = lazy_regex(r"([^:=]+?)\s*::?(?!=)([^;]*)(?:;(.*))?", re.DOTALL)
_INCLUDE = lazy_regex(r"[-s]?include\s+(.*)")
_COMMENT = lazy_regex(r"(?<!\\)#.*")
_CONDITIONAL = lazy_regex(r"(else\s+)?if(n?)(eq|def)\b\s*(.*)", re.DOTALL)
_INDENTED_DIRECTIVE = lazy_regex(r"\s+(ifn?(eq|def)\b|endif\b)")
_SIMPLE_REFERENCE = lazy_regex(r"\(\w+\)")
_BRACKETS = {"(": ")", "{": "}"}
_DEPTH_LIMIT = 16
_LENGTH_LIMIT = 100_000


class Line(Struct, frozen=True):
    text: str
    path: str
    number: int


class Target(Struct, frozen=True):
    needs: list[str]
    recipe: list[Line]
    variables: dict[str, str]


class Makefile:
    def __init__(
        self,
        folder: str,
        given: Mapping[str, str],
        environment: Mapping[str, str],
        text_of: Callable[[str], str | None],
    ) -> None:
        self.targets: dict[str, Target] = {}
        home = absolute(folder)
        self.variables = {"MAKE": "make", "CURDIR": home, "SHELL": "sh", ".SHELLFLAGS": "-c"}
        self._environment = environment
        self._defaults: set[str] = set()  # Those that only `?=` has set.
        self._consulted: set[str] = set()
        self._folder = folder
        self._given = given
        self._text_of = text_of
        self._read: set[str] = set()
        self._open = 0
        self._effort = 0

    def read(self, path: str) -> None:
        text = self._text_of(path)
        if text is None or path in self._read:
            return
        self._read.add(path)
        self._open += 1
        current: list[Target] = []
        replaces = False  # A second recipe for a target takes the place of the first.
        for line in self._active(_lines(text, path)):
            if line.text.startswith("\t") and current:
                for target in current:
                    if replaces:
                        target.recipe.clear()
                    target.recipe.append(replace(line, text=line.text[1:]))
                replaces = False
            elif statement := _bare(line.text):
                current = self._statement(statement, line)
                replaces = "::" not in statement and ";" not in statement
        self._open -= 1

    def reused(self, given: Mapping[str, str], environment: Mapping[str, str]) -> Makefile | None:
        """The same rules for another start, if the variables that differ played no part in them."""
        pairs = (given, self._given), (environment, self._environment)
        if any(new.get(name) != old.get(name) for new, old in pairs for name in self._consulted):
            return None
        other = copy.copy(self)
        other._given, other._environment = given, environment
        return other

    def expand(self, text: str, local: Mapping[str, str] = {}, depth: int = 0) -> str:
        if "$" not in text:
            return text
        self._effort = self._effort + 1 if depth else 0
        if depth > _DEPTH_LIMIT or self._effort > _LENGTH_LIMIT // 10:
            return UNKNOWN
        parts, start = [], 0
        while 0 <= (dollar := text.find("$", start)) < len(text) - 1:
            end = _reference_end(text, dollar + 1)
            name = text[dollar + 2 : end - 1] if text[dollar + 1] in _BRACKETS else text[dollar + 1]
            parts += [
                text[start:dollar],
                "$" if name == "$" else self._value(name, local, depth + 1),
            ]
            start = end
        expanded = "".join(parts) + text[start:]
        return expanded if len(expanded) < _LENGTH_LIMIT else UNKNOWN

    def _lookup(self, name: str, local: Mapping[str, str] = {}) -> str | None:
        if self._open:
            self._consulted.add(name)
        is_default = name in self._defaults and name in self._environment
        for layer in (self._given, local, {} if is_default else self.variables, self._environment):
            if name in layer:
                return layer[name]
        return None

    def _value(self, name: str, local: Mapping[str, str], depth: int) -> str:
        function, _, rest = name.partition(" ")
        if not rest:
            name = self.expand(name, local, depth)
            # The environment may set what the Makefile does not.
            value = self._lookup(name, local)
            return UNKNOWN if value is None else self.expand(value, local, depth)
        first, *others = (self.expand(part, local, depth) for part in _arguments(rest))
        if function == "call":
            numbered = {str(number): value for number, value in enumerate(others, 1)}
            return self.expand(f"$({first.strip()})", {**local, **numbered}, depth)
        if function == "if" and others and UNKNOWN not in first:
            return others[0] if first.strip() else "".join(others[1:2])
        if function == "or":
            return next((part for part in (first, *others) if part.strip()), "")
        return {"strip": first.strip(), "info": "", "warning": ""}.get(function, UNKNOWN)

    def _active(self, lines: Iterator[Line]) -> Iterator[Line]:
        """Leaves out the branches that are not taken, and takes in `define` blocks."""
        branches: list[bool | None] = []  # None once an earlier branch was taken.
        for line in lines:
            if line.text.startswith("\t") and not _INDENTED_DIRECTIVE.match(line.text):
                yield from [line] if all(branches) else ()
                continue
            bare = _bare(line.text)
            conditional = _CONDITIONAL.match(bare)
            if conditional and not conditional[1]:
                branches.append(self._holds(*conditional.groups()[1:]))
            elif branches and (conditional or bare == "else"):
                is_open = branches[-1] is False
                branches[-1] = (
                    (not conditional or self._holds(*conditional.groups()[1:])) if is_open else None
                )
            elif branches and bare == "endif":
                branches.pop()
            elif bare.startswith("define "):
                body = takewhile("endef".__ne__, (inner.text.strip() for inner in lines))
                self.variables[bare.split()[1]] = "\n".join(body)
            elif all(branches):
                yield line

    def _holds(self, negation: str, kind: str, operands: str) -> bool:
        if kind == "def":
            return bool(self._lookup(operands)) is not bool(negation)
        sides = _arguments(operands[1:-1]) if operands.startswith("(") else operands.split(None, 1)
        values = {self.expand(side).strip().strip("\"'") for side in sides}
        return (len({value.replace(UNKNOWN, "") for value in values}) == 1) is not bool(negation)

    def _statement(self, statement: str, line: Line) -> list[Target]:
        """Gives the targets that the recipe lines after it belong to."""
        if assignment := _ASSIGNMENT.match(statement):
            self._assign(self.variables, *assignment.groups())
        elif included := _INCLUDE.match(statement):
            for name in self.expand(included[1]).split():
                self.read(path_at(self._folder, name))
        elif rule := _RULE.match(statement):
            names = self.expand(rule[1]).split()
            if ".POSIX" in names:
                self.variables[".SHELLFLAGS"] = "-ec"
            targets = [self.targets.setdefault(name, Target([], [], {})) for name in names]
            for target in targets:
                if own := _ASSIGNMENT.match(rule[2].strip()):
                    target.variables.setdefault(own[1], self._lookup(own[1]) or "")
                    self._assign(target.variables, own[1], own[2].replace("?", ""), own[3])
                else:
                    target.needs.extend(self.expand(rule[2]).replace("|", " ").split())
                    target.recipe.extend([replace(line, text=rule[3])] if rule[3] else [])
            return targets
        return []

    def _assign(self, variables: dict[str, str], name: str, flavour: str, value: str) -> None:
        if flavour == "?" and name in variables:
            return
        if flavour == "?":
            self._defaults.add(name)
        elif flavour == "+":
            before = self._lookup(name, {} if variables is self.variables else variables)
            value = f"{before or ''} {value}".strip()
        elif flavour == "!":
            value = UNKNOWN
        elif flavour.startswith(":"):
            value = self.expand(value).replace("$", "$$")
        if flavour != "?" and variables is self.variables:
            self._defaults.discard(name)
        variables[name] = value


def _lines(text: str, path: str) -> Iterator[Line]:
    number = 1
    for match in _LOGICAL_LINE.finditer(text + "\n\n"):
        yield Line(match[0][:-1], path, number)
        number += match[0].count("\n")


def _bare(line: str) -> str:
    line = line.replace("\\\n", " ")
    return (_COMMENT.sub("", line) if "#" in line else line).strip()


def _reference_end(text: str, start: int) -> int:
    if simple := _SIMPLE_REFERENCE.match(text, start):
        return simple.end()
    opening, depth = text[start], 0
    for index in range(start, len(text)) if opening in _BRACKETS else ():
        depth += (text[index] == opening) - (text[index] == _BRACKETS[opening])
        if depth == 0:
            return index + 1
    return len(text) if opening in _BRACKETS else start + 1


def _arguments(text: str) -> list[str]:
    """Split at the commas outside brackets."""
    parts, depth = [""], 0
    for char in text:
        depth += (char in "({") - (char in ")}")
        if char == "," and depth == 0:
            parts.append("")
        else:
            parts[-1] += char
    return parts
