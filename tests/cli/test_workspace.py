import pytest

RULE = "vacuous-assertion"


@pytest.fixture(autouse=True)
def _two_packages(sandbox):
    sandbox.write("api/tests/test_a.py", sandbox.VACUOUS)
    sandbox.write("api2/test_b.py", sandbox.VACUOUS)


def test_the_root_is_the_top_of_the_work_tree(sandbox, monkeypatch):
    sandbox.git("init")
    monkeypatch.chdir("api")
    assert sandbox.listed() == ["api/tests/test_a.py"]
    assert sandbox.listed("../api2") == ["api2/test_b.py"]


def test_the_root_option_comes_before_the_work_tree(sandbox):
    sandbox.git("init")
    assert sandbox.listed("--root", "api") == ["tests/test_a.py"]


def test_without_git_the_root_is_the_current_folder(sandbox):
    assert sandbox.listed("api") == sandbox.listed(sandbox.root / "api") == ["api/tests/test_a.py"]


def test_a_path_outside_the_current_folder_is_the_root(sandbox, monkeypatch):
    monkeypatch.chdir("api2")
    assert sandbox.listed("../api") == ["tests/test_a.py"]
    assert sandbox.listed("../api/tests/test_a.py") == ["test_a.py"]


def test_overlapping_paths_report_once(sandbox):
    listed = sandbox.listed("api/", "./api/tests/test_a.py", "api2")
    assert listed == ["api/tests/test_a.py", "api2/test_b.py"]


def test_the_config_is_the_nearest_above_the_path(sandbox):
    sandbox.configure(rules={RULE: "warn"})
    sandbox.configure("api", rules={RULE: "error"})
    assert sandbox.found("api/tests/test_a.py") == [("api/tests/test_a.py", RULE, "error")]
    assert sandbox.found("api2") == [("api2/test_b.py", RULE, "warn")]
    for paths in ([], ["api", "api2"]):
        assert [severity for _, _, severity in sandbox.found(*paths)] == ["warn", "warn"]


def test_a_config_above_the_root_is_not_used(sandbox):
    sandbox.configure(rules={RULE: "warn"})
    assert sandbox.found("--root", "api") == []


def test_the_config_option_replaces_the_nearest(sandbox):
    sandbox.configure(exclude=["api2"])
    sandbox.write("strict.jsonc", '{"exclude": ["api"]}')
    assert sandbox.listed("--config", "strict.jsonc") == ["api2/test_b.py"]


def test_globs_are_relative_to_the_configs_folder(sandbox):
    sandbox.write("api/test_b.py", sandbox.VACUOUS)
    config = sandbox.configure("api", exclude=["tests/**", "test_b.py"])
    assert sandbox.listed("--config", config) == ["api2/test_b.py"]


def test_a_linked_config_counts_from_the_link(sandbox):
    shared = sandbox.write("tools/shared.jsonc", '{"exclude": ["api/**"]}')
    (sandbox.root / ".spirolorc.jsonc").symlink_to(shared)
    assert sandbox.listed() == ["api2/test_b.py"]
    shared.unlink()
    result = sandbox.run("check")
    assert result.exit_code == 2
    assert ".spirolorc.jsonc: cannot be read" in result.stderr


def test_a_file_has_the_same_findings_alone_as_in_a_whole_run(sandbox):
    # Only the other two files show that this holds a test.
    sandbox.write("pytest.ini", "[pytest]\npython_files = check_*.py test_*.py\n")
    sandbox.write("bases.py", "import unittest\n\nclass Base(unittest.TestCase):\n    pass\n")
    sandbox.write(
        "more/check_c.py",
        "from bases import Base\n\nclass Cart(Base):\n"
        '    def test_total(self):\n        assert (total() == 2, "x")\n',
    )
    whole = sandbox.report("--all")["findings"]
    assert [f["path"] for f in whole] == [
        "api/tests/test_a.py",
        "api2/test_b.py",
        "more/check_c.py",
    ]
    for finding in whole:
        alone = sandbox.report("--all", "--no-cache", finding["path"])
        assert (alone["findings"], alone["tests"]) == ([finding], 1)


def test_check_neither_runs_nor_changes_the_project(sandbox):
    for name in ("conftest.py", "test_c.py"):
        sandbox.write(name, "open('ran', 'w')\n" + sandbox.SOUND)

    def contents():
        return {file: file.is_file() and file.read_bytes() for file in sandbox.root.rglob("*")}

    before = contents()
    assert sandbox.report()["tests"] == 3
    assert contents() == before
