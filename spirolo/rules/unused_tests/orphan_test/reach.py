"""Which of the project's configurations and commands select a test file, or may."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Iterable, Iterator
from functools import cached_property
from typing import TYPE_CHECKING

from spirolo.model.analysis import Related
from spirolo.model.commands import RunnerCall, Selection
from spirolo.model.patterns import lazy_regex
from spirolo.project.backtracking import fits
from spirolo.project.files import folder_of
from spirolo.project.runners.selections import PYTHON_RUNNERS
from spirolo.rules.unused_tests.orphan_test.intent import Intent
from spirolo.rules.unused_tests.orphan_test.odd_names import (
    OddNames,
    has_odd_name,
    known_arguments,
    scripts_of,
)

if TYPE_CHECKING:
    from spirolo.project.project import Project

_OTHER_PYTHON_RUNNERS = ("nose2", "nosetests", "trial", "stestr")
_PYTHON_MANIFESTS = ("pyproject.toml", "setup.py", "setup.cfg", "manage.py", "requirements.txt")
# Their paths only narrow what a configuration selects. It takes an option to add a file.
_BOUND_TO_CONFIGS = ("jest", "vitest", "playwright")
_WIDENS = lazy_regex(
    r"test-?(Match|Regex|Dir|Path-?Ignore)|--(config|roots?|rootDir|dir|projects|include)\b"
    r"|(jest|vitest|playwright)\b.* -[cr] |runCLI|(start|create)Vitest|jest\.run\b",
    re.IGNORECASE,
)
_WITH_THEIR_OWN_API = ("playwright", "cypress", "testcafe", "behave")
_FOR_JAVASCRIPT = lazy_regex(r"(npm|npx|pnpm|yarn|bun|bunx|lerna|turbo) ")
_SPEAKS_OF_PYTHON = lazy_regex(r"(?i:python)|py\.?test|\.py\b|\b(uvx?|tox|nox|poetry|hatch)\b")


class Reach:
    def __init__(self, project: Project, intent: Intent) -> None:
        self._project = project
        self._intent = intent
        self._odd_names = OddNames(project, intent)
        self._latest: RunnerCall | None = None
        self._plain_calls: dict[tuple[str, bool], list[RunnerCall]] = {}
        self._selections: dict[int, tuple[RunnerCall, Selection]] = {}

    def selecting(self, path: str) -> RunnerCall | None:
        """A call that surely selects it. Neighbours mostly share one, so that is tried first."""
        latest = self._latest
        if latest and _is_for(latest, path) and self.says(latest, path) and not self.glob_for(path):
            return latest
        found = next((call for call in self.calls_for(path) if self.says(call, path)), None)
        self._latest = found or latest
        return found

    def says(self, call: RunnerCall, path: str) -> bool | None:
        if call.runner in _OTHER_PYTHON_RUNNERS:
            return None
        # A call cannot be hashed. It is held here, so that no other gets its id.
        if id(call) not in self._selections:
            self._selections[id(call)] = call, self._project.selections.of(call)
        return self._selections[id(call)][1].selects(path)

    def calls_for(self, path: str) -> Iterator[RunnerCall]:
        """Those of the file's language."""
        # A command whose pattern is meant for the file shows how the runner is really called.
        if not self.glob_for(path):
            yield from self.plain_calls_for(path)
        yield from (call for call in self._commands if _is_for(call, path))

    def plain_calls_for(self, path: str) -> list[RunnerCall]:
        key = folder_of(path), path.endswith(".py")
        if key not in self._plain_calls:
            calls = [call for call in self._project.selections.by_config if _is_for(call, path)]
            if path.endswith(".py") and self._project.uses_pytest(path):
                calls.append(RunnerCall("pytest", folder=self.package_of(path)))
            self._plain_calls[key] = calls
        return self._plain_calls[key]

    def glob_for(self, path: str) -> str | None:
        """An unquoted `**` pattern that takes the file as the runner would read it."""
        if path.endswith(".py"):
            return None
        return next((glob for glob, meant in self._globstars if fits(meant.fullmatch, path)), None)

    def package_of(self, path: str) -> str:
        names = _PYTHON_MANIFESTS if path.endswith(".py") else ("package.json",)
        return folder_of(next(self._project.files.above(path, *names), ""))

    def doubt(self, path: str, runner: str, calls: Iterable[RunnerCall]) -> str | None:
        """Why the file may be run although none of the calls surely selects it."""
        if any(self.may_select(call, path, runner) for call in calls):
            return "a configuration or command that is computed may or may not select the file"
        if self._has_opaque_step(path, runner):
            return "a step that was not followed may or may not run the file"
        if runner == "python" and self._intent.has_other_python_collector(path):
            return "the project depends on a runner or plugin that picks tests in its own way"
        is_without_pytest = runner == "python" and not self._project.uses_pytest(path)
        if is_without_pytest and self._intent.speaks_of_pytest and not self._odd_names.is_odd(path):
            return "the project speaks of pytest, which may or may not be run on the file"
        if self._intent.may_be_loaded_by_code(path):
            return "a test nearby loads files by a computed name"
        return None

    def may_select(self, call: RunnerCall, path: str, runner: str) -> bool:
        """`runner` is the one that the file is written for."""
        if call.runner != runner and not {call.runner, runner}.isdisjoint(_WITH_THEIR_OWN_API):
            return False
        answer = self.says(call, path)
        if answer is None and call.runner in _BOUND_TO_CONFIGS:
            answer = self.says(self._without_unknown_paths(call), path)
        elif answer is None and has_odd_name(path):
            # Whether the name is odd in this project too takes a search of all its documents.
            is_left_out = self.says(self._odd_names.as_far_as_known(call, path), path) is False
            return not (is_left_out and self._odd_names.is_odd(path))
        return answer is not False

    def _has_opaque_step(self, path: str, runner: str) -> bool:
        """A step that was not followed may give files of its own choice to the runner."""
        steps = self._project.launches.opaque
        if runner in _BOUND_TO_CONFIGS:
            return self._some_step_widens
        if runner == "python":
            python_steps = self._steps_that_may_run_python
            if python_steps and self._odd_names.is_odd(path):
                return self._odd_names.may_come_by(path, python_steps)
            return bool(python_steps)
        return bool(steps)

    @cached_property
    def _steps_that_may_run_python(self) -> list[Related]:
        return [step for step in self._project.launches.opaque if not self._is_javascript(step)]

    def _is_javascript(self, step: Related) -> bool:
        if not step.label.startswith("node "):
            return _FOR_JAVASCRIPT.match(step.label) is not None
        files = self._project.files
        scripts = [script for script in scripts_of(step, files) if script != step.path]
        texts = (step.label, *map(files.text, scripts))
        return bool(scripts) and not any(map(_SPEAKS_OF_PYTHON.search, texts))

    @cached_property
    def _some_step_widens(self) -> bool:
        steps = self._project.launches.opaque
        scripts = {script for step in steps for script in scripts_of(step, self._project.files)}
        texts = (*(step.label for step in steps), *map(self._project.files.text, sorted(scripts)))
        return any(map(_WIDENS.search, texts))

    def _without_unknown_paths(self, call: RunnerCall) -> RunnerCall:
        files = self._project.files
        if call.launcher in files and not _WIDENS.search(files.text(call.launcher)):
            call = call._replace(launcher="")
        return call._replace(arguments=known_arguments(call, _WIDENS.search))

    @cached_property
    def _commands(self) -> list[RunnerCall]:
        return [*self._project.launches.in_ci, *self._project.launches.declared]

    @cached_property
    def _globstars(self) -> list[tuple[str, re.Pattern[str]]]:
        """With a runner that has patterns of its own, a file left out is gate-truth's to report."""
        calls = (call for call in self._commands if call.runner in ("mocha", "node:test"))
        globs = {(g, call.folder) for call in calls for g in call.unquoted_globs if "**/" in g}
        return [(glob, _recursive_pattern(folder + glob)) for glob, folder in sorted(globs)]


def _is_for(call: RunnerCall, path: str) -> bool:
    is_python = call.runner in PYTHON_RUNNERS or call.runner in _OTHER_PYTHON_RUNNERS
    return is_python == path.endswith(".py")


def _recursive_pattern(glob: str) -> re.Pattern[str]:
    pieces = re.split(r"(\*\*/|\*)", posixpath.normpath(glob))
    wildcards = {"**/": "(?:.*/)?", "*": "[^/]*"}
    return re.compile("".join(wildcards.get(piece) or re.escape(piece) for piece in pieces))
