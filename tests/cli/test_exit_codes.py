import os

import pytest

from spirolo.rules.catalog import RULES


@pytest.fixture
def gating(sandbox):
    sandbox.write("test_a.py", sandbox.VACUOUS)
    sandbox.configure(rules={"vacuous-assertion": "warn"})


@pytest.fixture
def crashing_rule(monkeypatch):
    monkeypatch.setitem(RULES, "dead-skip", RULES["dead-skip"]._replace(check=lambda file: 1 / 0))


@pytest.fixture
def closed_pipe():
    reader, writer = os.pipe()
    os.close(reader)
    yield writer
    os.close(writer)


@pytest.mark.usefixtures("gating")
@pytest.mark.parametrize("format_name", ["human", "concise", "json"])
def test_advisory_changes_only_the_exit_code(sandbox, format_name):
    strict = sandbox.run("check", "--format", format_name)
    advisory = sandbox.run("check", "--format", format_name, "--advisory")
    assert (strict.exit_code, advisory.exit_code) == (1, 0)
    assert strict.stdout == advisory.stdout


@pytest.mark.usefixtures("gating")
@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["check", "missing"], "does not exist"),
        (["check", "--format", "xml"], "is not one of"),
        (["check", "--jobs", "0"], "not in the range"),
        (["check", "--config", "missing.jsonc"], "does not exist"),
        (["check", "--advisory", "--rule", "dead-skp"], "did you mean `dead-skip`?"),
        (["check", "--root", ".", ".."], "is outside the root"),
        (["check", "--output", "test_a.py/report"], "cannot write test_a.py/report"),
        (["explain", "vacuous"], "did you mean `vacuous-assertion`?"),
        (["chek"], "No such command"),
    ],
)
def test_a_usage_error_is_2(sandbox, arguments, message):
    result = sandbox.run(*arguments)
    assert (result.exit_code, result.stdout) == (2, "")
    assert message in result.stderr


@pytest.mark.parametrize("flags", [[], ["--advisory"]])
def test_no_test_in_the_project_is_3(sandbox, flags):
    sandbox.write("app.py", "x = 1\n")
    result = sandbox.run("check", *flags)
    assert (result.exit_code, result.stderr) == (3, f"error: no test was found in {sandbox.root}\n")


def test_no_test_names_what_was_passed_over(sandbox):
    sandbox.write("test_a.py", sandbox.SOUND.encode("utf-16"))
    result = sandbox.run("check")
    assert result.exit_code == 3
    assert "unread test_a.py: saved as UTF-16" in result.stderr


@pytest.mark.usefixtures("gating")
def test_no_test_in_the_path_is_0_with_a_note(sandbox):
    sandbox.write("src/app.py", "x = 1\n")
    result = sandbox.run("check", "src")
    assert result.exit_code == 0
    assert "note no test was found in the given paths" in result.stdout


@pytest.mark.usefixtures("crashing_rule")
@pytest.mark.parametrize(
    ("tier", "level", "flags", "code"),
    [
        ("experimental", "warn", [], 3),
        ("experimental", "warn", ["--advisory"], 3),
        ("experimental", "info", [], 0),
        ("hidden", "error", [], 0),
    ],
)
def test_a_crash_is_3_only_if_the_rule_gates(sandbox, tier, level, flags, code):
    sandbox.write("test_a.py", sandbox.VACUOUS)
    sandbox.write("test_b.py", sandbox.SOUND)
    sandbox.rate("dead-skip", tier)
    sandbox.configure(rules={"dead-skip": level})
    result = sandbox.run("check", "--all", *flags)
    assert result.exit_code == code
    assert "note dead-skip did not finish on test_a.py and 1 more file: " in result.stdout
    assert "[vacuous-assertion]" in result.stdout


@pytest.mark.usefixtures("crashing_rule")
def test_a_crash_of_a_rule_that_is_off_is_not_mentioned(sandbox):
    sandbox.write("test_a.py", sandbox.SOUND)
    sandbox.configure(rules={"dead-skip": "off"})
    assert sandbox.report()["notes"] == []


@pytest.mark.parametrize(
    ("error", "code", "message"),
    [
        (KeyError("x"), 3, "internal error: KeyError('x'); set SPIROLO_DEBUG=1 for a traceback"),
        (KeyboardInterrupt(), 130, "interrupted"),
    ],
)
def test_an_accident_is_never_1(sandbox, monkeypatch, error, code, message):
    def fail(*arguments, **options):
        raise error

    monkeypatch.setattr("spirolo.cli.analysis.analyze", fail)
    monkeypatch.delenv("SPIROLO_DEBUG", raising=False)
    result = sandbox.run("check")
    assert (result.exit_code, result.stderr) == (code, f"error: {message}\n")


@pytest.mark.usefixtures("gating")
def test_a_closed_pipe_is_quiet(sandbox, closed_pipe):
    done = sandbox.process("list", stdout=closed_pipe)
    assert (done.returncode, done.stderr) == (0, b"")


@pytest.mark.usefixtures("gating")
@pytest.mark.parametrize(("flags", "code"), [([], 1), (["--advisory"], 0), (["--rule=x"], 2)])
def test_a_closed_pipe_keeps_the_exit_code(sandbox, closed_pipe, flags, code):
    streams = {"stdout": closed_pipe, "stderr": closed_pipe}
    assert sandbox.process("check", "--format=concise", *flags, **streams).returncode == code


@pytest.mark.usefixtures("gating")
def test_output_that_cannot_be_written_is_3(sandbox):
    with sandbox.write("report", "").open("rb") as read_only:
        done = sandbox.process("check", stdout=read_only)
    assert done.returncode == 3
    assert done.stderr.startswith(b"error: cannot write the output: ")


def test_a_gating_survey_that_crashes_fails_a_run_narrowed_to_a_path(sandbox, monkeypatch):
    broken = RULES["gate-truth"]._replace(survey=lambda whole: 1 / 0)
    monkeypatch.setitem(RULES, "gate-truth", broken)
    sandbox.write("tests/test_a.py", sandbox.SOUND)
    sandbox.configure(rules={"gate-truth": "warn"})
    assert sandbox.run("check", "tests").exit_code == 3
