"""The reports in `reports/` are as the runners wrote them, but for paths and host names."""

from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from spirolo.engine.runs import junit
from spirolo.model.errors import UnreadableError

REPORTS = Path(__file__).parent / "reports"
ODD = 'says <&> "é"'
STEP = " \u203a "


def read(name):
    return junit.read((REPORTS / f"{name}.xml").read_bytes(), "/ci/shop/")


def names(tests):
    return {test.name for test in tests}


def test_pytest_with_reruns():
    passed, failed, load_errors = read("pytest")
    assert names(passed & failed) == {"test_passes_on_retry"}
    assert names(passed - failed) == {
        "test_passes", "test_sound_parts", "test_rows[a.b]", "test_rows[<&>]",
    }  # fmt: skip
    assert names(failed - passed) == {
        "test_fails", "test_fails_every_try", "test_set_up_fails", "test_tear_down_fails",
        "test_fails_twice_over", "test_parts",
    }  # fmt: skip
    assert load_errors == 1


def test_pytest_rerun_of_the_only_test():
    passed, failed, _ = read("pytest-xunit1")
    assert [(t.file, t.name) for t in passed & failed] == [
        ("tests/test_cart.py", "test_passes_on_retry")
    ]


def test_jest_junit():
    passed, failed, _ = read("jest")
    assert names(passed) == {" passes", "cart totals passes on retry", f"cart {ODD}"}
    assert {(t.name, t.copies) for t in failed} == {("cart totals fails", 1), ("cart twin", 2)}


def test_vitest():
    passed, failed, load_errors = read("vitest")
    assert names(passed) == {"passes", "cart > totals > passes on retry", f"cart > {ODD}"}
    assert names(failed) == {"cart > totals > fails", "cart > twin", "db"}
    assert ({test.project for test in passed}, load_errors) == ({""}, 1)


def test_playwright_projects_are_kept_apart():
    passed, failed, _ = read("playwright")
    name = STEP.join(["cart", "totals", "fails"])
    assert {(t.name, t.project) for t in failed} == {(name, "wide"), (name, "narrow")}
    assert len(passed) == 6


def test_playwright_with_retries():
    passed, failed, _ = read("playwright-retries")
    assert names(passed & failed) == {STEP.join(["cart", "totals", "passes on retry"])}
    assert names(failed - passed) == {STEP.join(["cart", "totals", "fails"])}


@pytest.mark.parametrize(("report", "file"), [("node20", ""), ("node24", "node/cart.test.js")])
def test_node_test(report, file):
    passed, failed, load_errors = read(report)
    assert {(*t.suites, t.name) for t in failed} == {
        ("cart", "totals", "fails"), ("cart", "totals", "passes on retry"), ("cart", "twin"),
    }  # fmt: skip
    assert (len(passed), {test.file for test in passed}, load_errors) == (3, {file}, 1)


@settings(max_examples=60)
@given(st.sampled_from(["pytest", "jest", "vitest", "playwright", "node24"]), st.floats(0, 0.999))
def test_a_report_cut_anywhere_is_refused(name, share):
    raw = (REPORTS / f"{name}.xml").read_bytes().rstrip()
    with pytest.raises(UnreadableError, match="cut short"):
        junit.read(raw[: int(len(raw) * share)])
