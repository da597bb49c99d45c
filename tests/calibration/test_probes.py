"""Each probe confirms a true finding and refutes a false one, under a real runner."""

import shlex
import sys

import pytest
from probing import (
    JAVASCRIPT_HEAD,
    PYTEST,
    PYTHON_HEAD,
    RAISES,
    assert_tells_apart,
    in_javascript,
    in_python,
    needs_node,
    outcome,
)

from spirolo.calibration.probes import sandbox
from spirolo.calibration.probes.run import has_probe
from spirolo.rules.catalog import RULES
from spirolo.trust import status

pytestmark = needs_node


def test_every_measured_rule_has_a_probe():
    assert all(has_probe(row.rule) for row in status.built_in().rows if row.executed)


THREAD = "def work():\n    «assert double(1) == 2»\nthread = threading.Thread(target=work)\n"
HANDLED = "try:\n    refuse(1)\nexcept ValueError as error:\n    «assert str(error) == '1'»\n"
WORKS_FIRST = "seen = []\ntry:\n    seen.append(1)\n    refuse(1)  # raises\n"
OWN_ASSERT = "self.assertTrue = self.assertEqual\n"
PYTHON_CHECKS = [
    ("constant-condition", "assert «(double(1) == 2, 'm')»", "ok = double(1)\nassert «ok»"),
    ("literal-operand", "assert double(1) == 3 or «'two'»", "assert double(1) == 2 or «''»"),
    ("tautology", "«assert len([double(1)]) >= 0»", "«assert double(1) >= 0»"),
    ("self-comparison", "a = double(1)\n«assert a == a»", "a = double(1)\n«assert a == 2»"),
    (
        "sort-result",
        "«assert [double(1)].sort() == [2].sort()»",
        "Table.rows = []\n«assert Table(2).sort() == [2]»",
    ),
    (
        "expected-as-message",
        "self.assertTrue(double(1), «2»)",
        OWN_ASSERT + "self.assertTrue(double(1), «2»)",
    ),
    ("dropped-comparison", "«double(1) == 2»", "assert «double(1) == 2»"),
    ("returned-verdict", "«return double(1) == 2»", None),
    (
        "misspelt-mock-check",
        "spy = Mock()\nspy()\nassert «spy.was_called»",
        "spy = Spy()\nspy()\nassert «spy.called_once»",
    ),
    ("uncalled-check", "spy = Mock()\nspy()\n«spy.assert_called_once»", None),
    ("raises-not-entered", "«self.assertRaises(ValueError)»\ndouble(1)", None),
    ("settled-by-type", "assert «later()»", "assert «double(1)»"),
    (
        "after-raise",
        RAISES + "    refuse(1)\n    «assert double(1) == 2»",
        RAISES + "    «assert double(1) == 2»\n    refuse(1)",
    ),
    ("after-return", "return\n«assert double(1) == 2»", "«assert double(1) == 2»"),
    (
        "never-called",
        "def check():\n    «assert double(1) == 2»",
        "def check():\n    «assert double(1) == 2»\ncheck()",
    ),
    (
        "swallowed",
        "try:\n    «assert double(1) == 2»\nexcept Exception:\n    pass",
        "try:\n    «assert double(1) == 2»\nexcept KeyError:\n    pass",
    ),
    (
        "turned-into-skip",
        "try:\n    «assert double(1) == 2»\nexcept Exception:\n    self.skipTest('no')",
        "try:\n    «assert double(1) == 2»\nexcept OSError:\n    self.skipTest('no')",
    ),
    ("only-in-handler", HANDLED, HANDLED + "else:\n    self.fail('no error')"),
    (
        "swallowed",
        WORKS_FIRST + "    «assert False»\nexcept Exception:\n    pass\n(_,) = seen",
        None,
    ),
    ("only-in-handler", WORKS_FIRST + "except ValueError:\n    «assert seen»\nseen.pop()", None),
    ("in-thread", THREAD + "thread.start()\nthread.join()", THREAD + "thread.run()"),
    (
        "dropped-promise",
        "async def check():\n    assert await later() == 1\n«check()»",
        "async def check():\n    assert await later() == 1\n__import__('asyncio').run(«check()»)",
    ),
]
CAUGHT = "try {\n  refuse(1);\n} catch (error) {\n  «assert.equal(error.message, '1')»;\n"
JAVASCRIPT_CHECKS = [
    ("constant-condition", "assert.ok(«() => double(1)»);", "assert.ok(«double(1)»);"),
    ("literal-operand", "assert.ok(double(1) === 3 || «'two'»);", "assert.ok(double(1) || «''»);"),
    ("tautology", "«assert.ok([double(1)].length >= 0)»;", "«assert.ok(double(1) >= 0)»;"),
    ("self-comparison", "const a = 2;\n«assert.equal(a, a)»;", "«assert.equal(double(1), 2)»;"),
    (
        "sort-result",
        "const a = [1, 2];\n«assert.deepEqual(a, a.sort())»;",
        "const a = [1, 2];\n«assert.deepEqual([...a], a.sort())»;",
    ),
    ("expected-as-message", "assert.ok(double(1), «2»);", "assert.equal(double(1), «2»);"),
    ("dropped-comparison", "«double(1) === 2»;", "assert.ok(«double(1) === 2»);"),
    ("returned-verdict", "«return double(1) === 2;»", None),
    ("no-matcher", "«expect(double(1) === 2)»;", "«expect(double(1) === 2).toBeTruthy()»;"),
    ("uncalled-check", "«expect(double(1)).toBeTruthy»;", "«expect(double(1)).toBeTruthy()»;"),
    ("settled-by-type", "assert.ok(«later()»);", "assert.ok(«double(1) === 2»);"),
    (
        "wait-returns-boolean",
        "const waitFor = async (look) => look();\nawait waitFor(() => «double(1) === 2»);",
        "const waitFor = async (look) => assert.ok(look());\nawait waitFor(() => «!!double(1)»);",
    ),
    (
        "after-raise",
        "assert.throws(() => { refuse(1); «assert.ok(double(1))»; }, RangeError);",
        "assert.throws(() => { «assert.ok(double(1))»; refuse(1); }, RangeError);",
    ),
    ("never-called", "const f = () => «assert.ok(1)»;", "const f = () => «assert.ok(1)»;\nf();"),
    (
        "swallowed",
        "try { «assert.ok(double(1))»; } catch {}",
        "try { «assert.ok(double(1))»; } catch (error) { throw error; }",
    ),
    ("swallowed", "let a;\ntry { a = []; «assert.ok(a)»; } catch {}\na.pop();", None),
    ("only-in-handler", CAUGHT + "}", CAUGHT + "  return;\n}\nassert.fail('no error');"),
    (
        "dropped-promise",
        "«assert.rejects(async () => refuse(1))»;",
        "await «assert.rejects(async () => refuse(1))»;",
    ),
    (
        "dropped-promise",
        "[1].forEach(async (n) => { «assert.equal(await later(), n)»; });",
        "await Promise.all([1].map(async (n) => { «assert.equal(await later(), n)»; }));",
    ),
]


def rule_of(kind):
    return next(rule.id for rule in RULES.values() if kind in rule.kinds)


@pytest.mark.parametrize(("kind", "true", "false"), PYTHON_CHECKS, ids=lambda v: (v or "")[:20])
def test_python_check(tmp_path, kind, true, false):
    assert_tells_apart(lambda body: in_python(tmp_path, rule_of(kind), kind, body), true, false)


@pytest.mark.parametrize(("kind", "true", "false"), JAVASCRIPT_CHECKS, ids=lambda v: (v or "")[:20])
def test_javascript_check(tmp_path, kind, true, false):
    assert_tells_apart(lambda body: in_javascript(tmp_path, rule_of(kind), kind, body), true, false)


def test_a_returned_verdict_is_refuted_where_the_runner_reads_it(tmp_path):
    marked = f"{PYTHON_HEAD}def test_it():\n    if double(1) != 2:\n        «return False»\n"
    arguments = ("vacuous-assertion", "returned-verdict", "test_shop.py", marked)
    assert outcome(tmp_path, *arguments, f"{PYTEST} -W error")[0] == "refuted"


@pytest.mark.parametrize(
    ("kind", "true", "false"),
    [
        ("unconditional-skip", "@«pytest.mark.skip»", "@«pytest.mark.skipif(False, reason='')»"),
        ("lax-xfail", "@«pytest.mark.xfail»", "@«pytest.mark.xfail(strict=True)»"),
    ],
)
def test_python_skip(tmp_path, kind, true, false):
    def run(mark):
        wanted = 3 if "xfail" in mark else 2
        tests = f"def test_a():\n    assert double(1) == {wanted}\ndef test_b():\n    double(2)\n"
        marked = f"import pytest\n{PYTHON_HEAD}{mark}\n{tests}"
        return outcome(tmp_path, "dead-skip", kind, "test_shop.py", marked, PYTEST)

    assert_tells_apart(run, true, false)


@pytest.mark.parametrize(
    ("kind", "true", "false"),
    [
        ("unconditional-skip", ('«test.skip»("a",', ""), ('test("a", { skip: «false» },', "")),
        ("focus", ('«test.only»("a",', "--test-only"), ('«test.only»("a",', "")),
    ],
)
def test_javascript_skip(tmp_path, kind, true, false):
    def run(case):
        opening, option = case
        marked = f'{JAVASCRIPT_HEAD}{opening} () => double(1));\ntest("b", () => {{ double(2); }});'
        return outcome(tmp_path, "dead-skip", kind, "a.test.js", marked, f"node {option} {{file}}")

    assert_tells_apart(run, true, false)


def test_python_duplicate(tmp_path):
    def run(default):
        marked = (
            f"{PYTHON_HEAD}def test_a(n=1):\n    assert double(n)\n"
            f"def «test_b»(n={default}):\n    assert double(n)\n"
            "def test_c():\n    assert Table(1).sort()\n"
        )
        return outcome(
            tmp_path, "duplicate-test", "same-body", "test_shop.py", marked, PYTEST, "test_a"
        )

    assert_tells_apart(run, 1, 2)


def test_python_repeated_row(tmp_path):
    def run(row):
        table = f"@pytest.mark.parametrize('n, m', [\n(1, 2),\n(2, 4),\n«{row}»,\n])\n"
        marked = (
            f"import pytest\n{PYTHON_HEAD}{table}def test_a(n, m):\n    assert double(n) == m\n"
        )
        return outcome(
            tmp_path, "duplicate-test", "repeated-row", "test_shop.py", marked, PYTEST, "(1, 2)"
        )

    assert_tells_apart(run, "(1, 2)", "(3, 6)")


def test_javascript_duplicate(tmp_path):
    def run(number):
        marked = (
            f'{JAVASCRIPT_HEAD}{{ const n = 1;\ntest("a", () => {{ assert.ok(double(n)); }}); }}\n'
            f'{{ const n = {number};\ntest(«"b"», () => {{ assert.ok(double(n)); }}); }}\n'
            'test("c", () => assert.ok(double(9)));\n'
        )
        return outcome(
            tmp_path, "duplicate-test", "same-body", "a.test.js", marked, "node {file}", '"a"'
        )

    assert_tells_apart(run, 1, 2)


@pytest.mark.parametrize(
    ("body", "wanted"),
    [
        ("assert double(1) == 3\n«double(1) == 2»", "not-run"),
        ("if not double(1):\n    «double(1) == 2»", "inconclusive"),
    ],
    ids=["red already", "never reached"],
)
def test_a_probe_that_could_not_come_out_the_other_way_settles_nothing(tmp_path, body, wanted):
    assert in_python(tmp_path, "vacuous-assertion", "dropped-comparison", body)[0] == wanted


def test_the_sandbox_has_loopback_only_and_keeps_its_writes(tmp_path):
    checkout = tmp_path / "a, b: c"
    checkout.mkdir()
    (checkout / "run.py").write_text("original")
    code = (
        "import socket\nopen('left', 'w')\nserver = socket.create_server(('127.0.0.1', 0))\n"
        "socket.create_connection(server.getsockname())\n"
        "print([name for _, name in socket.if_nameindex() if name.startswith(('lo', 'e', 'w'))])"
    )
    result = sandbox.run(checkout, f"{shlex.quote(sys.executable)} run.py", {"run.py": code}, 60)
    assert result == (True, "['lo']\n", False)
    assert [(file.name, file.read_text()) for file in checkout.iterdir()] == [
        ("run.py", "original")
    ]


def test_a_run_that_hangs_is_ended(tmp_path):
    assert sandbox.run(tmp_path, "sleep 60", {}, 3).timed_out


def test_bytecode_that_is_kept_outside_the_checkout_never_stands_in_for_an_edit(tmp_path):
    (checkout := tmp_path / "checkout").mkdir()
    keeping = f"PYTHONDONTWRITEBYTECODE= PYTHONPYCACHEPREFIX={shlex.quote(str(tmp_path / 'kept'))}"
    command = f"{keeping} {shlex.quote(sys.executable)} -S -c 'import a'"
    said = [sandbox.run(checkout, command, {"a.py": f"print({n})"}, 60).output for n in range(4)]
    assert said == ["0\n", "1\n", "2\n", "3\n"]
