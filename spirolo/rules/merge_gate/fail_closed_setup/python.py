"""Gaps in pytest's configuration."""

from __future__ import annotations

import re
from collections.abc import Iterator
from functools import cache, cached_property
from typing import TYPE_CHECKING

from spirolo.model.analysis import Related
from spirolo.model.patterns import comments_last, lazy_regex
from spirolo.project.pytest_config import PytestConfig
from spirolo.project.runners.conftests import PLUGIN_LIST
from spirolo.rules.merge_gate.fail_closed_setup.gaps import ID, Gap, Gaps, Guard, strongest
from spirolo.rules.merge_gate.fail_closed_setup.pytest_options import Options
from spirolo.rules.merge_gate.fail_closed_setup.python_facts import Facts

if TYPE_CHECKING:
    from spirolo.model.commands import RunnerCall
    from spirolo.project.survey import Survey

_MARKS, _COROUTINES = "lax-markers", "unawaited-coroutines"
_MANIFESTS = ("pyproject.toml", "setup.cfg", "setup.py", "tox.ini", "requirements.txt")
_TOOLING = ("tox.ini", "noxfile.py", "Makefile", "justfile", "Justfile", "tasks.py", "hatch.toml")
_WARNINGS_AS_ERRORS = r"""(?:-W|PYTHONWARNINGS)["',:= ]*error(?!:+(?:Pending)?Deprecation)"""
_IN_A_COMMAND = {
    _MARKS: lazy_regex(rf"--strict-markers|{_WARNINGS_AS_ERRORS}"),
    _COROUTINES: lazy_regex(_WARNINGS_AS_ERRORS),
}
_FILTER_IN_CODE = (
    r"""(?:filterwarnings|simplefilter)["']?[(,]\s*(?:action=)?["']error(?:["']\s*,?\s*\)"""
    r"""|[^\n]*(?:Runtime|Pytest\w*|\b)Warning)"""
)
_IN_A_PLUGIN = {
    _MARKS: lazy_regex(rf"""strict[_-]markers|getini\(["']markers|{_FILTER_IN_CODE}"""),
    # aiohttp's plugin fails a test on any `RuntimeWarning`.
    _COROUTINES: lazy_regex(
        rf"never awaited|unraisablehook|aiohttp\.pytest_plugin|{_FILTER_IN_CODE}"
    ),
}


def find(survey: Survey, paths: list[str], gaps: Gaps) -> None:
    project, guards = survey.project, _Guards(survey)
    judged: set[tuple[str, str]] = set()
    for path, facts in survey.each_with_facts(ID, Facts, paths):
        config = project.pytest.applying_to(path)
        is_pytests = config.path or survey.tests[path][0].runner == "pytest"
        if not (is_pytests and project.uses_pytest(path) and config.collects(path)):
            continue
        home = config.path or next(project.files.above(path, *_MANIFESTS), None)
        if home is None:
            home = [path, *project.files.above(path, "conftest.py")][-1]
            gaps.see(home, "python")
            reason = "there is no configuration or manifest, so the set-up may lie elsewhere"
            gaps.doubt(home, _MARKS if facts.mark else _COROUTINES, reason)
            continue
        gaps.see(home, "python")
        for kind, sign in ((_MARKS, facts.mark), (_COROUTINES, facts.async_test)):
            if sign is None or (home, kind) in judged or not _runs(kind, sign[0], path, survey):
                continue
            if not (config.looks_in(path) or guards.is_asked_for(path)):
                continue
            judged.add((home, kind))
            guard = guards.against(kind, path, config)
            if isinstance(guard, str):
                gaps.doubt(home, kind, guard)
            elif not guard:
                gaps.add(home, _gap(kind, path, sign, config, survey))


def _runs(kind: str, name: str, path: str, survey: Survey) -> bool:
    return kind == _MARKS or name in survey.running.get(path, ())


class _Guards:
    def __init__(self, survey: Survey) -> None:
        self._project = survey.project
        self._text = cache(survey.project.files.text)

    @cached_property
    def _calls(self) -> list[RunnerCall]:
        launches = self._project.launches
        return [call for call in (*launches.in_ci, *launches.declared) if call.runner == "pytest"]

    def is_asked_for(self, path: str) -> bool:
        return any(self._project.selections.of(call).selects(path) for call in self._calls)

    def against(self, kind: str, path: str, config: PytestConfig) -> Guard:
        return strongest(self._each(kind, path, config))

    def _each(self, kind: str, path: str, config: PytestConfig) -> Iterator[Guard]:
        if config.is_broken:
            yield f"`{config.path}` cannot be read"
        plugins: list[str] = []
        for options in self._options(path, config):
            plugins += options.plugins
            if kind == _MARKS:
                yield options.rejects_unknown_marks()
            else:
                yield options.rejects_unawaited_coroutines()
        for plugin in self._plugins(path, plugins):
            if _IN_A_PLUGIN[kind].search(comments_last(self._text(plugin))):
                yield f"`{plugin}` may make it a failure"
        for script in self._scripts(path, config):
            lines = self._text(script).split("\n")
            if any(_IN_A_COMMAND[kind].search(line.partition("#")[0]) for line in lines):
                yield f"a command in `{script}` may make it a failure"

    def _options(self, path: str, config: PytestConfig) -> Iterator[Options]:
        yield Options(config, (), {})
        project = self._project
        for call in self._calls:
            selection = project.selections.of(call)
            if selection.selects(path) is not False:
                used = [project.pytest.given(file) for file in selection.configs[:1]]
                yield Options(used[0] if used else config, call.arguments, call.environment)

    def _plugins(self, path: str, named: list[str]) -> Iterator[str]:
        conftests = list(self._project.files.above(path, "conftest.py"))
        yield from conftests
        listed = " ".join(found for c in conftests for found in PLUGIN_LIST.findall(self._text(c)))
        for name in dict.fromkeys([*named, *re.findall(r"[\w.]+", listed)]):
            if module := self._project.python_imports.split(name, path):
                yield module[0]

    def _scripts(self, path: str, config: PytestConfig) -> list[str]:
        """The files that start tests, whose commands may not have been followed in full."""
        files, launches = self._project.files, self._project.launches
        hops = [*launches.opaque, *(hop for call in self._calls for hop in call.hops)]
        scripts = {*files.above(path, *_TOOLING), *(hop.path for hop in hops)}
        return sorted(script for script in scripts - {config.path} if script in files)


def _gap(kind: str, path: str, sign: tuple[str, int], config: PytestConfig, survey: Survey) -> Gap:
    name, line = sign
    files = survey.project.files
    if kind == _MARKS:
        return Gap(
            kind,
            config.line_of("markers", files),
            f"tests use marks such as `{name}` and markers are not strict, so a misspelt mark"
            " fails nothing, and its test is chosen or left out wrongly",
            "Register the marks under `markers`, and add `--strict-markers` to `addopts`.",
            Related(path, line, f"uses the mark `{name}`"),
        )
    second = "`error::pytest.PytestUnraisableExceptionWarning`"
    is_half_done = Options(config, (), {}).raises_only_in_finalizer()
    return Gap(
        kind,
        config.line_of("filterwarnings", files),
        "the suite has async tests and a coroutine that is never awaited fails nothing, so a test"
        " that forgets an `await` passes without running that code",
        f"The warning is raised in a finalizer: end `filterwarnings` with {second} too."
        if is_half_done
        else f"Add `error:coroutine .* was never awaited` and {second} to `filterwarnings`.",
        Related(path, line, f"`{name}` is async"),
    )
