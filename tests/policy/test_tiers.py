from typing import get_args

import pytest

from spirolo.rules.catalog import RULES
from spirolo.trust import status
from spirolo.trust.status import Cases, Injected, Row, StatusTable, Verdict

# The tier with no labels, and with 20 true of 20.
TIERS = {
    "PASS": ("proven", "proven"),
    "UNADJUDICATED": ("experimental", "advisory"),
    "INSUFFICIENT": ("experimental", "advisory"),
    "SKIPPED": ("experimental", "advisory"),
    "UNMEASURED": ("experimental", "advisory"),
    "FAIL": ("hidden", "hidden"),
    "DROPPED": ("hidden", "hidden"),
}


@pytest.mark.parametrize("verdict", get_args(Verdict))
def test_each_verdict_has_its_tier(verdict):
    tiers = tuple(Row("dead-skip", "python", verdict, true).tier for true in (0, 20))
    assert tiers == TIERS[verdict]


@pytest.mark.parametrize(
    ("true", "decided", "tier"),
    [
        (16, 20, "advisory"),
        (12, 15, "advisory"),
        (15, 15, "advisory"),
        (15, 20, "experimental"),
        (11, 15, "experimental"),
        (14, 14, "experimental"),
        (799, 1000, "experimental"),
    ],
)
def test_advisory_floors_are_exact(true, decided, tier):
    row = Row("dead-skip", "python", "INSUFFICIENT", true, decided - true, undecided=5)
    assert row.tier == tier


def test_a_language_without_a_row_is_unmeasured():
    table = StatusTable((Row("dead-skip", "python", "PASS"),))
    assert table.row("dead-skip", "python").verdict == "PASS"
    assert table.row("dead-skip", "javascript").verdict == "UNMEASURED"


@pytest.mark.parametrize(
    ("cases", "injected", "is_validated"),
    [
        (Cases(3, 3, 2, 2), Injected(100, 90), True),
        (Cases(3, 2, 2, 2), Injected(100, 90), False),
        (Cases(3, 3, 2, 1), Injected(100, 90), False),
        (Cases(0, 0, 2, 2), Injected(100, 90), False),
        (Cases(3, 3, 0, 0), Injected(100, 90), False),
        (Cases(3, 3, 2, 2), Injected(100, 89), False),
        (Cases(3, 3, 2, 2), Injected(99, 99), False),
    ],
)
def test_validation_needs_both_directions(cases, injected, is_validated):
    assert Row("dead-skip", "python", cases=cases, injected=injected).is_validated == is_validated


def test_the_built_in_table_loads_and_names_only_real_rows():
    table = status.built_in()
    assert table.schema == 1
    assert [row for row in table.rows if row.language not in RULES[row.rule].languages] == []
