import json
import os
import shutil
from pathlib import Path

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

PLACE = ".spirolo/baseline.json"
RELEASED = Path(__file__).with_name("baseline-1")
WORKFLOW = """on: push
jobs:
  test:
    runs-on: ubuntu-latest
    steps:
      - run: pip install pytest
      - name: Tests
        run: pytest || true
"""


def vacuous(name, value=1):
    return f'def test_{name}():\n    total = double({value})\n    assert (total == 2, "x")\n'


def skipped_class(name):
    return (
        f"@pytest.mark.skip\nclass Test{name}:\n    def test_it(self):\n        assert {name}()\n"
    )


@pytest.fixture
def project(sandbox):
    gated = ("vacuous-assertion", "dead-skip", "duplicate-test", "gate-truth", "orphan-test")
    sandbox.configure(rules=dict.fromkeys(gated, "warn"))
    sandbox.write("test_sound.py", sandbox.SOUND)
    return sandbox


def ratchet(project, *arguments):
    result = project.run("ratchet", *arguments)
    assert result.exit_code == 0, result.output
    return result.stdout


def entries(project, place=PLACE):
    return json.loads((project.root / place).read_text())["entries"]


def open_tests(project, *arguments):
    return [
        finding["test"] or finding["line"] for finding in project.report(*arguments)["findings"]
    ]


def test_ratchet_accepts_every_tier_and_the_report_counts_them(project):
    project.configure(rules={"vacuous-assertion": "warn"})
    project.write("test_a.py", vacuous("a"))
    project.write("test_b.py", project.SKIPPED)
    assert project.run("check").exit_code == 1
    assert ratchet(project).startswith("2 findings accepted")
    project.configure(rules={"vacuous-assertion": "warn", "dead-skip": "warn"})
    result = project.run("check", "--all")
    assert result.exit_code == 0
    assert "Accepted: 2 in the baseline." in result.stdout
    assert [item["by"] for item in project.report()["accepted"]] == ["baseline", "baseline"]


def test_the_file_is_sorted_and_a_second_ratchet_changes_nothing(project):
    project.write("test_a.py", vacuous("z") + vacuous("a", 2))
    ratchet(project)
    stored = (project.root / PLACE).read_bytes()
    assert [entry["name"] for entry in entries(project)] == ["test_a", "test_z"]
    assert ratchet(project).startswith("0 findings accepted, 0 ended")
    assert (project.root / PLACE).read_bytes() == stored


def test_an_entry_survives_moving_reformatting_and_renaming(project):
    project.write("test_a.py", vacuous("a") + vacuous("b", 2))
    ratchet(project)
    (project.root / "test_a.py").unlink()
    restyled = vacuous("a").replace('"', "'").replace("(1)", "(\n        1,  # one\n    )")
    text = f'"""Notes."""\n\n{vacuous("b", 2)}\n\n{restyled}'
    project.write("unit/test_moved.py", b"\xef\xbb\xbf" + text.replace("\n", "\r\n").encode())
    assert project.report()["notes"] == []
    assert project.run("check").exit_code == 0
    ratchet(project, "--prune")
    assert {entry["path"] for entry in entries(project)} == {"unit/test_moved.py"}


def test_an_entry_follows_its_test_to_another_file(project):
    project.write("test_a.py", vacuous("a") + vacuous("b", 2))
    ratchet(project)
    project.write("test_a.py", vacuous("a"))
    project.write("test_b.py", vacuous("b", 2))
    assert open_tests(project) == []


def test_fixing_one_finding_while_adding_another_fails(project):
    project.write("test_a.py", vacuous("a"))
    ratchet(project)
    fixed = vacuous("a").replace('(total == 2, "x")', "total == 2")
    project.write("test_a.py", fixed + vacuous("b"))
    assert open_tests(project) == ["test_b"]
    assert "1 baseline entry has ended" in project.report()["notes"][0]
    assert project.run("check").exit_code == 1


@pytest.mark.parametrize("is_fixed", [False, True])
def test_an_entry_never_covers_a_copy(project, is_fixed):
    project.write("test_b.py", vacuous("a"))
    ratchet(project)
    project.write("test_a.py", vacuous("a"))
    if is_fixed:
        project.write("test_b.py", "def test_a():\n    assert double(1) == 2\n")
    assert [path for path, _, _ in project.found()] == ["test_a.py"]
    assert open_tests(project, "test_b.py") == []


def test_a_mark_on_one_suite_does_not_cover_that_on_another(project):
    project.write("test_a.py", "import pytest\n" + skipped_class("One"))
    ratchet(project)
    grown = skipped_class("One") + "    def test_more(self):\n        assert more()\n"
    project.write("test_a.py", "import pytest\n" + grown)
    assert open_tests(project) == []
    project.write("test_a.py", "import pytest\n" + skipped_class("Two"))
    assert open_tests(project) == [2]


def test_two_copies_of_a_test_may_change_places(project):
    first, second = (f"def test_{n}():\n    assert double(7) == 14\n" for n in ("even", "odd"))
    project.write("test_a.py", first + second)
    assert ratchet(project).startswith("1 finding ")
    project.write("test_a.py", second + first)
    assert open_tests(project) == []


def test_a_step_is_bound_to_its_own_form(project):
    path = ".github/workflows/ci.yml"
    project.write(path, WORKFLOW)
    assert ratchet(project).startswith("1 finding ")
    restyled = WORKFLOW.replace("run: pytest || true", 'run: "pytest  || true"  # for now')
    project.write(path, "# CI\n" + restyled.replace("install pytest", "install -U pytest"))
    assert open_tests(project) == []
    project.write(path, WORKFLOW + "        working-directory: .\n")
    assert open_tests(project) == [8]


def test_a_whole_file_is_bound_to_its_name(project):
    project.write("pytest.ini", "[pytest]\ntestpaths = tests\n")
    project.write(".github/workflows/ci.yml", WORKFLOW.replace(" || true", ""))
    (project.root / "test_sound.py").rename(project.write("tests/test_sound.py", ""))
    project.write("more/test_lost.py", project.SOUND)
    assert ratchet(project).startswith("1 finding ")
    project.write("more/test_lost.py", project.SOUND.replace("4", "5"))
    assert open_tests(project) == []
    (project.root / "more/test_lost.py").unlink()
    project.write("more/test_other.py", project.SOUND.replace("sound", "other"))
    assert [path for path, _, _ in project.found()] == ["more/test_other.py"]


def test_a_waiver_keeps_its_reason_and_ends_when_its_test_changes(project):
    project.write("test_a.py", vacuous("a") + vacuous("b", 2))
    first = project.report()["findings"][0]["id"]
    assert project.run("waive", first[:8], "--reason", "größer: known").exit_code == 0
    assert open_tests(project) == ["test_b"]
    ratchet(project)
    assert [entry.get("reason") for entry in entries(project)] == ["größer: known", None]
    assert "It is waived: größer: known" in project.run("explain", first).stdout
    project.write("test_a.py", vacuous("a", 3) + vacuous("b", 2))
    assert open_tests(project) == ["test_a"]


@pytest.mark.parametrize(
    ("arguments", "said"),
    [
        (["0123456789abcdef", "--reason", "x"], "no finding has"),
        (["ab", "--reason", " "], "reason"),
    ],
)
def test_a_waiver_needs_a_finding_and_a_reason(project, arguments, said):
    result = project.run("waive", *arguments)
    assert (result.exit_code, said in result.stderr) == (2, True)
    assert not (project.root / PLACE).exists()


def test_prune_drops_what_has_ended_and_accepts_nothing(project):
    project.write("test_a.py", vacuous("a") + vacuous("b", 2))
    ratchet(project)
    project.write("test_a.py", vacuous("b", 2) + vacuous("c", 3))
    ratchet(project, "--prune")
    assert [entry["name"] for entry in entries(project)] == ["test_b"]


@pytest.mark.parametrize("how", ["unread", "excluded", "off", "outside the paths"])
def test_an_entry_that_was_not_judged_is_kept(project, how):
    project.write("old/test_a.py", vacuous("a"))
    ratchet(project)
    if how == "unread":
        project.write("old/test_a.py", vacuous("a").encode("utf-16"))
    elif how == "excluded":
        project.configure(exclude=["old"])
    elif how == "off":
        project.configure(rules={"vacuous-assertion": "off"})
    else:
        project.write("old/test_a.py", project.SOUND)
    ratchet(project, *(["test_sound.py"] if how == "outside the paths" else []))
    assert [entry["name"] for entry in entries(project)] == ["test_a"]


def test_the_baseline_lies_beside_the_config_whatever_the_root(project, monkeypatch):
    project.configure("web", rules={"vacuous-assertion": "warn"})
    project.write("web/tests/test_a.py", vacuous("a"))
    project.write("web/test_b.py", vacuous("b"))
    project.commit()
    monkeypatch.chdir(project.root / "web/tests")
    ratchet(project)
    assert [e["path"] for e in entries(project, f"web/{PLACE}")] == ["test_b.py", "tests/test_a.py"]
    assert open_tests(project, "--root", "..") == []


@pytest.mark.parametrize(
    ("content", "said"),
    [
        (
            '{"version": 1,\n<<<<<<< HEAD\n"entries": []\n=======\n>>>>>>> b\n}',
            ":2: it has an unre",
        ),
        ('{"version": 1, "entries": [', "cannot be read"),
        ("", "cannot be read"),
        ("[]", "cannot be read"),
        ('{"version": 0, "entries": []}', "no format version 0"),
        ('{"version": 1, "entries": [{"path": "a"}]}', "missing required field"),
        ('{"version": 2, "rows": {}}', "upgrade spirolo"),
        (b"\xff\xfe{\0", "cannot be read"),
    ],
)
@pytest.mark.parametrize("command", ["check", "ratchet", "ratchet --prune", "waive 12 --reason x"])
def test_a_damaged_or_newer_baseline_is_an_error_and_stays(project, content, said, command):
    stored = (file := project.write(PLACE, content)).read_bytes()
    result = project.run(*command.split())
    assert (result.exit_code, file.read_bytes()) == (2, stored)
    assert said in result.stderr
    assert "baseline.json" in result.stderr


def test_an_interrupted_write_leaves_the_baseline_whole(project, monkeypatch):
    project.write("test_a.py", vacuous("a"))
    ratchet(project)
    project.write("test_b.py", vacuous("b"))

    def interrupt(descriptor):
        raise KeyboardInterrupt

    monkeypatch.setattr(os, "fsync", interrupt)
    assert project.run("ratchet").exit_code == 130
    assert [file.name for file in (project.root / ".spirolo").iterdir()] == ["baseline.json"]
    assert [entry["name"] for entry in entries(project)] == ["test_a"]


def test_version_1_opens_whole_as_an_editor_on_windows_saves_it(project):
    """The stored sample stands for users' baselines, and must never be written anew."""
    for sample in RELEASED.rglob("*.txt"):
        shutil.copy(sample, project.write(sample.relative_to(RELEASED).with_suffix(""), ""))
    stored = (project.root / PLACE).read_bytes()
    project.write(PLACE, b"\xef\xbb\xbf" + stored.replace(b"\n", b"\r\n"))
    report = project.report("--all")
    assert (report["findings"], report["notes"]) == ([], [])
    assert len(report["accepted"]) == stored.count(b'"path"') == 7


@settings(
    max_examples=12,
    suppress_health_check=[HealthCheck.function_scoped_fixture],
)
@given(st.lists(st.tuples(st.integers(0, 5), st.sampled_from("ab")), unique_by=lambda t: t[0]))
def test_however_tests_are_arranged_only_the_new_ones_are_reported(project, placed):
    project.write("test_a.py", "".join(vacuous(n, n) for n in range(3)))
    project.write("test_b.py", "")
    ratchet(project)
    for file in "ab":
        project.write(f"test_{file}.py", "".join(vacuous(n, n) for n, to in placed if to == file))
    assert sorted(open_tests(project)) == sorted(f"test_{n}" for n, _ in placed if n >= 3)
