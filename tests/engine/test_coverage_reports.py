from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from spirolo.calibration.cases import MemorySource
from spirolo.engine import coverage
from spirolo.model.health import Coverage, CoverageReport
from spirolo.project.coverage_formats import parse
from spirolo.project.covered_lines import CoveredLines
from spirolo.project.files import Files

REPORTS = Path(__file__).parent / "reports"
PYTHON = "shop/prices.py", [1, 2, 3, 4, 7], [8, 9, 10]
JEST = "src/prices.js", [1, 2, 5], [3, 6, 7]
WRITTEN = {
    "coverage-py.xml": PYTHON,
    "coverage-py.lcov": PYTHON,
    "coverage-jest.xml": JEST,
    "coverage-jest.lcov": JEST,
}


def covered(report, *paths):
    return CoveredLines(Coverage((report,), "/here/"), Files(MemorySource(dict.fromkeys(paths))))


@pytest.mark.parametrize("package", ["", "packages/b/"])
@pytest.mark.parametrize("name", WRITTEN)
def test_real_reports_are_found_in_their_package(name, package):
    path, run, missed = WRITTEN[name]
    report = parse(f"{package}out/{name}", (REPORTS / name).read_bytes())
    lines = covered(report, package + path, f"packages/a/{path}").lines
    assert lines == {package + path: dict.fromkeys(run, True) | dict.fromkeys(missed, False)}


@pytest.mark.parametrize("start", ["/here/", "/ci/x/", "C:\\ci\\", "./", "../"])
def test_all_paths_move_by_the_same_step(start):
    names = ["src/a.js", "src/b.js", "gone/index.js"]
    report = CoverageReport("lcov.info", {start + name: {1: True} for name in names})
    assert set(covered(report, "src/a.js", "src/b.js", "index.js").lines) == set(names[:2])


def test_a_report_that_fits_two_packages_is_not_used():
    result = covered(CoverageReport("lcov.info", {"x.js": {1: True}}), "a/x.js", "b/x.js")
    assert (result.lines, list(result.problems)) == ({}, ["lcov.info"])


@settings(max_examples=80)
@given(st.sampled_from(list(WRITTEN)), st.floats(0, 0.999))
def test_a_report_cut_anywhere_has_a_problem(name, share):
    raw = (REPORTS / name).read_bytes().rstrip()
    report = parse(name, raw[: int(len(raw) * share)])
    assert (report.files, bool(report.problem)) == ({}, True)


@pytest.mark.parametrize(
    "raw", [b"{}", b"<testsuites/>", b'<coverage clover="3"/>', b"SF:a\nDA:x\nend_of_record"]
)
def test_a_foreign_or_malformed_report_has_a_problem(raw):
    assert parse("report", raw).problem


def test_patterns_start_at_the_configs_folder(sandbox):
    sandbox.write("web/a/lcov.info", (REPORTS / "coverage-jest.lcov").read_bytes())
    reports = coverage.read(("**/lcov.info",), sandbox.root / "web", sandbox.root).reports
    assert [(report.path, report.problem) for report in reports] == [("web/a/lcov.info", "")]


def test_a_missing_report_is_disclosed(sandbox):
    sandbox.write("test_a.py", sandbox.SOUND)
    sandbox.configure(inputs={"coverage": ["coverage.xml"]})
    sandbox.commit()
    own = [u for u in sandbox.report()["undecided"] if u["rule"] == "untested-hotspot"]
    assert [(u["path"], u["reason"]) for u in own] == [
        ("coverage.xml", "the coverage report is not used: there is no such file")
    ]
