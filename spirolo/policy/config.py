"""A project's configuration, as the rest of the program asks about it."""

from __future__ import annotations

import posixpath
from collections.abc import Callable
from hashlib import sha256
from typing import TYPE_CHECKING

import msgspec

from spirolo.model.errors import UsageError
from spirolo.model.given import Given
from spirolo.policy.config_types import Level, Settings, level_in
from spirolo.project.backtracking import fits
from spirolo.rules.catalog import RULES

if TYPE_CHECKING:
    from pathspec import GitIgnoreSpec

CONFIG_NAME = ".spirolorc.jsonc"


class Config:
    """`folder` holds the config file, and `root` the project. Both are absolute, with `/`."""

    def __init__(
        self, settings: Settings | None = None, folder: str = "/", root: str = "/"
    ) -> None:
        self._settings = settings = settings or Settings()
        self.folder = folder
        self.coverage_reports = settings.inputs.coverage
        self._root = root
        self.is_excluded = self._matcher(settings.exclude)
        self._overrides = [(self._matcher(o.paths), o.rules) for o in settings.overrides]

    @property
    def digest(self) -> str:
        return sha256(msgspec.json.encode(self._settings)).hexdigest()[:16]

    def given(self) -> Given:
        rules = self._settings.rules
        return Given(
            {rule: getattr(rules, rule.replace("-", "_")) for rule in RULES}, self._matcher
        )

    def level(self, rule: str, path: str) -> Level | None:
        """What is set for the rule at this path, which is relative to the root."""
        for matches, rules in reversed(self._overrides):
            if (level := level_in(rules, rule)) and matches(path):
                return level
        return level_in(self._settings.rules, rule)

    def levels(self, rule: str) -> set[Level | None]:
        """All that the rule is set to, at any path."""
        overridden = {level_in(rules, rule) for _, rules in self._overrides} - {None}
        return {level_in(self._settings.rules, rule), *overridden}

    def _matcher(self, globs: tuple[str, ...]) -> Callable[[str], bool]:
        if not globs:
            return lambda path: False
        match = compiled(globs).match_file

        def matches(path: str) -> bool:
            relative = posixpath.relpath(posixpath.join(self._root, path), self.folder)
            relative += "/" if path.endswith("/") else ""
            is_match = not relative.startswith("../") and fits(match, relative)
            if is_match is None:
                raise UsageError(f"a pattern of the config takes too long on {path}; use fewer `*`")
            return is_match

        return matches


def compiled(globs: tuple[str, ...]) -> GitIgnoreSpec:
    """Raises `ValueError` or `re.error` for a pattern that is not valid."""
    from pathspec import GitIgnoreSpec

    return GitIgnoreSpec.from_lines(glob[1:] if glob.startswith("./") else glob for glob in globs)
