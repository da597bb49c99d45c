"""Which files unittest's loader takes, for `python -m unittest` and for Django."""

from __future__ import annotations

import re
from collections.abc import Iterator
from fnmatch import fnmatchcase
from functools import cached_property
from typing import TYPE_CHECKING

from spirolo.model.commands import UNKNOWN, RunnerCall, Selection, UnknownSelection
from spirolo.model.patterns import comments_last, lazy_regex
from spirolo.project.files import Files, folder_of
from spirolo.project.runners.python_places import (
    COMMENT,
    NO_PACKAGE,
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
from spirolo.project.text_search import TextSearch

if TYPE_CHECKING:
    from spirolo.project.project import Project

_PATTERN = "test*.py"
_SHORT_OPTIONS = {"-p": "--pattern", "-s": "--start-directory", "-t": "--top-level-directory"}
_WITH_VALUE = frozenset(
    """-k -p -s -t --configuration --durations --exclude-tag --pattern --pythonpath --settings
    --start-directory --tag --testrunner --top-level-directory --verbosity""".split()  # noqa: SIM905
)
_WITH_OPTIONAL_NUMBER = ("--parallel", "--shuffle", "-v")
_MODULE_NAME = lazy_regex(r"[_a-z]\w*\.py$", re.IGNORECASE)
_LOADS_OTHERS = lazy_regex(
    r"discover|loadTestsFrom|import_module|__import__|import.*\bload_tests\b"
)
_SCRIPT_MAIN = lazy_regex(r"\bunittest\.main\(\s*(?:(?:verbosity|buffer|failfast)=\w+,?\s*)*\)")
_MANAGES = lazy_regex(r"execute_from_command_line\(\s*sys\.argv,?\s*\)")
_SETTINGS_MODULE = lazy_regex(r"""DJANGO_SETTINGS_MODULE["'\]]*\s*[,=]\s*["']([\w.]+)""")
_CUSTOM_RUNNER = lazy_regex(
    r"""^[^#\n]*\bTEST_RUNNER\b(?!\s*=\s*["']django\.test\.runner\.DiscoverRunner["'])""",
    re.MULTILINE,
)


def of_unittest(call: RunnerCall, project: Project) -> Selection:
    options, words = _parse(call.arguments)
    if call.launcher:
        script = _launcher(call, project.files)
        if script and _SCRIPT_MAIN.search(comments_last(project.files.text(script))):
            return _Loading(call, project, [script], [])
        return UnknownSelection()
    if _is_computed(options, words):
        return UnknownSelection()
    if words and words[0] != "discover":
        return _Loading(call, project, [_module(word, call, project) for word in words], [])
    start = words[1] if words[1:] else options.get("--start-directory", ".")
    pattern = words[2] if words[2:] else options.get("--pattern", _PATTERN)
    folder = _folder(start, call, project)
    top = words[3] if words[3:] else options.get("--top-level-directory", start)
    is_top = folder is not None and place_of(top, call.folder) == folder.removesuffix("/")
    return _Loading(call, project, [], [folder], pattern, loads_start=not is_top)


def of_django(call: RunnerCall, project: Project) -> Selection:
    options, labels = _parse(call.arguments)
    manager = _launcher(call, project.files)
    if call.launcher and not (manager and is_django_manager(manager, project.files)):
        return UnknownSelection()
    if _is_computed(options, labels) or _has_own_runner(call, options, manager, project):
        return UnknownSelection()
    modules: list[str | None] = []
    folders: list[str | None] = []
    # The script's folder is first on `sys.path`.
    importing = call._replace(folder=folder_of(manager)) if manager else call
    for label in labels or ["."]:
        if folder := _folder(label, call, project) or _folder(label, importing, project):
            folders.append(folder)
        elif place_of(label, call.folder) == "":
            folders.append("")
        else:
            modules.append(_module(label, importing, project))
    return _Loading(call, project, modules, folders, options.get("--pattern", _PATTERN))


def is_django_manager(path: str, files: Files) -> bool:
    """The script hands its arguments to Django as they are."""
    code = COMMENT.sub("", files.text(path))
    return _MANAGES.search(code) is not None and code.count("argv") == 1


class _Loading(JudgingSelection):
    """Modules that are named, and folders that are searched. None is one that was not found."""

    def __init__(
        self,
        call: RunnerCall,
        project: Project,
        modules: list[str | None],
        folders: list[str | None],
        pattern: str = _PATTERN,
        loads_start: bool = True,
    ) -> None:
        self._call = call
        self._files = project.files
        self._modules = modules
        self._folders = folders
        self._pattern = pattern
        self._loads_start = loads_start

    def verdict(self, path: str) -> Verdict:
        verdict = self._by_loader(path)
        if verdict is True:
            # A package with `load_tests` decides for itself what is loaded from it.
            packages = self._files.above(path, "__init__.py")
            is_delegated = any(p != path and p in self._delegating for p in packages)
            return None if is_delegated and path not in self._modules else True
        return None if verdict is None or self._may_be_pulled_in(path) else verdict

    def _by_loader(self, path: str) -> Verdict:
        if path in self._modules:
            return True
        if None in self._modules:
            return by_any([None, *(self._search(f, path) for f in self._folders)], None)
        places = ", ".join(f"`{place or '.'}`" for place in (*self._modules, *self._folders)[:6])
        outside = at_command(self._call, f"this loads only {places}")
        return by_any((self._search(folder, path) for folder in self._folders), outside)

    def _search(self, folder: str | None, path: str) -> Verdict:
        if folder is None:
            return None
        if not path.startswith(folder):
            return False
        name = path.rpartition("/")[2]
        is_package = name == "__init__.py" and (self._loads_start or folder_of(path) != folder)
        if not (is_package or (_MODULE_NAME.match(name) and fnmatchcase(name, self._pattern))):
            return at_command(self._call, f"discovery takes only modules named `{self._pattern}`")
        for step in steps_down(folder, path)[:-1]:
            if f"{step}/__init__.py" not in self._files:
                label = f"discovery does not enter `{step}/`, {NO_PACKAGE}"
                return at_command(self._call, label)
        return True

    @cached_property
    def _loaded(self) -> list[str]:
        searched = (
            path
            for folder in self._folders
            if folder is not None
            for path in self._files.under(folder)
            if path.endswith(".py") and self._search(folder, path) is True
        )
        return [*filter(None, self._modules), *searched]

    @cached_property
    def _delegating(self) -> set[str]:
        packages = (path for path in self._loaded if path.endswith("__init__.py"))
        return {path for path in packages if "load_tests" in self._files.text(path)}

    @cached_property
    def _entry_text(self) -> str:
        """That of the modules which exist to gather others."""
        entries = (p for p in self._loaded if p in self._modules or p.endswith("__init__.py"))
        return "\n".join(map(self._files.text, entries))

    @cached_property
    def _loads_by_code(self) -> bool:
        hooks = TextSearch(self._files, set(self._loaded).__contains__).holding("load_tests")
        return bool(self._modules and _LOADS_OTHERS.search(self._entry_text)) or any(
            _LOADS_OTHERS.search(text) for _, text in hooks
        )

    def _may_be_pulled_in(self, path: str) -> bool:
        stem = path.removesuffix(".py").removesuffix("/__init__").rpartition("/")[2]
        is_named = stem in self._entry_text and re.search(
            rf"\b{re.escape(stem)}\b", self._entry_text
        )
        return bool(is_named) or self._loads_by_code


def _parse(arguments: tuple[str, ...]) -> tuple[dict[str, str], list[str]]:
    options: dict[str, str] = {}
    words: list[str] = []
    pending = list(reversed(arguments))
    while pending:
        word = pending.pop()
        if not word.startswith("-"):
            words.append(word)
            continue
        name, _, value = word.partition("=") if word.startswith("--") else (word[:2], "", word[2:])
        following = pending[-1] if pending else ""
        is_number = following.isdigit() or following == "auto"
        takes_number = name in _WITH_OPTIONAL_NUMBER and (
            is_number or (name, following) == ("--parallel", UNKNOWN)
        )
        if word == name and pending and (name in _WITH_VALUE or takes_number):
            value = pending.pop()
        options[_SHORT_OPTIONS.get(name, name)] = value.removeprefix("=")
    return options, words


def _is_computed(options: dict[str, str], words: list[str]) -> bool:
    return any(UNKNOWN in text for text in (*options, *words, options.get("--pattern", "")))


def _launcher(call: RunnerCall, files: Files) -> str | None:
    places = (call.launcher, place_of(call.launcher, call.folder))
    return next((place for place in places if place and place in files), None)


def _module(word: str, call: RunnerCall, project: Project) -> str | None:
    place = place_of(word, call.folder)
    if place is not None and place in project.files:
        return place
    return module_named(word, call.folder, project)


def _folder(word: str, call: RunnerCall, project: Project) -> str | None:
    """The folder that a path or a package's dotted name stands for."""
    spellings = (word, word.replace(".", "/")) if word[:1].isidentifier() else (word,)
    for spelling in spellings:
        place = place_of(spelling, call.folder)
        if place is not None and place not in project.files and exists(place, project.files):
            return as_folder(place)
    module = module_named(word, call.folder, project)
    if module and f"/{module}".endswith(f"/{word.replace('.', '/')}/__init__.py"):
        return folder_of(module)
    return None


def _has_own_runner(
    call: RunnerCall, options: dict[str, str], manager: str | None, project: Project
) -> bool:
    if "--testrunner" in options:
        return True
    files = project.files
    if files.ending("management/commands/test.py"):
        return True
    return any(
        _CUSTOM_RUNNER.search(files.text(path))
        for path in _settings(call, options, manager, project)
    )


def _settings(
    call: RunnerCall, options: dict[str, str], manager: str | None, project: Project
) -> Iterator[str]:
    """Settings modules import one another, so every likely one is taken."""
    stated = [options.get("--settings"), call.environment.get("DJANGO_SETTINGS_MODULE")]
    if manager:
        stated += _SETTINGS_MODULE.findall(comments_last(project.files.text(manager)))
    home = folder_of(manager) if manager else call.folder
    for name in filter(None, stated):
        if module := module_named(name, home, project):
            beside = project.files.under(folder_of(module))
            yield from (
                p for p in beside if p.endswith(".py") and folder_of(p) == folder_of(module)
            )
    yield from (path for path in project.files.ending(".py") if "settings" in path)
