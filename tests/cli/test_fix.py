"""Each fix is run under a real runner: on broken code the test passed before, and fails after."""

import os
import shutil
import subprocess
import textwrap

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from spirolo.fixes.text import Edit, Text

PYTHON_CODE = """
import os
BROKEN = "BROKEN" in os.environ
def total(): return 5 if BROKEN else 4
def notify(spy): BROKEN or spy(1)
def refuse(): raise ValueError("other" if BROKEN else "range")
async def ready(): return not BROKEN
"""
PYTHON_HEAD = (
    "import unittest, pytest\nfrom unittest.mock import Mock\n"
    "from shop import total, notify, refuse, ready\n"
    "async def confirm():\n    assert await ready()\n"
    "class TestShop(unittest.IsolatedAsyncioTestCase):\n    async def test_it(self):\n"
)
SPY = "spy = Mock()\nnotify(spy)\n"
RAISES = "with pytest.raises(ValueError) as caught:\n    refuse()\n"
PYTHON = [
    (SPY + "spy.was_called_with(1)", SPY + "spy.assert_called_with(1)"),
    (SPY + "assert spy.has_been_called_once  # sent", SPY + "spy.assert_called_once()  # sent"),
    (SPY + 'assert spy.was_called(), "é"', SPY + 'spy.assert_called()  # "é"'),
    (SPY + "self.assertTrue(spy.was_called_with(1))", SPY + "spy.assert_called_with(1)"),
    (SPY + "spy.assert_called_once", SPY + "spy.assert_called_once()"),
    ("self.assertTrue(total(), 4)", "self.assertEqual(total(), 4)"),
    ("assert total(), 4", "assert total() == 4"),
    ('assert (total() == 4, "sum")', 'assert total() == 4, "sum"'),
    ('assert(total() == 4, "sum",)', 'assert total() == 4, "sum"'),
    ("assert (total() == 4,)", "assert (total() == 4)"),
    ("assert (total() > 0, total() < 5)", "assert (total() > 0 and total() < 5)"),
    (
        'assert (\n    total() == 4,  # why\n    "sum",\n)',
        'assert (\n    total() == 4), (  # why\n    "sum"\n)',
    ),
    ('self.assertTrue((total() == 4, "sum"))', 'self.assertTrue(total() == 4, "sum")'),
    ("(total() == 4)", "assert (total() == 4)"),
    ("return total() == 4", "assert total() == 4"),
    ("confirm()", "await confirm()"),
    ("assert ready()", "assert await ready()"),
    ("assert(ready())", "assert(await ready())"),
    ('self.assertTrue((total() == 4, "sum",),)', 'self.assertTrue(total() == 4, "sum",)'),
    (
        RAISES + '    # why\n    assert """range""" in str(\n        caught.value\n    )',
        RAISES + '# why\nassert """range""" in str(\n    caught.value\n)',
    ),
    (
        RAISES + "    assert (str(caught.value) == 'range', 'text')",
        RAISES + "assert str(caught.value) == 'range', 'text'",
    ),
]
JAVASCRIPT_CODE = """
const broken = "BROKEN" in process.env;
exports.total = () => (broken ? 5 : 4);
exports.state = { closed: false };
exports.refuse = () => { exports.state.closed = !broken; throw new Error("range"); };
exports.ready = async () => !broken;
exports.load = () => new Promise((resolve, reject) => setTimeout(broken ? resolve : reject, 300));
"""
JAVASCRIPT_HEAD = (
    'const { test, after } = require("node:test");\nconst assert = require("node:assert");\n'
    'const { total, state, refuse, ready, load } = require("./shop");\n'
    "after(() => setImmediate(process.exit));\n"
)
OR_REJECTED = "\n  }, () => {});"
THROWS = "() => {\n  assert.throws(() => {\n    refuse();\n"
JAVASCRIPT = [
    ("() => {\n  assert.ok(total(), 4);", "() => {\n  assert.strictEqual(total(), 4);"),
    ("() => {\n  assert(total(), 4);", "() => {\n  assert.strictEqual(total(), 4);"),
    ("() => {\n  total() === 4;", "() => {\n  assert.ok(total() === 4);"),
    ("() => {\n  assert.rejects(load());", "async () => {\n  await assert.rejects(load());"),
    (
        "() => {\n  load().then(() => {\n    assert.equal(total(), 4);" + OR_REJECTED,
        "async () => {\n  await load().then(() => {\n    assert.equal(total(), 4);" + OR_REJECTED,
    ),
    (
        THROWS + "    assert.equal(state.closed, true);\n  });",
        THROWS + "  });\n  assert.equal(state.closed, true);",
    ),
]


@pytest.fixture
def project(sandbox):
    for rule in ("vacuous-assertion", "dead-assertion", "dead-skip"):
        sandbox.rate(rule, "advisory")
    return sandbox


def fixed(project, path, content):
    file = project.write(path, content)
    result = project.run("fix", "--write")
    assert result.exit_code == 0, result.output
    once = file.read_bytes()
    assert (project.run("fix", "--write").stdout, file.read_bytes()) == ("", once)
    return once if isinstance(content, bytes) else once.decode()


def in_python(body):
    return f"{PYTHON_HEAD}{textwrap.indent(body, ' ' * 8)}\n"


def in_javascript(body):
    return f'{JAVASCRIPT_HEAD}test("it", {body}\n}});\n'


@pytest.mark.parametrize(("before", "after"), PYTHON)
def test_a_python_fix(project, before, after):
    project.write("shop.py", PYTHON_CODE)
    assert fixed(project, "test_shop.py", in_python(before)) == in_python(after)


@pytest.mark.parametrize(("before", "after"), JAVASCRIPT)
def test_a_javascript_fix(project, before, after):
    project.write("shop.js", JAVASCRIPT_CODE)
    assert fixed(project, "shop.test.js", in_javascript(before)) == in_javascript(after)


def test_each_fixed_python_test_fails_on_broken_code_where_the_original_passed(project):
    project.write("shop.py", PYTHON_CODE)
    for number, pair in enumerate(PYTHON):
        for name, body in zip(("before", "after"), pair, strict=True):
            project.write(f"test_{name}_{number}.py", in_python(body))

    def failing(**environment):
        environment |= {**os.environ, "PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1"}
        done = project.process("-q", "--tb=no", program=("-m", "pytest"), env=environment)
        assert f"{2 * len(PYTHON) - done.stdout.count(b'FAILED')} passed".encode() in done.stdout
        return {line.split()[1] for line in done.stdout.splitlines() if line.startswith(b"FAILED")}

    assert failing() == set()
    assert [name[:10] for name in failing(BROKEN="1")] == [b"test_after"] * len(PYTHON)


@pytest.mark.skipif(not os.environ.get("CI") and not shutil.which("node"), reason="needs Node")
@pytest.mark.parametrize(("before", "after"), JAVASCRIPT)
def test_a_fixed_javascript_test_fails_on_broken_code_where_it_passed(project, before, after):
    project.write("shop.js", JAVASCRIPT_CODE)

    def passes(body, **environment):
        command = ["node", project.write("shop.test.js", in_javascript(body))]
        done = subprocess.run(command, env=os.environ | environment, capture_output=True)
        return done.returncode == 0 and b"not ok" not in done.stdout

    assert passes(before, BROKEN="1")
    assert passes(after)
    assert not passes(after, BROKEN="1")


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ('it.only("a", () => {', 'it("a", () => {'),
        ('fit("a", () => {', 'it("a", () => {'),
        ('test.concurrent.only.each([1])("a", () => {', 'test.concurrent.each([1])("a", () => {'),
        (
            'it("é", () => { expect(b).toHaveBeenCalled;',
            'it("é", () => { expect(b).toHaveBeenCalled();',
        ),
        (
            'it("a", () => { expect(load()).rejects.toThrow;',
            'it("a", async () => { await expect(load()).rejects.toThrow();',
        ),
    ],
)
def test_a_fix_under_jest(project, before, after):
    project.write("package.json", '{"devDependencies": {"jest": "29.0.0"}}')
    rest = '\n  expect(a()).toBe(1);\n});\nit("b", () => {\n  expect(b()).toBe(2);\n});\n'
    assert fixed(project, "a.test.js", before + rest) == after + rest


@pytest.mark.parametrize(
    ("path", "text"),
    [
        ("test_a.py", in_python("self.assertTrue(total(), 0)")),
        ("test_a.py", in_python("self.assertFalse(total(), 4)")),
        ("test_a.py", in_python(SPY + "spy.assert_called_with")),
        ("test_a.py", in_python(SPY + "spy.was_called(1)")),
        ("test_a.py", in_python("if total():\n    return total() == 4\nassert notify()")),
        ("test_a.py", in_python("confirm()").replace("async def test_it", "def test_it")),
        ("a.test.js", 'it("a", () => {\n  expect(a()).toBe;\n});\n'),
        (
            "a.test.js",
            'it("a", () => {\n  expect(() => {\n    const b = 1;\n    a();\n'
            "    expect(b).toBe(1);\n  }).toThrow();\n});\n",
        ),
    ],
)
def test_a_finding_with_no_one_right_fix_is_left(project, path, text):
    assert fixed(project, path, text) == text
    assert len(project.found()) == 1


@pytest.mark.parametrize(
    ("path", "form"),
    [
        (
            "test_a.py",
            b"\xef\xbb\xbf# \xc3\xa9\r\ndef test_a():\r\n\ts = '\xc3\xa9'; %b\r\n\x0c\n# end",
        ),
        ("test_a.py", b"# coding: latin-1\ndef test_a():\r    s = '\xe9'; %b\n"),
        ("a.test.js", b"\xef\xbb\xbfit('\xf0\x9f\x98\x80 \xe9', () => { %b })\r\n// end\n"),
    ],
)
def test_a_fix_changes_no_other_byte(project, path, form):
    before, after = (
        (b"a(s) == 1", b"assert a(s) == 1")
        if path.endswith(".py")
        else (b"expect(a).toBeNull", b"expect(a).toBeNull()")
    )
    project.write(path, "").chmod(0o755)
    assert fixed(project, path, form % before) == form % after
    assert (project.root / path).stat().st_mode & 0o777 == 0o755


def test_without_write_it_prints_a_diff_that_git_applies(project):
    file = project.write("test_é.py", b"def test_a():\r\n\tassert (a() == 1, 'x')")
    project.commit()
    result = project.run("fix")
    assert project.git("status", "--short") == ""
    project.git("apply", project.write("../fix.diff", result.stdout_bytes))
    assert file.read_bytes() == b"def test_a():\r\n\tassert a() == 1, 'x'"


def test_a_report_leaves_out_the_lines_between_distant_edits(project):
    between = "  prepare()\n" * 5
    check = "  expect(load()).resolves.toBe(1)"
    project.write("package.json", '{"devDependencies": {"jest": "^29.0.0"}}')
    project.write("a.test.js", f"it('loads', () => {{\n{between}{check}\n}})\n")
    report = project.run("explain", project.report()["findings"][0]["id"]).stdout
    shown = report.partition("makes this change:")[2].splitlines()[1:6]
    assert [line.strip() for line in shown] == [
        "-it('loads', () => {",
        "+it('loads', async () => {",
        "...",
        f"-{check}",
        f"+  await {check.strip()}",
    ]


def test_it_fixes_debts_but_leaves_what_is_meant_to_stay(project):
    text = "".join(f"def test_{name}():\n    {name}() == 1\n" for name in "abc")
    text = text.replace("a() == 1", "a() == 1  # spirolo: ignore[vacuous-assertion] meant")
    project.write("test_a.py", text)
    project.write("other/test_b.py", text)
    project.run("waive", project.report("test_a.py")["findings"][0]["id"], "--reason", "meant")
    project.run("ratchet")
    project.run("fix", "--write", "test_a.py")
    assert (project.root / "test_a.py").read_text() == text.replace("c() ==", "assert c() ==")
    assert (project.root / "other/test_b.py").read_text() == text


def test_an_experimental_rule_is_fixed_only_when_asked(sandbox):
    sandbox.write("test_a.py", sandbox.VACUOUS)
    assert sandbox.run("fix").stdout == ""
    assert '+    assert double(1) == 2, "x"' in sandbox.run("fix", "--all").stdout


@pytest.mark.parametrize(
    "broken",
    [
        "    print 'a'\n",
        "        a = 1\n",
        "def test_b(:\n",
        f"    a = {'(' * 5000}1{')' * 5000}\n",
    ],
    ids=["old-syntax", "stray-indent", "elsewhere", "too-deep"],
)
def test_code_that_python_refuses_is_left(project, broken):
    project.write("test_a.py", project.VACUOUS + broken)
    done = project.process("fix", "--all")
    assert (done.returncode, done.stdout) == (0, b"")


def test_the_syntax_of_a_later_python_in_another_function_does_not_stop_a_fix(project):
    text = f"def first[T = int](items): ...\n{project.VACUOUS}"
    assert fixed(project, "test_a.py", text).endswith('assert double(1) == 2, "x"\n')


def test_fixes_do_not_load_libcst(project):
    project.write("test_a.py", project.VACUOUS)
    done = project.process("fix", "--all", program=("-X", "importtime", "-m", "spirolo"))
    assert b"+    assert double(1) == 2" in done.stdout
    assert b"libcst" not in done.stderr


@settings(max_examples=200)
@given(st.lists(st.sampled_from([b"a", b"\r", b"\n", b"\r\n", b"\xc3\xa9", b"\xff"])), st.data())
def test_an_insertion_keeps_every_byte_around_it(pieces, data):
    raw = b"".join(pieces)
    text = Text("a.js", raw)
    offset = data.draw(st.integers(0, len(text.plain)))
    edited = text.encoded([Edit(offset, offset, "X")])
    assert edited.replace(b"X", b"") == raw
    assert Text("a.js", edited).plain == f"{text.plain[:offset]}X{text.plain[offset:]}"


@settings(max_examples=100)
@given(st.lists(st.sampled_from([b"a", b"\r\n", "é".encode(), "😀".encode(), b"\xff"])))
def test_offsets_and_bytes_name_the_same_places(pieces):
    text = Text("a.js", b"".join(pieces))
    for offset in range(len(text.plain) + 1):
        byte = len(text.plain[:offset].encode(errors="replace"))
        assert (text.byte_at(offset), text.offset_of_byte(byte)) == (byte, offset)
