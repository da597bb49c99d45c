"""Which runner a JavaScript test file that imports none belongs to, and how it is set up."""

from __future__ import annotations

import re
from collections.abc import Iterator

from spirolo.project import packages
from spirolo.project.files import Files, folder_of, folders_above, section
from spirolo.project.javascript_imports import JavaScriptImports

# Runners that provide `it` and `describe` as globals, with what shows that a package uses each:
# its commands, its dependencies and its configuration files.
_RUNNERS = {
    "vitest": (r"vitest|vp test", r"vitest|vite-plus", r"vitest\."),
    "jest": (r"jest|(react-scripts|craco|rescripts) test", r"(ts-)?jest|react-scripts|jest-expo", r"jest[.-]"),
    "mocha": (r"(ts-|_|electron-)?mocha", r"mocha", r"\.mocharc"),
    "jasmine": (r"jasmine|ng test", r"jasmine(-core)?|karma-jasmine", r"jasmine\."),
    "bun": (r"bun test", r"(?!)", r"(?!)"),
}  # fmt: skip
_CONFIG_NAME = re.compile(
    r"(jest|vitest|vite|craco)[.\w-]*\.(json|[cm]?[jt]s)$|\.mocharc|jasmine\."
)
_QUOTED_FILE = re.compile(r"""["'`](?:<rootDir>/)?([\w@./-]*(?:etup|nv|lobal|nit)[\w./-]*)["'`]""")
_REQUIRES_ASSERTIONS = re.compile(
    r"hasAssertions|expect\.assertions|requireAssertions[\"']?\s*:\s*true"
)


class JavaScriptRunners:
    def __init__(self, files: Files, imports: JavaScriptImports) -> None:
        self._files = files
        self._imports = imports
        self._evident: dict[str, list[str]] = {}
        self._configs: dict[str, list[str]] = {}
        for path in files.paths:
            if _CONFIG_NAME.match(path, path.rfind("/") + 1):
                self._configs.setdefault(folder_of(path), []).append(path)

    def of_globals(self, path: str, hints: tuple[str, ...]) -> str:
        """The file's own hints choose among the runners that the packages around it use."""
        if "cypress" in hints or "/cypress/" in f"/{path}" or ".cy." in path:
            return "cypress"
        used = [runner for folder in folders_above(path) for runner in self._used_in(folder)]
        return next(
            (hint for hint in hints if hint in used), next(iter([*used, *hints]), "unknown")
        )

    def requires_assertions(self, path: str) -> bool:
        """A configuration above the file, or a set-up file that it names, asks for checks."""
        texts = (self._files.text(file) for file in self._set_up_files(path))
        return any(_REQUIRES_ASSERTIONS.search(text) for text in texts)

    def _set_up_files(self, path: str) -> Iterator[str]:
        yield from self._files.above(path, "src/setupTests.js", "src/setupTests.ts")
        configs = [c for folder in folders_above(path) for c in self._configs.get(folder, ())]
        for config in (*configs, *self._files.above(path, "package.json")):
            yield config
            for named in _QUOTED_FILE.findall(self._files.text(config)):
                if found := self._imports.resolve(f"./{named}", config):
                    yield found

    def _used_in(self, folder: str) -> list[str]:
        if folder not in self._evident:
            manifest = folder + "package.json"
            content = packages.manifest(manifest, self._files) if manifest in self._files else {}
            scripts = section(content, "scripts")
            commands = [str(scripts.get("test", "")), " ".join(map(str, scripts.values()))]
            names = packages.dependencies(manifest, self._files) if content else {}
            configs = [config[len(folder) :] for config in self._configs.get(folder, ())]
            self._evident[folder] = [
                *(r for text in commands for r, signs in _RUNNERS.items() if _runs(signs[0], text)),
                *(
                    r
                    for r, signs in _RUNNERS.items()
                    if any(re.match(signs[2], c) for c in configs)
                ),
                *(
                    r
                    for r, signs in _RUNNERS.items()
                    if any(re.fullmatch(signs[1], n) for n in names)
                ),
            ]
        return self._evident[folder]


def _runs(command: str, script: str) -> bool:
    return re.search(rf"(?<![\w:.-])(?:{command})(?![\w:/-])", script) is not None
