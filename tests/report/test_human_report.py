import shlex

from spirolo.report.excerpt import underlined


def test_the_layout_of_a_finding(sandbox):
    sandbox.write("tests/test_a.py", sandbox.VACUOUS)
    sandbox.rate("vacuous-assertion", "proven")
    (finding,) = sandbox.report()["findings"]
    lines = sandbox.run("check").stdout.splitlines()
    assert lines[:8] == [
        "vacuous-assertion, python: 1 finding  proven 35/35 (PASS)",
        "",
        f"warn proven[vacuous-assertion]: {finding['message']}",
        " --> tests/test_a.py:2:12  in test_tuple",
        '2 |     assert (double(1) == 2, "x")',
        "  |            ^^^^^^^^^^^^^^^^^^^^^",
        f"  = help: {finding['help']}",
        f"  = id: {finding['id']}",
    ]
    assert lines[-1] == "1 test: 1 finding shown, 1 gating."


def test_a_related_place_is_labelled_and_quoted(sandbox):
    sandbox.write("test_a.py", sandbox.SOUND + sandbox.SOUND.replace("sound", "negative"))
    text = sandbox.run("check", "--all").stdout
    assert " ::: test_a.py:1: the same body\n1 | def test_sound():\n" in text


def test_concise_has_only_findings_on_stdout(sandbox):
    sandbox.write("test_a.py", sandbox.VACUOUS)
    (finding,) = sandbox.report("--all")["findings"]
    result = sandbox.run("check", "--all", "--format", "concise")
    line = f"test_a.py:2:12: info vacuous-assertion (experimental): {finding['message']}\n"
    assert (result.stdout, result.stderr) == (line, "1 test: 1 finding shown, 0 gating.\n")


def test_the_closing_line_counts_what_was_left_out(sandbox):
    sandbox.write("test_a.py", sandbox.VACUOUS + sandbox.SKIPPED)
    sandbox.rate("dead-skip", "hidden")
    assert sandbox.run("check").stdout.splitlines()[-1] == (
        "2 tests: 0 findings shown, 0 gating."
        " Not shown: 1 experimental, 1 hidden; see them with --all."
    )
    assert sandbox.report()["left_out"] == {"dead-skip": 1, "vacuous-assertion": 1}


def test_a_long_section_is_capped_and_its_command_lifts_the_cap(sandbox):
    sandbox.write("test_elsewhere.py", sandbox.VACUOUS)
    for number in range(13):
        sandbox.write(f"my tests/test_{number}.py", sandbox.VACUOUS)
    text = sandbox.run("check", "--all", "my tests").stdout
    command = "spirolo check 'my tests' --rule vacuous-assertion"
    assert text.count("-->") == 10
    assert f"... and 3 more: {command}\n" in text
    assert sandbox.run(*shlex.split(command)[1:]).stdout.count("-->") == 13
    assert len(sandbox.run("check", "--all", "--format=concise").stdout.splitlines()) == 14


def test_what_gates_comes_first_and_is_not_lost_to_the_cap(sandbox):
    for number in range(12):
        sandbox.write(f"test_{number}.py", sandbox.VACUOUS + sandbox.SKIPPED)
    sandbox.configure(overrides=[{"paths": ["test_9.py"], "rules": {"dead-skip": "error"}}])
    lines = sandbox.run("check", "--all").stdout.splitlines()
    assert lines[2].startswith("error experimental[dead-skip]")
    assert lines[3].startswith(" --> test_9.py:")


def test_many_unread_files_are_capped(sandbox):
    sandbox.write("test_a.py", sandbox.SOUND)
    for number in range(7):
        sandbox.write(f"test_{number}.py", sandbox.SOUND.encode("utf-16"))
    text = sandbox.run("check").stdout
    assert text.count("saved as UTF-16") == 5
    assert "unread 2 more files: see --format json" in text


def test_carets_allow_for_tabs_wide_characters_and_escapes():
    assert underlined("\t日e\u0301\x07 bad", 7, 10) == ("    日e\u0301\\x07 bad", " " * 12 + "^^^")


def test_a_long_line_is_cut_around_the_cause():
    shown, carets = underlined("a" * 500 + "BAD" + "z" * 500, 501, 504)
    assert shown == "..." + "a" * 40 + "BAD" + "z" * 97 + "..."
    assert carets == " " * 43 + "^^^"


def test_the_outcomes_take_a_few_lines_and_count_what_was_not_judged(sandbox):
    sandbox.write("test_a.py", sandbox.SOUND + "def test_broken():\n    assert f(1 +) == 2\n")
    lines = sandbox.run("check").stdout.splitlines()
    (inconclusive,) = (line for line in lines if line.startswith("inconclusive"))
    assert "dead-skip [1 of 2 tests judged]" in inconclusive
    assert inconclusive.endswith("(python; some places undecided)")
    assert len(lines) <= 8


def test_defects_come_before_tidiness_which_gets_two_findings_from_different_files(sandbox):
    sandbox.rate("dead-skip", "proven")
    sandbox.rate("vacuous-assertion", "advisory")
    skipped = [sandbox.SKIPPED.replace("off", f"off_{n}") for n in range(3)]
    sandbox.write("test_a.py", "".join(skipped))
    sandbox.write("test_b.py", sandbox.SKIPPED)
    sandbox.write("test_c.py", sandbox.VACUOUS)
    lines = sandbox.run("check").stdout.splitlines()
    assert [line.split()[1][:9] for line in lines if "-->" in line] == [
        "test_c.py",
        "test_a.py",
        "test_b.py",
    ]
    assert "... and 2 more: spirolo check --rule dead-skip" in lines
