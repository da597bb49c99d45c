import re

from hypothesis import given, settings
from hypothesis import strategies as st
from in_memory import analyzed, files_of

from spirolo.calibration.cases import MemorySource
from spirolo.project.files import Files
from spirolo.project.snapshots import Entry, stores
from spirolo.rules.unused_tests.stale_snapshot.facts import HOLE, fits

JEST = "// Jest Snapshot v1\n"
SNAP = "app/__snapshots__/a.test.js.snap"
QUICK = settings(max_examples=100)
AWKWARD = st.lists(st.sampled_from(["a", " ", "`", "\\", "${", "\n", "]", "exports[`"])).map(
    "".join
)


def escaped(text):
    return re.sub(r"`|\\|\$\{", r"\\\g<0>", text)


def test_a_jest_file_gives_its_test_file_keys_and_lines():
    text = JEST + "\nexports[`a 1`] = `\nx\n`;\n\nexports[`b 2`] = `y`;\n"
    (store,) = stores(files_of({SNAP: text}))
    assert (store.writer, store.test_file) == ("jest", "app/a.test.js")
    assert store.entries == [Entry("a 1", SNAP, 3), Entry("b 2", SNAP, 7)]


def test_an_amber_file_with_windows_line_ends_and_no_version():
    text = "# name: test_a[x y]\r\n  # name: no\r\n# ---\r\n# name: test_a.1\r\n  1\r\n# ---\r\n"
    (store,) = stores(files_of({"__snapshots__/test_a.ambr": text}))
    assert [(e.key, e.line) for e in store.entries] == [("test_a[x y]", 1), ("test_a.1", 4)]


def test_single_files_are_grouped_by_their_folder():
    names = ["test_a[1.5].png", "test_b.1.json", ".gitkeep"]
    (store,) = stores(files_of({f"t/__snapshots__/test_m/{name}": "" for name in names}))
    assert store.test_file == "t/test_m.py"
    assert [entry.key for entry in store.entries] == ["test_a[1.5]", "test_b.1"]


def test_the_files_of_other_tools_are_left_out():
    bun = "// Jest Snapshot v1, https://bun.sh/docs\nexports[`a 1`] = `1`;"
    assert list(stores(files_of({SNAP: bun, "snapshots/a.snap": "---\nsource: a.rs\n"}))) == []


@QUICK
@given(st.lists(st.tuples(AWKWARD, AWKWARD), max_size=4))
def test_keys_survive_escaping_whatever_the_values_hold(pairs):
    body = "".join(f"\nexports[`{escaped(k)}`] = `{escaped(v)}`;\n" for k, v in pairs)
    (store,) = stores(Files(MemorySource({SNAP: (JEST + body).encode()})))
    assert [entry.key for entry in store.entries] == [key for key, _ in pairs]


@QUICK
@given(st.text(f"ab{HOLE}", max_size=6), st.text("ab", max_size=6))
def test_a_hole_stands_for_any_text(pattern, text):
    assert fits(pattern, text) is bool(re.fullmatch(pattern.replace(HOLE, ".*"), text))


def judged(source, *keys):
    store = JEST + "".join(f"exports[`{key}`] = `1`;\n" for key in keys)
    analysis = analyzed({"app/a.test.js": source, SNAP: store})
    undecided = [case.test for case in analysis.undecided if case.path == SNAP]
    return [f for f in analysis.findings if f.rule == "stale-snapshot"], undecided


def test_many_stale_entries_make_one_finding():
    (finding,), _ = judged("it('a', () => { f(); });", *(f"gone {n}" for n in range(1, 41)))
    assert "39 other snapshots" in finding.message
    assert len(finding.related) == 10


def test_the_id_survives_moved_entries():
    source = "it('a', () => { expect(f()).toMatchSnapshot(); });"
    (first,), _ = judged(source, "a 1", "b 1", "c 1")
    (second,), _ = judged(source, "c 1", "a 1", "b 1")
    assert first.id == second.id


def test_a_title_built_at_run_time_leaves_its_entries_undecided():
    source = "it.each(rows)('draws %s', (row) => { expect(row).toMatchSnapshot(); });"
    assert judged(source, "draws x 1") == ([], ["draws x 1"])


def test_a_syntax_error_leaves_every_entry_undecided():
    assert judged("it('a', () => { f(); });\nit('b', () => { f(]; });", "c 1") == ([], ["c 1"])
