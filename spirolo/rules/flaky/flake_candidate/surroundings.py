"""The code in other files that runs with a test: conftests, bases, set-up files and helpers."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator
from functools import cache, cached_property

from spirolo.model.patterns import comments_last, lazy_regex
from spirolo.model.runners import PYTEST_PLUGINS
from spirolo.project import layout
from spirolo.project.runners.javascript_settings import Settings
from spirolo.project.survey import Survey
from spirolo.rules.flaky.flake_candidate.context import (
    RUNS_UNASKED,
    reached,
    with_plain_requires,
    words_in,
)

_DEFINITION = lazy_regex(
    r"^(?:@.*\n(?:[ \t)\]].*\n|\n)*)*(?:async def|def|class) (\w+).*\n(?:[ \t)].*\n|\n)*",
    re.MULTILINE,
)
_PLUGINS = lazy_regex(PYTEST_PLUGINS)
_DOTTED = lazy_regex(r"[\w.]+")
_RUNNER_CLASS = lazy_regex(r"^class \w+\(.*(?:DiscoverRunner|TextTestRunner)\b", re.MULTILINE)
_ROOT_HOOK = lazy_regex(
    r"^(?:before|after|setup|teardown)(?:Each)?\(.*\n(?:[ \t].*\n|\n)*|mochaHooks[\s\S]*",
    re.MULTILINE,
)
_DEPTH = 3


class PythonSurroundings:
    def __init__(self, survey: Survey) -> None:
        self._project = survey.project
        self._loads = survey.project.python_loads
        self._parts = cache(self._find_parts)
        self._helpers_of = cache(self._find_helpers)
        self._roots = cache(self._find_roots)

    def code(self, path: str, names: list[str], bases: list[str]) -> Iterator[str]:
        """`bases` are the files that define the bases of the test's class."""
        roots = [*self._roots(path), *bases]
        words = set(names)
        definitions: dict[str, list[str]] = {}
        for module in _with_helpers(roots, self._helpers_of):
            for item in self._loads.imports(module):
                if item.bound_as != item.name:
                    definitions.setdefault(item.bound_as, []).append(item.name)
            if module == path:
                continue
            unasked, defined = self._parts(module)
            for name, code in defined:
                definitions.setdefault(name, []).append(code)
            for code in unasked:
                yield code
                words |= words_in(code)
        yield from reached(words, definitions)
        yield from self._custom_runners

    def _find_roots(self, path: str) -> list[str]:
        conftests = list(self._project.files.above(path, "conftest.py"))
        return [path, *conftests, *self._plugins(path, conftests)]

    def _plugins(self, path: str, conftests: list[str]) -> Iterator[str]:
        listed = [m for p in (path, *conftests) for m in _PLUGINS.findall(self._loads.text(p))]
        options = self._project.pytest.applying_to(path).addopts
        for name in _DOTTED.findall(" ".join([*listed, *options])):
            found = self._project.python_imports.split(name, path)
            if found and not found[1]:
                yield found[0]

    def _find_helpers(self, module: str) -> list[str]:
        imports = self._loads.imports(module)
        hops = (self._project.python_imports.split(item.dotted, module) for item in imports)
        return [hop[0] for hop in hops if hop and layout.is_test_support(hop[0])]

    def _find_parts(self, module: str) -> tuple[list[str], list[tuple[str, str]]]:
        """What runs unasked, and the other definitions by name."""
        code = self._loads.code(module) + "\n"
        unasked = [_DEFINITION.sub("", code)]
        defined: list[tuple[str, str]] = []
        for match in _DEFINITION.finditer(code):
            is_class = re.search(r"^class ", match[0], re.MULTILINE)
            if not is_class and RUNS_UNASKED.search(match[0]):
                unasked.append(match[0])
            else:
                renamed = re.findall(r"""fixture\(.*name=["'](\w+)""", match[0])
                defined += ((name, match[0]) for name in (match[1], *renamed))
        return unasked, defined

    @cached_property
    def _custom_runners(self) -> list[str]:
        """A project's own unittest runner may seed, freeze or restore for every test."""
        paths = self._project.files.ending("runner.py")
        return [code for path in paths if _RUNNER_CLASS.search(code := self._loads.code(path))]


class JavaScriptSurroundings:
    def __init__(self, survey: Survey) -> None:
        self._files = survey.project.files
        self._imports = survey.project.javascript_imports
        self._loads = survey.project.javascript_loads
        self._text = cache(lambda path: with_plain_requires(comments_last(self._files.text(path))))

    def code(self, path: str, runner: str, settings: list[Settings]) -> Iterator[str]:
        roots = [file.path for each in settings for file in each.set_up_files if file.path]
        roots += self._files.above(path, "src/setupTests.js", "src/setupTests.ts")
        for each in settings:
            for name in each.get("testEnvironment").texts or ():
                roots += [found for found in [each.locate(name)] if found in self._files]
        support = _with_helpers([path, *roots], self._helpers_of)
        yield from (self._text(file) for file in support if file != path)
        if runner == "mocha":
            yield from self._root_hooks

    def _helpers_of(self, file: str) -> list[str]:
        found = (self._imports.resolve(name, file) for name in self._loads.specifiers(file).loaded)
        return [path for path in found if path and (layout.is_test_support(path) or "etup" in path)]

    @cached_property
    def _root_hooks(self) -> list[str]:
        """Mocha runs a hook outside any suite around the tests of every file."""
        paths = (p for p in self._files.paths if layout.language_of(p) == "javascript")
        texts = (self._text(path) for path in paths if layout.is_test_support(path))
        return [hook for text in texts for hook in _ROOT_HOOK.findall(text)]


def _with_helpers(roots: list[str], helpers_of: Callable[[str], list[str]]) -> list[str]:
    found = dict.fromkeys(roots)
    for _ in range(_DEPTH):
        found.update({helper: None for path in found for helper in helpers_of(path)})
    return list(found)
