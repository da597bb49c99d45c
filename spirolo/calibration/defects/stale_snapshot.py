"""Renames a test or its file, or takes a check out, and leaves the stored snapshots as they were.

Few projects store snapshots. In one that does not, a real equality check first becomes a snapshot.
"""

from __future__ import annotations

import contextlib
import posixpath
import re
from collections.abc import Callable, Iterator
from random import Random
from typing import NamedTuple

from spirolo.calibration.defects.checks import equalities
from spirolo.calibration.defects.planting import Injectors, InProject, Planting, Tree
from spirolo.calibration.defects.sites import NOT_A_SITE, sound_files, text_of
from spirolo.calibration.editing.document import Document, Edit, Piece, open_document

_STORE = {
    "python": re.compile(r"(.*?)__snapshots__/(\w+)\.ambr"),
    "javascript": re.compile(r"(.*?)__snapshots__/([^/]+\.[cm]?[jt]sx?)\.snap"),
}
_TAKES_ONE = re.compile(r"(?s)assert .*== snapshot|expect\(.*\)\.toMatchSnapshot\(\);?")
# Python is slow to parse, so only short files with a likely check are tried.
_CONVERTIBLE = {
    "python": r"""(?s)\A(?!.{4000}).*\ndef test.*?\n    assert [^\n]* == ['"\d]""",
    "javascript": "",
}
_SUITE = re.compile(r"""describe\(\s*(['"])([^'"\\]*)\1\s*,""")


class _Pair(NamedTuple):
    path: str
    document: Document
    store: str
    stored: str

    def changed(self, files: dict[str, str | None]) -> Planting:
        every = {self.store: self.stored, **files}
        return Planting(every, self.store, 1, self.stored.count("\n") + 1)

    def tests_with_entries(self) -> Iterator[Piece]:
        """Those whose title no other test of the file has."""
        titles = {test: self.document.name_of(test) for test in self.document.tests}
        for test, title in titles.items():
            name = re.escape(title)
            key = rf"^(# name: (\w+\.)*{name}(\[|$)|exports\[`(.* )?{name} 1`)"
            if list(titles.values()).count(title) == 1 and re.search(key, self.stored, re.M):
                yield test


def _file_renamed(pair: _Pair) -> Iterator[Planting]:
    folder, name = posixpath.split(pair.path)
    moved = posixpath.join(folder, name.replace(".", "_core.", 1))
    yield pair.changed({pair.path: None, moved: pair.document.text})


def _test_renamed(pair: _Pair) -> Iterator[Planting]:
    for test in pair.tests_with_entries():
        end = pair.document.title_of(test).end
        at, more = (end, "_again") if pair.document.is_python else (end - 1, " again")
        yield pair.changed({pair.path: pair.document.edited([Edit(at, at, more)])})


def _check_removed(pair: _Pair) -> Iterator[Planting]:
    document = pair.document
    for test in pair.tests_with_entries():
        for statement in document.body_of(test).children:
            if statement.is_statement and _TAKES_ONE.fullmatch(document.source(statement)):
                edit = statement.replaced("pass" if document.is_python else "")
                yield pair.changed({pair.path: document.edited([edit])})


def _stored(tree: Tree, language: str, random: Random) -> Iterator[_Pair]:
    stores = sorted(filter(_STORE[language].fullmatch, tree.paths()))
    for store in random.sample(stores, len(stores)):
        path = _STORE[language].sub(r"\1\2.py" if language == "python" else r"\1\2", store)
        with contextlib.suppress(*NOT_A_SITE):
            if path in tree.paths():
                yield _Pair(
                    path, open_document(path, text_of(tree, path)), store, text_of(tree, store)
                )


def _converted(tree: Tree, language: str, random: Random) -> Iterator[_Pair]:
    for path, document in sound_files(tree, language, random, _CONVERTIBLE[language]):
        convert = _to_syrupy if document.is_python else _to_jest
        options = [option for test in document.tests for option in convert(document, test)]
        folder, name = posixpath.split(path)
        name = name.removesuffix(".py") + (".ambr" if document.is_python else ".snap")
        if options:
            edits, stored = random.choice(options)
            with contextlib.suppress(*NOT_A_SITE):
                converted = open_document(path, document.edited(edits))
                yield _Pair(path, converted, posixpath.join(folder, "__snapshots__", name), stored)


def _to_syrupy(document: Document, test: Piece) -> Iterator[tuple[list[Edit], str]]:
    plain = re.match(r"(async )?def \w+\(([\w, ]*)\)", document.heading_of(test))
    if plain and test.parent is document.root:
        end = test.start + plain.end(2)
        request = Edit(end, end, ", snapshot" if plain[2] else "snapshot")
        for check in equalities(document, test):
            if check.expected.role == "literal":
                entry = f"# name: {document.name_of(test)}\n  {document.source(check.expected)}\n"
                edits = [request, check.expected.replaced("snapshot")]
                yield edits, f"# serializer version: 1\n{entry}# ---\n"


def _to_jest(document: Document, test: Piece) -> Iterator[tuple[list[Edit], str]]:
    is_vitest = re.search(r"""from ['"]vitest['"]""", document.text)
    calls = [piece for piece in test.outward() if piece.role == "call"]
    suites = [_SUITE.match(document.text, call.start) for call in reversed(calls)]
    is_plain = re.match(r"""(it|test)\(\s*(['"])[^'"\\`]*\2\s*,""", document.source(test))
    if is_plain and all(suites) and (is_vitest or "jest." in document.text):
        titles = [*(suite[2] for suite in suites if suite), document.name_of(test)]
        key = (" > " if is_vitest else " ").join(titles)
        header = f"// {'Vitest' if is_vitest else 'Jest'} Snapshot v1\n\n"
        for check in equalities(document, test):
            if re.fullmatch(r"\d+|true|false|null", value := document.source(check.expected)):
                taking = f"expect({document.source(check.actual)}).toMatchSnapshot();"
                yield (
                    [check.statement.replaced(taking)],
                    f"{header}exports[`{key} 1`] = `{value}`;\n",
                )


def _injector(language: str, change: Callable[[_Pair], Iterator[Planting]]) -> InProject:
    def sites(tree: Tree, random: Random) -> Iterator[Planting]:
        has_stores = any(map(_STORE[language].fullmatch, tree.paths()))
        for pair in (_stored if has_stores else _converted)(tree, language, random):
            with contextlib.suppress(*NOT_A_SITE):
                if plantings := list(change(pair)):
                    yield random.choice(plantings)

    return InProject(sites, is_local=True)


_CHANGES = {"no-test-file": _file_renamed, "no-test": _test_renamed, "not-taken": _check_removed}

INJECTORS: Injectors = {
    language: {kind: _injector(language, change) for kind, change in _CHANGES.items()}
    for language in _STORE
}
