"""Hands a call to the reader for its runner."""

from __future__ import annotations

from collections.abc import Callable

from spirolo.model.commands import UNKNOWN, RunnerCall
from spirolo.project.runners import jest, mocha, node_test, playwright, vitest
from spirolo.project.runners.javascript_configs import Configs
from spirolo.project.runners.javascript_settings import Projects, Settings, unknown_settings

_Reader = Callable[[RunnerCall, Configs], list[Settings]]
# Each with the launchers that it understands. The empty one is the runner itself.
_READERS: dict[str, tuple[_Reader, tuple[str, ...]]] = {
    "jest": (jest.settings_of, ("", "react-scripts", "craco", "vue-cli-service")),
    "vitest": (vitest.settings_of, ("", "vp")),
    "playwright": (playwright.settings_of, ("",)),
    "mocha": (mocha.settings_of, ("", "ts-mocha", "electron-mocha", "_mocha", "tsx")),
    "node:test": (node_test.settings_of, ("", "tsx", "borp")),
}


def read(call: RunnerCall, configs: Configs) -> Projects:
    reader, launchers = _READERS.get(call.runner, (None, ()))
    if reader and call.launcher in launchers and UNKNOWN not in call.folder:
        return Projects(reader(call, configs))
    return Projects([unknown_settings(call)])
