"""Runs a probe on a small project, under a real runner.

`«` and `»` mark where a finding would be. No rule takes part.
"""

import os
import shlex
import shutil
import subprocess
import sys
import textwrap

import pytest

from spirolo.calibration.entries import Pointer
from spirolo.calibration.probes.run import probe

has_namespaces = (
    shutil.which("unshare") and not subprocess.run(["unshare", "-rnm", "true"]).returncode
)
# CI must run these, and so never skips them.
needs_namespaces = pytest.mark.skipif(
    not os.environ.get("CI") and not has_namespaces, reason="probes need Linux namespaces"
)
needs_node = pytest.mark.skipif(
    not os.environ.get("CI") and not (has_namespaces and shutil.which("node")),
    reason="probes need Linux namespaces, and Node for JavaScript",
)

PYTHON_PROJECT = """
def double(n):
    return n * 2
def refuse(n):
    raise ValueError(n)
async def later():
    return 1
class Table:
    def __init__(self, *rows):
        self.rows = list(rows)
    def sort(self):
        return sorted(self.rows)
class Spy:
    called_once = False
    def __call__(self):
        self.called_once = True
"""
JAVASCRIPT_PROJECT = """
exports.double = (n) => (n > 5 ? n + n : n * 2);
exports.refuse = (n) => { throw new RangeError(String(n)); };
exports.later = async () => 1;
"""
PYTHON_HEAD = "import threading, unittest\nfrom unittest.mock import Mock\nfrom shop import *\n"
JAVASCRIPT_HEAD = (
    'const { test } = require("node:test");\nconst assert = require("node:assert");\n'
    'const { double, refuse, later } = require("./shop");\n'
    "const expect = (value) => ({ toBeTruthy: () => assert.ok(value) });\n"
)
UNITTEST = f"{shlex.quote(sys.executable)} -S -m unittest {{file}}"
PYTEST = f"PYTEST_DISABLE_PLUGIN_AUTOLOAD=1 {shlex.quote(sys.executable)} -m pytest -q {{file}}"
RAISES = "with self.assertRaises(ValueError):\n"


def outcome(folder, rule, kind, path, marked, command, related=None):
    before, _, rest = marked.partition("«")
    inside, _, after = rest.partition("»")
    text = before + inside + after
    (folder / path).write_text(text)
    (folder / "shop.py").write_text(PYTHON_PROJECT)
    (folder / "shop.js").write_text(JAVASCRIPT_PROJECT)
    start, end = ((t.count("\n") + 1, len(t) - t.rfind("\n")) for t in (before, before + inside))
    lines = (text[: text.index(related)].count("\n") + 1,) if related else ()
    pointer = Pointer("acme/shop", "0" * 40, "id", kind, path, *start, *end, lines)
    listing = sorted(folder.rglob("*"))
    verdict, output = probe(rule, pointer, folder, command, 60)
    assert (sorted(folder.rglob("*")), (folder / path).read_text()) == (listing, text)
    return verdict.outcome, f"{verdict.detail}\n{output}"


def in_python(folder, rule, kind, body):
    method = textwrap.indent(body, " " * 8)
    marked = f"{PYTHON_HEAD}class T(unittest.TestCase):\n    def test_it(self):\n{method}\n"
    return outcome(folder, rule, kind, "test_shop.py", marked, UNITTEST)


def in_javascript(folder, rule, kind, body, related=None):
    marked = f'{JAVASCRIPT_HEAD}test("it", async () => {{\n{body}\n}});\n'
    return outcome(folder, rule, kind, "shop.test.js", marked, "node {file}", related)


def assert_tells_apart(run, true, false):
    for code, wanted in ((true, "confirmed"), (false, "refuted")):
        if code is not None:
            found, log = run(code)
            assert found == wanted, log
