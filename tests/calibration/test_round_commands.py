"""A user's own repository, from the manifest to the table."""

import json
import re

import pytest

from spirolo.calibration import injection, manifest, rounds

ROW = ("--rule", "dead-skip", "--language", "python")
PLACES = ("--clones", "..", "--run", "run")


@pytest.fixture
def corpus(sandbox, monkeypatch):
    monkeypatch.setattr(rounds, "code_commit", lambda: "abc")
    sandbox.write("test_a.py", sandbox.SKIPPED)
    sandbox.write("test_b.py", sandbox.SOUND)
    commit = sandbox.commit()
    sandbox.write("corpus/manifest.tsv", f"url\tcommit\trole\nacme/shop\t{commit}\tsample\n")
    return lambda *arguments: sandbox.run("corpus", *arguments)


def answer(sandbox, key, label="true"):
    reading = {"finding": key, "label": label, "reason": "never runs", "looked_at": "test_a.py"}
    return sandbox.write("answers.jsonl", "\ufeff" + json.dumps(reading) + "\r\n")


def started(corpus):
    assert corpus("round", *ROW, *PLACES).stdout == "dead-skip, python: round 1, 1 finding drawn\n"
    return corpus("queue").stdout.split()[2]


def test_a_round_is_read_labelled_and_counted(corpus, sandbox):
    key = started(corpus)
    pack = corpus("pack", "--reader", "one", *PLACES).stdout
    assert f"#### {key}" in pack
    assert "3>@pytest.mark.skip" in pack
    assert "The test or suite is always skipped" in pack

    file = answer(sandbox, key)
    assert corpus("label", file, "--reader", "one").stdout == "1 reading recorded\n"
    assert corpus("label", file, "--reader", "one").stdout == "0 readings recorded\n"
    assert corpus("pack", "--reader", "one", *PLACES).stdout == ""
    assert corpus("pack", "--reader", "two", *PLACES).stdout == pack

    rows = json.loads(corpus("table", "--format", "json").stdout)["rows"]
    assert [(r["rule"], r["verdict"]) for r in rows if r["true"]] == [("dead-skip", "INSUFFICIENT")]
    stored = "".join(f.read_text() for f in (sandbox.root / "corpus/ledger").rglob("*.json*"))
    assert "double(3)" not in stored


@pytest.mark.parametrize(
    ("change", "problem"),
    [({"key": "acme/shop:0"}, "is in no round's draw"), ({"label": "false"}, "already labelled")],
)
def test_a_bad_answer_is_refused(corpus, sandbox, change, problem):
    key = started(corpus)
    corpus("label", answer(sandbox, key), "--reader", "one")
    result = corpus("label", answer(sandbox, **{"key": key} | change), "--reader", "one")
    assert (result.exit_code, problem in result.stderr) == (2, True)


def test_a_repository_serves_a_row_once_even_after_its_round_is_retired(corpus):
    started(corpus)
    assert corpus("retire", "dead-skip", "python", "1", "--reason", "mended").exit_code == 0
    assert "retired round 1: 0/0; mended" in corpus("table").stdout
    assert "a round needs new sample repositories" in corpus("round", *ROW, *PLACES).stderr


@pytest.mark.parametrize(("command", "last"), [("retire", "1"), ("review", "DROPPED")])
def test_a_blank_reason_is_refused(corpus, command, last):
    result = corpus(command, "dead-skip", "python", last, "--reason", " ")
    assert (result.exit_code, result.stderr) == (2, "error: give a reason\n")


def test_held_out_repositories_wait_for_the_pooled_sample(corpus):
    started(corpus)
    assert "no such row has cleared the bar" in corpus("round", "--held-out", *PLACES).stderr
    assert corpus("run", "--role", "held-out", "--clones", "..", "-o", "run").exit_code == 2


def test_a_suite_that_would_not_run_is_recorded(corpus):
    started(corpus)
    assert "not-run: needs a GPU" in corpus("probe", "acme/shop", "--not-run", "needs a GPU").stdout
    assert corpus("queue").stdout.endswith("test_a.py:3 not-run\n")


def test_diff_against_the_ledger_says_when_a_row_has_outgrown_its_round(corpus, sandbox):
    started(corpus)
    assert corpus("diff", "run").exit_code == 0
    record = sandbox.root / "run/acme+shop.json"
    record.write_text(re.sub(r'"id": "\w+"', '"id": "new"', record.read_text()))
    result = corpus("diff", "run")
    assert result.exit_code == 1
    assert "dead-skip, python, has outgrown round 1\n1 added, 1 removed" in result.stdout


def test_a_hash_of_the_name_gives_the_role(corpus, sandbox):
    for name in ("one", "Two", "three", "four"):
        assert corpus("add", f"https://example.com/acme/{name}", "a" * 40).exit_code == 0
    added = manifest.read(sandbox.root / "corpus/manifest.tsv")[1:]
    assert [r.role for r in added] == [manifest.role_of(r.name.upper()) for r in added]
    assert "already lists" in corpus("add", "https://example.com/acme/two", "b" * 40).stderr


def test_planted_defects_are_counted_and_leave_the_clone_alone(corpus, sandbox):
    result = corpus("inject", "--role", "sample", "--clones", "..", "--language", "python")
    assert "vacuous-assertion, python: 1/1 caught\n" in result.stdout
    assert sandbox.git("status", "--porcelain", "--untracked-files=no") == ""


def test_an_interrupted_injection_goes_on_and_plants_the_same(corpus, sandbox, monkeypatch):
    def inject(*more):
        calls.clear()
        return corpus("inject", "--role=sample", "--clones=..", *row, *more).exit_code

    def analyze(*arguments, **options):
        calls.append(arguments)
        if len(calls) == stop_at:
            raise KeyboardInterrupt
        return real(*arguments, **options)

    row = ("--rule=vacuous-assertion", "--language=python")
    planted = sandbox.root / "corpus/ledger/vacuous-assertion/python/planted.jsonl"
    sandbox.git("clone", ".", "../other")
    corpus("add", "acme/other", sandbox.git("rev-parse", "HEAD"))
    listed = sandbox.root / "corpus/manifest.tsv"
    listed.write_text(listed.read_text().replace("held-out", "sample"))
    calls, real, stop_at = [], injection.analyze, 3
    monkeypatch.setattr(injection, "analyze", analyze)

    # Each repository is analyzed twice, so this stops in the second.
    assert inject("--run=run") != 0
    assert not planted.exists()
    stop_at = None
    assert (inject("--run=run"), len(calls)) == (0, 2)
    resumed = planted.read_text()
    assert len({json.loads(line)["kind"] for line in resumed.splitlines()}) == 2
    assert (inject(), len(calls), planted.read_text()) == (0, 4, resumed)
    monkeypatch.setattr(injection, "code_digest", lambda: b"other")
    assert (inject("--run=run"), len(calls)) == (0, 4)
