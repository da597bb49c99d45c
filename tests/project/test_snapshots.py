import pytest
from in_memory import analyzed, files_of, rules_broken

from spirolo.project.snapshots import stored_for

TWINS = """
    it("draws", () => { expect(draw()).toMatchSnapshot(); });
    it("paints", () => { expect(draw()).toMatchSnapshot(); });
"""


@pytest.mark.parametrize("key", ["cart sums", "cart > sums"])
def test_jest_and_vitest_snapshots(key):
    store = f"exports[`{key} 1`] = `a\\`\nb`;\n\nexports[`{key} 2`] = `c`;\nexports[`x 1`] = `d`;"
    files = files_of({"app/__snapshots__/a.test.js.snap": store})
    assert stored_for("app/a.test.js", "cart > sums", files) == ["a\\`\nb", "c"]
    assert stored_for("app/a.test.js", "cart", files) is None


def test_syrupy_snapshots():
    store = "# name: TestCart.test_a\n  1\n# ---\n# name: TestCart.test_a.1\n  2\n# ---\n"
    files = files_of({"__snapshots__/test_a.ambr": store})
    assert stored_for("test_a.py", "TestCart::test_a", files) == ["  1\n", "  2\n"]


@pytest.mark.parametrize(("second", "broken"), [("a", ["duplicate-test"]), ("b", [])])
def test_twins_are_duplicates_only_with_equal_snapshots(second, broken):
    store = f"exports[`draws 1`] = `a`;\nexports[`paints 1`] = `{second}`;\n"
    assert rules_broken({"a.test.js": TWINS, "__snapshots__/a.test.js.snap": store}) == broken


def test_twins_without_stored_snapshots_are_undecided():
    analysis = analyzed({"a.test.js": TWINS})
    assert analysis.findings == []
    assert [case.rule for case in analysis.undecided] == ["duplicate-test"]
