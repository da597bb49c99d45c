"""Leaves an old version of a real fixture behind, or a default that every test overrides."""

from __future__ import annotations

import ast
import posixpath
import re
from collections.abc import Iterator
from typing import NamedTuple

from spirolo.calibration.defects.planting import Injectors, Planting, Tree, spliced
from spirolo.calibration.defects.sites import in_files, mentions, text_of

_FILES = r"(^|/)(test_\w+|conftest)\.py$"
_DECORATOR = r"@(pytest\w*\.)?fixture\b"


class _Fixture(NamedTuple):
    name: str
    start: int
    code: str

    def named(self, name: str) -> str:
        return re.sub(rf"def {self.name}\b", f"def {name}", self.code, count=1)


def _fixtures(text: str) -> Iterator[_Fixture]:
    """Those that run only on request, under their function's name."""
    lines = [f"{line}\n" for line in text.split("\n")]
    module = ast.parse(text)
    for body in (module.body, *(n.body for n in module.body if isinstance(n, ast.ClassDef))):
        for node in body:
            if isinstance(node, (ast.FunctionDef, ast.AsyncFunctionDef)) and node.decorator_list:
                first = node.decorator_list[0].lineno - 1
                heading = "".join(lines[first : node.lineno - 1])
                if re.search(_DECORATOR, heading) and not re.search(r"autouse|name ?=", heading):
                    code = "".join(lines[first : node.end_lineno]) + "\n"
                    yield _Fixture(node.name, sum(map(len, lines[:first])), code)


def _left_behind(tree: Tree, path: str, text: str) -> Iterator[Planting]:
    for fixture in _fixtures(text):
        copy = fixture.named(f"former_{fixture.name}")
        yield spliced(path, text, fixture.start, fixture.start, copy)


def _left_with_its_user(tree: Tree, path: str, text: str) -> Iterator[Planting]:
    for fixture in _fixtures(text):
        name = f"former_{fixture.name}"
        indent = fixture.code[: fixture.code.index("@")]
        decorator = fixture.code.partition("fixture")[0].strip() + "fixture"
        own = "self, " if indent else ""
        user = [decorator, f"def {name}_pair({own}{name}):", f"    return [{name}, {name}]", ""]
        copy = fixture.named(name)
        added = copy + "".join(f"{indent}{line}\n" for line in user)
        planting = spliced(path, text, fixture.start, fixture.start, added)
        yield planting._replace(last_line=planting.first_line + copy.count("\n") - 1)


def _overridden(tree: Tree, path: str, text: str) -> Iterator[Planting]:
    """By a later copy in its own file, or by the only module that requests it."""
    folder = posixpath.dirname(path)
    conftest = posixpath.join(folder, "conftest.py")
    beside = [p for p in tree.paths() if p.startswith(folder) and p.endswith(".py") and p != path]
    others = b"".join(map(tree.read, beside)) if conftest in beside else None
    for fixture in _fixtures(text):
        yield spliced(path, text, fixture.start, fixture.start, fixture.code)
        is_own = others is not None and fixture.name.encode() not in others
        if is_own and fixture.code.startswith("@") and mentions(fixture.name, fixture.code) == 1:
            shared = text_of(tree, conftest)
            if re.search(r"^import pytest$", shared, re.M):
                default = f"\n\n@pytest.fixture\ndef {fixture.name}():\n    return None\n"
                yield spliced(conftest, shared, len(shared), len(shared), default)


INJECTORS: Injectors = {
    "python": {
        "never-requested": in_files(_FILES, _DECORATOR, _left_behind),
        "only-by-unused": in_files(_FILES, _DECORATOR, _left_with_its_user),
        "overridden": in_files(_FILES, _DECORATOR, _overridden),
    }
}
