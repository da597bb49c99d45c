"""The probe of orphan-test tells a lost test from one that runs."""

import pytest
from probing import UNITTEST, needs_node, outcome

pytestmark = needs_node

DISCOVERY = UNITTEST.removesuffix(" {file}")
CASE = "import unittest\nclass T(unittest.TestCase):\n    def «test_a»(self):\n        pass\n"
NODE = 'const { test } = require("node:test");\ntest("a", () => {});\n'
HELPER = NODE + 'function more() {\n  «test»("b", () => {});\n}\n'


def verdict_of(folder, kind, path, marked, command):
    return outcome(folder, "orphan-test", kind, path, marked, command)[0]


@pytest.mark.parametrize(("later", "wanted"), [("test_a", "confirmed"), ("test_b", "refuted")])
def test_a_shadowed_test(tmp_path, later, wanted):
    marked = f"{CASE}    def {later}(self):\n        pass\n"
    assert verdict_of(tmp_path, "shadowed", "test_a.py", marked, UNITTEST) == wanted


@pytest.mark.parametrize(("call", "wanted"), [("", "confirmed"), ("more();", "refuted")])
def test_a_stranded_test(tmp_path, call, wanted):
    assert verdict_of(tmp_path, "stranded", "a.test.js", HELPER + call, "node {file}") == wanted


@pytest.mark.parametrize(
    ("path", "wanted"), [("a_tests.py", "confirmed"), ("test_a.py", "refuted")]
)
def test_an_unselected_file(tmp_path, path, wanted):
    (tmp_path / "test_other.py").write_text(CASE.replace("«test_a»", "test_a"))
    assert verdict_of(tmp_path, "unselected-file", path, CASE, DISCOVERY) == wanted
