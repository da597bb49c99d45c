"""The probes of vacuous-assertion confirm true findings in the shapes that real suites have.

`«` and `»` mark where the rule puts the finding.
"""

import pytest
from probing import (
    PYTEST,
    PYTHON_HEAD,
    in_javascript,
    in_python,
    needs_node,
    outcome,
)

pytestmark = needs_node

RULE = "vacuous-assertion"
PYTHON = [
    ("constant-condition", "assert «{'a': double(1)}»"),
    ("constant-condition", "self.assertTrue«(n > 0 for n in [double(1)])»"),
    ("constant-condition", "«self.assertTrue(True)»"),
    ("literal-operand", "a = None\nassert a is None or a.rows or «True»"),
    ("tautology", "count = len([double(1)])\n«assert count >= 0»"),
    ("tautology", "a = [1]\n«self.assertLessEqual(0, len([a.pop()]))»\nassert not a"),
    ("tautology", "a = None\nassert «a is None or a.rows or len(a) >= 0»"),
    ("self-comparison", "a = {'b': {}}\n«self.assertDictEqual(a['b'], a[\"b\"])»"),
    ("self-comparison", "a = double(1)\n«self.assertIs(a, a)»"),
    ("sort-result", "«assert [{'a': 1}].sort(key=len) == [{'a': 2}].sort(key=len)»"),
    ("expected-as-message", "a = [2]\nassert a.pop(), «2»\nassert not a"),
    ("settled-by-type", "assert «any([double(1)])» is not None"),
    (
        "returned-verdict",
        "a = [2]\nself.addCleanup(lambda: self.assertFalse(a))\n"
        "def last():\n    return a.pop()\nif last() != 2:\n    «return False»",
    ),
]
SHOULD = (
    'Object.defineProperty(Number.prototype, "should", { get() {\n'
    "  return { equal: (other) => assert.equal(Number(this), other) };\n} });\n"
)
JAVASCRIPT = [
    ("constant-condition", "assert.ok(«{ a: double(1) }»);"),
    ("tautology", "const count = [double(1)].length;\n«assert.ok(count >= 0)»;"),
    ("self-comparison", SHOULD + "const a = double(1);\n«a.should.equal(a)»;"),
    ("dropped-comparison", "const a = double(1)\n«a === 2»"),
    ("settled-by-type", "assert.ok(«[double(1)].filter((n) => n === 2)»);"),
    ("settled-by-type", "const expected = [2];\nassert.ok(«expected.filter((n) => n === 2)»);"),
    ("settled-by-type", "assert.notStrictEqual(«[{ props: {} }].pop()», undefined);"),
    (
        "settled-by-type",
        "«assert.doesNotThrow(async () => later())»;\n"
        "await new Promise((resolve) => setTimeout(resolve, 1100));",
    ),
    ("no-matcher", "await «expect(later()).resolves»;"),
    ("returned-verdict", "«return later().then((n) => n === 1);»"),
    (
        "returned-verdict",
        "const a = { b() { return 1; } };\nassert.equal(a.b(), 1);\n"
        "if (!double(1)) { «return double(1) === 2;» }",
    ),
]


@pytest.mark.parametrize(("kind", "body"), PYTHON)
def test_a_true_python_finding_is_confirmed(tmp_path, kind, body):
    found, log = in_python(tmp_path, RULE, kind, body)
    assert found == "confirmed", log


@pytest.mark.parametrize(("kind", "body"), JAVASCRIPT)
def test_a_true_javascript_finding_is_confirmed(tmp_path, kind, body):
    found, log = in_javascript(tmp_path, RULE, kind, body)
    assert found == "confirmed", log


def test_a_name_that_holds_no_count_is_refuted(tmp_path):
    body = "count = double(1)\n«assert count >= 0»"
    assert in_python(tmp_path, RULE, "tautology", body)[0] == "refuted"


def test_a_check_that_waits_for_the_rejection_is_refuted(tmp_path):
    body = "await «assert.doesNotReject(async () => later())»;"
    assert in_javascript(tmp_path, RULE, "settled-by-type", body)[0] == "refuted"


def test_an_earlier_matcher_of_the_chain_settles_nothing(tmp_path):
    body = "const check = (n) => (assert.ok(n), { and: { is: {} } });\n«check(2).and.is.string»;"
    assert in_javascript(tmp_path, RULE, "uncalled-check", body)[0] == "inconclusive"


def test_the_probe_adds_no_warning_of_its_own(tmp_path):
    marked = (
        f"{PYTHON_HEAD}def test_it():\n    a = double(1)\n    assert «a is None or a is not None»\n"
    )
    found, log = outcome(tmp_path, RULE, "tautology", "test_shop.py", marked, f"{PYTEST} -W error")
    assert found == "confirmed", log
