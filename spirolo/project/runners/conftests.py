"""What a `conftest.py` or a plugin of the project does to pytest's search for files."""

from __future__ import annotations

import ast
import re
import warnings
from collections.abc import Iterator

from msgspec import Struct, structs

from spirolo.model.patterns import lazy_regex
from spirolo.model.runners import PYTEST_PLUGINS
from spirolo.project.files import Files

IGNORE_LISTS = ("collect_ignore", "collect_ignore_glob")
_STEERS = lazy_regex(r"^[^#\n]*\bpytest_(?:ignore_collect|collect_directory)\b", re.MULTILINE)
_ADDS_FILES = lazy_regex(r"^[^#\n]*\bpytest_collect_file\b", re.MULTILINE)
_RECONFIGURES = lazy_regex(
    r"""\bconfig\.args(?:\[:\])?\s*(?:\+?=[^=]|\.(?:append|extend|insert|remove))"""
    r"""|["'](?:python_files|norecursedirs|testpaths)["']|\boption\.ignore"""
    r"|\bdef pytest_(?:load_initial_conftests|collection)\("
)
_MAY_RECONFIGURE = (
    "config.args", "python_files", "norecursedirs", "testpaths", "option.ignore",
    "pytest_load_initial_conftests(", "pytest_collection(",
)  # fmt: skip
PLUGIN_LIST = lazy_regex(f"^{PYTEST_PLUGINS}", re.MULTILINE)


class Ignored(Struct, frozen=True):
    pattern: str | None
    """None if it is computed."""
    line: int
    is_certain: bool


class Conftest(Struct, frozen=True):
    ignored: dict[str, list[Ignored]]
    """By the name of each list that it defines."""
    steers: bool
    """A hook decides which files and folders are entered."""
    adds_files: bool
    reconfigures: bool
    plugins: tuple[str, ...]


def read(path: str, files: Files) -> Conftest:
    text = files.text(path)

    def has(pattern: re.Pattern[str], *telltales: str) -> bool:
        """These patterns are slow, and a match holds one of the words."""
        return any(word in text for word in telltales) and pattern.search(text) is not None

    listed = " ".join(PLUGIN_LIST.findall(text)) if "pytest_plugins" in text else ""
    return Conftest(
        _ignore_lists(text) if IGNORE_LISTS[0] in text else {},
        has(_STEERS, "pytest_ignore_collect", "pytest_collect_directory"),
        has(_ADDS_FILES, "pytest_collect_file"),
        has(_RECONFIGURES, *_MAY_RECONFIGURE),
        tuple(re.findall(r"""["']([\w.]+)["']""", listed)),
    )


def _ignore_lists(text: str) -> dict[str, list[Ignored]]:
    try:
        with warnings.catch_warnings(action="ignore"):
            module = ast.parse(text)
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return {name: [Ignored(None, 1, False)] for name in IGNORE_LISTS}
    lists: dict[str, list[Ignored]] = {}
    understood: set[ast.AST] = set()
    for node in ast.walk(module):
        if (change := _change(node)) and change[0].id in IGNORE_LISTS:
            target, items, replaces = change
            understood.add(target)
            entries = lists.setdefault(target.id, [])
            if replaces:
                entries[:] = _doubted(entries)
            entries.extend(_entries(items, node in module.body))
        elif (name := _name_in(node)) in IGNORE_LISTS and node not in understood:
            line = getattr(node, "lineno", 1)
            lists[name] = [*_doubted(lists.get(name, [])), Ignored(None, line, False)]
    return lists


def _doubted(entries: list[Ignored]) -> list[Ignored]:
    return [structs.replace(entry, is_certain=False) for entry in entries]


def _name_in(node: ast.AST) -> str:
    if isinstance(node, ast.alias):
        return node.asname or node.name
    return node.id if isinstance(node, ast.Name) else ""


def _change(node: ast.AST) -> tuple[ast.Name, list[ast.expr], bool] | None:
    """The list that a statement fills, the items, and whether they replace what it held."""
    match node:
        case ast.Assign([ast.Name() as target], value) | ast.AnnAssign(
            ast.Name() as target, _, ast.expr() as value
        ):
            return target, _items(value), True
        case ast.AugAssign(ast.Name() as target, ast.Add(), value) | ast.Expr(
            ast.Call(ast.Attribute(ast.Name() as target, "extend"), [value])
        ):
            return target, _items(value), False
        case ast.Expr(ast.Call(ast.Attribute(ast.Name() as target, "append"), [value])):
            return target, [value], False
    return None


def _items(value: ast.expr) -> list[ast.expr]:
    return value.elts if isinstance(value, ast.List | ast.Tuple | ast.Set) else [value]


def _entries(items: list[ast.expr], is_certain: bool) -> Iterator[Ignored]:
    for item in items:
        if isinstance(item, ast.Constant) and isinstance(item.value, str):
            yield Ignored(item.value, item.lineno, is_certain)
        else:
            yield Ignored(None, item.lineno, False)
