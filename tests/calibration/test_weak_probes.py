"""The probes of mock-echo, absence-anchor and weak-assertion, under real runners.

`«` and `»` mark where the rule puts the finding.
"""

import textwrap

import pytest
from probing import (
    JAVASCRIPT_HEAD,
    PYTHON_HEAD,
    UNITTEST,
    in_javascript,
    in_python,
    needs_node,
    outcome,
)

pytestmark = needs_node

PATCHED = "with patch('shop.double', return_value=2):\n    a = {}(1)  # call\n    «assert a == 2»"
MOCKED = "m = Mock({})\na = m(1)  # call\n«assert a == 2»"
PYTHON_ECHOES = [
    ("patched-subject", PATCHED.format("shop.double"), "confirmed"),
    ("patched-subject", PATCHED.format("double"), "refuted"),
    ("called-mock", "Table(1).sort()\n" + MOCKED.format("return_value=2"), "confirmed"),
    ("called-mock", MOCKED.format("wraps=double"), "inconclusive"),
    ("called-mock", "a = Mock(return_value=2)(double(1))\n«assert a == 2»", "inconclusive"),
    ("own-literal", "a = {'b': 2}\n«assert a['b'] == 2»", "confirmed"),
    ("own-literal", "a = {'b': double(1)}\n«assert a['b'] == 2»", "refuted"),
    ("own-literal", "«assert shop.__name__ == 'shop'»", "inconclusive"),
]
SPIED = (
    'const shop = require("./shop");\nt.mock.method(shop, "double"{});\n'
    "«assert.equal(shop.double(1), 2)»; // call"
)
JAVASCRIPT_ECHOES = [
    ("patched-subject", SPIED.format(", () => 2"), "confirmed"),
    ("patched-subject", SPIED.format(""), "refuted"),
    ("own-literal", "const a = { b: 2 };\n«assert.equal(a.b, 2)»;", "confirmed"),
]


@pytest.mark.parametrize(("kind", "body", "wanted"), PYTHON_ECHOES)
def test_python_echoes(tmp_path, kind, body, wanted):
    marked = (
        "import shop, unittest\nfrom unittest.mock import Mock, patch\nfrom shop import *\n"
        f"class T(unittest.TestCase):\n    def test_it(self):\n{textwrap.indent(body, ' ' * 8)}\n"
    )
    related = "# call" if "# call" in body else None
    found, log = outcome(tmp_path, "mock-echo", kind, "test_shop.py", marked, UNITTEST, related)
    assert found == wanted, log


@pytest.mark.parametrize(("kind", "body", "wanted"), JAVASCRIPT_ECHOES)
def test_javascript_echoes(tmp_path, kind, body, wanted):
    marked = f'{JAVASCRIPT_HEAD}test("it", (t) => {{\n{body}\n}});\n'
    related = "// call" if "// call" in body else None
    found, log = outcome(tmp_path, "mock-echo", kind, "a.test.js", marked, "node {file}", related)
    assert found == wanted, log


FROM_THE_MODULE = {
    "a number": ("TWO = double(1)", "«assert TWO == 2»", "inconclusive"),
    "an unpacked one": ("ONE, TWO = 1, double(1)", "«assert TWO == 2»", "inconclusive"),
    "a list": ("ROWS = Table(2, 1).sort()", "«assert len(ROWS) == 2»", "inconclusive"),
    "a method": ("BY = {'a': double(1)}", "«assert BY.get('a') == 2»", "inconclusive"),
    "a field": ("TABLE = Table(1)", "«assert TABLE.rows == [1]»", "inconclusive"),
    "on both sides": ("TWO = double(1)", "a = {'b': TWO}\n«assert a['b'] == TWO»", "confirmed"),
    "a name used again": ("a = double(1)", "a = {'b': 2}\n«assert a.get('b') == 2»", "confirmed"),
    "a mock": ("M = Mock()", "M.get.return_value = 2\n«assert M.get() == 2»", "confirmed"),
}
FROM_THE_SCRIPT = {
    "a number": ("const two = double(1);", "«assert.equal(two, 2)»;", "inconclusive"),
    "an object": ("const by = { a: double(1) };", "«assert.equal(by['a'], 2)»;", "inconclusive"),
    "a hook's": (
        "let rows;\ntest.beforeEach(() => { rows = [double(1)]; });",
        "«assert.ok(rows.includes(2))»;",
        "inconclusive",
    ),
    "a shorthand": (
        "const two = double(1);",
        "const a = { two };\n«assert.equal(a.two, 2)»;",
        "inconclusive",
    ),
    "a double": ("const api = { get: () => 2 };", "«assert.equal(api.get(), 2)»;", "confirmed"),
}


@pytest.mark.parametrize(("top", "body", "wanted"), FROM_THE_MODULE.values(), ids=FROM_THE_MODULE)
def test_python_values_from_outside_the_test_are_made_wrong(tmp_path, top, body, wanted):
    method = textwrap.indent(body, " " * 8)
    marked = f"{PYTHON_HEAD}{top}\nclass T(unittest.TestCase):\n    def test_it(self):\n{method}\n"
    found, log = outcome(tmp_path, "mock-echo", "own-literal", "test_shop.py", marked, UNITTEST)
    assert found == wanted, log


@pytest.mark.parametrize(("top", "body", "wanted"), FROM_THE_SCRIPT.values(), ids=FROM_THE_SCRIPT)
def test_javascript_values_from_outside_the_test_are_made_wrong(tmp_path, top, body, wanted):
    marked = f'{JAVASCRIPT_HEAD}{top}\ntest("it", () => {{\n{body}\n}});\n'
    found, log = outcome(tmp_path, "mock-echo", "own-literal", "a.test.js", marked, "node {file}")
    assert found == wanted, log


VUE = """// A small stand-in for "@vue/test-utils".
const Toolbar = { render: () => ["Share"] };
globalThis.mount = (component) => component.render() ?? [];
const buttons = mount(Toolbar);
"""


@pytest.mark.parametrize(
    ("anchor", "wanted"), [("", "confirmed"), ('assert.ok(buttons.includes("Share"));', "refuted")]
)
def test_absences(tmp_path, anchor, wanted):
    body = f'{VUE}{anchor}\n«assert.ok(!buttons.includes("Delete"))»;'
    found, log = in_javascript(tmp_path, "absence-anchor", "only-absence", body)
    assert found == wanted, log


def test_a_render_that_the_probe_cannot_reach_settles_nothing(tmp_path):
    body = f"function unused() {{\n{VUE}}}\n«assert.ok(!double(0))»;"
    assert in_javascript(tmp_path, "absence-anchor", "only-absence", body)[0] == "inconclusive"


RAISES = "with «self.assertRaises({})» as caught:\n    refuse(1)"
HELPED = "def sound(n):\n    assert n == 2\n{}(double(1))\n«assert True»"
WEAK = [
    (in_python, "exists-only", "a = double(1)\n«assert a is not None»", "confirmed"),
    (in_python, "exists-only", "a = double(1)\n«assert a is not None»\nassert a == 2", "refuted"),
    (in_python, "any-error", RAISES.format("Exception"), "confirmed"),
    (in_python, "any-error", RAISES.format("ValueError"), "refuted"),
    (in_python, "any-error", "«self.assertRaises(Exception, refuse, 1)»", "confirmed"),
    (in_python, "closing-constant", HELPED.format("double"), "confirmed"),
    (in_python, "closing-constant", HELPED.format("sound"), "refuted"),
    (in_javascript, "exists-only", "const a = await later();\n«assert.ok(a)»;", "confirmed"),
    (in_javascript, "exists-only", "«assert.ok([2].includes(double(1)))»;", "refuted"),
    (in_javascript, "any-error", "await «assert.rejects(async () => refuse(1))»;", "confirmed"),
    (in_javascript, "any-error", "«assert.throws(() => refuse(1), RangeError)»;", "refuted"),
    (in_javascript, "closing-constant", "double(1);\n«assert.ok(true)»;", "confirmed"),
]


@pytest.mark.parametrize(("run", "kind", "body", "wanted"), WEAK)
def test_weak_checks(tmp_path, run, kind, body, wanted):
    found, log = run(tmp_path, "weak-assertion", kind, body)
    assert found == wanted, log
