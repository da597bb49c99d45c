"""The probes of flake-candidate and fail-closed-setup, under real runners."""

import pytest
from probing import (
    JAVASCRIPT_HEAD,
    PYTEST,
    UNITTEST,
    in_javascript,
    in_python,
    needs_node,
    outcome,
)

from spirolo.calibration.entries import Pointer
from spirolo.calibration.probes.run import probe

pytestmark = needs_node

RULE = "flake-candidate"
IMPORTS = "import os, random, time, tempfile\nfrom unittest.mock import patch\n"
FOLDER = "d = tempfile.mkdtemp(dir='.')\nos.mkdir(d + '/a'); os.mkdir(d + '/b')\n"
WORK = "got = []\nthreading.Timer(0.1, got.append, [1]).start()\n"


@pytest.mark.parametrize(
    ("kind", "body", "expected"),
    [
        ("set-order", "assert «list({'a', 'b'})» == ['a', 'b']", "confirmed"),
        ("set-order", "assert «list({1, 2})» == [1, 2]", "refuted"),
        ("directory-order", FOLDER + "assert «os.listdir(d)» == ['a', 'b']", "confirmed"),
        ("directory-order", FOLDER + "assert «sorted(os.listdir(d))» == ['a', 'b']", "refuted"),
        ("tight-bound", "t = time.time()\nassert «time.time() - t < 0.1»", "confirmed"),
        ("tight-bound", "t = time.time()\nassert «time.time() - t < 60»", "refuted"),
        ("unseeded-random", "assert «random.randint(0, 999)» > 0", "confirmed"),
        ("unseeded-random", "random.seed(1)\nassert «random.randint(0, 999)» > 0", "refuted"),
        ("fixed-sleep", WORK + "«time.sleep(0.5)»\nassert got", "confirmed"),
        ("fixed-sleep", "«time.sleep(0.01)»\nassert double(1)", "inconclusive"),
        ("leaked-environment", "«os.environ['A'] = 'b'»\nassert double(1)", "confirmed"),
        ("leaked-environment", "«os.environ['A'] = 'b'»\ndel os.environ['A']", "refuted"),
        ("leaked-directory", "«os.chdir('..')»\nassert double(1)", "confirmed"),
        ("leaked-patch", "«patch('shop.double').start()»", "confirmed"),
        ("leaked-patch", "«Table.sort = Mock()»", "confirmed"),
        (
            "leaked-patch",
            "p = patch('shop.double')\n«p.start()»\nself.addCleanup(p.stop)",
            "refuted",
        ),
    ],
)
def test_python_hazards(tmp_path, kind, body, expected):
    found, detail = in_python(tmp_path, RULE, kind, IMPORTS + body)
    assert found == expected, detail


def test_a_patch_that_set_up_starts_is_seen_from_another_class(tmp_path):
    marked = (
        f"import unittest\n{IMPORTS}class T(unittest.TestCase):\n    def setUp(self):\n"
        "        «patch('shop.double').start()»\n    def test_it(self):\n        pass\n"
    )
    found, detail = outcome(tmp_path, RULE, "leaked-patch", "test_shop.py", marked, UNITTEST)
    assert found == "confirmed", detail


@pytest.mark.parametrize(
    ("kind", "body", "expected"),
    [
        ("clock-equality", "assert.ok(«Date.now()» - Date['now']() > -900);", "confirmed"),
        ("unseeded-random", "assert.ok(«Math.random()» < 0.999);", "confirmed"),
        ("leaked-patch", "«Math.hypot = () => 1»;", "confirmed"),
        ("leaked-environment", "«process.env.A = 'b'»;\ndelete process.env.A;", "refuted"),
    ],
)
def test_javascript_hazards(tmp_path, kind, body, expected):
    found, detail = in_javascript(tmp_path, RULE, kind, body)
    assert found == expected, detail


def gap(folder, kind, files, line, command):
    for path, text in files.items():
        (folder / path).write_text(text)
    pointer = Pointer("acme/shop", "0" * 40, "id", kind, next(iter(files)), 1, 1, 1, 2, (line,))
    verdict, output = probe("fail-closed-setup", pointer, folder, command, 60)
    return verdict.outcome, f"{verdict.detail}\n{output}"


@pytest.mark.parametrize(
    ("kind", "line", "options", "expected"),
    [
        ("lax-markers", 2, "-ra", "confirmed"),
        ("lax-markers", 2, "--strict-markers", "refuted"),
        ("unawaited-coroutines", 3, "-W error::RuntimeWarning", "confirmed"),
        ("unawaited-coroutines", 3, "-W error", "refuted"),
    ],
)
def test_gaps_in_pytest(tmp_path, kind, line, options, expected):
    files = {
        "pytest.ini": f"[pytest]\nmarkers = slow\naddopts = {options}\n",
        "test_a.py": "import pytest\n@pytest.mark.slow\nasync def test_a():\n    pass\n",
    }
    found, detail = gap(tmp_path, kind, files, line, PYTEST)
    assert found == expected, detail


SINON = """const { afterEach, mock } = require("node:test");
const sinon = {
  stub: (owner, name) => ({ returns: (value) => mock.method(owner, name, () => value) }),
  restore: () => mock.restoreAll(),
};
"""


@pytest.mark.parametrize(
    ("kind", "guard", "expected"),
    [
        ("unrestored-spies", "", "confirmed"),
        ("unrestored-spies", "afterEach(sinon.restore);", "refuted"),
        ("console-errors", "", "confirmed"),
        ("console-errors", "console.error = (said) => assert.fail(said);", "refuted"),
    ],
)
def test_gaps_in_javascript(tmp_path, kind, guard, expected):
    text = f'{JAVASCRIPT_HEAD}{SINON}{guard}\ntest("a", () => render(sinon.stub(Date, "now")));'
    files = {"package.json": "{}", "shop.js": "", "a.test.js": text}
    found, detail = gap(tmp_path, kind, files, text.count("\n") + 1, "node {file}")
    assert found == expected, detail
