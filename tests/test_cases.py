import re
from pathlib import Path

import msgspec
import pytest

from spirolo.calibration import cases
from spirolo.engine.analyze import analyze
from spirolo.rules.catalog import RULES

RULES_FOLDER = Path(__file__).parent.parent / "rules"
CASES = cases.load(RULES_FOLDER)


@pytest.mark.parametrize("case", CASES, ids=lambda c: f"{c.rule}/{c.language}/{c.name}")
def test_case_gives_exactly_the_wanted_findings(case):
    assert bool(case.wanted()) == case.name.startswith("defect/")
    assert case.found() == case.wanted()


@pytest.mark.parametrize("rule", RULES.values(), ids=list(RULES))
def test_every_kind_has_a_defect_case(rule):
    wanted = {mark.kind for case in CASES if case.rule == rule.id for mark in case.wanted()}
    assert wanted == set(rule.kinds)


@pytest.mark.parametrize("rule", RULES.values(), ids=list(RULES))
def test_page_describes_the_rule_and_each_kind(rule):
    page = (RULES_FOLDER / rule.id / "README.md").read_text(encoding="utf-8")
    assert rule.summary in page
    assert f"Own severity: `{rule.own_severity}`" in page
    assert tuple(re.findall(r"^### (.+)", page, re.MULTILINE)) == rule.kinds


@pytest.mark.parametrize("rule", RULES)
def test_examples_on_the_page_give_the_findings_that_they_mark(rule):
    """An example is one test file, or a whole project as in a case."""
    page = (RULES_FOLDER / rule / "README.md").read_text(encoding="utf-8")
    examples = re.findall(r"^```(\w+)\n(.*?)^```", page, re.MULTILINE | re.DOTALL)
    assert len(examples) >= len(RULES[rule].languages)
    for fence, code in examples:
        files = cases.files_in(code) or {
            {"python": "test_it.py", "js": "it.test.js"}[fence]: code,
            "package.json": '{"devDependencies": {"jest": "^29"}}',
        }
        example = cases.Case(rule, fence, "page", files)
        assert example.found() == example.wanted() != []


@pytest.mark.parametrize("rule", RULES)
def test_a_bom_and_crlf_change_no_finding(rule):
    for case in (case for case in CASES if case.rule == rule):
        saved = {
            path: "\ufeff" + text.replace("\n", "\r\n") if path != "history" else text
            for path, text in case.files.items()
        }
        assert case._replace(files=saved).found() == case.wanted(), case.name


def test_findings_that_take_their_words_from_yaml_can_be_recorded():
    sources = (case.source() for case in CASES if case.language == "ci")
    findings = [finding for source in sources for finding in analyze(source, jobs=1).findings]
    assert "skipped-summary" in {item["kind"] for item in msgspec.to_builtins(findings)}


def test_messages_read_as_a_compiler_writes_them():
    """A report puts each behind a label, with no capital to open it and no full stop."""
    sources = (case.source() for case in CASES if case.wanted())
    messages = {f.message for source in sources for f in analyze(source, jobs=1).findings}
    assert [m for m in messages if re.search(r"^(The|This|An?|Tests|No\w*|Only) |\w\.$", m)] == []
