import pytest
from one_file import JS, PY, TS, analyzed, found, names, parsed

VACUOUS_JS = 'it("last", () => {\n  expect(run());\n});\n'
VACUOUS_PY = 'def test_last():\n    assert (run() == 1, "x")\n'


def assert_read_in_full(path, code, tests=()):
    """The defect after the code is found on its own line, and nothing is left undecided."""
    is_python = path.endswith(".py")
    analysis = analyzed(path, f"{code}\n{VACUOUS_PY if is_python else VACUOUS_JS}")
    assert analysis.unread == analysis.undecided == []
    assert names(analysis) == [*tests, "test_last" if is_python else "last"]
    assert found(analysis) == [("vacuous-assertion", code.count("\n") + 3)]


@pytest.mark.parametrize(
    ("path", "code"),
    [
        (JS, "const view = <Panel open>text</Panel>;"),
        ("a.test.jsx", "const view = <></>;"),
        (JS, "function twice(n: ?number): number { return n * 2; }"),
        (JS, "type Row = { id: string, ... };"),
        (TS, "const size = <number>value;"),
        (TS, "const same = <T>(value: T) => value;"),
    ],
)
def test_each_suffix_gets_the_grammar_that_reads_it(path, code):
    assert_read_in_full(path, code)


@pytest.mark.parametrize(
    ("path", "code"),
    [
        (TS, 'vi.mock("a", async (load) => ({ ...(await load<typeof import("a")>()) }));'),
        ("a.test.tsx", "const Box = styled.div<{\n  wide: boolean;\n}>`color: red;`;"),
        (TS, 'const nul = "a\0b";'),
        (TS, 'export type * from "./shapes";'),
        (TS, 'function pick(key: keyof import("./shapes").Box) {}'),
        (TS, 'let boxes: import("./shapes").Box[];'),
        (JS, 'const link = <a href="?page=1&size=2">salt & pepper</a>;'),
        (JS, r"const home = String.raw`C:\users\x`;"),
    ],
)
def test_javascript_that_the_grammar_cannot_read_is_repaired(path, code):
    assert_read_in_full(path, code)


def test_type_arguments_before_a_table_do_not_lose_the_test():
    code = 'it.each<{ n: number }>`\n n\n ${1}\n`("row", ({ n }) => { expect(f(n)).toBe(1); });'
    assert_read_in_full(TS, code, ["row"])


@pytest.mark.parametrize(
    "call", ["verify<Box>(load())", "expect<Promise<number>>(load()).rejects.toThrow('gone')"]
)
def test_an_await_before_type_arguments_counts(call):
    code = """\
        import {{ expect, it }} from "@jest/globals";
        async function verify<T>(value: T) {{ expect(await value).toBe(1); }}
        it("loads", async () => {{
          {}{};
        }});
    """
    assert found(analyzed(TS, code.format("await ", call))) == []
    assert found(analyzed(TS, code.format("", call))) == [("dead-assertion", 4)]


@pytest.mark.parametrize(
    "code",
    [
        "type(mock).size = 3",
        "def first[T=int](items: list[T]): ...",
        "class Box[T: (int, str) = int]: ...",
        "lazy import json",
        "lazy from json import loads",
        "def total():\n    if ready:\n        return (a.\nb +  # note\n  c)",
    ],
)
def test_python_that_the_grammar_misreads_is_repaired(code):
    assert_read_in_full(PY, code)


@pytest.mark.parametrize(
    ("path", "code"),
    [
        (PY, 'def test_a():\n    assert \\\n  (  # why\n run() == 1, "x")\n'),
        (JS, 'it(/* a */ "t", /* b */ () => {\n  expect(/* c */ true).toBe(/* d */ true);\n});'),
    ],
)
def test_comments_and_continuations_are_not_taken_for_operands(path, code):
    assert [rule for rule, _ in found(analyzed(path, code))] == ["vacuous-assertion"]


@pytest.mark.parametrize("operator", ["not  # why\n in", "is \\\n not"])
def test_a_gap_inside_an_operator_hides_no_operand(operator):
    (check,) = parsed(PY, f"assert (left {operator} right)".encode()).checks
    assert [part.name for part in check.subject.parts] == ["left", "right"]


@pytest.mark.parametrize(
    ("path", "code", "broken"),
    [
        (PY, "def test_broken():\n    total = 1 +* 2 2\n\n" + VACUOUS_PY, "test_broken"),
        (JS, 'it("broken", () => {\n  const = 1 +;\n});\n' + VACUOUS_JS, "broken"),
    ],
)
def test_only_the_test_that_touches_an_error_is_undecided(path, code, broken):
    analysis = analyzed(path, code)
    assert {case.test for case in analysis.undecided} == {broken}
    assert found(analysis) == [("vacuous-assertion", 5)]


@pytest.mark.parametrize("line_end", ["\r", "\r\n"])
@pytest.mark.parametrize(
    ("path", "code"), [(PY, "# note\n" + VACUOUS_PY), (JS, "// note\n" + VACUOUS_JS)]
)
def test_a_bom_and_any_line_end_hide_nothing(path, code, line_end):
    raw = code.replace("\n", line_end).encode("utf-8-sig")
    assert found(analyzed(path, raw)) == [("vacuous-assertion", 3)]


def test_python_is_decoded_as_its_coding_line_says():
    raw = "# coding: latin-1\ndef test_caf\xe9():\n    run()\n".encode("latin-1")
    assert names(analyzed(PY, raw)) == ["test_caf\xe9"]


def test_a_stray_latin_1_byte_does_not_cost_a_javascript_file():
    raw = ("// caf\xe9\n" + VACUOUS_JS).encode("latin-1")
    assert found(analyzed(JS, raw)) == [("vacuous-assertion", 3)]


@pytest.mark.parametrize("path", [PY, TS])
def test_a_binary_file_is_unread(path):
    (unread,) = analyzed(path, b"G@\x00\x10\xff\xfe\x80" * 20).unread
    assert "text" in unread.reason


def test_columns_count_characters():
    def column(title):
        (finding,) = analyzed(JS, f'it("{title}", () => {{ expect(run()); }});').findings
        return finding.span.column

    assert column("\u00e9\u4e16\U0001f600") == column("abc")


def test_indentation_that_would_crash_the_parser_is_refused():
    code = "".join(" " * depth + "if a:\n" for depth in range(600)) + " " * 600 + "pass\n"
    (unread,) = analyzed(PY, code.encode()).unread
    assert "nested" in unread.reason


@pytest.mark.parametrize(
    ("path", "code"),
    [
        (PY, "def test_sum():\n    total = {}\n    assert total == 1\n"),
        (JS, 'it("test_sum", () => {{ const total = {}; expect(total).toBe(1); }});'),
    ],
)
def test_a_very_long_chain_is_read(path, code):
    analysis = analyzed(path, code.format(" + ".join(["a"] * 70_000)))
    assert names(analysis) == ["test_sum"]
    assert analysis.unread == analysis.crashes == []
