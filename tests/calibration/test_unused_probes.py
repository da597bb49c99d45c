"""The probes of unused-fixture, redundant-test, unused-mock and stale-snapshot."""

import pytest
from probing import (
    JAVASCRIPT_HEAD,
    PYTEST,
    PYTHON_HEAD,
    UNITTEST,
    assert_tells_apart,
    in_javascript,
    in_python,
    needs_node,
    outcome,
)

pytestmark = needs_node

FIXTURES = (
    "import pytest\n@pytest.fixture\ndef used():\n    return 1\n"
    "@pytest.fixture\ndef «spare»():\n    return 2\n"
)
REQUESTS = {
    "none": ("def test_a(used):\n    assert used\n", "confirmed"),
    "an override": ("@pytest.fixture\ndef spare(): pass\ndef test_a(spare): pass\n", "confirmed"),
    "a parameter": ("def test_a(spare):\n    assert spare\n", "refuted"),
    "at run time": ("def test_a(request):\n    request.getfixturevalue('spa' + 're')\n", "refuted"),
}


@pytest.mark.parametrize(("test", "wanted"), REQUESTS.values(), ids=REQUESTS)
def test_unused_fixture(tmp_path, test, wanted):
    (tmp_path / "test_shop.py").write_text(f"import pytest\n{test}")
    found, log = outcome(
        tmp_path, "unused-fixture", "never-requested", "conftest.py", FIXTURES, PYTEST
    )
    assert found == wanted, log


def test_redundant_test_in_python(tmp_path):
    def run(number):
        marked = (
            f"{PYTHON_HEAD}class T(unittest.TestCase):\n"
            "    def «test_a»(self):\n        'Doubles.'\n        assert double(1)\n"
            f"    def test_b(self):\n        assert double({number})\n        Table(1).sort()\n"
        )
        return outcome(
            tmp_path, "redundant-test", "prefix", "test_shop.py", marked, UNITTEST, "test_b"
        )

    assert_tells_apart(run, 1, 2)


def test_redundant_test_in_javascript(tmp_path):
    def run(rest):
        marked = (
            f"{JAVASCRIPT_HEAD}const one = () => 1;\n"
            f'test(«"a"», () => {{ assert(double(one())) }});\n'
            f'test("b", () => {{ assert(double(one())); {rest} }});\n'
        )
        return outcome(
            tmp_path, "redundant-test", "prefix", "shop.test.js", marked, "node {file}", '"b"'
        )

    assert_tells_apart(run, "double(9);", "function one() { return 7; }")


PATCH = "«patch('shop.double')»"
PYTHON_MOCKS = [
    ("never-started", f"p = {PATCH}\nassert double(1)", f"p = {PATCH}\np.start()"),
    (
        "undone-early",
        f"with {PATCH} as m:\n    m.return_value = 1\nassert shop.double(1)",
        f"with {PATCH}, contextlib.suppress(Exception):\n    shop.double(1)",
    ),
    ("wrong-namespace", f"with {PATCH}:\n    double(1)", f"with {PATCH}:\n    shop.double(1)"),
    ("never-read", "m = «Mock()»\nm.a.return_value = 1", "self.m = «Mock()»\nTable(self.m)"),
    (
        "never-connected",
        "m = «Mock()»\nm.assert_not_called()",
        "m = «Mock()»\nTable(m)\nm.assert_not_called()",
    ),
]


@pytest.mark.parametrize(("kind", "true", "false"), PYTHON_MOCKS, ids=[m[0] for m in PYTHON_MOCKS])
def test_unused_mock_in_python(tmp_path, kind, true, false):
    head = "import contextlib, shop\nfrom unittest.mock import patch\n"
    assert_tells_apart(
        lambda body: in_python(tmp_path, "unused-mock", kind, head + body), true, false
    )


SPY = 'const shop = require("./shop")\nconst spy = «test.mock.method(shop, "double")»\n'
# As in Jest, a factory runs when its module is first asked for.
JEST = (
    "const factories = {}, jest = { mock: (name, make) => { factories[name] = make; } };\n"
    "const require = (name) => factories[name]();\n"
)
MODULE = f'{JEST}«jest.mock("./gone", () => 1)»;\n'
JAVASCRIPT_MOCKS = [
    ("undone-early", f"{SPY}spy.mock.restore(); shop.double(1)", f"{SPY}shop.double(1)"),
    (
        "never-read",
        "const m = «test.mock.fn()»; m.a = 1",
        "const m = «test.mock.fn()»; later({ m })",
    ),
    ("never-loaded", MODULE, f'{MODULE}try {{ require("./gone") }} catch {{}}'),
    ("missing-module", MODULE, MODULE.replace("gone", "shop")),
]


@pytest.mark.parametrize(
    ("kind", "true", "false"), JAVASCRIPT_MOCKS, ids=[m[0] for m in JAVASCRIPT_MOCKS]
)
def test_unused_mock_in_javascript(tmp_path, kind, true, false):
    assert_tells_apart(lambda body: in_javascript(tmp_path, "unused-mock", kind, body), true, false)


# What `jest -u` does: it stores what the tests take, and removes the stores of missing files.
UPDATER = """
const fs = require("fs"), file = process.argv[2];
let title, stored = "";
globalThis.test = (name, body) => { title = name; body(); };
globalThis.expect = (value) => ({
  toMatchSnapshot: () => { stored += `exports[\\`${title} 1\\`] = \\`${value}\\`;\\n`; },
});
require(`./${file}`);
fs.writeFileSync(`__snapshots__/${file}.snap`, stored);
for (const name of fs.readdirSync("__snapshots__"))
  if (!fs.existsSync(name.slice(0, -5))) fs.rmSync(`__snapshots__/${name}`);
"""


@pytest.mark.parametrize(
    ("kind", "true", "false"),
    [("no-test", ("a", "old"), ("a", "sums")), ("no-test-file", ("b", "sums"), ("a", "sums"))],
)
def test_stale_snapshot(tmp_path, kind, true, false):
    (tmp_path / "__snapshots__").mkdir()
    (tmp_path / "update.js").write_text(UPDATER)
    (tmp_path / "a.test.js").write_text('test("sums", () => expect(2).toMatchSnapshot());\n')

    def run(entry):
        store = f"__snapshots__/{entry[0]}.test.js.snap"
        marked = f"// Jest Snapshot v1\n\n«exports[`{entry[1]} 1`] = `2`;»\n"
        return outcome(tmp_path, "stale-snapshot", kind, store, marked, "node update.js {file}")

    assert_tells_apart(run, true, false)
