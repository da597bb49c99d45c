import json

import jsonschema
import pyjson5
import pytest

from spirolo import __version__
from spirolo.policy.config_types import json_schema
from spirolo.rules.catalog import RULES


def written_config(sandbox):
    return pyjson5.decode((sandbox.root / ".spirolorc.jsonc").read_text("utf-8"))


def test_version(sandbox):
    assert sandbox.run("--version").stdout == f"spirolo {__version__}\n"


def test_start_up_imports_nothing_heavy(sandbox):
    script = "import sys, spirolo.cli.main; print(*sys.modules)"
    loaded = set(sandbox.process(program=("-c", script)).stdout.decode().split())
    assert loaded & {"click", "git", "msgspec", "rignore", "tree_sitter"} == {"click"}


@pytest.mark.parametrize("arguments", [["explain", "dead-skip"], ["rule-status"]])
def test_showing_the_table_imports_no_rule(sandbox, arguments):
    done = sandbox.process(*arguments, program=("-X", "importtime", "-m", "spirolo"))
    assert (done.returncode, b"spirolo.rules" in done.stderr) == (0, False)


def test_list(sandbox):
    sandbox.write("pytest.ini", "")
    sandbox.write("test_a.py", sandbox.SKIPPED)
    sandbox.write("test_b.py", sandbox.SOUND.encode("utf-16"))
    result = sandbox.run("list")
    assert result.stdout == "test_a.py:4: test_off (pytest)\n"
    assert result.stderr == "unread test_b.py: saved as UTF-16; save it as UTF-8\n"
    document = json.loads(sandbox.run("list", "--format", "json").stdout)
    test = {"path": "test_a.py", "line": 4, "name": "test_off", "runner": "pytest"}
    assert (document["schema"], document["tests"]) == (1, [test])


@pytest.mark.parametrize("rule", RULES)
def test_explain_shows_the_page_and_the_rows(sandbox, rule):
    language = RULES[rule].languages[0]
    sandbox.rate(rule, "advisory", [language])
    text = sandbox.run("explain", rule).stdout
    assert text.startswith(f"# {rule}")
    assert f"{language}: advisory 16/20 (INSUFFICIENT)\n  labels: 16 true, 4 false" in text


def test_rule_status_json_has_a_row_for_every_rule_and_language(sandbox):
    sandbox.rate("dead-skip", "proven", ["python"])
    document = json.loads(sandbox.run("rule-status", "--format", "json").stdout)
    rows = {(row["rule"], row["language"]): row for row in document["rows"]}
    assert document["schema"] == 1
    assert list(rows) == [(rule.id, name) for rule in RULES.values() for name in rule.languages]
    assert rows["dead-skip", "python"] == {
        "rule": "dead-skip",
        "language": "python",
        "family": "merge-gate",
        "verdict": "PASS",
        "tier": "proven",
        "true": 35,
        "false": 0,
        "undecided": 0,
        "executed": 0,
        "repos": 0,
        "interval": [0.9011, 1.0],
        "held_out": {"true": 0, "false": 0},
        "cases": {"clean": 5, "clean_passed": 5, "defects": 4, "caught": 4},
        "injected": {"planted": 100, "caught": 90},
        "retired": [],
        "reason": None,
    }
    unmeasured = rows["dead-skip", "javascript"]
    assert (unmeasured["verdict"], unmeasured["interval"]) == ("UNMEASURED", None)


def test_rule_status_draws_the_interval_against_the_marks(sandbox):
    sandbox.rate("dead-skip", "advisory", ["python"])
    heading, *lines = sandbox.run("rule-status").stdout.splitlines()
    measured, unmeasured = (line for line in lines if line.startswith("dead-skip"))
    assert " ".join(measured.split()[2:-1]) == "advisory INSUFFICIENT 16/20 0 0.58 to 0.92"
    assert measured.split()[-1] == "." * 23 + "=========+===+=..."
    marks = [column for column, char in enumerate(unmeasured) if char == "|"]
    assert [heading[column - 1 : column + 2] for column in marks] == ["0.8", "0.9"]


def test_init_writes_todays_severities_and_the_schema_accepts_them(sandbox):
    sandbox.write("test_a.py", sandbox.VACUOUS + sandbox.SKIPPED)
    sandbox.rate("vacuous-assertion", "proven", ["python"])
    before = sandbox.found()
    assert sandbox.run("init").exit_code == 0

    config = written_config(sandbox)
    jsonschema.validate(config, json.loads(json_schema()))
    assert config["rules"] == dict.fromkeys(RULES, "info") | {"vacuous-assertion": "warn"}
    assert sandbox.found() == before == [("test_a.py", "vacuous-assertion", "warn")]


def test_after_init_a_newly_proven_rule_does_not_gate(sandbox):
    sandbox.write("test_a.py", sandbox.VACUOUS)
    sandbox.run("init")
    sandbox.rate("vacuous-assertion", "proven")
    assert sandbox.run("check").exit_code == 0


@pytest.mark.parametrize("proven", ["python", "javascript"])
def test_init_keeps_a_proven_row_gating_and_never_makes_an_unproven_one(sandbox, proven):
    sandbox.write("tests/test_a.py", sandbox.VACUOUS)
    sandbox.write("web/a.test.ts", "it('doubles', () => { expect(double(1)); });")
    sandbox.rate("vacuous-assertion", "proven", [proven])
    before = sandbox.found("--all")
    sandbox.run("init")
    jsonschema.validate(written_config(sandbox), json.loads(json_schema()))
    assert sandbox.found("--all") == before
    assert sorted(severity for _, _, severity in before) == ["info", "warn"]


def test_init_writes_in_the_root_even_with_no_tests(sandbox, monkeypatch):
    sandbox.git("init")
    monkeypatch.chdir(sandbox.write("src/app.py", "").parent)
    assert sandbox.run("init").exit_code == 0
    assert list(written_config(sandbox)["rules"]) == list(RULES)


def test_init_never_overwrites(sandbox):
    file = sandbox.write(".spirolorc.jsonc", "not even valid")
    result = sandbox.run("init")
    assert (result.exit_code, file.read_text()) == (2, "not even valid")
    assert "already exists" in result.stderr


def test_init_does_not_write_through_a_link(sandbox):
    (sandbox.root / ".spirolorc.jsonc").symlink_to("elsewhere")
    assert sandbox.run("init").exit_code == 2
    assert not (sandbox.root / "elsewhere").exists()


@pytest.mark.parametrize("format_name", ["human", "concise", "json"])
def test_output_gets_the_report_and_stderr_the_count(sandbox, format_name):
    sandbox.write("test_a.py", sandbox.VACUOUS)
    command = ("check", "--all", "--format", format_name)
    printed = sandbox.run(*command).stdout_bytes
    result = sandbox.run(*command, "--output", "new/report")
    assert (sandbox.root / "new/report").read_bytes() == printed
    assert (result.stdout, result.stderr) == ("", "1 test: 1 finding shown, 0 gating.\n")
    assert sandbox.run(*command, "--output", "-").stdout_bytes == printed
