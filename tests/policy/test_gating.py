import pytest

from spirolo.trust.status import Row, StatusTable

RULE = "vacuous-assertion"  # Its own severity is warn.

# tier, configured level, severity, shown by default, exit code
GATING = [
    ("proven", None, "warn", True, 1),
    ("proven", "info", "info", True, 0),
    ("proven", "warn", "warn", True, 1),
    ("proven", "error", "error", True, 1),
    ("advisory", None, "info", True, 0),
    ("advisory", "info", "info", True, 0),
    ("advisory", "warn", "warn", True, 1),
    ("advisory", "error", "error", True, 1),
    ("experimental", None, "info", False, 0),
    ("experimental", "info", "info", False, 0),
    ("experimental", "warn", "warn", True, 1),
    ("experimental", "error", "error", True, 1),
    ("hidden", None, "info", False, 0),
    ("hidden", "info", "info", False, 0),
    ("hidden", "warn", "info", False, 0),
    ("hidden", "error", "info", False, 0),
]


@pytest.mark.parametrize(("tier", "level", "severity", "is_shown", "code"), GATING)
def test_tier_and_config_decide_and_the_view_does_not(
    sandbox, tier, level, severity, is_shown, code
):
    sandbox.write("test_a.py", sandbox.VACUOUS)
    sandbox.rate(RULE, tier)
    sandbox.configure(rules={RULE: level} if level else {})
    finding = [("test_a.py", RULE, severity)]

    assert sandbox.found() == (finding if is_shown else [])
    assert sandbox.found("--all") == finding
    assert sandbox.found("--rule", RULE) == finding
    views = ([], ["--all"], ["--rule", RULE], ["--rule", "dead-skip"])
    assert [sandbox.run("check", *view).exit_code for view in views] == [code] * 4


@pytest.mark.parametrize("tier", ["proven", "advisory", "experimental", "hidden"])
def test_off_drops_the_findings(sandbox, tier):
    sandbox.write("test_a.py", sandbox.VACUOUS)
    sandbox.rate(RULE, tier)
    sandbox.configure(rules={RULE: "off"})
    assert sandbox.found("--all") == sandbox.found("--rule", RULE) == []
    assert sandbox.run("check").exit_code == 0


def test_a_finding_takes_the_tier_of_its_language(sandbox):
    sandbox.write("test_a.py", sandbox.SKIPPED)
    sandbox.write("a.test.js", sandbox.SKIPPED_JS)
    sandbox.rate("dead-skip", "proven", ["python"])
    tiers = {f["language"]: f["tier"] for f in sandbox.report("--all")["findings"]}
    assert tiers == {"python": "proven", "javascript": "experimental"}


def test_rule_shows_the_named_rules_and_whatever_gates(sandbox):
    sandbox.write("test_a.py", sandbox.VACUOUS)
    sandbox.write("test_b.py", sandbox.SKIPPED)
    sandbox.rate(RULE, "advisory")
    skip = ("test_b.py", "dead-skip", "info")
    assert sandbox.found("--rule", "dead-skip") == [skip]
    assert len(sandbox.found("--rule", "dead-skip", "--rule", RULE)) == 2
    sandbox.configure(rules={RULE: {"severity": "error"}})
    assert sandbox.found("--rule", "dead-skip") == [("test_a.py", RULE, "error"), skip]


@pytest.mark.parametrize(
    ("python", "javascript", "state"),
    [
        ("DROPPED", "DROPPED", "DROPPED"),
        ("FAIL", "FAIL", "FAIL"),
        ("PASS", "FAIL", "FAIL for javascript"),
        ("DROPPED", "FAIL", "DROPPED for python and FAIL for javascript"),
    ],
)
def test_a_severity_on_a_hidden_rule_is_noted(sandbox, python, javascript, state):
    sandbox.write("test_a.py", sandbox.SOUND)
    sandbox.table = StatusTable((Row(RULE, "python", python), Row(RULE, "javascript", javascript)))
    sandbox.configure(rules={RULE: "warn"})
    note = f"config severity for {RULE} not applied: rule is {state}"
    assert sandbox.report()["notes"] == [note]
    assert f"note {note}" in sandbox.run("check").stdout.splitlines()


@pytest.mark.parametrize(("level", "notes"), [("error", 1), ("info", 0), ("off", 0)])
def test_only_a_gating_override_of_a_hidden_rule_is_noted(sandbox, level, notes):
    sandbox.write("test_a.py", sandbox.VACUOUS)
    sandbox.rate(RULE, "hidden")
    sandbox.configure(overrides=[{"paths": ["*.py"], "rules": {RULE: level}}])
    assert len(sandbox.report()["notes"]) == notes


def test_the_last_matching_override_of_a_rule_wins(sandbox):
    for folder in ("legacy", "legacy/kept", "legacy/gone", "new"):
        sandbox.write(f"{folder}/test_a.py", sandbox.VACUOUS)
    sandbox.configure(
        rules={RULE: "warn"},
        overrides=[
            {"paths": ["legacy/**"], "rules": {RULE: "info"}},
            {"paths": ["legacy/kept"], "rules": {RULE: {"severity": "error"}}},
            {"paths": ["legacy/gone/"], "rules": {RULE: "off"}},
            {"paths": ["**"], "rules": {"dead-skip": "off"}},
        ],
    )
    assert sandbox.found("--all") == [
        ("legacy/kept/test_a.py", RULE, "error"),
        ("legacy/test_a.py", RULE, "info"),
        ("new/test_a.py", RULE, "warn"),
    ]


@pytest.mark.parametrize(
    ("patterns", "left"),
    [
        (["old/**"], ["app/old/test_b.py", "test_c.py"]),
        (["./old"], ["app/old/test_b.py", "test_c.py"]),
        (["old"], ["test_c.py"]),
        (["test_*.py", "!test_a.py"], ["old/test_a.py"]),
    ],
)
def test_exclude_takes_gitignore_patterns(sandbox, patterns, left):
    for path in ("old/test_a.py", "app/old/test_b.py", "test_c.py"):
        sandbox.write(path, sandbox.VACUOUS)
    sandbox.configure(exclude=patterns)
    assert sandbox.listed() == left
    assert [path for path, _, _ in sandbox.found("--all")] == left


def test_an_unused_tests_rule_gates_at_warn(sandbox):
    sandbox.write("test_a.py", sandbox.SOUND + sandbox.SOUND.replace("sound", "negative"))
    sandbox.configure(rules={"duplicate-test": "warn"})
    assert sandbox.found() == [("test_a.py", "duplicate-test", "warn")]
    assert sandbox.run("check").exit_code == 1
