"""The calls that a project's JavaScript runner configurations stand for, each read once."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Iterator
from functools import cached_property

from spirolo.languages.javascript.config_values import Record
from spirolo.model.commands import UNKNOWN, RunnerCall
from spirolo.model.patterns import lazy_regex
from spirolo.project import packages
from spirolo.project.files import Files, folder_of, section
from spirolo.project.javascript_imports import JavaScriptImports
from spirolo.project.layout import is_sample
from spirolo.project.runners import jest, mocha, node_test, playwright, vitest
from spirolo.project.runners.javascript_configs import Configs
from spirolo.project.runners.javascript_patterns import folder_at
from spirolo.project.runners.javascript_settings import Projects, Settings, unknown_settings

_Reader = Callable[[RunnerCall, Configs], list[Settings]]
_READERS: dict[str, tuple[_Reader, tuple[str, ...]]] = {
    "jest": (jest.settings_of, jest.LAUNCHERS),
    "vitest": (vitest.settings_of, vitest.LAUNCHERS),
    "playwright": (playwright.settings_of, playwright.LAUNCHERS),
    "mocha": (mocha.settings_of, mocha.LAUNCHERS),
    "node:test": (node_test.settings_of, node_test.LAUNCHERS),
}
_FOUND_BY_NAME = {
    **dict.fromkeys(jest.CONFIG_NAMES, "jest"),
    **dict.fromkeys((*vitest.CONFIG_NAMES, *vitest.WORKSPACE_NAMES), "vitest"),
    **dict.fromkeys(playwright.CONFIG_NAMES, "playwright"),
    **dict.fromkeys(mocha.CONFIG_NAMES, "mocha"),
}
_OTHER_CONFIG = lazy_regex(
    # These plugins of Jest name their own settings after it.
    r"(?!jest-(?:puppeteer|playwright|(?:mongo|dynamo)db|dynalite)[.-]config)"
    r"(?:[\w-]+\.)?(?P<runner>jest|vitest|playwright)(?:[.-][\w.-]+)?[.-]config(?:[.-][\w.-]+)?"
    r"\.(?:[cm]?[jt]s|json)|(?P<json>jest)[.-][\w.-]+\.json|\.(?P<rc>mocha)rc[.-][\w.-]+"
)
_NO_CONFIG = lazy_regex(r"\.(d|test|spec)\.\w+$(?<!config\.test\.ts)|\.(md|map|snap)$")
_MAY_CONFIGURE = lazy_regex(r"(?:jest|vite|playwright|mocha|package\.json)[^/]*$")
_BARE_COMMAND = lazy_regex(
    r"(?<![\w:./-])(?:(?P<runner>jest|vitest|mocha)(?![\w:./-])"
    r"|(?P<launcher>react-scripts|craco|vp|vue-cli-service) test)"
)


class JavaScriptCalls:
    def __init__(self, files: Files, imports: JavaScriptImports) -> None:
        self._files = files
        self.configs = Configs(files, imports)
        self._read: dict[tuple[object, ...], Projects] = {}

    def projects(self, call: RunnerCall) -> Projects:
        key = (*call[:3], call.launcher, call.hops[-1:], *sorted(call.environment.items()))
        if key not in self._read:
            read, launchers = _READERS.get(call.runner, (None, ()))
            if read and call.launcher in launchers and UNKNOWN not in call.folder:
                self._read[key] = Projects(read(call, self.configs))
            else:
                self._read[key] = Projects([unknown_settings(call)])
        return self._read[key]

    def selecting(self, path: str, calls: Iterable[RunnerCall]) -> list[Settings]:
        read = (self.projects(call) for call in calls if call.runner in _READERS)
        every = dict.fromkeys(settings for projects in read for settings in projects.settings)
        return [settings for settings in every if settings.selects(path) is not False]

    @cached_property
    def plain(self) -> list[RunnerCall]:
        paths = [
            path
            for path in self._files.paths
            if _MAY_CONFIGURE.search(path, path.rfind("/") + 1) and not is_sample(path, self._files)
        ]
        by_default = list({call[:3]: call for p in paths for call in self._by_default(p)}.values())
        named = {path: call for path in paths if (call := self._by_name(path))}
        configured = {(c.runner, self.configs.package_of(c.folder)) for c in by_default}
        configured |= {(c.runner, self.configs.package_of(c.folder)) for c in named.values()}
        bare = [
            call
            for path in paths
            for call in self._in_scripts(path)
            if call.launcher or (call.runner, self.configs.package_of(path)) not in configured
        ]
        launched = {(call.runner, call.folder) for call in bare if call.launcher}
        by_default = [call for call in by_default if (call.runner, call.folder) not in launched]
        # A file that others build on, or list as a project, is not run alone.
        used = {
            config
            for call in (*by_default, *bare, *named.values())
            for config in self.projects(call).configs
            if named.get(config) is not call
        }
        used |= self.configs.imported
        scripts = " ".join(script for path in paths for script in self._scripts(path))
        alone = [
            call
            for path, call in named.items()
            if path not in used or path.rpartition("/")[2] in scripts
        ]
        return [*by_default, *bare, *alone]

    def _by_default(self, path: str) -> Iterator[RunnerCall]:
        folder, name = folder_of(path), path.rpartition("/")[2]
        if name == "package.json":
            content = packages.manifest(path, self._files)
            yield from (RunnerCall(key, (), folder) for key in ("jest", "mocha") if key in content)
        elif name == "mocha.opts" and f"/{folder}".endswith("/test/"):
            yield RunnerCall("mocha", (), folder.removesuffix("test/"))
        elif name in _FOUND_BY_NAME:
            call = RunnerCall(_FOUND_BY_NAME[name], (), folder)
            if not name.startswith("vite.") or self._configures_tests(path, call):
                yield call

    def _configures_tests(self, path: str, call: RunnerCall) -> bool:
        if not re.search(r"test|mergeConfig", self._files.text(path)):
            return False
        config = self.configs.load(path, call)
        if isinstance(config, Record) and not config.is_open:
            return config.get("test") is not None
        return self.configs.major("vitest", call.folder) is not None

    def _by_name(self, path: str) -> RunnerCall | None:
        name = path.rpartition("/")[2]
        found = _OTHER_CONFIG.fullmatch(name)
        if not found or name in _FOUND_BY_NAME or _NO_CONFIG.search(name):
            return None
        folder = folder_at(self.configs.package_of(path))
        runner = found["runner"] or found["json"] or found["rc"]
        return RunnerCall(runner, ("--config", path.removeprefix(folder)), folder)

    def _scripts(self, path: str) -> list[str]:
        if not f"/{path}".endswith("/package.json"):
            return []
        return list(map(str, section(packages.manifest(path, self._files), "scripts").values()))

    def _in_scripts(self, path: str) -> list[RunnerCall]:
        """A package without a configuration runs on the defaults."""
        found = _BARE_COMMAND.findall(" ".join(self._scripts(path)))
        return [
            RunnerCall(
                runner or ("vitest" if launcher == "vp" else "jest"),
                folder=folder_of(path),
                launcher=launcher,
            )
            for runner, launcher in dict.fromkeys(found)
        ]
