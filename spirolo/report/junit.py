"""The `junit` report: a suite for each rule and language. Only gating findings are failures."""

from __future__ import annotations

from collections import defaultdict
from xml.etree import ElementTree
from xml.etree.ElementTree import Element, SubElement

from click import unstyle

from spirolo.policy import gating
from spirolo.policy.judge import Graded, Judgement
from spirolo.policy.outcomes import Outcome
from spirolo.report import closing
from spirolo.report.context import Context
from spirolo.report.text import plain


def render(judgement: Judgement, context: Context) -> str:
    by_row: dict[tuple[str, str], list[Graded]] = defaultdict(list)
    for item in judgement.shown:
        by_row[item.row.rule, item.row.language].append(item)
    root = Element("testsuites", name="spirolo")
    for outcome in judgement.outcomes:
        suite = SubElement(root, "testsuite", name=f"{outcome.rule} ({outcome.language})")
        _add_outcome(suite, outcome)
        for item in by_row[outcome.rule, outcome.language]:
            _add_finding(suite, item)
    summary = SubElement(root, "testsuite", name="summary")
    SubElement(summary, "system-out").text = unstyle("\n".join(closing.closing_lines(judgement)))
    for element in (root, *root):
        for name, tag in (("tests", "testcase"), ("failures", "failure"), ("errors", "error")):
            element.set(name, str(sum(1 for _ in element.iter(tag))))
    for suite in root:
        suite.set("skipped", str(sum(1 for _ in suite.iter("skipped"))))
    ElementTree.indent(root)
    return f'<?xml version="1.0" encoding="UTF-8"?>\n{ElementTree.tostring(root, "unicode")}\n'


def _add_outcome(suite: Element, outcome: Outcome) -> None:
    """JUnit has no word for inconclusive, and only a pass may look like one."""
    case = SubElement(
        suite, "testcase", classname=f"spirolo.{outcome.rule}", name=suite.attrib["name"]
    )
    reason = f"; {plain(outcome.reason)}" if outcome.reason else ""
    said = f"{outcome.outcome}: {outcome.judged} of {outcome.applicable} judged{reason}"
    if outcome.outcome == "pass":
        SubElement(case, "system-out").text = said
    else:
        SubElement(case, "skipped", message=said)


def _add_finding(suite: Element, item: Graded) -> None:
    finding = item.finding
    name = f"{plain(finding.test or finding.path)} [{finding.id}]"
    case = SubElement(suite, "testcase", classname=f"spirolo.{finding.rule}", name=name)
    tag, extra = (
        ("failure", {"type": finding.kind}) if gating.gates(item.severity) else ("skipped", {})
    )
    verdict = SubElement(case, tag, extra, message=plain(finding.message))
    related = (plain(f"see {other.path}:{other.line}: {other.label}") for other in finding.related)
    heading = f"{item.severity} {item.row.tier}[{finding.rule}] at {plain(finding.place)}"
    verdict.text = "\n".join([heading, *related, f"help: {plain(finding.help)}"])
