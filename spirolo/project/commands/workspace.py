"""The packages of a JavaScript monorepo, as workspace runners pick them."""

from __future__ import annotations

from fnmatch import fnmatchcase
from functools import cache, cached_property
from typing import Any

from spirolo.model.commands import UNKNOWN
from spirolo.project import packages
from spirolo.project.ci import yaml_tree
from spirolo.project.files import Files, folder_of, folders_above, section
from spirolo.project.shell.globs import expand_braces
from spirolo.project.shell.paths import path_at


class Workspace:
    def __init__(self, files: Files) -> None:
        self._files = files
        self._members = cache(self._find_members)

    @cached_property
    def names(self) -> dict[str, str]:
        """Each package's name, by its folder."""
        return {
            folder_of(path): str(packages.manifest(path, self._files).get("name", ""))
            for path in packages.own_manifests(self._files)
        }

    def folders(self, filters: list[str], folder: str) -> list[str]:
        """A filter is a name or a path, perhaps a glob. It errs towards taking a package in."""
        wanted = [pattern for pattern in filters if not pattern.startswith("!")] or ["*"]
        barred = [pattern[1:] for pattern in filters if pattern.startswith("!")]
        if wanted != ["*"]:
            candidates = [package for package in self.names if package or "*" not in wanted[0]]
        else:
            candidates = [p for p in self.names if p.startswith(folder) and p != folder]
        return [
            package
            for package in self._members(tuple(candidates), folder)
            if any(self._matches(pattern, package, folder) for pattern in wanted)
            and not any(
                self._matches(pattern, package, folder)
                for pattern in barred
                if UNKNOWN not in pattern
            )
        ]

    def with_script(self, name: str) -> list[str]:
        return [folder for folder, scripts in self._scripts.items() if name in scripts]

    @cached_property
    def _scripts(self) -> dict[str, dict[str, Any]]:
        manifests = {f: packages.manifest(f"{f}package.json", self._files) for f in self.names}
        return {folder: section(content, "scripts") for folder, content in manifests.items()}

    def _find_members(self, candidates: tuple[str, ...], folder: str) -> list[str]:
        """Those that the nearest workspace lists. All of them, if none does."""
        for root in folders_above(folder):
            if patterns := self._listed_in(root):
                return [c for c in candidates if c == root or _is_listed(c, root, patterns)]
        return list(candidates)

    def _listed_in(self, root: str) -> list[str]:
        listed: Any = None
        if (path := f"{root}pnpm-workspace.yaml") in self._files:
            listed = yaml_tree.document(path, self._files).get("packages")
        elif (path := f"{root}package.json") in self._files:
            listed = packages.manifest(path, self._files).get("workspaces")
        listed = listed.get("packages") if isinstance(listed, dict) else listed
        return [p for p in listed if isinstance(p, str)] if isinstance(listed, list) else []

    def _matches(self, pattern: str, package: str, folder: str) -> bool:
        # `...` adds a package's dependencies or dependents, and `[ref]` is whatever has changed.
        if "..." in pattern or "[" in pattern:
            return True
        name = self.names[package]
        for choice in expand_braces(pattern.replace(UNKNOWN, "*")):
            names = (name, name.rpartition("/")[2], package[:-1].rpartition("/")[2])
            if any(fnmatchcase(known, choice) for known in names):
                return True
            if fnmatchcase(package[:-1], path_at(folder, choice.strip("{}"))):
                return True
        return False


def _is_listed(package: str, root: str, patterns: list[str]) -> bool:
    """A package inside a listed one counts too, since Yarn's workspaces may nest."""
    barred = (path_at(root, pattern[1:]) for pattern in patterns if pattern.startswith("!"))
    wanted = (path_at(root, choice) for pattern in patterns for choice in expand_braces(pattern))
    return not any(fnmatchcase(package[:-1], pattern) for pattern in barred) and any(
        fnmatchcase(package, f"{pattern.replace('/**/', '/')}/*") for pattern in wanted
    )
