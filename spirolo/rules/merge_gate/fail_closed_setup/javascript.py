"""Gaps in the set-up of Jest, Vitest and Mocha."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator
from functools import cache, cached_property
from typing import TYPE_CHECKING

from spirolo.model.analysis import Related
from spirolo.model.patterns import comments_last, lazy_regex
from spirolo.project import packages
from spirolo.project.files import folder_of
from spirolo.project.runners.javascript import settings_for
from spirolo.rules.merge_gate.fail_closed_setup.gaps import ID, Gap, Gaps, Guard, strongest
from spirolo.rules.merge_gate.fail_closed_setup.javascript_facts import Facts, replacing
from spirolo.rules.merge_gate.fail_closed_setup.javascript_set_up import SetUp, SetUps

if TYPE_CHECKING:
    from spirolo.project.runners.javascript_settings import Settings
    from spirolo.project.survey import Survey

_SPIES, _CONSOLE, _REQUESTS = "unrestored-spies", "console-errors", "unhandled-requests"
_RUNNERS = ("jest", "vitest", "mocha")
_SET_UP_KEYS = ("setupFilesAfterEnv", "setupFiles", "require")
_FAILS_OR_RECORDS = lazy_regex(
    r"throw|exit|push|add\(|\+\+|[^=!<>]=[^=>]|(?<![.\w])(?!onConsoleLog)\w+\("
)
_HOOK = lazy_regex(r"\b(?:before|after)Each\(")
_STRING = lazy_regex(r"'[^'\n]*'|\"[^\"\n]*\"")
_UI_PACKAGES = ("react", "preact", "vue", "svelte", "solid-js", "@testing-library/", "@angular/")


def find(survey: Survey, paths: list[str], gaps: Gaps) -> None:
    runners = (*_RUNNERS, "unknown")
    _Search(survey, gaps).run([path for path in paths if survey.tests[path][0].runner in runners])


class _Search:
    def __init__(self, survey: Survey, gaps: Gaps) -> None:
        self._survey = survey
        self._files = survey.project.files
        self._gaps = gaps
        self._set_ups = SetUps(survey)
        self._selecting = cache(self._find_selecting)
        self._dependencies = cache(self._find_dependencies)
        self._settled: dict[str, list[Settings]] = {_SPIES: [], _CONSOLE: [], _REQUESTS: []}
        self._settled_files: set[tuple[str, str, str]] = set()

    def run(self, paths: list[str]) -> None:
        survey = self._survey
        helpers: set[str | None] = set()
        for path, facts in survey.each_with_facts(ID, Facts, paths):
            if facts.leaked_spy and not self._is_spied_by_set_up(facts.leaked_spy[0], path):
                self._judge(_SPIES, path, self._restores, facts.leaked_spy)
            if facts.render and not facts.guards_console and self._uses(path, *_UI_PACKAGES):
                self._judge(_CONSOLE, path, self._fails_on_console, ("", facts.render))
            if facts.listen or (facts.server_module and self._uses(path, "msw")):
                helper = survey.project.javascript_imports.resolve(facts.server_module, path)
                if facts.listen or (helper and helper not in helpers):
                    helpers.add(helper)
                    self._judge_requests(path)
        # A server that a set-up file starts shows in no test. One test a configuration will do.
        met: list[Settings] = []
        for path in {folder_of(path): path for path in paths}.values():
            if self._uses(path, "msw") and not any(settings.selects(path) for settings in met):
                met += self._selecting(path)[0][:1]
                self._judge_requests(path)

    def _judge(
        self,
        kind: str,
        path: str,
        guard_in: Callable[[Settings, SetUp], Guard],
        sign: tuple[str, int],
        sign_path: str = "",
    ) -> None:
        if self._is_settled(kind, path):
            return
        sure, possible = self._selecting(path)
        if not sure and not possible:
            return
        main = (sure or possible)[0]
        config = self._config_of(main, path)
        self._gaps.see(config, "javascript")
        # A nearer configuration that is partly unknown may be the one that is really used.
        nearer = [each for each in possible if each.path and len(each.root) >= len(main.root)]
        guards = [guard_in(s, self._set_ups.of_config(s)) for s in (*(sure or possible), *nearer)]
        by_config = strongest(
            [*guards, not sure and "which configuration runs a test is not known"]
        )
        guard = strongest([by_config, by_config or guard_in(main, self._set_ups.of_test(path))])
        if isinstance(guard, str):
            self._gaps.doubt(config, kind, guard)
        elif not guard:
            example = Related(sign_path or path, sign[1], "")
            self._gaps.add(config, _gap(kind, main, config, sign[0], example))
        if sure and (by_config or not guard):
            self._settled[kind].append(main)

    def _is_settled(self, kind: str, path: str) -> bool:
        """Files of one folder and suffix are taken to share a configuration."""
        key = kind, folder_of(path), path.rpartition("/")[2].partition(".")[2]
        if key not in self._settled_files and any(s.selects(path) for s in self._settled[kind]):
            self._settled_files.add(key)
        return key in self._settled_files

    def _is_spied_by_set_up(self, target: str, path: str) -> bool:
        """A hook of a set-up file replaces the same method anew for each test."""
        if self._is_settled(_SPIES, path):
            return False
        sure, possible = self._selecting(path)
        files = {file for s in sure or possible for file in self._set_ups.of_config(s).facts}
        replaces = re.compile(replacing(target.rpartition(".")[2]))
        return any(
            replaces.search(text, hook.start())
            for text in map(comments_last, map(self._files.text, files))
            if (hook := _HOOK.search(text))
        )

    def _judge_requests(self, path: str) -> None:
        if self._is_settled(_REQUESTS, path):
            return
        sure, possible = self._selecting(path)
        set_ups = [*map(self._set_ups.of_config, sure or possible), self._set_ups.of_test(path)]
        starts = [
            (file, *facts.listen)
            for set_up in set_ups
            for file, facts in set_up.facts.items()
            if facts.listen and self._reaches_msw(file)
        ]
        if not starts or any("supertest" in set_up.packages for set_up in set_ups):
            return
        file, _, line = starts[0]
        strategies = {strategy for _, strategy, _ in starts}

        def guard_in(_: Settings, set_up: SetUp) -> Guard:
            if "rejects" in strategies or any(f.guards_network for f in set_up.facts.values()):
                return True
            if "unknown" in strategies:
                return f"`onUnhandledRequest` is computed in `{file}`"
            # MSW logs a warning, which such a guard may turn into a failure.
            is_watched = set_up.guards_console and path not in set_up.facts
            return (
                "a guard on the console may fail the test" if is_watched else set_up.unread or False
            )

        if strategies != {"rejects"} or file in set_ups[0].facts.keys() - set_ups[-1].facts.keys():
            self._judge(_REQUESTS, path, guard_in, ("", line), file)

    def _reaches_msw(self, path: str, depth: int = 2) -> bool:
        return any(
            name in ("msw/node", "msw/native")
            or bool(
                target and depth and _may_hold_server(name) and self._reaches_msw(target, depth - 1)
            )
            for name, target in self._set_ups.imports(path)
        )

    def _restores(self, settings: Settings, set_up: SetUp) -> Guard:
        # From Vitest 3 on, a reset brings back the original too.
        resets_too = settings.runner == "vitest"
        keys = ("restoreMocks", "mockReset") if resets_too else ("restoreMocks",)
        # With fresh modules for each test, a spy on one goes with it.
        options = [settings.get(key).is_on for key in (*keys, "resetModules")]
        in_code = (f.restores or (resets_too and f.resets) for f in set_up.facts.values())
        if any(options) or any(in_code):
            return True
        if settings.runner == "mocha" and any(map(settings.selects, self._restoring_files)):
            return "another file of the run may restore them in a root hook"
        return set_up.unread or (None in options and "`restoreMocks` is computed")

    def _fails_on_console(self, settings: Settings, set_up: SetUp) -> Guard:
        if guard := set_up.guards_console:
            return guard
        if settings.runner == "mocha" and any(map(settings.selects, self._guarding_files)):
            return "another file of the run may guard the console in a root hook"
        hook = settings.get("onConsoleLog")
        code = _STRING.sub("", hook.code)
        may_fail = not hook.is_unset and (not code or _FAILS_OR_RECORDS.search(code))
        return set_up.unread or (bool(may_fail) and "`onConsoleLog` may fail the run")

    @cached_property
    def _restoring_files(self) -> list[str]:
        return [
            path for path, facts in self._every_file() if facts.restores and facts.has_root_hook
        ]

    @cached_property
    def _guarding_files(self) -> list[str]:
        return [
            path
            for path, facts in self._every_file()
            if facts.guards_console is not False
            and (facts.has_root_hook or path not in self._survey.tests)
        ]

    def _every_file(self) -> Iterator[tuple[str, Facts]]:
        paths = (path for path in self._survey.test_files if not path.endswith(".py"))
        return self._survey.each_with_facts(ID, Facts, paths)

    def _find_selecting(self, path: str) -> tuple[list[Settings], list[Settings]]:
        """The sure ones and the possible ones. Those that a command starts come first."""
        runner = self._survey.tests[path][0].runner
        found = [
            settings
            for settings in settings_for(path, self._survey.project)
            if settings.runner == runner or (runner == "unknown" and settings.runner in _RUNNERS)
        ]
        found.sort(key=lambda each: (not each.call.hops, not each.options.places, -len(each.root)))
        sure = [settings for settings in found if settings.selects(path)]
        return sure, [settings for settings in found if settings not in sure]

    def _config_of(self, settings: Settings, path: str) -> str:
        manifests = self._files.above(settings.root, "package.json")
        return settings.path or next(manifests, path)

    def _uses(self, path: str, *prefixes: str) -> bool:
        manifests = self._files.above(path, "package.json")
        return any(self._dependencies(manifest, prefixes) for manifest in manifests)

    def _find_dependencies(self, manifest: str, prefixes: tuple[str, ...]) -> bool:
        return any(
            name.startswith(prefixes) for name in packages.dependencies(manifest, self._files)
        )


def _may_hold_server(specifier: str) -> bool:
    return any(word in specifier.lower() for word in ("server", "msw", "mock", "node", "test"))


def _line(settings: Settings, config: str, *keys: str) -> int:
    """That of the first of the keys that the file sets, or else of its first setting."""
    places = [*(settings.get(key).place for key in keys), *sorted(settings.options.places.values())]
    return next((place.line for place in places if place and place.path == config), 1)


def _gap(kind: str, settings: Settings, config: str, name: str, example: Related) -> Gap:
    runner = settings.runner
    if kind == _SPIES:
        return Gap(
            kind,
            _line(settings, config, "restoreMocks", "resetMocks", "clearMocks"),
            f"nothing restores spies after a test, so later tests run against the replaced `{name}`"
            " instead of the real one",
            "Call `sinon.restore()` in a root `afterEach` hook."
            if runner == "mocha"
            else "Set `restoreMocks: true`. Clearing a spy leaves it in place.",
            example.relabelled(f"replaces `{name}` and leaves it so"),
        )
    if kind == _CONSOLE:
        library = "" if runner == "mocha" else f", as `{runner}-fail-on-console` does"
        return Gap(
            kind,
            _line(settings, config, *_SET_UP_KEYS),
            "tests render UI and `console.error` fails none of them, so an error that the framework"
            " only logs, such as a missing key or a bad prop, passes",
            f"In a set-up file, fail each test that logs an error{library}.",
            example.relabelled("renders UI"),
        )
    return Gap(
        kind,
        _line(settings, config, *_SET_UP_KEYS),
        "MSW lets a request that has no handler through to the network, so a wrong URL or method"
        " is not rejected",
        "Start the server with `listen({ onUnhandledRequest: 'error' })`.",
        example.relabelled("starts the server"),
    )
