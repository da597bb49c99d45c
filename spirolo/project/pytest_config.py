"""Finds and reads the pytest configuration that applies to a file."""

from __future__ import annotations

import re
import shlex
from collections.abc import Iterable, Iterator, Mapping
from fnmatch import fnmatchcase
from typing import Any, NamedTuple

from spirolo.model.patterns import lazy_regex
from spirolo.project import formats, layout
from spirolo.project.files import Files, folder_of, section

# In pytest's order. The first four count even when they are empty.
_SECTIONS: dict[str, tuple[tuple[str, ...], ...]] = {
    "pytest.toml": (("pytest",),),
    ".pytest.toml": (("pytest",),),
    "pytest.ini": (("pytest",),),
    ".pytest.ini": (("pytest",),),
    "pyproject.toml": (("tool", "pytest", "ini_options"), ("tool", "pytest")),
    "tox.ini": (("pytest",),),
    "setup.cfg": (("tool:pytest",),),
}
# For a file of another name, given with `-c`.
_SECTIONS_BY_SUFFIX = {
    "ini": _SECTIONS["tox.ini"],
    "cfg": _SECTIONS["setup.cfg"],
    "toml": (*_SECTIONS["pyproject.toml"], *_SECTIONS["pytest.toml"]),
}
_SECTION_HEADER = lazy_regex(r"\s*\[(?:tool[.:])?pytest\b")
_WARNING_OPTION = lazy_regex(r"-W\s*['\"]?(\w+[^\s'\"]*)")
_STRICT_OVERRIDE = lazy_regex(r"(?:xfail_strict|strict_xfail)=(\w+)")
_ANY_PYTEST_WARNING = ("", "Warning", "UserWarning", "PytestWarning")


class PytestConfig(NamedTuple):
    path: str | None = None
    files: tuple[str, ...] = ("test_*.py", "*_test.py")
    classes: tuple[str, ...] = ("Test",)
    functions: tuple[str, ...] = ("test",)
    strict_xfail: bool = False
    warning_filters: tuple[str, ...] = ()
    test_paths: tuple[str, ...] = ()
    is_broken: bool = False
    options: Mapping[str, Any] = {}
    """As written: texts in an INI file, any value in TOML."""
    addopts: tuple[str, ...] = ()

    def line_of(self, key: str, files: Files) -> int:
        """Where the option is set. Failing that, where pytest's section starts."""
        lines = files.lines(self.path) if self.path else []
        start = next((at for at, line in enumerate(lines) if _SECTION_HEADER.match(line)), 0)
        setting = re.compile(rf"""\s*(?:[\w.]+\.)?["']?{re.escape(key)}["']?\s*[=:]""")
        return next((at for at in range(start, len(lines)) if setting.match(lines[at])), start) + 1

    def looks_in(self, path: str) -> bool:
        """A plain `pytest` reaches the file."""
        relative = path[len(folder_of(self.path or "")) :]
        places = (place.removeprefix("./").strip("/") for place in self.test_paths or (".",))
        return any(place == "." or fnmatchcase(f"{relative}/", f"{place}/*") for place in places)

    def collects(self, path: str) -> bool:
        return matches_pytest_globs(path, self.files)

    def fails_on(self, warning: str) -> bool:
        """The last filter that covers the whole category decides."""
        for entry in reversed(self.warning_filters):
            action, message, category, *_ = (*entry.split(":"), "", "")
            name = category.strip().rpartition(".")[2]
            if not message.strip() and name in (*_ANY_PYTEST_WARNING, warning):
                return action.strip() == "error"
        return False


class PytestConfigs:
    def __init__(self, files: Files) -> None:
        self._files = files
        self._by_folder: dict[str, PytestConfig] = {}
        self._given: dict[str, PytestConfig] = {}

    def applying_to(self, path: str) -> PytestConfig:
        folder = folder_of(path)
        if folder not in self._by_folder:
            own = self._in_folder(folder)
            if own is None:
                own = self.applying_to(folder[:-1]) if folder else PytestConfig()
            self._by_folder[folder] = own
        return self._by_folder[folder]

    def every(self) -> Iterator[PytestConfig]:
        for path in self._files.named(*_SECTIONS):
            if (config := self.applying_to(path)).path == path:
                yield config

    def given(self, path: str) -> PytestConfig:
        """The configuration that `-c` names."""
        if path not in self._files:
            return PytestConfig(path, is_broken=True)
        if path not in self._given:
            self._given[path] = self._read(path) or PytestConfig(path)
        return self._given[path]

    def _in_folder(self, folder: str) -> PytestConfig | None:
        for name in _SECTIONS:
            path = folder + name
            # A template's configuration is often not valid until it is filled in.
            is_real = path in self._files and not layout.is_sample(path, self._files)
            if is_real and (config := self._read(path)):
                return config
        return None

    def _read(self, path: str) -> PytestConfig | None:
        name = path.rpartition("/")[2]
        is_its_own = "pytest" in name
        if not is_its_own and "pytest" not in self._files.text(path):
            return None
        content = self._files.parsed(path, formats.toml if name.endswith(".toml") else formats.ini)
        if path in self._files.broken:
            return PytestConfig(path, is_broken=True)
        sections = _SECTIONS.get(name) or _SECTIONS_BY_SUFFIX.get(name.rpartition(".")[2], ())
        for *outer, last in sections:
            if last in section(content, *outer):
                return _from_options(path, section(content, *outer, last))
        return PytestConfig(path) if is_its_own else None


def matches_pytest_globs(path: str, globs: Iterable[str]) -> bool:
    """A glob with a slash is matched against the path's end, any other against its last name."""
    name = path.rpartition("/")[2]
    for glob in globs:
        if fnmatchcase(f"/{path}", f"*/{glob}") if "/" in glob else fnmatchcase(name, glob):
            return True
    return False


def option_words(value: Any) -> tuple[str, ...]:
    """pytest splits a text as a shell does, and takes a list as it is."""
    if not isinstance(value, str):
        return _items(value)
    try:
        return tuple(shlex.split(value))
    except ValueError:
        return _items(value)


def _from_options(path: str, options: dict[str, Any]) -> PytestConfig:
    default = PytestConfig()
    added = " ".join(_items(options.get("addopts")))
    return PytestConfig(
        path,
        option_words(options.get("python_files")) or default.files,
        option_words(options.get("python_classes")) or default.classes,
        option_words(options.get("python_functions")) or default.functions,
        _is_xfail_strict(options, added),
        (*_items(options.get("filterwarnings"), "\n"), *_WARNING_OPTION.findall(added)),
        option_words(options.get("testpaths")),
        options=options,
        addopts=option_words(options.get("addopts")),
    )


def _is_xfail_strict(options: dict[str, Any], added: str) -> bool:
    stated = [options[key] for key in ("strict_xfail", "xfail_strict", "strict") if key in options]
    settings = [*_STRICT_OVERRIDE.findall(added), *stated]
    return bool(settings) and str(settings[0]).lower() in ("true", "1", "yes", "on")


def _items(value: Any, separator: str | None = None) -> tuple[str, ...]:
    items = value.split(separator) if isinstance(value, str) else value
    if not isinstance(items, list):
        return ()
    return tuple(text for item in items if (text := str(item).strip()))
