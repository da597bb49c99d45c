"""Takes the effect from a real mock, or leaves an idle copy beside it."""

from __future__ import annotations

import posixpath
import re
import textwrap
from collections.abc import Iterator

from spirolo.calibration.defects.planting import Injector, Injectors, Planting, Tree, spliced
from spirolo.calibration.defects.sites import TEST_FILES, in_files, mentions, text_of
from spirolo.calibration.editing.document import Document, Edit, Piece

_PYTHON_TESTS, _JAVASCRIPT_TESTS = TEST_FILES["python"], TEST_FILES["javascript"]
_PATCHER = re.compile(r"(unittest\.)?(mock\.)?patch(\.object|\.dict)?\(")
_BARE_MOCK = re.compile(
    r"(?:const |let )?(\w+) = (?:(?:mock\.)?(?:Magic|Async)?Mock|(?:jest|vi)\.fn)\("
)
_SPY = re.compile(r"const (\w+) = (?:jest|vi)\s*\.spyOn\(")
_MODULE_MOCK = r"""(?m)^(jest|vi)\.mock\(\s*['"](\.[^'"]+)['"]"""
_PATCH_BY_NAME = r"""(?:with |@)(?:mock\.)?patch\(\s*['"]([\w.]+)\.(\w+)['"]"""
_ENDINGS = (".ts", ".tsx", ".js", ".jsx", ".mjs")


def _patch_blocks(document: Document, test: Piece) -> Iterator[tuple[Piece, list[Piece], Piece]]:
    """Each `with` that opens with a patcher: the statement, its items and names, its block."""
    for statement in document.statements_of(test):
        if document.source(statement).startswith("with "):
            *items, block = statement.children
            if items[0].role == "call" and _PATCHER.match(document.source(items[0])):
                yield statement, items, block


def _moved_out(document: Document, statement: Piece, inner: list[Piece]) -> str:
    """The statements of its block, at its own depth."""
    code = document.indent_at(inner[0].start) + document.text[inner[0].start : inner[-1].end]
    return textwrap.indent(textwrap.dedent(code), document.indent_at(statement.start))


def _never_started(document: Document, test: Piece) -> Iterator[Edit]:
    for statement, items, block in _patch_blocks(document, test):
        if len(items) == 1:
            rest = _moved_out(document, statement, block.children)
            yield statement.replaced(f"{document.source(items[0])}\n{rest}")
        elif len(items) == 2 and items[1].role == "call":
            both = " and ".join(map(document.source, items))
            yield Edit(statement.start, items[1].end, f"with {both}")


def _block_ends_early(document: Document, test: Piece) -> Iterator[Edit]:
    """Only the mock's settings stay in the block. What follows must not use the mock by itself."""
    for statement, items, block in _patch_blocks(document, test):
        name, settings = document.source(items[-1]), 0
        for inner in block.children if len(items) == 2 and items[1].role == "name" else ():
            is_setting = re.match(rf"{name}\.[\w.]+ = ", document.source(inner))
            if not is_setting or inner.every("call"):
                break
            settings += 1
        rest = block.children[settings:]
        runs_code = len(items[0].every("call")) > 1
        is_used_later = rest and mentions(name, document.text[rest[0].start : test.end])
        if settings and rest and not runs_code and not is_used_later:
            kept = document.text[statement.start : block.children[settings - 1].end]
            yield statement.replaced(f"{kept}\n{_moved_out(document, statement, rest)}")


def _restored_at_once(document: Document, test: Piece) -> Iterator[Edit]:
    for statement in document.statements_of(test):
        code = document.source(statement)
        if spy := _SPY.match(code):
            indent = document.indent_at(statement.start)
            yield statement.replaced(f"{code}\n{indent}{spy[1]}.mockRestore();")


def _idle_copy(*, is_checked: bool) -> Injector:
    def plant(document: Document, test: Piece) -> Iterator[Edit]:
        for statement in document.statements_of(test):
            code = document.source(statement)
            if made := _BARE_MOCK.match(code):
                name, indent = f"{made[1]}2", document.indent_at(statement.start)
                if mentions(name, document.text):
                    continue
                last = document.statements_of(test)[-1]
                denial = (
                    f"{name}.assert_not_called()"
                    if document.is_python
                    else f"expect({name}).not.toHaveBeenCalled();"
                )
                copy = f"{code[: made.start(1)]}{name}{code[made.end(1) :]}\n{indent}"
                if not is_checked:
                    yield statement.prefixed(copy)
                elif not document.source(last).startswith("return"):
                    rest = document.text[statement.start : last.end]
                    yield Edit(statement.start, last.end, f"{copy}{rest}\n{indent}{denial}")

    return plant


def _module_file(tree: Tree, dotted: str) -> str | None:
    stem = "/" + dotted.replace(".", "/")
    found = [p for p in tree.paths() if f"/{p}".endswith((f"{stem}.py", f"{stem}/__init__.py"))]
    return found[0] if len(found) == 1 else None


def _patched_where_defined(tree: Tree, path: str, text: str) -> Iterator[Planting]:
    """The test file loads the user at its top, and the name's own module does not use it."""
    for patch in re.finditer(_PATCH_BY_NAME, text):
        user, name = patch.groups()
        is_loaded = re.search(rf"^(from|import) {re.escape(user)}\s", text, re.M)
        # A test that looks at the mock's calls would turn red.
        rest_of_test = re.match(
            r"(?s).*?\S\n\n ?\s*(@|(async )?def |class )|.*", text[patch.end() :]
        )
        if not is_loaded or (rest_of_test and re.search(r"\.(assert_|call)", rest_of_test[0])):
            continue
        if not (user_file := _module_file(tree, user)):
            continue
        imported = rf"^from (\.*)([\w.]+) import (\([^)]*|[^\n(]*)\b(?<! as ){name}\b(?! as)"
        if source := re.search(imported, text_of(tree, user_file), re.M):
            package = user.split(".") + ["__init__"] * user_file.endswith("__init__.py")
            home = ".".join([*package[: -len(source[1])], source[2]])
            home_file = _module_file(tree, home)
            if home_file and mentions(name, text_of(tree, home_file)) == 1:
                yield _at_its_call(spliced(path, text, *patch.span(1), home), patch)


def _at_its_call(planting: Planting, call: re.Match[str]) -> Planting:
    return planting._replace(first_line=call.string.count("\n", 0, call.start()) + 1)


def _stem(path: str, specifier: str) -> str:
    target = posixpath.normpath(posixpath.join(posixpath.dirname(path), specifier))
    return re.sub(r"\.[cm]?[jt]sx?$", "", target)


def _path_from_elsewhere(tree: Tree, path: str, text: str) -> Iterator[Planting]:
    """One folder off, as after a move. Jest would refuse it."""
    for mock in re.finditer(_MODULE_MOCK, text):
        wrong = f"../{mock[2].removeprefix('./')}"
        stem = _stem(path, wrong)
        if mock[1] == "vi" and not any(other.startswith(stem) for other in tree.paths()):
            yield _at_its_call(spliced(path, text, *mock.span(2), wrong), mock)


def _module_left_behind(tree: Tree, path: str, text: str) -> Iterator[Planting]:
    """The code has moved on to another module, and the old one is still there and mocked."""
    paths = set(tree.paths())
    for mock in re.finditer(_MODULE_MOCK, text):
        stem = _stem(path, mock[2])
        for ending in (e for e in _ENDINGS if stem + e in paths):
            former = re.sub(r"(\.[cm]?[jt]sx?)?$", r"-former\g<0>", mock[2], count=1)
            line = f'{mock[1]}.mock("{former}");\n'
            planting = spliced(path, text, mock.start(), mock.start(), line)
            old_module = {f"{stem}-former{ending}": text_of(tree, stem + ending)}
            yield planting._replace(files={**planting.files, **old_module})


_BARE = {"never-read": _idle_copy(is_checked=False), "never-connected": _idle_copy(is_checked=True)}

INJECTORS: Injectors = {
    "python": {
        "never-started": _never_started,
        "undone-early": _block_ends_early,
        "wrong-namespace": in_files(
            _PYTHON_TESTS, _PATCH_BY_NAME, _patched_where_defined, is_local=True
        ),
        **_BARE,
    },
    "javascript": {
        "undone-early": _restored_at_once,
        "missing-module": in_files(
            _JAVASCRIPT_TESTS, _MODULE_MOCK, _path_from_elsewhere, is_local=True
        ),
        "never-loaded": in_files(
            _JAVASCRIPT_TESTS, _MODULE_MOCK, _module_left_behind, is_local=True
        ),
        **_BARE,
    },
}
