"""Resolves an import to a project file: relative, through tsconfig, or to a workspace package."""

from __future__ import annotations

import posixpath
from collections.abc import Iterator
from functools import cached_property
from typing import Any

from spirolo.model.patterns import lazy_regex
from spirolo.project import formats, packages
from spirolo.project.files import Files, folder_of, section
from spirolo.project.layout import JAVASCRIPT_SUFFIXES

_EMITTED_SUFFIX = lazy_regex(r"(\.d)?\.[cm]?[jt]sx?$")
_BUILD_FOLDER = lazy_regex(r"^(\./)?(dist|lib|build|out)(/(esm|cjs|es|src|types))*/")


class JavaScriptImports:
    def __init__(self, files: Files) -> None:
        self._files = files
        self._resolved: dict[tuple[str, str], str | None] = {}
        self._options: dict[str, list[tuple[str, dict[str, Any]]]] = {}

    def resolve(self, specifier: str, importer: str) -> str | None:
        key = specifier, folder_of(importer)
        if key not in self._resolved:
            found = (self._file(place) for place in self.places(specifier, importer))
            self._resolved[key] = next(filter(None, found), None)
        return self._resolved[key]

    def is_in_workspace(self, package: str) -> bool:
        return package in self._workspace

    def places(self, specifier: str, importer: str) -> Iterator[str]:
        """The paths that a specifier may stand for, before any suffix is added."""
        if specifier.startswith("."):
            yield folder_of(importer) + specifier
            return
        for config in self._files.above(importer, "tsconfig.json", "jsconfig.json"):
            yield from self._through_tsconfig(specifier, config)
        for manifest in self._files.above(importer, "package.json"):
            mapping = section(packages.manifest(manifest, self._files), "imports")
            yield from (folder_of(manifest) + place for place in _mapped(specifier, mapping))
        yield from self._in_workspace(specifier)

    def _through_tsconfig(self, specifier: str, config: str) -> Iterator[str]:
        if config not in self._options:
            contents = {p: self._files.parsed(p, formats.jsonc) for p in self._layers(config)}
            self._options[config] = [
                (folder_of(layer), section(content, "compilerOptions"))
                for layer, content in contents.items()
            ]
        layers = self._options[config]
        bases = [f"{home}{options['baseUrl']}/" for home, options in layers if "baseUrl" in options]
        for home, options in layers:
            for place in _mapped(specifier, section(options, "paths")):
                # `paths` start at `baseUrl`, which another layer may have set.
                yield from (base + place for base in (*bases, home))
        yield from (base + specifier for base in bases)

    def _layers(self, config: str) -> list[str]:
        """A tsconfig, those that it extends, and those beside it that it refers to."""
        layers = [config]
        for layer in layers:
            content = self._files.parsed(layer, formats.jsonc)
            for name in _strings([content.get("extends"), content.get("references")]):
                path = posixpath.normpath(folder_of(layer) + name).removesuffix(".json") + ".json"
                if path in self._files and path not in layers:
                    layers.append(path)
        return layers

    def _in_workspace(self, specifier: str) -> Iterator[str]:
        parts = specifier.split("/")
        length = 2 if specifier.startswith("@") else 1
        manifest = self._workspace.get("/".join(parts[:length]))
        if manifest is None:
            return
        content, subpath = packages.manifest(manifest, self._files), parts[length:]
        exports = section(content, "exports")
        entries = list(_mapped("/".join([".", *subpath]), exports))
        if not subpath:
            # With no subpaths in it, `exports` is the entry point itself.
            main = None if "." in exports else content.get("exports")
            entries += _strings([main, *map(content.get, ("source", "module", "main"))])
        plain = "/".join(subpath)
        # An entry point usually names a build output, which is not committed.
        sources = [_BUILD_FOLDER.sub("src/", entry) for entry in entries]
        for entry in (*sources, *entries, f"src/{plain}", plain):
            yield folder_of(manifest) + entry

    @cached_property
    def _workspace(self) -> dict[str, str]:
        """The manifest of each package, by the package's name."""
        found: dict[str, str] = {}
        for path in packages.own_manifests(self._files):
            found.setdefault(str(packages.manifest(path, self._files).get("name")), path)
        return found

    def _file(self, place: str) -> str | None:
        place = posixpath.normpath(place)
        if place in self._files and place.endswith(JAVASCRIPT_SUFFIXES):
            return place
        stems = (_EMITTED_SUFFIX.sub("", place), posixpath.normpath(f"{place}/index"))
        paths = (stem + suffix for stem in stems for suffix in JAVASCRIPT_SUFFIXES)
        return next((path for path in paths if path in self._files), None)


def _mapped(specifier: str, mapping: dict[str, Any]) -> Iterator[str]:
    """The targets of the patterns that match, the longest pattern first."""
    for pattern in sorted(mapping, key=len, reverse=True):
        prefix, star, suffix = pattern.partition("*")
        if specifier == pattern or (
            star and specifier.startswith(prefix) and specifier.endswith(suffix)
        ):
            rest = specifier[len(prefix) : len(specifier) - len(suffix)]
            yield from (target.replace("*", rest) for target in _strings(mapping[pattern]))


def _strings(value: Any) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, list | dict):
        for item in value.values() if isinstance(value, dict) else value:
            yield from _strings(item)
