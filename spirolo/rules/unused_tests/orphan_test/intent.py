"""Signs in the project's text that a test which seems lost is set aside, or run in another way."""

from __future__ import annotations

import re
from functools import cached_property
from typing import TYPE_CHECKING

from spirolo.model.analysis import Related
from spirolo.model.patterns import comments_last, lazy_regex
from spirolo.project import layout
from spirolo.project.files import folder_of, folders_above
from spirolo.project.runners.python_places import COMMENT
from spirolo.project.text_search import TextSearch
from spirolo.rules import titles

if TYPE_CHECKING:
    from spirolo.project.project import Project

_SET_APART = lazy_regex(
    r"\b(examples?|samples?|demos?|docs?|documentation|tutorials?|cookbooks?|templates?|scaffolds?"
    r"|scripts?|manual|bench\w*|perf|performance|load|stress|evals?|live|playground|sandbox|scratch"
    r"|archived?|legacy|old|deprecated|disabled|skip(ped)?|wip|todo|backup|bak|experiments?|skills?"
    r"|mocks?|typings?|typetests?|type tests?|types tests?|typecheck\w*|mypy|pyright|tsd|dtslint)\b"
)
_CHECKS = lazy_regex(r"\b(assert|expect\(|raises\(|should\b)")
_OF_TYPES = lazy_regex(r"\b(expectTypeOf|expectType|assertType|assert_type|reveal_type)\b")
_RUN_BY_HAND = lazy_regex(
    r"^#!|__main__\W+:\s*(?!\s|(unittest|pytest)\.main\(\)|import unittest)"
    r"|(?i:manually|by hand|\bto run\b|\brun (it|this|these|with|via|using)\b|\busage:)"
)
_EXCLUDES = lazy_regex(r"ignore|exclude|norecurse|deselect", re.IGNORECASE)
_ALL_BUT = lazy_regex(r"(?<=[/*.'\"])!\(([\w|-]+)\)")
_OUTPUT_FOLDERS = frozenset({"build", "dist"})
_IN_ANY_PATTERN = frozenset({"test", "tests", "spec", "src", "packages", "js", "ts", "tsx", "py"})
_OTHER_COLLECTORS = lazy_regex(
    r"pytest[-_](relaxed|describe)|(?<![\w:-])(django[-_]|py)?nose(2|tests)?(?![\w-])"
)
_REQUIREMENTS = lazy_regex(
    r"requirements[^/]*(/[^/]*)?\.(txt|in)$|(pyproject\.toml|setup\.(py|cfg)|tox\.ini)$"
)
_LISTS_FILES = ("readdir", "glob(", "glob.", "globSync", "require.context", "listdir", "pkgutil")
_LOADS_FILES = lazy_regex(
    r"require\.context|import\.meta\.glob|import_module\(|__import__\(|\b(require|import)\(\s*[\w`]"
    r"|\b(require|import)\(\s*['\"][^'\"]*['\"]\s*\+"
)
# To import a Python module runs none of its tests.
_TAKES_TESTS = lazy_regex(
    r"load_?[tT]ests|TestSuite|makeSuite|FunctionTestCase|(globals|locals)\(\)|pytest\.main"
    r"|pytest_(py)?collect|issubclass\(.*Test|setattr\(sys\.modules|[\"'][*^_]*[tT]ests?[_*]*(\.py)?[\"']"
    r"|__file__\)(\.resolve\(\))?\.parent\.r?glob|__path__\b(?<!\.__path__)"
)
_SETTING_LINES = 40
_PROSE = (".md", ".mdx", ".rst", ".txt", ".adoc")
_TOOLING = lazy_regex(
    r"\.(ya?ml|toml|ini|cfg|sh|bash|bat|cmd|ps1|mk|bazel|bzl|nix|gradle|groovy|html)$"
    r"|(^|/)(package\.json|project\.json|angular\.json|BUILD|\w*[fF]ile(\.\w+)?|\.mocharc\.\w+)$"
    r"|(^|/)(scripts?|bin|tools?|ci|tasks?)/[^/]*$|[.-](conf|config)\.|^[^/]*\.(py|[cm]?[jt]s)$"
)
_NOT_SEARCHED = lazy_regex(r"(?i:changelog|history|changes|news)|[.-]lock\.|\.(png|jpe?g|gif)$")


class Intent:
    def __init__(self, project: Project) -> None:
        self._files = project.files
        self._tooling = TextSearch(project.files, _is_prose_or_tooling)
        self._test_code = TextSearch(project.files, _is_test_code)
        self._named_folders: dict[str, bool] = {}

    def is_no_suite(self, path: str, apart: str) -> bool:
        """`apart` is the end of its path, from the first folder in which nothing is selected."""
        if _SET_APART.search(titles.words(apart)) or re.search(r"(^|/)(\.|_(?!_tests?__))", apart):
            return True
        if layout.input_folder(path):
            return True
        text = self._files.text(path)
        return bool(not _CHECKS.search(text) or _OF_TYPES.search(text) or _RUN_BY_HAND.search(text))

    def is_excluded_on_purpose(self, path: str, cause: Related) -> bool:
        """An exclusion is meant, unless it catches part of a word or a folder named like output."""
        groups = _ALL_BUT.findall(self._files.text(cause.path)) if cause.path in self._files else ()
        if not set("|".join(groups).split("|")).isdisjoint(re.split(r"[/.]", path)):
            return True
        if not _EXCLUDES.search(cause.label):
            return False
        inner = path.removeprefix(folder_of(cause.path)).split("/")[1:-1]
        is_named_like_output = not _OUTPUT_FOLDERS.isdisjoint(inner)
        if cause.label.startswith("the default"):
            return not is_named_like_output
        lines = self._files.lines(cause.path)[cause.line - 1 :][:_SETTING_LINES]
        setting = re.split(r"\](?!\S*['\"])|\n\w", "\n".join(lines))[0]
        stated = set(titles.words(setting.replace("'", " ")).split()) - _IN_ANY_PATTERN
        whole = stated.intersection(titles.words(path).split())
        if whole:
            return not (is_named_like_output and whole <= _OUTPUT_FOLDERS)
        return not any(len(word) > 2 and word in path for word in stated)

    def is_named_elsewhere(self, path: str, folder: str | None) -> bool:
        """A document, a script or another test names the file, or its unselected folder."""
        name = path.rpartition("/")[2]
        stem = name.rpartition(".")[0]
        if stem.partition(".")[0] in ("index", "test", "tests"):
            stem = "/".join(path.rpartition(".")[0].split("/")[-2:])
        spelt = re.compile(rf"(?<![\w-])(?<!def ){re.escape(stem).replace('/', '[/.]')}(?![\w-])")
        for search in (self._tooling, self._test_code):
            texts = (text for at, text in search.holding(stem.rpartition("/")[2]) if at != path)
            if any(map(spelt.search, texts)):
                return True
        return folder is not None and self._is_folder_named(folder, path)

    def may_be_loaded_by_code(self, path: str) -> bool:
        loaders = (at for at in self._loaders if at.endswith(".py") == path.endswith(".py"))
        return any(at != path and path.startswith(folder_of(at)) for at in loaders)

    @cached_property
    def _loaders(self) -> set[str]:
        listing = (found for word in _LISTS_FILES for found in self._test_code.holding(word))
        return {
            path
            for path, text in listing
            if _LOADS_FILES.search(comments_last(text))
            and (not path.endswith(".py") or _TAKES_TESTS.search(text))
        }

    @cached_property
    def with_wildcards(self) -> list[str]:
        """The documents and tooling that may hold a pattern for file names."""
        return [text for _, text in self._tooling.holding("*")]

    @cached_property
    def speaks_of_pytest(self) -> bool:
        texts = (text for at, text in self._tooling.holding("pytest") if not at.endswith(".html"))
        return any(re.search(r"(?<![\w.-])pytest", text) for text in texts)

    def has_other_python_collector(self, path: str) -> bool:
        """The project depends on a runner or plugin that picks tests by other names."""
        return any(path.startswith(folder) for folder in self._with_other_collectors)

    @cached_property
    def _with_other_collectors(self) -> list[str]:
        search = TextSearch(self._files, _REQUIREMENTS.search)
        texts = (*search.holding("nose"), *search.holding("pytest"))
        holders = (path for path, text in texts if _OTHER_COLLECTORS.search(COMMENT.sub("", text)))
        return [folder_of(path).removesuffix("requirements/") for path in holders]

    def is_used_elsewhere(self, name: str, path: str) -> bool:
        """Other test code does more with the Python name than define one like it."""
        used = re.compile(rf"(?<!def )(?<!class )\b{re.escape(name)}\b")
        return any(at != path and used.search(text) for at, text in self._test_code.holding(name))

    def _is_folder_named(self, folder: str, path: str) -> bool:
        inside = (above for above in folders_above(path) if above.startswith(folder))
        if any(f"{above}README.md" in self._files for above in inside):
            return True
        if folder not in self._named_folders:
            *outer, name = folder.removesuffix("/").split("/")
            # A folder such as `tests` is known only with the one above it.
            is_common = (
                outer
                and layout.is_test_support(name)
                and not re.search(r"e2e|[a-z][-_][a-z]", name)
            )
            word = f"{re.escape(outer[-1])}[/.]{re.escape(name)}" if is_common else re.escape(name)
            as_path = re.compile(
                rf"(?<![\w-]){word}/|[/'\"`]{word}(?![\w.-])|(?:test|cd|jest|mocha) .*\b{word}\b"
            )
            texts = (text for _, text in self._tooling.holding(name))
            self._named_folders[folder] = any(map(as_path.search, texts))
        return self._named_folders[folder]


def _is_prose_or_tooling(path: str) -> bool:
    return (path.endswith(_PROSE) or bool(_TOOLING.search(path))) and not _NOT_SEARCHED.search(path)


def _is_test_code(path: str) -> bool:
    return layout.language_of(path) is not None and layout.is_test_support(path)
