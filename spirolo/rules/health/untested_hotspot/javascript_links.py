"""How one JavaScript file leads to another."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Iterator
from functools import cached_property

from spirolo.model.patterns import lazy_regex
from spirolo.project import packages
from spirolo.project.files import folder_of
from spirolo.project.javascript_aliases import Aliases
from spirolo.project.javascript_loads import Module, package_of
from spirolo.project.layout import JAVASCRIPT_SUFFIXES
from spirolo.project.runners.javascript import settings_for
from spirolo.project.runners.javascript_settings import Settings
from spirolo.project.survey import Survey
from spirolo.rules.health.untested_hotspot import sources
from spirolo.rules.health.untested_hotspot.links import OPENING, Lead, Links, Read, holds

_PATH_IN_STRING = lazy_regex(
    r"""["'`](?<!from .)(\.\.?/[^"'`\s$*?]*|[\w@/.-]+\.[cm]?[jt]sx?(?=["'`?]))"""
)
_MOCKED = lazy_regex(
    rf"""(?:[mM]ock|proxyquire|rewire|esmock|Module){OPENING}["'`]([^"'`\n]+)["'`]"""
)
_LOADS = rf"(?<![\w$.])(?:import|require){OPENING}"
_COMPUTED = lazy_regex(
    rf"""{_LOADS}(?:/\*.*?\*/\s*)?(?![\s"')]|`[^$`]*`)(?:`(\.[^$`]*))?"""
    rf"|(?:import\.meta\.glob\w*|require\.context)(?:<[^(]*>)?{OPENING}"
    r"""[\s\[]*(?:["'`](\.[^*"'`{]*))?"""
    rf"""|{_LOADS}["'](\.[^"']*)["']\s*\+"""
)
_LISTS_FILES = lazy_regex(r"readdir|glob", re.IGNORECASE)
_BUILT = lazy_regex(r"(?:^|/)(?:dist|build|out|bundle|lib|esm|cjs)(?:/|$)")
_COMMITTED_BUILD = lazy_regex(r"(?:^|/)dist/")
_PROGRAM = lazy_regex(
    r"(?:src/|source/|lib/)?(?:(?:index|main|cli|server|app|worker)(?:/index)?\.\w+$"
    r"|(?:bin|pages|routes|commands)/|app/(?:.*/)?(?:page|route|layout)\.)"
)
# Each loads the project's files by their place, also when a test starts it in its own process.
_FRAMEWORKS = frozenset(
    {
        "@fastify/autoload", "fastify-autoload", "require-all", "require-dir", "require-directory",
        "consign", "egg", "sails", "@adonisjs/core", "@strapi/strapi", "@oclif/test", "nuxt",
        "expo-router", "ember-source", "@medusajs/medusa", "unplugin-auto-import", "umi",
        "unplugin-vue-components", "@cloudflare/vitest-pool-workers", "next-page-tester",
        "@vscode/test-electron", "@vscode/test-cli", "@storybook/test-runner", "karma",
        "@storybook/addon-vitest", "@storybook/addon-storyshots", "express-openapi",
    }
)  # fmt: skip


class JavaScriptLinks(Links):
    suffixes = (*JAVASCRIPT_SUFFIXES, ".vue", ".svelte", ".astro")
    manifests = ("package.json",)

    def __init__(self, survey: Survey, text: Read) -> None:
        super().__init__(survey, text)
        self._imports = survey.project.javascript_imports
        self._loads = survey.project.javascript_loads
        self._guesses: dict[tuple[Module, str], list[str]] = {}

    def imported(self, path: str) -> list[str]:
        return [module.name for _, module in self._modules_of(path) if module.kind == "file"]

    def perhaps_loaded(self, path: str) -> Iterator[Lead]:
        text = self._text(path)
        if path in self._files.broken:
            reason = f"{path} could not be read, and may import it"
            yield from ((other, reason) for other in self._under(self._package_of(path)))
        reason = f"an import in {path} could not be resolved, and may lead to it"
        may_mock = holds(text, "ock(", "quire(", "rewire(", "Module(")
        names = _MOCKED.findall(text) if may_mock else []
        mocked = [(name, self._loads.module(name, path)) for name in names]
        for specifier, module in (*self._modules_of(path), *mocked):
            guessed = self._guessed(specifier, module, path)
            yield from (
                (other, reason) for other in (*guessed, *self._loads.stand_ins(module, path))
            )
        reason = f"{path} names a file that may load it"
        yield from ((module.name, reason) for _, module in mocked if module.kind == "file")
        loaded, _, has_computed = self._loads.specifiers(path)
        for name in sorted(set(_PATH_IN_STRING.findall(text)).difference(loaded)):
            yield from ((other, reason) for other in self._named(name, path))
        computed = _COMPUTED.findall(text) if has_computed else []
        for start in sorted(set(map("".join, computed))):
            if start:
                folder = posixpath.normpath(folder_of(path) + folder_of(start)) + "/"
                reason = f"{path} imports from its folder by a computed name"
                yield from ((other, reason) for other in self._under(folder.removeprefix("./")))
            else:
                yield from self._loadable_by(path, lists_files=bool(_LISTS_FILES.search(text)))

    def by_convention(self) -> Iterator[Lead]:
        for manifest in self._manifests:
            for name in sorted(packages.dependencies(manifest, self._files).keys() & _FRAMEWORKS):
                reason = f"{name} loads files that no test imports"
                yield from ((path, reason) for path in self._under(folder_of(manifest)))
        set_up = (file.path for settings in self._settings for file in settings.set_up_files)
        yield from ((path, "the runner's set-up loads it") for path in set_up if path)
        for path in self._modules:
            if "import.meta.vitest" in self._text(path):
                yield path, f"{path} holds tests of its own"

    def programs(self) -> Iterator[str]:
        for manifest in self._manifests:
            for name in _PATH_IN_STRING.findall(self._text(manifest)):
                yield from self._from_build(name, folder_of(manifest))
        for path in self._modules:
            is_placed = _PROGRAM.match(path, len(self._package_of(path)))
            if is_placed or sources.runs_by_itself(self._text(path)):
                yield path

    def _modules_of(self, path: str) -> list[tuple[str, Module]]:
        loaded, unmocked, _ = self._loads.specifiers(path)
        return [(name, self._loads.module(name, path)) for name in (*loaded, *unmocked)]

    def _guessed(self, specifier: str, module: Module, path: str) -> list[str]:
        """Where an import may lead besides the place that it resolves to."""
        if (module, specifier) not in self._guesses:
            found = [] if specifier.startswith(".") else self._through_aliases(specifier, path)
            if module.kind in ("missing", "unknown") and not found:
                found = self._unresolved(specifier, module)
            elif module.kind == "asset" and "?" in specifier:
                found = self._named(specifier.partition("?")[0], path)
            elif module.kind == "file" and _COMMITTED_BUILD.search(module.name):
                found = self._under(self._package_of(module.name))
            self._guesses[module, specifier] = found
        return self._guesses[module, specifier]

    def _through_aliases(self, specifier: str, path: str) -> list[str]:
        found = (self._loads.aliased(specifier, path, aliases) for aliases in self._aliases)
        return [module.name for module in found if module.kind == "file"]

    def _unresolved(self, specifier: str, module: Module) -> list[str]:
        if specifier.startswith("."):
            is_built = _BUILT.search(module.name) or f"{module.name}/package.json" in self._files
            is_built = is_built or module.name == "."
            return self._under(self._package_of(f"{module.name}/")) if is_built else []
        if self._imports.is_in_workspace(package := package_of(specifier)):
            homes = (
                m
                for m in self._manifests
                if packages.manifest(m, self._files).get("name") == package
            )
            return [path for home in homes for path in self._under(folder_of(home))]
        return self._by_ending(specifier.lstrip("@~#$/"))

    def _named(self, name: str, path: str) -> list[str]:
        if found := self._imports.resolve(name, path):
            return [found]
        if _BUILT.search(name):
            return self._from_build(name, self._package_of(path))
        return self._by_ending(name) if name.endswith(JAVASCRIPT_SUFFIXES) else []

    def _from_build(self, name: str, package: str) -> list[str]:
        """The sources that a path to a build's output may come from."""
        inner = _BUILT.split(name)[-1]
        found = [path for path in self._by_ending(inner) if path.startswith(package)]
        return found or list(filter(None, [self._imports.resolve("./src", package)]))

    def _by_ending(self, name: str) -> list[str]:
        parts = name.split("/")
        endings = (self._ending_with("/".join(parts[start:])) for start in range(len(parts)))
        return next(filter(None, endings), [])

    @cached_property
    def _manifests(self) -> list[str]:
        return packages.own_manifests(self._files)

    @cached_property
    def _settings(self) -> list[Settings]:
        """Those of one test file in each package."""
        tests = {self._package_of(path): path for path in self._survey.tests if path[-3:] != ".py"}
        every = (
            each for path in tests.values() for each in settings_for(path, self._survey.project)
        )
        return list(dict.fromkeys(every))

    @cached_property
    def _aliases(self) -> list[Aliases]:
        return [Aliases(settings) for settings in self._settings]
