import pytest

WORKFLOW = "on: push\njobs:\n  t:\n    runs-on: ubuntu-latest\n    steps:\n      - run: pytest\n"


def vacuous(name):
    return f'def test_{name}():\n    assert ({name}() == 2, "x")\n'


@pytest.fixture
def branch(sandbox):
    sandbox.configure(rules={"vacuous-assertion": "warn", "orphan-test": "warn"})
    sandbox.write("tests/test_a.py", vacuous("old"))
    sandbox.write("more/test_b.py", sandbox.SOUND)
    sandbox.write(".github/workflows/ci.yml", WORKFLOW)
    sandbox.write("pytest.ini", "[pytest]\ntestpaths = tests more\n")
    sandbox.commit()
    sandbox.git("branch", "-M", "main")
    sandbox.git("checkout", "-b", "work")
    return sandbox


def new(branch, *arguments):
    findings = branch.report("--since", "main", *arguments)["findings"]
    return [(finding["path"], finding["test"]) for finding in findings]


def test_only_the_new_finding_shows_and_gates(branch):
    assert branch.run("check", "--since", "main").exit_code == 0
    branch.write("tests/test_a.py", vacuous("new") + vacuous("old"))
    assert new(branch) == [("tests/test_a.py", "test_new")]
    result = branch.run("check", "--since", "main", "--all")
    assert result.exit_code == 1
    assert "Accepted: 1 already in the merge base." in result.stdout


def test_a_finding_that_a_config_causes_is_new(branch):
    branch.write("pytest.ini", "[pytest]\ntestpaths = tests\n")
    branch.commit()
    assert new(branch) == [("more/test_b.py", None)]


def test_a_renamed_file_and_an_edited_test_bring_nothing_new(branch):
    branch.git("mv", "tests/test_a.py", "tests/test_c.py")
    assert new(branch) == []
    branch.write("tests/test_c.py", vacuous("old") + "    assert more()\n")
    assert new(branch) == []
    branch.write("tests/test_a.py", vacuous("old"))
    assert new(branch) == [("tests/test_c.py", "test_old")]


def test_it_compares_with_the_merge_base_and_not_the_tip(branch):
    branch.git("checkout", "main")
    branch.write("tests/test_a.py", branch.SOUND)
    branch.commit()
    branch.git("checkout", "work")
    assert new(branch) == []


def test_a_root_below_the_top_of_the_work_tree(branch):
    branch.write("tests/test_a.py", vacuous("old") + vacuous("new"))
    assert new(branch, "--root", "tests", "--config", ".spirolorc.jsonc") == [
        ("test_a.py", "test_new")
    ]


def test_only_changed_lines_are_annotated_and_the_rest_is_listed(branch):
    branch.write("tests/test_a.py", vacuous("old") + vacuous("new"))
    branch.write("pytest.ini", "[pytest]\ntestpaths = tests\n")
    lines = branch.run("check", "--since", "main", "--format", "github").stdout.splitlines()
    assert lines[0].startswith("::warning file=tests/test_a.py,line=4,")
    assert lines[1] == "1 more finding left out of the annotations:"
    assert lines[2].startswith("- more/test_b.py:1:1: warn orphan-test")


@pytest.mark.parametrize("ref", ["origin/main", "origin/work"])
def test_a_shallow_clone_says_what_to_fetch(branch, monkeypatch, ref):
    branch.write("tests/test_c.py", branch.SOUND)
    branch.commit()
    branch.git("clone", "--depth=1", "--branch=main", branch.root.as_uri(), "../clone")
    monkeypatch.chdir(branch.root.parent / "clone")
    branch.git("-C", "../clone", "fetch", "--depth=1", "origin", "work:refs/remotes/origin/work")
    if ref == "origin/main":
        branch.git("-C", "../clone", "update-ref", "-d", "refs/remotes/origin/main")
    result = branch.run("check", "--since", ref)
    assert result.exit_code == 2
    assert "git fetch --unshallow" in result.stderr


def test_a_partial_clone_that_lacks_the_merge_base_is_refused(branch, monkeypatch):
    branch.write("tests/test_a.py", vacuous("old") + "\n")
    branch.commit()
    branch.git("config", "uploadpack.allowFilter", "true")
    branch.git("clone", "--filter=blob:none", branch.root.as_uri(), "../clone")
    monkeypatch.chdir(branch.root.parent / "clone")
    result = branch.run("check", "--since", "origin/main")
    assert (result.exit_code, result.stdout) == (2, "")
    assert "--refetch" in result.stderr


@pytest.mark.parametrize("ref", ["absent", "--output=x", ""])
def test_an_unknown_ref_is_a_usage_error(branch, ref):
    result = branch.run("check", f"--since={ref}")
    assert (result.exit_code, "knows no commit" in result.stderr) == (2, True)


def test_it_needs_a_repository(sandbox):
    result = sandbox.run("check", "--since", "main")
    assert (result.exit_code, "needs a git repository" in result.stderr) == (2, True)
