from pathlib import Path

import pytest

from spirolo.calibration import cases
from spirolo.rules.catalog import RULES

CASES = cases.load(Path(__file__).parent.parent / "rules")


@pytest.mark.parametrize("case", CASES, ids=lambda c: f"{c.rule}/{c.language}/{c.name}")
def test_case_gives_exactly_the_wanted_findings(case):
    assert bool(case.wanted()) == case.name.startswith("defect/")
    assert case.found() == case.wanted()


@pytest.mark.parametrize("rule", RULES.values(), ids=list(RULES))
def test_every_kind_has_a_defect_case(rule):
    wanted = {mark.kind for case in CASES if case.rule == rule.id for mark in case.wanted()}
    assert wanted == set(rule.kinds)
