"""Where the imports of a JavaScript file lead, with "outside" kept apart from "unknown"."""

from __future__ import annotations

import posixpath
from collections.abc import Iterator
from functools import cache, cached_property, lru_cache
from typing import Literal

from msgspec import Struct

from spirolo.model.patterns import lazy_regex
from spirolo.project import packages
from spirolo.project.files import Files, folder_of, folders_above, section
from spirolo.project.javascript_aliases import Aliases
from spirolo.project.javascript_imports import JavaScriptImports
from spirolo.project.javascript_specifiers import Specifiers, specifiers_in
from spirolo.project.layout import JAVASCRIPT_SUFFIXES

_BUILT_IN = frozenset(
    {
        "assert", "async_hooks", "buffer", "child_process", "cluster", "console", "constants",
        "crypto", "dgram", "diagnostics_channel", "dns", "domain", "events", "fs", "http", "http2",
        "https", "inspector", "module", "net", "os", "path", "perf_hooks", "process", "punycode",
        "querystring", "readline", "repl", "stream", "string_decoder", "sys", "timers", "tls",
        "tty", "url", "util", "v8", "vm", "worker_threads", "zlib", "@jest/globals", "vitest",
    }
)  # fmt: skip
_WITH_IMPORTS = (*JAVASCRIPT_SUFFIXES, ".vue", ".svelte", ".astro", ".mdx", ".coffee")
_ASSET = lazy_regex(
    r"\.(s?css|sass|less|styl|svg|png|jpe?g|gif|webp|avif|ico|woff2?|ttf|mp[34]|wav|wasm)$|\?\w"
)
_IMPLIED = (".json", ".vue", ".svelte", ".d.ts", "/index.json", "/index.vue")
_PLATFORM = lazy_regex(r"\.(?:native|ios|android|web|windows|macos)(?=\.[jt]sx?$)")
_SUFFIX = lazy_regex(r"(/index)?(\.[cm]?[jt]sx?)?$")
_DEPENDENCY_KEYS = ("dependencies", "devDependencies", "peerDependencies", "optionalDependencies")


class Module(Struct, frozen=True, gc=False):
    kind: Literal["file", "package", "asset", "missing", "unknown"]
    name: str
    """A path, without its suffix if it is missing; a package's name; or the specifier."""


class JavaScriptLoads:
    def __init__(self, files: Files, imports: JavaScriptImports) -> None:
        self._files = files
        self._imports = imports
        self.specifiers = cache(self._specifiers)
        self._found = cache(self._find)
        self._found_under = cache(self._find_under)
        self._configured = cache(self._nearest_configured)

    def _specifiers(self, path: str) -> Specifiers:
        found = specifiers_in(self._files.text(path) if path.endswith(_WITH_IMPORTS) else "")
        return found._replace(has_computed=True) if path in self._files.broken else found

    def module(self, specifier: str, importer: str) -> Module:
        folder = folder_of(importer)
        return self._found(specifier, folder if specifier[:1] == "." else self._configured(folder))

    def aliased(self, specifier: str, importer: str, aliases: Aliases) -> Module:
        """As `module`, under a runner's own aliases."""
        return self._found_under(specifier, folder_of(importer), aliases)

    def _nearest_configured(self, folder: str) -> str:
        """A specifier that is not relative means the same in every folder below this one."""
        configs = self._files.above(folder, "tsconfig.json", "jsconfig.json", "package.json")
        return folder_of(next(configs, ""))

    def _find_under(self, specifier: str, importer: str, aliases: Aliases) -> Module:
        targets = aliases.targets(specifier)
        if targets is None:
            return Module("asset" if _ASSET.search(specifier) else "unknown", specifier)
        found = [
            self.module(f".{target}", "") if target[:1] == "/" else self.module(target, importer)
            for target in targets or [specifier]
        ]
        return next((module for module in found if module.kind == "file"), found[0])

    def stand_ins(self, module: Module, test: str) -> Iterator[str]:
        """The files that a runner may load in its place: manual mocks, and other platforms'."""
        if module.kind == "file":
            yield from self._variants.get(stem_of(module.name), ())
        elif module.kind == "package":
            homes = self._manual_mocks.get(module.name, ())
            yield from (path for path in homes if test.startswith(_package_folder(path)))

    def depends_on(self, name: str, path: str) -> bool:
        manifests = self._files.above(path, "package.json")
        return any(name in packages.dependencies(manifest, self._files) for manifest in manifests)

    def _find(self, specifier: str, importer: str) -> Module:
        if _ASSET.search(specifier):
            return Module("asset", specifier)
        name = package_of(specifier)
        if specifier.startswith("node:") or name in _BUILT_IN:
            shadow = None if ":" in specifier else self._imports.resolve(specifier, importer)
            return Module("file", shadow) if shadow else Module("package", name)
        if path := self._imports.resolve(specifier, importer):
            return Module("file", path)
        places = [posixpath.normpath(p) for p in self._imports.places(specifier, importer)]
        for path in (place + suffix for place in places for suffix in ("", *_IMPLIED)):
            if path in self._files:
                return Module("file", path)
        for place in places:
            if variants := self._variants.get(stem_of(place)):
                return Module("file", variants[0])
        if specifier.startswith("."):
            return Module("missing" if self._is_plain(places[0]) else "unknown", stem_of(places[0]))
        if name in self._declared and not self._imports.is_in_workspace(name):
            return Module("package", name)
        return Module("unknown", specifier)

    def _is_plain(self, place: str) -> bool:
        """It is in the project, in no link, and no package of its own."""
        links = (folder[:-1] in self._files for folder in folders_above(place))
        is_outside = place.startswith("..") or "node_modules/" in place
        return not (is_outside or any(links) or f"{place}/package.json" in self._files)

    @cached_property
    def _declared(self) -> frozenset[str]:
        """A package manager may hoist the dependency of any package in the project."""
        manifests = self._files.ending("package.json")
        contents = [packages.manifest(path, self._files) for path in manifests]
        return frozenset(n for c in contents for key in _DEPENDENCY_KEYS for n in section(c, key))

    @cached_property
    def _variants(self) -> dict[str, list[str]]:
        found: dict[str, list[str]] = {}
        for path in self._files.paths:
            if "__mocks__/" in path or (path.count(".") > 1 and _PLATFORM.search(path)):
                original = _PLATFORM.sub("", path).replace("__mocks__/", "")
                found.setdefault(stem_of(original), []).append(path)
        return found

    @cached_property
    def _manual_mocks(self) -> dict[str, list[str]]:
        found: dict[str, list[str]] = {}
        for path in self._files.manual_mocks:
            name = package_of(stem_of(path.rpartition("__mocks__/")[2]))
            found.setdefault(name, []).append(path)
        return found


def package_of(specifier: str) -> str:
    parts = specifier.removeprefix("node:").split("/")
    return "/".join(parts[: 2 if specifier.startswith("@") else 1])


@lru_cache(16_384)
def stem_of(path: str) -> str:
    """Equal for all the ways to name one module."""
    return _SUFFIX.sub("", path, count=1)


def _package_folder(manual_mock: str) -> str:
    return manual_mock.rpartition("__mocks__/")[0].removesuffix("src/")
