"""Reads tox's configuration: environments, factors and substitutions."""

from __future__ import annotations

import re
import shlex
from collections.abc import Mapping, Sequence
from fnmatch import fnmatchcase
from functools import cached_property, lru_cache
from typing import Any

from spirolo.model.commands import UNKNOWN
from spirolo.model.patterns import lazy_regex
from spirolo.project import formats
from spirolo.project.files import Files, folder_of, section
from spirolo.project.shell.globs import expand_braces
from spirolo.project.shell.paths import absolute

FILE_NAMES = ("tox.ini", "setup.cfg", "pyproject.toml", "tox.toml")
_CONDITION = lazy_regex(r"([\w{}.,!*\- ]+?):(?:\s+|$)(.*)", re.DOTALL)
_INNERMOST = lazy_regex(r"(?<!\\)\{([^{}]*)\}")
_REFERENCE = lazy_regex(r"\[(.+)\](\w+)")
_PLAIN_FACTORS = lazy_regex(r"[\w.-]+")
_COMMENT = lazy_regex(r"[ \t]#.*")
_RANGE = lazy_regex(r"\{(\d+)-(\d+)\}")
_SUBSTITUTION_LIMIT = 8
_LENGTH_LIMIT = 100_000
_BASE = "testenv"


class ToxConfig:
    """Each section as in `tox.ini`: a TOML file is turned into that form."""

    def __init__(self, path: str, sections: Mapping[str, Mapping[str, Any]]) -> None:
        self.path = path
        self._sections = {
            name: {key.replace("_", ""): str(value or "") for key, value in values.items()}
            for heading, values in sections.items()
            for name in _names(heading)
        }

    @cached_property
    def defaults(self) -> list[str]:
        core = self._sections.get("tox") or self._sections.get("tox:tox") or {}
        return environments_in(core.get("envlist", "")) or ["py"]

    @cached_property
    def on_github(self) -> list[str]:
        """Those that the tox-gh plugin may pick by the version of Python."""
        lines = self._sections.get("gh", {}).get("python", "").split("\n")
        return environments_in(",".join(line.partition("=")[2] for line in lines))

    @cached_property
    def environments(self) -> list[str]:
        named = (name.partition(":")[2] for name in self._sections if name.startswith(f"{_BASE}:"))
        return list(dict.fromkeys([*self.defaults, *named]))

    def lines(
        self, environment: str, key: str, arguments: Sequence[str], variables: Mapping[str, str]
    ) -> list[str]:
        """The lines of a setting that apply to the environment, with all substitutions made."""

        def replacement(match: re.Match[str]) -> str:
            name, _, rest = match[1].partition(":")
            if reference := _REFERENCE.fullmatch(match[1]):
                return _applying(self._setting(reference[1], reference[2]), environment)
            if name == "posargs":
                return shlex.join(arguments) or rest
            if name == "env":
                variable, has_default, default = rest.partition(":")
                return variables.get(variable, default if has_default else UNKNOWN)
            return places.get(match[1].replace("_", ""), UNKNOWN)

        home = absolute(folder_of(self.path))
        places = {
            "toxinidir": home,
            "toxroot": home,
            "envpython": "python",
            "/": "/",
            "envname": environment,
            "envbindir": "/bin",
        }
        text = _applying(self._setting(f"{_BASE}:{environment}", key), environment)
        for _ in range(_SUBSTITUTION_LIMIT):
            if "{" not in text:
                break
            text = _INNERMOST.sub(replacement, text)
            if len(text) > _LENGTH_LIMIT:
                return [UNKNOWN]
        lines = text.replace("[]", shlex.join(arguments)).split("\n")
        return list(filter(None, map(str.strip, lines)))

    def _setting(self, heading: str, key: str) -> str:
        own = self._sections.get(heading, {})
        bases = (
            own.get("base", _BASE).replace(",", " ").split() if heading.startswith(_BASE) else []
        )
        layers = (own, *(self._sections.get(base, {}) for base in bases))
        key = key.replace("_", "")
        return next((layer[key] for layer in layers if key in layer), "")


@lru_cache(maxsize=4096)
def _applying(setting: str, environment: str) -> str:
    return "\n".join(
        line
        for conditions, line in _conditional_lines(setting)
        if not conditions or any(has_factors(environment, c) for c in conditions)
    )


@lru_cache(maxsize=256)
def _conditional_lines(setting: str) -> list[tuple[list[str], str]]:
    """Each line, after the factors that it is limited to."""
    found: list[tuple[list[str], str]] = []
    for line in re.sub(r"\\\n\s*", " ", _COMMENT.sub("", setting)).split("\n"):
        match = _CONDITION.match(line.strip())
        if match is None or " " in re.sub(r",\s*", ",", match[1]).strip():
            found.append(([], line))
        else:
            found.append((environments_in(match[1]), match[2]))
    return found


def find(folder: str, named: str, files: Files) -> ToxConfig | None:
    for path in [named] if named in files else files.above(folder, *FILE_NAMES):
        if not path.endswith(".toml"):
            sections = files.parsed(path, formats.ini)
        else:
            content = files.parsed(path, formats.toml)
            sections = _from_toml(
                content if "tox" in path.rpartition("/")[2] else section(content, "tool", "tox")
            )
        if any(heading.startswith(("tox", _BASE)) for heading in sections):
            return ToxConfig(path, sections)
    return None


def environments_in(text: str) -> list[str]:
    items = re.split(r"[,\n](?![^{]*\})", re.sub(r"#.*", "", text))
    return [name for item in items if item.strip() for name in _names(item.strip())]


def has_factors(environment: str, condition: str) -> bool:
    factors = environment.split("-")
    if _PLAIN_FACTORS.fullmatch(condition):
        return set(condition.split("-")).issubset(factors)
    return all(
        any(fnmatchcase(f, wanted.lstrip("!").replace(UNKNOWN, "*")) for f in factors)
        is not wanted.startswith("!")
        for wanted in condition.split("-")
    )


def _names(pattern: str) -> list[str]:
    text = _RANGE.sub(r"{\1..\2}", re.sub(r"\s", "", pattern))
    return [re.sub("[{}]", "", name) for name in expand_braces(text)]


def _from_toml(settings: dict[str, Any]) -> dict[str, Any]:
    if "legacy_tox_ini" in settings:
        try:
            return dict(formats.ini(str(settings["legacy_tox_ini"])))
        except ValueError:
            return {}
    tables = {f"{_BASE}:{name}": table for name, table in section(settings, "env").items()}
    tables |= {"tox": settings, _BASE: section(settings, "env_run_base")} if settings else {}
    return {
        name: {key: _as_ini(value) for key, value in section(table).items()}
        for name, table in tables.items()
    }


def _as_ini(value: Any) -> str:
    if isinstance(value, dict):
        return UNKNOWN
    if not isinstance(value, list):
        return str(value)
    return "\n".join(
        " ".join(map(_word, item)) if isinstance(item, list) else _as_ini(item) for item in value
    )


def _word(item: Any) -> str:
    if not isinstance(item, dict):
        return str(item) if "{" in str(item) else shlex.quote(str(item))
    default = item.get("default")
    words = " ".join(map(_word, default)) if isinstance(default, list) else ""
    return f"{{posargs:{words}}}" if item.get("replace") == "posargs" else UNKNOWN
