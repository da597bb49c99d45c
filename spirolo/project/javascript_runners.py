"""Which runner a JavaScript test file that imports none belongs to, and how it is set up."""

from __future__ import annotations

import re
from collections.abc import Iterator
from functools import cached_property
from typing import TYPE_CHECKING

from msgspec import Struct

from spirolo.model.patterns import lazy_regex
from spirolo.project import packages
from spirolo.project.files import Files, folder_of, folders_above, section
from spirolo.project.javascript_imports import JavaScriptImports

if TYPE_CHECKING:
    from spirolo.project.runners.javascript_calls import JavaScriptCalls


class _Signs(Struct, frozen=True):
    """Patterns for what shows that a package uses a runner."""

    command: str
    dependency: str | None = None
    config: str | None = None


# The runners that provide `it` and `describe` as globals.
_RUNNERS = {
    "vitest": _Signs(r"vitest|vp test", r"vitest|vite-plus", r"vitest\."),
    "jest": _Signs(
        r"jest|(react-scripts|craco|rescripts) test",
        r"(ts-)?jest|react-scripts|jest-expo",
        r"jest[.-]",
    ),
    "mocha": _Signs(r"(ts-|_|electron-)?mocha", r"mocha", r"\.mocharc"),
    "jasmine": _Signs(r"jasmine|ng test", r"jasmine(-core)?|karma-jasmine", r"jasmine\."),
    "bun": _Signs(r"bun test"),
    "rstest": _Signs(r"rstest", r"@rstest/core"),
    "webdriverio": _Signs(r"wdio"),
}
_CONFIG_NAME = lazy_regex(
    r"(jest|vitest|vite|craco)[.\w-]*\.(json|[cm]?[jt]s)$|\.mocharc|jasmine\."
)
_GLOBBED_FOLDER = lazy_regex(r"""[\s"'](?:\./)?((?:[\w.-]+/)+)\*""")
_QUOTED_FILE = lazy_regex(r"""["'`](?:<rootDir>/)?([\w@./-]+)["'`]""")
_REQUIRES_ASSERTIONS = lazy_regex(
    r"hasAssertions|expect\.assertions|requireAssertions[\"']?\s*:\s*true"
)


class JavaScriptRunners:
    def __init__(self, files: Files, imports: JavaScriptImports) -> None:
        self._files = files
        self._imports = imports
        self._evident: dict[str, list[str]] = {}
        self._globbed: dict[str, list[tuple[str, str]]] = {}

    @cached_property
    def _configs(self) -> dict[str, list[str]]:
        """By folder, the files that are named after a runner."""
        found: dict[str, list[str]] = {}
        for path in self._files.paths:
            if _CONFIG_NAME.match(path, path.rfind("/") + 1):
                found.setdefault(folder_of(path), []).append(path)
        return found

    @cached_property
    def calls(self) -> JavaScriptCalls:
        from spirolo.project.runners.javascript_calls import JavaScriptCalls

        return JavaScriptCalls(self._files, self._imports)

    def of_globals(self, path: str, hints: tuple[str, ...]) -> str:
        """The file's own hints choose among the runners that the packages around it use."""
        if "cypress" in hints or "/cypress/" in f"/{path}" or ".cy." in path:
            return "cypress"
        used = [runner for folder in folders_above(path) for runner in self._used_in(folder)]
        if len(set(used)) > 1:
            used = [*self._aimed_at(path), *self._by_configs(path, used)]
        confirmed = [hint for hint in hints if hint in used]
        return (confirmed or used or hints or ["unknown"])[0]

    def requires_assertions(self, path: str) -> bool:
        """The file's configuration, or a set-up file that it names, asks for checks."""
        selecting = self.calls.selecting(path, self.calls.plain)
        if any(settings.get("expect", "requireAssertions").is_on for settings in selecting):
            return True
        named = [file for settings in selecting for file in settings.set_up_files]
        files = [file.path for file in named if file.path]
        is_known = all(s.selects(path) and s.path and not s.options.is_open for s in selecting)
        if not (selecting and is_known and all(file.name for file in named)):
            files += self._likely_set_up_files(path)
        return any(_REQUIRES_ASSERTIONS.search(self._files.text(file)) for file in files)

    def _by_configs(self, path: str, used: list[str]) -> list[str]:
        """A runner whose configuration leaves the file out gives way to one that selects it."""
        selecting = self.calls.selecting(path, self.calls.plain)
        if not any(s.runner in used and s.path and s.selects(path) for s in selecting):
            return used
        # Mocha is mostly given its files by the command, so its configuration says too little.
        configured = {call.runner for call in self.calls.plain if path.startswith(call.folder)}
        ruled_out = configured - {"mocha", *(settings.runner for settings in selecting)}
        return [runner for runner in used if runner not in ruled_out]

    def _likely_set_up_files(self, path: str) -> Iterator[str]:
        yield from self._files.above(path, "src/setupTests.js", "src/setupTests.ts")
        configs = [c for folder in folders_above(path) for c in self._configs.get(folder, ())]
        for config in (*configs, *self._files.above(path, "package.json")):
            yield config
            for named in _QUOTED_FILE.findall(self._files.text(config)):
                if found := self._imports.resolve(f"./{named}", config):
                    yield found

    def _aimed_at(self, path: str) -> Iterator[str]:
        """The runners that a script gives a glob in one of the file's folders."""
        for manifest in self._files.above(path, "package.json"):
            if manifest not in self._globbed:
                self._globbed[manifest] = list(self._globbed_by(manifest))
            for folder, runner in self._globbed[manifest]:
                if path.startswith(folder):
                    yield runner

    def _globbed_by(self, manifest: str) -> Iterator[tuple[str, str]]:
        for script in section(packages.manifest(manifest, self._files), "scripts").values():
            for command in re.split(r"[;&|]+", str(script)):
                for runner in _started_by(command):
                    for folder in _GLOBBED_FOLDER.findall(command):
                        yield folder_of(manifest) + folder, runner

    def _used_in(self, folder: str) -> list[str]:
        if folder not in self._evident:
            self._evident[folder] = list(self._evident_in(folder))
        return self._evident[folder]

    def _evident_in(self, folder: str) -> Iterator[str]:
        """The surest first: the `test` script, other scripts, configuration, dependencies."""
        manifest = folder + "package.json"
        content = packages.manifest(manifest, self._files) if manifest in self._files else {}
        scripts = section(content, "scripts")
        yield from _started_by(str(scripts.get("test", "")))
        yield from _started_by(" ".join(map(str, scripts.values())))
        configs = [config.removeprefix(folder) for config in self._configs.get(folder, ())]
        for runner, signs in _RUNNERS.items():
            if signs.config and any(re.match(signs.config, name) for name in configs):
                yield runner
        names = packages.dependencies(manifest, self._files) if content else {}
        for runner, signs in _RUNNERS.items():
            if signs.dependency and any(map(re.compile(signs.dependency).fullmatch, names)):
                yield runner


def _started_by(script: str) -> Iterator[str]:
    for runner, signs in _RUNNERS.items():
        if script and re.search(rf"(?<![\w:.-])(?:{signs.command})(?![\w:/-])", script):
            yield runner
