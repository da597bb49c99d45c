"""The code that runs around a JavaScript test: set-up files, helpers, and what they import."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from functools import cache
from typing import TYPE_CHECKING

from msgspec import Struct

from spirolo.model.patterns import comments_last, lazy_regex
from spirolo.project import layout
from spirolo.rules.merge_gate.fail_closed_setup.gaps import ID, Guard, strongest
from spirolo.rules.merge_gate.fail_closed_setup.javascript_facts import Facts

if TYPE_CHECKING:
    from spirolo.project.runners.javascript_settings import Settings
    from spirolo.project.survey import Survey

_IMPORT = lazy_regex(
    r"""^(?![ \t]*(?://|\*|import type\b))"""
    r""".*?\b(?:from|import|require)\s*\(?\s*["']([^"'\n]+)["']""",
    re.MULTILINE,
)
# They add matchers, polyfills, compilers or mocks of one library.
_CLOSES_NO_GAP = lazy_regex(
    r"testing-library|polyfill|core-js|regenerator|reflect-metadata|dotenv|fetch|canvas|indexeddb"
    r"|jest-(extended|styled|axe|date-mock|localstorage|enzyme|expect-message|chain)|web-worker"
    r"|register|^(ts-node|tsx|esm|should|chai|raf|jsdom-global)\b|gesture-handler|vitest-browser-"
)
_MAY_SET_UP = lazy_regex(
    r"(?:^|[/@-])(?:setup|preset|test-?(?:ing-)?(?:utils|config|helpers))", re.I
)
_GUARDS_CONSOLE = lazy_regex(r"fail-on-console|console-fail-test|jest-console")
_PLAIN_ENVIRONMENT = lazy_regex(r"node|jsdom|happy-dom|edge-runtime")
_NEVER_SETS_UP = lazy_regex(r"react-dom/|@vue/|jest-preset-angular|@babel/|ts-jest")
_MAX_FILES = 60


class SetUp(Struct, frozen=True):
    facts: dict[str, Facts]
    """By file, for each that was read."""
    packages: frozenset[str]
    """What those files import from outside."""
    unread: str
    """Why there may be more to it. Empty if there is not."""

    @property
    def guards_console(self) -> Guard:
        return any(map(_GUARDS_CONSOLE.search, self.packages)) or strongest(
            f"`{path}` may fail a test that logs an error"
            if facts.guards_console is None
            else facts.guards_console
            for path, facts in self.facts.items()
        )


class SetUps:
    def __init__(self, survey: Survey) -> None:
        self._survey = survey
        self._files = survey.project.files
        self.of_config = cache(self._of_config)
        self.of_test = cache(self._of_test)
        self.imports = cache(self._imports)

    def _of_config(self, settings: Settings) -> SetUp:
        named = [*settings.set_up_files, *self._environment(settings)]
        found = self._reached([path for _, path in named if path], follows_any=True)
        outside = [name for name, path in named if path is None]
        unread = [name for name in outside if not _CLOSES_NO_GAP.search(name)]
        reason = found.unread
        if settings.options.is_open:
            reason = "part of the configuration is computed, or comes from another package"
        elif unread:
            name = unread[0]
            reason = (
                f"the set-up file `{name}` was not read" if name else "a set-up file is computed"
            )
        return SetUp(found.facts, found.packages | {*outside}, reason)

    def _environment(self, settings: Settings) -> Iterator[tuple[str, str | None]]:
        """A custom environment or reporter sees each test and its output."""
        imports, home = self._survey.project.javascript_imports, settings.root
        environment = settings.get(
            "testEnvironment" if settings.runner == "jest" else "environment"
        )
        for name in (*(environment.texts or ()), *(settings.get("reporters").texts or ())):
            place = settings.locate(name)
            if path := imports.resolve(f"./{place}", "") or imports.resolve(name, home):
                yield name, path
            elif name == environment.value and not _PLAIN_ENVIRONMENT.search(name):
                yield name, None

    def _of_test(self, path: str) -> SetUp:
        return self._reached([path], follows_any=False)

    def _reached(self, starts: Iterable[str], follows_any: bool) -> SetUp:
        """From a test only helpers are followed, and from a set-up file its own imports too."""
        paths, outside, unread = list(dict.fromkeys(starts)), set[str](), ""
        first = len(paths)
        for at, path in enumerate(paths):
            for specifier, target in self.imports(path):
                if target is None:
                    outside.add(specifier)
                    is_unknown = _MAY_SET_UP.search(specifier) and not (
                        _CLOSES_NO_GAP.search(specifier) or _NEVER_SETS_UP.match(specifier)
                    )
                    unread = f"`{specifier}` was not read" if is_unknown else unread
                elif target not in paths and len(paths) < _MAX_FILES:
                    is_helper = layout.is_test_support(target) or "setup" in target.lower()
                    if is_helper or (follows_any and at < first):
                        paths.append(target)
        facts = {path: self._survey.facts(ID, Facts, path) or Facts() for path in paths}
        broken = [path for path in paths if self._survey.scans[path].unread]
        return SetUp(facts, frozenset(outside), f"`{broken[0]}` was not read" if broken else unread)

    def _imports(self, path: str) -> list[tuple[str, str | None]]:
        resolve = self._survey.project.javascript_imports.resolve
        names = _IMPORT.findall(comments_last(self._files.text(path)))
        return [(name, resolve(name, path)) for name in names]
