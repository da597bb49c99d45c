"""Which modules a Python file loads, from a search of the text. Nothing is parsed."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from spirolo.model.patterns import lazy_regex
from spirolo.project.files import Files, folders_above
from spirolo.project.python_imports import PythonImports

_PROSE = lazy_regex(
    r'''\#[^\n]*|(?<![fF])(?:"""[^"]*(?:"(?!"")[^"]*)*"""|\'\'\'.*?\'\'\')'''
    r'''|(""".*?"""|"[^"\n\\]*(?:\\.[^"\n\\]*)*"|'[^'\n\\]*(?:\\.[^'\n\\]*)*')''',
    re.DOTALL,
)
_IMPORT = lazy_regex(
    r"\n([ \t]*)(?:from[ \t]+([\w.]+)[ \t]+)?import\b[ \t]*(\([^)]*\)|(?:[^\n\\]|\\\n)*)"
)
_FOR_TYPES = lazy_regex(r"\nif (?:\w+\.)?TYPE_CHECKING:.*(?:\n(?:[ \t#].*|(?=\n)))*")
_COMMENT = lazy_regex(r"#.*")
_IMPORTED_NAME = lazy_regex(r"([\w.]+|\*)(?:\s+as\s+(\w+))?")


class Import(NamedTuple):
    module: str
    """Empty for a plain `import`."""
    name: str
    bound_as: str
    line: int
    is_eager: bool
    """It runs whenever the file is loaded: it is in no function or branch."""

    @property
    def dotted(self) -> str:
        joint = "" if not self.module or self.module.endswith(".") else "."
        return self.module + joint + self.name


class PythonLoads:
    def __init__(self, files: Files, imports: PythonImports) -> None:
        self._files = files
        self._resolver = imports
        self._texts: dict[str, str] = {}
        self._codes: dict[str, str] = {}
        self._imports: dict[str, list[Import]] = {}
        self._real_imports: dict[str, list[Import]] = {}
        self._loaded: dict[tuple[str, bool], list[str]] = {}

    def text(self, path: str) -> str:
        if path not in self._texts:
            self._texts[path] = self._files.text(path)
        return self._texts[path]

    def code(self, path: str) -> str:
        """Without imports, comments and docstrings."""
        if path not in self._codes:
            code = _PROSE.sub(r"\1", "\n" + self.text(path))
            self._codes[path] = _IMPORT.sub("\n", code)
        return self._codes[path]

    def imports(self, path: str) -> list[Import]:
        if path not in self._imports:
            self._imports[path] = list(imports_in(self.text(path)))
        return self._imports[path]

    def real_imports(self, path: str) -> list[Import]:
        """Without those that only a type checker follows."""
        if path not in self._real_imports:
            text = _FOR_TYPES.sub(_blanked, self.text(path))
            self._real_imports[path] = list(imports_in(text))
        return self._real_imports[path]

    def closure(self, roots: Iterable[str], *, eager: bool) -> Iterator[str]:
        """The roots and the project files that they may load, or surely do. Nearest first."""
        queue = list(dict.fromkeys(roots))
        seen = set(queue)
        for path in queue:
            yield path
            fresh = [module for module in self._loaded_by(path, eager) if module not in seen]
            seen.update(fresh)
            queue += fresh

    def _loaded_by(self, path: str, eager: bool) -> list[str]:
        if (path, eager) not in self._loaded:
            names = (item.dotted for item in self.real_imports(path) if item.is_eager or not eager)
            modules = [found[0] for name in names if (found := self._resolver.split(name, path))]
            packages = [
                package for module in {*modules, path} for package in self._packages(module)
            ]
            self._loaded[path, eager] = list(dict.fromkeys([*modules, *sorted(packages)]))
        return self._loaded[path, eager]

    def _packages(self, module: str) -> Iterator[str]:
        for folder in folders_above(module):
            if folder + "__init__.py" not in self._files:
                return
            yield folder + "__init__.py"


def _blanked(block: re.Match[str]) -> str:
    return "\n" * block[0].count("\n")


def imports_in(text: str) -> Iterator[Import]:
    text = "\n" + text
    line, counted = 0, 0
    start = 0
    # Finding the keyword first is much faster than trying each line.
    while (keyword := text.find("import", start)) >= 0:
        match = _IMPORT.match(text, text.rfind("\n", 0, keyword))
        start = max(keyword + 1, match.end() if match else 0)
        if match is None:
            continue
        line += text.count("\n", counted, match.start() + 1)
        counted = match.start() + 1
        for name, alias in _IMPORTED_NAME.findall(_COMMENT.sub("", match[3])):
            yield Import(match[2] or "", name, alias or name, line, not match[1])
