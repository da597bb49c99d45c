"""Which modules a Python file loads, from a search of the text. Nothing is parsed."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from functools import cache
from itertools import takewhile

from msgspec import Struct

from spirolo.model.patterns import lazy_regex
from spirolo.project.files import Files, folders_above
from spirolo.project.python_imports import PythonImports

# The group holds what is kept: a run of plain code, or a string.
_PROSE = lazy_regex(
    r'''\#[^\n]*|(?<![fF])(?:"""[^"]*(?:"(?!"")[^"]*)*"""|\'\'\'.*?\'\'\')'''
    r'''|([^#"']+|""".*?"""|"[^"\n\\]*(?:\\.[^"\n\\]*)*"|'[^'\n\\]*(?:\\.[^'\n\\]*)*')''',
    re.DOTALL,
)
_IMPORT = lazy_regex(
    r"\n([ \t]*)(?:from[ \t]+([\w.]+)[ \t]+)?import\b[ \t]*(\([^)]*\)|(?:[^\n\\]|\\\n)*)"
)
_FOR_TYPES = lazy_regex(r"\nif (?:\w+\.)?TYPE_CHECKING:.*(?:\n(?:[ \t#].*|(?=\n)))*")
_COMMENT = lazy_regex(r"#.*")
_IMPORTED_NAME = lazy_regex(r"([\w.]+|\*)(?:\s+as\s+(\w+))?")


class Import(Struct, frozen=True, gc=False):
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
        self.text = cache(files.text)
        self.imports = cache(self._imports)
        self.real_imports = cache(self._real_imports)
        self.code = cache(self._code)
        self._loaded_by = cache(self._find_loaded)
        self._packages = cache(self._find_packages)

    def _code(self, path: str) -> str:
        """Without imports, comments and docstrings."""
        code = "".join(filter(None, _PROSE.split("\n" + self.text(path))))
        return _IMPORT.sub("\n", code)

    def _imports(self, path: str) -> list[Import]:
        return list(imports_in(self.text(path)))

    def _real_imports(self, path: str) -> list[Import]:
        """Without those that only a type checker follows."""
        return list(imports_in(_FOR_TYPES.sub(_blanked, self.text(path))))

    def closure(self, roots: Iterable[str], *, eager: bool) -> Iterator[str]:
        """The roots and the project files that they may load, or surely do. Nearest first."""
        queue = list(dict.fromkeys(roots))
        seen = set(queue)
        yield from queue
        for path in queue:
            fresh = [module for module in self._loaded_by(path, eager) if module not in seen]
            yield from fresh
            seen.update(fresh)
            queue += fresh

    def _find_loaded(self, path: str, eager: bool) -> list[str]:
        names = (item.dotted for item in self.real_imports(path) if item.is_eager or not eager)
        modules = {found[0]: None for name in names if (found := self._resolver.split(name, path))}
        packages = set[str]().union(*map(self._packages, (*modules, path)))
        return [*modules, *sorted(packages.difference(modules))]

    def _find_packages(self, module: str) -> list[str]:
        inits = (folder + "__init__.py" for folder in folders_above(module))
        return list(takewhile(self._files.__contains__, inits))


def module_name(path: str) -> str:
    """The last part of the name that the file is imported by."""
    return path.removesuffix(".py").removesuffix("/__init__").rpartition("/")[2]


def _blanked(block: re.Match[str]) -> str:
    return "\n" * block[0].count("\n")


def imports_in(text: str) -> Iterator[Import]:
    text = "\n" + text
    line = counted = start = 0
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
