"""Resolves an import to a project file."""

from __future__ import annotations

import sys
from collections.abc import Iterator
from functools import cached_property
from itertools import islice

from spirolo.project.files import Files, folder_of, folders_above


class PythonImports:
    def __init__(self, files: Files) -> None:
        self._files = files
        self._roots: dict[tuple[str, str], str | None] = {}

    def split(self, dotted: str, importer: str) -> tuple[str, list[str]] | None:
        """The deepest module that a dotted name leads to, and the names to look up in it."""
        absolute = dotted.lstrip(".")
        names = absolute.split(".") if absolute else []
        found = None
        if levels := len(dotted) - len(absolute):
            stem = next(islice(folders_above(importer), levels - 1, None), None)
            if stem is not None and stem + "__init__.py" in self._files:
                found = stem + "__init__.py", names
        else:
            stem = self._root_of(names[0], importer) if names else None
        if stem is None:
            return None
        for index, name in enumerate(names):
            stem += name
            if module := self._module(stem):
                found = module, names[index + 1 :]
            elif stem + "/" not in self._folders:
                break
            stem += "/"
        return found

    def _module(self, stem: str) -> str | None:
        if (package := f"{stem}/__init__.py") in self._files:
            return package
        return module if (module := f"{stem}.py") in self._files else None

    def _root_of(self, name: str, importer: str) -> str | None:
        key = name, folder_of(importer)
        if key not in self._roots:
            roots = () if name in sys.stdlib_module_names else self._search_path(name, importer)
            self._roots[key] = next(iter(roots), None)
        return self._roots[key]

    def _search_path(self, name: str, importer: str) -> Iterator[str]:
        """The folders that can be on `sys.path` and hold the name, the likeliest first."""
        above = list(folders_above(importer))
        outer = [folder for folder in above if folder + "__init__.py" not in self._files]
        roots = [folder + source for folder in outer for source in ("", "src/", "lib/")]
        yield from (root for root in roots if self._module(root + name))
        yield from self._top_packages.get(name, ())
        yield from (root for root in roots if f"{root}{name}/" in self._folders)
        tests = (folder for folder in above if folder.endswith(("tests/", "test/")))
        yield from (root for root in tests if self._module(root + name))

    @cached_property
    def _folders(self) -> frozenset[str]:
        holding = set(map(folder_of, self._files.ending(".py")))
        return frozenset(above for folder in holding for above in folders_above(folder))

    @cached_property
    def _top_packages(self) -> dict[str, list[str]]:
        """The packages of a monorepo: those beside a manifest, or in `src` beside one."""
        found: dict[str, list[str]] = {}
        for path in self._files.ending("/__init__.py"):
            package = folder_of(path)[:-1]
            root = folder_of(package)
            project = root.removesuffix("src/")
            if f"{project}pyproject.toml" in self._files or f"{project}setup.py" in self._files:
                found.setdefault(package[len(root) :], []).append(root)
        return found
