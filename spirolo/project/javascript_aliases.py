"""Where Jest's `moduleNameMapper` and Vite's `alias` send a specifier."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import NamedTuple

from spirolo.languages.javascript.config_values import ROOT, Record, Regex, as_list
from spirolo.model.patterns import lazy_regex
from spirolo.project.backtracking import RunawayError, bounded
from spirolo.project.runners.javascript_patterns import absolute, regex, relative
from spirolo.project.runners.javascript_settings import Settings

_GROUP = lazy_regex(r"\$(\d)")


class _Entry(NamedTuple):
    pattern: re.Pattern[str]
    targets: list[object]
    keeps_the_rest: bool
    """Vite replaces the part that matches, and Jest the whole specifier."""


class Aliases:
    def __init__(self, settings: Settings) -> None:
        self._root = absolute(settings.root)
        entries = list(_entries(settings))
        self._entries = [entry for entry in entries if entry]
        self.is_whole = all(entries)
        """Otherwise the configuration may have aliases that could not be read."""

    def targets(self, specifier: str) -> list[str] | None:
        """Specifiers, or paths from the project's root behind a `/`. None if one is computed.

        Empty if no alias applies.
        """
        for pattern, targets, keeps_the_rest in self._entries:
            try:
                match = bounded(pattern.search, specifier)
            except RunawayError:
                return None
            if match:
                if not all(isinstance(target, str) for target in targets):
                    return None
                return [self._filled(str(target), match, keeps_the_rest) for target in targets]
        return []

    def _filled(self, target: str, match: re.Match[str], keeps_the_rest: bool) -> str:
        groups = dict(enumerate([match[0], *match.groups("")]))
        target = _GROUP.sub(lambda group: groups.get(int(group[1]), ""), target)
        if keeps_the_rest:
            target = match.string[: match.start()] + target + match.string[match.end() :]
        target = target.replace("<rootDir>", self._root + "/")
        if not target.startswith("/"):
            return target
        # To Vite, a path that is not on the disk starts at the root.
        place = absolute(target if target.startswith(ROOT) else target[1:], self._root)
        return "/" + relative(place)


def _entries(settings: Settings) -> Iterator[_Entry | None]:
    """None stands for any that cannot be read."""
    if settings.runner == "jest":
        for key, value in _pairs(settings.get("moduleNameMapper").value):
            pattern = regex(key, False) if isinstance(key, str) else None
            yield pattern and _Entry(pattern, as_list(value), keeps_the_rest=False)
        return
    for setting in (settings.get("alias"), settings.vite.get("resolve", "alias")):
        for key, value in _pairs(setting.value):
            pattern = None
            if isinstance(key, str):
                pattern = re.compile(f"^{re.escape(key)}" + ("" if key[-1:] == "/" else "(?=/|$)"))
            elif isinstance(key, Regex):
                pattern = regex(key.source, "i" in key.flags)
            yield pattern and _Entry(pattern, [value], keeps_the_rest=True)


def _pairs(mapping: object) -> Iterator[tuple[object, object]]:
    """Of an object, or of a list of `{ find, replacement }`. An unknown key is None."""
    for item in as_list(mapping):
        if not isinstance(item, Record):
            yield None, None
        elif "find" in item.values:
            yield item.get("find"), item.get("replacement")
        else:
            yield from item.values.items()
            if item.is_open:
                yield None, None
