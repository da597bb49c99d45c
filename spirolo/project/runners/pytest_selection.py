"""Which files a call of pytest collects."""

from __future__ import annotations

import posixpath
from collections.abc import Iterator
from fnmatch import fnmatchcase
from functools import cached_property, partial
from typing import TYPE_CHECKING

from spirolo.model.analysis import Related
from spirolo.model.commands import UNKNOWN, RunnerCall, Selection, UnknownSelection
from spirolo.model.patterns import lazy_regex
from spirolo.project.files import folder_of
from spirolo.project.pytest_config import PytestConfig, matches_pytest_globs, option_words
from spirolo.project.runners import conftests, pytest_arguments
from spirolo.project.runners.conftests import Conftest
from spirolo.project.runners.pytest_arguments import Argument
from spirolo.project.runners.python_places import (
    JudgingSelection,
    Verdict,
    as_folder,
    at_command,
    by_any,
    exists,
    module_named,
    place_of,
    steps_down,
)

if TYPE_CHECKING:
    from spirolo.project.project import Project

_DEFAULTS = {
    "python_files": PytestConfig().files,
    "norecursedirs": (
        "*.egg", ".*", "_darcs", "build", "CVS", "dist", "node_modules", "venv", "{arch}",
    ),
    "testpaths": (),
}  # fmt: skip
_CONFIG = ("-c", "--config-file")
_OVERRIDE = ("-o", "--override-ini")
_RUNS_NOTHING = ("--collect-only", "--co", "--version", "--help", "-h", "--fixtures", "--markers")
_WILDCARD = lazy_regex(r"[*?\[]")


def of(call: RunnerCall, project: Project) -> Selection:
    if call.launcher:
        return UnknownSelection()
    reading = _Reading(call, project, takes_places=False)
    if not reading.is_ambiguous:
        return reading
    return _Agreement([reading, _Reading(call, project, takes_places=True)])


class _Agreement(JudgingSelection):
    """What holds however the options of unknown plugins are read."""

    def __init__(self, readings: list[_Reading]) -> None:
        self._readings = readings
        self.configs = tuple(dict.fromkeys(path for each in readings for path in each.configs))

    def verdict(self, path: str) -> Verdict:
        agree = len({reading.selects(path) for reading in self._readings}) == 1
        return self._readings[0].verdict(path) if agree else None


class _Reading(JudgingSelection):
    """With `takes_places`, a word after an unknown option is a place to collect, not its value."""

    def __init__(self, call: RunnerCall, project: Project, takes_places: bool) -> None:
        self._call = call
        self._project = project
        self._files = project.files
        self._takes_places = takes_places
        self._conftest = partial(project.files.remembered, conftests.read)
        self._homes: dict[str, list[str]] = {}
        self._hooks: dict[str, list[Conftest]] = {}
        self._entered: dict[str, Verdict] = {}
        from_environment = option_words(call.environment.get("PYTEST_ADDOPTS"))
        self._given = pytest_arguments.parse([*from_environment, *call.arguments])
        self._arguments = self._given
        self._config = self._find_config()
        added = self._override("addopts")
        added = self._config.addopts if added is None else added
        self._arguments = [*pytest_arguments.parse(added), *self._given]
        self.configs = (self._config.path,) if self._config.path else ()
        self._settings = {key: self._setting(key) for key in _DEFAULTS}
        self._ignores = [a for a in self._arguments if a.option in ("--ignore", "--ignore-glob")]

    @property
    def is_ambiguous(self) -> bool:
        return any(map(self._may_be_place, self._arguments))

    def verdict(self, path: str) -> Verdict:
        if self._is_unknown:
            return None
        if self._runs_nothing:
            return self._blame(self._runs_nothing, "this call runs no test")
        hooks = self._hooks_for(path)
        if any(hook.reconfigures for hook in hooks):
            return None
        searches = (self._search(start, path, hooks) for start in self._starts)
        verdict = by_any(searches, self._outside)
        return self._deselection(path) if verdict is True else verdict

    def _find_config(self) -> PytestConfig:
        configs = self._project.pytest
        if named := self._values(*_CONFIG):
            place = place_of(named[-1], self._call.folder)
            return PytestConfig(is_broken=True) if place is None else configs.given(place)
        places = (self._place(word) for word in self._words)
        folders = [
            folder_of(place) if place in self._files else as_folder(place)
            for place in places
            if place is not None and exists(place, self._files)
        ]
        shared = folder_of(posixpath.commonprefix(folders)) if folders else self._call.folder
        found = (configs.applying_to(folder) for folder in (shared, *folders))
        return next((config for config in found if config.path), PytestConfig())

    def _values(self, *options: str) -> list[str]:
        return [argument.value for argument in self._arguments if argument.option in options]

    def _override(self, key: str) -> tuple[str, ...] | None:
        pairs = (value.partition("=") for value in reversed(self._values(*_OVERRIDE)))
        return next((option_words(value) for name, _, value in pairs if name == key), None)

    def _setting(self, key: str) -> tuple[str, ...]:
        if (overridden := self._override(key)) is not None:
            return overridden
        options = self._config.options
        return option_words(options[key]) if key in options else _DEFAULTS[key]

    def _place(self, word: str) -> str | None:
        return place_of(word.partition("::")[0], self._call.folder)

    def _may_be_place(self, argument: Argument) -> bool:
        return argument.may_be_place and (
            UNKNOWN in argument.value or exists(self._place(argument.value), self._files)
        )

    @property
    def _words(self) -> list[str]:
        return [
            argument.value
            for argument in self._arguments
            if not argument.option or (self._takes_places and self._may_be_place(argument))
        ]

    @cached_property
    def _runs_nothing(self) -> Argument | None:
        return next((a for a in self._arguments if a.option in _RUNS_NOTHING), None)

    @cached_property
    def _is_unknown(self) -> bool:
        computed = (
            *(argument.option for argument in self._arguments),
            *(value.partition("=")[0] for value in self._values(*_OVERRIDE)),
            *(word for words in self._settings.values() for word in words),
            *(word[:1] for word in self._words),
        )
        return self._config.is_broken or any(UNKNOWN in text for text in computed)

    @cached_property
    def _root(self) -> str | None:
        if named := self._values("--rootdir"):
            place = place_of(named[-1], self._call.folder)
            return None if place is None else as_folder(place)
        return folder_of(self._config.path) if self._config.path else self._call.folder

    @cached_property
    def _starts(self) -> list[str | None]:
        """Files and folders. `UNKNOWN` ends one whose rest is computed."""
        if self._words:
            return [self._start(word) for word in self._words]
        test_paths = self._settings["testpaths"]
        if test_paths and self._root is None:
            return [None]
        if self._root != self._call.folder:
            test_paths = ()
        starts = [start for word in test_paths for start in self._test_path(word)]
        return starts or [self._call.folder.removesuffix("/")]

    def _start(self, word: str) -> str | None:
        word = word.partition("::")[0]
        if word.startswith("@"):
            return None
        if UNKNOWN in word:
            known = place_of(folder_of(word.partition(UNKNOWN)[0]), self._call.folder)
            return None if known is None else as_folder(known) + UNKNOWN
        place = self._place(word)
        if self._values("--pyargs") and "/" not in word and not word.endswith(".py"):
            if module := module_named(word, self._call.folder, self._project):
                return module.removesuffix("/__init__.py")
            place = self._place(word.replace(".", "/")) if word.strip(".") else place
        # What is not in the project is made or copied there by an earlier command.
        return place if exists(place, self._files) else None

    def _test_path(self, word: str) -> Iterator[str | None]:
        place = self._place(word)
        if place is None or self._values("--pyargs"):
            yield self._start(word)
        elif wildcard := _WILDCARD.search(place):
            folder = folder_of(place[: wildcard.start()])
            below = {s for path in self._files.under(folder) for s in steps_down(folder, path)}
            parts = place.split("/")
            yield from sorted(step for step in below if _globs(parts, step.split("/")))
        elif exists(place, self._files):
            yield place

    @cached_property
    def _outside(self) -> Verdict:
        if self._words:
            places = [argument for argument in self._arguments if not argument.option]
            label = f"pytest is given only {_listed(self._words)}"
            return self._blame(places[0] if places else None, label)
        if self._settings["testpaths"] and self._root == self._call.folder:
            return self._blame_setting("testpaths", "is only")
        return at_command(self._call, f"pytest searches only `{self._call.folder}`")

    def _search(self, start: str | None, path: str, hooks: list[Conftest]) -> Verdict:
        if start is None or start.endswith(UNKNOWN):
            return None if path.startswith((start or "").removesuffix(UNKNOWN)) else False
        if start == path:
            return True
        if not path.startswith(as_folder(start)):
            return False
        if not matches_pytest_globs(path, self._settings["python_files"]):
            if any(hook.adds_files for hook in hooks):
                return None
            return self._blame_setting("python_files", "takes only")
        if any(hook.steers for hook in hooks):
            return None
        verdict: Verdict = True
        for step in steps_down(as_folder(start), path):
            if step not in self._entered:
                self._entered[step] = self._enters(step)
            if self._entered[step] is None:
                verdict = None
            elif self._entered[step] is not True:
                return self._entered[step]
        return verdict

    def _enters(self, place: str) -> Verdict:
        verdict: Verdict = True
        for argument in self._ignores:
            pattern = place_of(argument.value, self._call.folder)
            if pattern is None:
                verdict = None
            elif _is_ignored(place, pattern, argument.option.endswith("glob")):
                return self._blame(argument, f"`{argument.option}={argument.value}` leaves it out")
        for name in conftests.IGNORE_LISTS:
            for home, entry in self._ignored(name, place):
                pattern = entry.pattern and place_of(entry.pattern, folder_of(home))
                if pattern is None or _is_ignored(place, pattern, name.endswith("glob")):
                    if entry.is_certain and pattern:
                        return Related(home, entry.line, f"`{name}` lists `{entry.pattern}`")
                    verdict = None
        avoided = () if place in self._files else self._settings["norecursedirs"]
        if matches_pytest_globs(place, avoided):
            return self._blame_setting("norecursedirs", f"keeps pytest out of `{place}/`:")
        return verdict

    def _ignored(self, name: str, place: str) -> list[tuple[str, conftests.Ignored]]:
        """Only the nearest `conftest.py` that defines the list counts."""
        for home in self._conftests_above(place):
            if name in (lists := self._conftest(home).ignored):
                return [(home, entry) for entry in lists[name]]
        return []

    def _deselection(self, path: str) -> Verdict:
        node = f"{path.removeprefix(self._root or '')}::"
        for argument in self._deselected:
            if node.startswith(argument.value):
                return self._blame(argument, f"`--deselect={argument.value}` leaves it out")
        return True

    @cached_property
    def _deselected(self) -> list[Argument]:
        return [a for a in self._arguments if a.option == "--deselect" and a.value]

    def _conftests_above(self, place: str) -> list[str]:
        folder = folder_of(place)
        if folder not in self._homes:
            top = folder_of(self._config.path or "")
            homes = () if self._values("--noconftest") else self._files.above(place, "conftest.py")
            self._homes[folder] = [
                at for at in homes if at.startswith(top) or not top.startswith(folder_of(at))
            ]
        return self._homes[folder]

    def _hooks_for(self, path: str) -> list[Conftest]:
        """Those around it that take part in the search."""
        folder = folder_of(path)
        if folder not in self._hooks:
            every = (*map(self._conftest, self._conftests_above(path)), *self._plugins)
            self._hooks[folder] = [c for c in every if c.steers or c.adds_files or c.reconfigures]
        return self._hooks[folder]

    @cached_property
    def _plugins(self) -> list[Conftest]:
        """Those that are loaded before the search starts, and so may change all of it."""
        starts = (as_folder(start) for start in self._starts if start is not None)
        homes = {home for start in starts for home in self._conftests_above(start)}
        first = [self._conftest(home) for home in sorted(homes)]
        names = [*self._values("-p"), *(name for conftest in first for name in conftest.plugins)]
        modules = (module_named(name, self._call.folder, self._project) for name in names)
        return [
            *(conftest for conftest in first if conftest.reconfigures),
            *(self._conftest(module) for module in modules if module),
        ]

    def _blame(self, argument: Argument | None, label: str) -> Verdict:
        if argument is None or argument in self._given:
            return at_command(self._call, label)
        return self._at_key("addopts", label)

    def _blame_setting(self, key: str, verb: str) -> Verdict:
        label = f"`{key}` {verb} {_listed(list(self._settings[key]))}"
        if self._override(key) is not None:
            return at_command(self._call, label)
        return self._at_key(key, label if key in self._config.options else f"the default {label}")

    def _at_key(self, key: str, label: str) -> Verdict:
        if self._config.path is None:
            return at_command(self._call, label)
        return Related(self._config.path, self._config.line_of(key, self._files), label)


def _is_ignored(place: str, pattern: str, is_glob: bool) -> bool:
    return fnmatchcase(place, pattern) if is_glob else place == pattern


def _globs(parts: list[str], names: list[str]) -> bool:
    """As `glob.glob` with `recursive=True` does, name by name."""
    taken = {0}  # How many names the parts so far may have matched.
    for part in parts:
        if part == "**" and taken:
            taken = set(range(min(taken), len(names) + 1))
        else:
            taken = {at + 1 for at in taken if names[at:] and fnmatchcase(names[at], part)}
    return len(names) in taken


def _listed(words: list[str]) -> str:
    return f"`{' '.join(words[:6])}{' …' if words[6:] else ''}`".replace(UNKNOWN, "…")
