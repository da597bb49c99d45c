"""The calls that a project's JavaScript runner configurations stand for, each read once."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from functools import cached_property
from typing import TYPE_CHECKING

from spirolo.model.commands import RunnerCall
from spirolo.model.patterns import lazy_regex
from spirolo.model.runners import SUPPORTED_RUNNERS
from spirolo.project import packages
from spirolo.project.files import Files, folder_of, section
from spirolo.project.layout import is_sample
from spirolo.project.runners import javascript_config_names as config_names

if TYPE_CHECKING:
    from spirolo.project.javascript_imports import JavaScriptImports
    from spirolo.project.runners.javascript_configs import Configs
    from spirolo.project.runners.javascript_settings import Projects, Settings

_MAY_CONFIGURE = lazy_regex(r"(?:jest|vite|playwright|mocha|package\.json)[^/]*$")
_BARE_COMMAND = lazy_regex(
    r"(?<![\w:./-])(?:(?P<runner>jest|vitest|mocha)(?![\w:./-])"
    r"|(?P<launcher>react-scripts|craco|vp|vue-cli-service) test)"
)


class JavaScriptCalls:
    """The readers are imported on first use: many projects have a manifest and no runner."""

    def __init__(self, files: Files, imports: JavaScriptImports) -> None:
        self._files = files
        self._imports = imports
        self._read: dict[tuple[object, ...], Projects] = {}

    @cached_property
    def configs(self) -> Configs:
        from spirolo.project.runners.javascript_configs import Configs

        return Configs(self._files, self._imports)

    def projects(self, call: RunnerCall) -> Projects:
        key = (*call[:3], call.launcher, call.hops[-1:], *sorted(call.environment.items()))
        if key not in self._read:
            from spirolo.project.runners import javascript_readers

            self._read[key] = javascript_readers.read(call, self.configs)
        return self._read[key]

    def selecting(self, path: str, calls: Iterable[RunnerCall]) -> list[Settings]:
        read = (self.projects(call) for call in calls if call.runner in SUPPORTED_RUNNERS)
        every = dict.fromkeys(settings for projects in read for settings in projects.settings)
        return [settings for settings in every if settings.selects(path) is not False]

    @cached_property
    def plain(self) -> list[RunnerCall]:
        """The plainest call for each configuration, and for each package that needs none."""
        paths = [
            path
            for path in self._files.paths
            if _MAY_CONFIGURE.search(path, path.rfind("/") + 1) and not is_sample(path, self._files)
        ]
        by_default = list({call[:3]: call for p in paths for call in self._by_default(p)}.values())
        named = {path: call for path in paths if (call := self._by_name(path))}
        configured = {
            (call.runner, self.configs.package_of(call.folder))
            for call in (*by_default, *named.values())
        }
        bare = [
            call
            for path in paths
            for call in self._in_scripts(path)
            if call.launcher or (call.runner, self.configs.package_of(path)) not in configured
        ]
        if not (by_default or named or bare):
            return []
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
        elif runner := config_names.RUNNER_BY_DEFAULT_NAME.get(name):
            call = RunnerCall(runner, (), folder)
            if not name.startswith("vite.") or self._configures_tests(path, call):
                yield call

    def _configures_tests(self, path: str, call: RunnerCall) -> bool:
        from spirolo.languages.javascript.config_values import Record

        if not re.search(r"test|mergeConfig", self._files.text(path)):
            return False
        config = self.configs.load(path, call)
        if isinstance(config, Record) and not config.is_open:
            return config.get("test") is not None
        return self.configs.major("vitest", call.folder) is not None

    def _by_name(self, path: str) -> RunnerCall | None:
        if not (runner := config_names.runner_by_other_name(path.rpartition("/")[2])):
            return None
        folder = folder_of(next(self._files.above(path, "package.json"), ""))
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
