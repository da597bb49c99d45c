import json
from pathlib import Path

import pytest

from spirolo.calibration import manifest, runs
from spirolo.rules.catalog import RULES

HEADER = "url\tcommit\trole\n"
ROW = f"https://example.com/acme/shop.git\t{'a' * 40}\ttuning\n"


@pytest.fixture
def corpus(sandbox, tmp_path, monkeypatch):
    """Runs a corpus command on a manifest that lists the sandbox as `acme/shop`."""
    sandbox.write("test_a.py", sandbox.VACUOUS)
    sandbox.write("test_b.py", sandbox.SKIPPED)
    pinned = sandbox.commit()
    sandbox.write("test_later.py", sandbox.VACUOUS)
    sandbox.commit()
    monkeypatch.chdir(tmp_path)
    Path("list.tsv").write_text(f"{HEADER}{sandbox.root.as_uri()}\t{pinned}\ttuning\n")
    return lambda *words: sandbox.run("corpus", *words, "--manifest=list.tsv", "--clones=clones")


def list_a_missing_repository_first(tmp_path, role="tuning"):
    row = f"{tmp_path.as_uri()}/acme/gone\t{'a' * 40}\t{role}\n"
    Path("list.tsv").write_text(Path("list.tsv").read_text().replace(HEADER, HEADER + row))


def test_fetch_and_run_read_the_pinned_commit(corpus):
    assert corpus("fetch").exit_code == 0
    result = corpus("run", "-o", "run")
    assert (result.exit_code, result.stderr) == (0, "[1/1] acme/shop: 2 tests\n")
    assert result.stdout.splitlines() == [
        "dead-skip, python: 1",
        "vacuous-assertion, python: 1",
        "2 tests in 2 files; 0 unread, 0 crashed",
    ]


def test_fetch_keeps_a_clone_that_has_the_commit(sandbox, corpus):
    corpus("fetch")
    sandbox.root.rename(sandbox.root.with_name("moved"))
    assert corpus("fetch").exit_code == 0


@pytest.mark.parametrize("place", ["shop", "acme/shop", "acme+shop"])
def test_run_finds_an_existing_clone(sandbox, corpus, tmp_path, place):
    sandbox.git("clone", ".", tmp_path / "clones" / place)
    assert corpus("run", "-o", "run").stderr == "[1/1] acme/shop: 2 tests\n"


def test_run_reads_a_mirror_with_no_config_file(sandbox, corpus, tmp_path):
    mirror = tmp_path / "clones/acme+shop/repo"
    sandbox.git("clone", "--bare", ".", mirror)
    (mirror / "config").unlink()
    assert corpus("run", "-o", "run").stderr == "[1/1] acme/shop: 2 tests\n"


def test_one_failure_does_not_stop_the_others(corpus, tmp_path):
    list_a_missing_repository_first(tmp_path)
    fetched, ran = corpus("fetch"), corpus("run", "-o", "run")
    assert (fetched.exit_code, ran.exit_code) == (3, 3)
    assert "[1/2] acme/gone: failed: cannot fetch" in fetched.stderr
    assert "run `spirolo corpus fetch`" in ran.stderr
    assert list(runs.load(Path("run"))) == ["acme/shop"]


def test_a_held_out_repository_needs_its_role_named(corpus, tmp_path):
    list_a_missing_repository_first(tmp_path, "held-out")
    assert corpus("fetch").exit_code == 0
    result = corpus("fetch", "--repo", "acme/gone")
    assert result.exit_code == 2
    assert "no tuning repository `acme/gone`" in result.stderr


def test_a_run_resumes_unless_the_record_or_the_code_changed(corpus, monkeypatch):
    def scans():
        calls.clear()
        assert corpus("run", "-o", "run").stdout.endswith("2 files; 0 unread, 0 crashed\n")
        return len(calls)

    calls, real = [], runs.analyze
    monkeypatch.setattr(runs, "analyze", lambda *a, **k: calls.append(a) or real(*a, **k))
    corpus("fetch")
    assert [scans(), scans()] == [1, 0]
    Path("run/acme+shop.json").write_text('{"repository": "acm')
    assert [scans(), scans()] == [1, 0]
    monkeypatch.setattr(runs, "code_digest", lambda: b"other")
    assert [scans(), scans()] == [1, 0]


def test_a_crash_makes_the_run_incomplete(corpus, monkeypatch):
    monkeypatch.setitem(RULES, "dead-skip", RULES["dead-skip"]._replace(check=lambda file: 1 / 0))
    corpus("fetch")
    result = corpus("run", "-o", "run")
    assert result.exit_code == 3
    assert "0 not read, 2 crashed" in result.stderr


def test_diff_shows_what_a_change_of_a_rule_did(sandbox, corpus, monkeypatch):
    def diff(*arguments):
        result = sandbox.run("corpus", "diff", *arguments)
        return result.exit_code, [line.partition(": `")[0] for line in result.stdout.splitlines()]

    corpus("fetch")
    corpus("run", "-o", "old")
    monkeypatch.setitem(RULES, "dead-skip", RULES["dead-skip"]._replace(check=lambda file: ()))
    corpus("run", "-o", "new")
    skip = "acme/shop test_b.py:3 dead-skip/unconditional-skip"
    total = "{} added, {} removed; repositories compared: 1".format
    assert diff("old", "new") == (1, [f"- {skip}", total(0, 1)])
    assert diff("new", "old") == (1, [f"+ {skip}", total(1, 0)])
    assert diff("old", "new", "--rule", "vacuous-assertion") == (0, [total(0, 0)])


def test_diff_does_not_compare_different_commits(sandbox, corpus):
    corpus("fetch")
    corpus("run", "-o", "old")
    record = json.loads(Path("old/acme+shop.json").read_bytes())
    new = sandbox.write("new/acme+shop.json", json.dumps(record | {"commit": "b" * 40})).parent
    result = sandbox.run("corpus", "diff", "old", new)
    assert result.exit_code == 2
    assert "not compared: acme/shop" in result.stderr


def test_a_manifest_as_a_spreadsheet_saves_it(sandbox):
    text = f"\ufeff{HEADER.title()}# A comment\n\n{ROW}\t\t\n".replace("\n", "\r\n")
    (repository,) = manifest.read(sandbox.write("list.tsv", text))
    assert (repository.name, repository.commit) == ("acme/shop", "a" * 40)


@pytest.mark.parametrize(
    ("row", "message"),
    [
        (ROW, "acme/shop is listed twice"),
        (ROW.replace("a" * 40, "main"), "$.commit"),
        (ROW.replace("tuning", "training"), "$.role"),
        (ROW.replace("\t", ","), "the tab-separated columns"),
    ],
)
def test_a_mistake_in_the_manifest_gives_its_line(sandbox, row, message):
    sandbox.write("list.tsv", f"{HEADER}{ROW}\n{row}")
    result = sandbox.run("corpus", "run", "--manifest=list.tsv", "--clones=clones", "-o", "run")
    assert result.exit_code == 2
    assert result.stderr.startswith("error: list.tsv:4: ")
    assert message in result.stderr


def test_the_committed_manifest_is_valid():
    repositories = manifest.read(Path(__file__).parents[2] / "corpus" / "manifest.tsv")
    assert "pallets/flask" in {repository.name for repository in repositories}
