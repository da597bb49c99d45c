"""The probe of orphan-test tells a lost test from one that runs. `«` marks the finding."""

import os
import shlex
import shutil
import sys

import pytest
from test_probes import has_namespaces

from spirolo.calibration.entries import Pointer
from spirolo.calibration.probes.run import probe

pytestmark = pytest.mark.skipif(
    not os.environ.get("CI") and not (has_namespaces and shutil.which("node")),
    reason="probes need Linux namespaces, and Node for JavaScript",
)

UNITTEST = f"{shlex.quote(sys.executable)} -S -m unittest"
CASE = "import unittest\nclass T(unittest.TestCase):\n    def «test_a(self):\n        pass\n"
NODE = 'const { test } = require("node:test");\ntest("a", () => {});\n'
HELPER = NODE + 'function more() {\n  «test("b", () => {});\n}\n'


def outcome(folder, kind, path, marked, command):
    before = marked.partition("«")[0]
    (folder / path).write_text(marked.replace("«", ""))
    line, column = before.count("\n") + 1, len(before) - before.rfind("\n")
    pointer = Pointer("acme/shop", "0" * 40, "id", kind, path, line, column, line, column + 4)
    return probe("orphan-test", pointer, folder, command, 60)[0].outcome


@pytest.mark.parametrize(("later", "wanted"), [("test_a", "confirmed"), ("test_b", "refuted")])
def test_a_shadowed_test(tmp_path, later, wanted):
    marked = f"{CASE}    def {later}(self):\n        pass\n"
    assert outcome(tmp_path, "shadowed", "test_a.py", marked, f"{UNITTEST} {{file}}") == wanted


@pytest.mark.parametrize(("call", "wanted"), [("", "confirmed"), ("more();", "refuted")])
def test_a_stranded_test(tmp_path, call, wanted):
    assert outcome(tmp_path, "stranded", "a.test.js", HELPER + call, "node {file}") == wanted


@pytest.mark.parametrize(
    ("path", "wanted"), [("a_tests.py", "confirmed"), ("test_a.py", "refuted")]
)
def test_an_unselected_file(tmp_path, path, wanted):
    (tmp_path / "test_other.py").write_text(CASE.replace("«", ""))
    assert outcome(tmp_path, "unselected-file", path, CASE, UNITTEST) == wanted
