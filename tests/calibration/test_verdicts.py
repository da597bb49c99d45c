"""Every verdict and its edges, from ledgers that are made here."""

from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from msgspec import structs

from spirolo.calibration import rounds, table
from spirolo.calibration.entries import Attempt, Measured, Plant, Pointer, Reading, Review, Round
from spirolo.calibration.ledger import RowLedger as Ledger
from spirolo.calibration.verdict import standing, wilson
from spirolo.trust.status import Cases

ROOT = Path(__file__).parents[2]
WHOLE = Cases(3, 3, 4, 4)


def pointer(repository, number, kind="focus"):
    return Pointer(repository, "0" * 40, str(number), kind, "a.py", 1, 1, 1, 2)


class Row:
    def __init__(self, folder):
        self.ledger = Ledger(folder, "dead-skip", "python")
        self.plant(100, 90)

    def plant(self, planted, caught):
        plants = [Plant("a/b", "0", "a.py", 1, "focus", n < caught) for n in range(planted)]
        self.ledger.save_plants(plants)

    def round(
        self, labels, role="sample", *, probed=20, repos=10, readers="ab", kinds=(), sizes=()
    ):
        """`labels` is a string of t, f and u. A space is a finding that nobody has read."""
        number = len(self.ledger.rounds()) + 1
        names = [f"r{number}/{index % repos}" for index in range(len(labels))]
        kind_of = dict(kinds)
        draw = [pointer(name, n, kind_of.get(n, "focus")) for n, name in enumerate(names)]
        counts = {name: dict(sizes).get(name, names.count(name)) for name in names}
        measured = {name: Measured("0", ("id",) * count) for name, count in counts.items()}
        self.ledger.save_round(Round(number, role, "c", 1, {}, tuple(draw), measured))
        words = {"t": "true", "f": "false", "u": "undecided"}
        for found, letter in zip(draw, labels, strict=True):
            for reader in readers if letter in words else ():
                self.read(found, words[letter], reader)
        for found in [p for p, letter in zip(draw, labels, strict=True) if letter == "t"][:probed]:
            self.ledger.append(Attempt(found.key, "confirmed", "green"))
        return draw

    def read(self, found, label, reader):
        self.ledger.append(Reading(found.key, label, "why", "a.py", reader, "model"))

    def held_out(self, labels="t" * 20):
        self.round(labels, "held-out", probed=0)
        return self

    def result(self, cases=WHOLE):
        return standing(self.ledger, cases).row

    def verdict(self):
        return self.result().verdict


@pytest.fixture
def row(tmp_path):
    return Row(tmp_path)


def test_the_committed_table_and_docs_are_what_the_ledger_and_cases_give():
    generated = table.generate(ROOT / "corpus/ledger", ROOT / "rules")
    for file, text in table.generated_files(ROOT, generated).items():
        assert file.read_text(encoding="utf-8") == text, "run: spirolo corpus table --write"


def test_wilson_interval():
    assert wilson(16, 20) == pytest.approx((0.5840, 0.9193), abs=1e-4)
    assert wilson(0, 0) is None


def test_no_round_gives_no_row(row):
    assert standing(row.ledger, WHOLE) is None


@pytest.mark.parametrize("verdict", ["DROPPED", "SKIPPED"])
def test_a_review_wins_over_any_label(row, verdict):
    row.round("t" * 35)
    row.ledger.append(Review(verdict, "the reason"))
    assert (row.held_out().verdict(), row.result().reason) == (verdict, "the reason")


@pytest.mark.parametrize(
    ("true", "false", "verdict"),
    [
        (19, 0, "INSUFFICIENT"),
        (34, 0, "INSUFFICIENT"),
        (35, 0, "PASS"),
        (51, 1, "INSUFFICIENT"),
        (52, 1, "PASS"),
        (66, 2, "INSUFFICIENT"),
        (67, 2, "PASS"),
        (15, 5, "FAIL"),
        (16, 4, "INSUFFICIENT"),
        (14, 5, "INSUFFICIENT"),
    ],
)
def test_the_bar(row, true, false, verdict):
    row.round("t" * true + "f" * false)
    assert row.held_out().verdict() == verdict


@pytest.mark.parametrize(("first", "decided"), [("t" * 18 + "ff", 85), ("t" * 17 + "fff", 20)])
def test_labels_past_twenty_count_only_if_eighteen_are_true(row, first, decided):
    row.round(first + "t" * 65)
    assert row.result().decided == decided


@pytest.mark.parametrize(("undecided", "counts"), [(4, (36, 0, 4)), (6, (34, 2, 4))])
def test_undecided_labels_beyond_a_tenth_count_as_false(row, undecided, counts):
    row.round("t" * (40 - undecided) + "u" * undecided)
    result = row.result()
    assert (result.true, result.false, result.undecided) == counts


def test_one_reading_needs_a_probe_or_a_second_reading(row):
    draw = row.round("t" * 35, readers="a", probed=34)
    assert row.held_out().verdict() == "UNADJUDICATED"
    row.read(draw[-1], "true", "a")
    assert row.verdict() == "UNADJUDICATED"
    row.read(draw[-1], "true", "b")
    assert row.verdict() == "PASS"


def test_an_unread_finding_cannot_be_left_out(row):
    row.round("t" * 40 + " ")
    assert row.held_out().verdict() == "UNADJUDICATED"


def test_a_disagreement_counts_as_false_until_one_more_reading(row):
    last = row.round("t" * 35, readers="a", probed=34)[-1]
    row.read(last, "false", "b")
    assert (row.verdict(), row.result().false) == ("UNADJUDICATED", 1)
    row.read(last, "true", "c")
    assert row.held_out().verdict() == "PASS"


def test_a_probe_that_refutes_is_final(row):
    first = row.round("t" * 35, readers="abc")[0]
    row.ledger.append(Attempt(first.key, "refuted", "red"))
    row.ledger.append(Attempt(first.key, "confirmed", "green"))
    assert (row.result().false, row.result().executed) == (1, 20)


@pytest.mark.parametrize(
    ("options", "reason"),
    [
        ({"repos": 7}, "under 8 repositories"),
        ({"probed": 19}, "under 20 labels are settled by a probe"),
        ({"kinds": dict.fromkeys(range(80, 85), "rare")}, "under 80% of rare are true"),
        ({"sizes": {"r1/3": 900}, "repos": 40}, "under 80% are true when weighted by repository"),
    ],
)
def test_each_further_condition_blocks_a_pass(row, options, reason):
    row.round("t" * 83 + "ff", **options)
    assert (row.held_out().verdict(), row.result().reason) == ("INSUFFICIENT", reason)


@pytest.mark.parametrize(
    ("cases", "planted", "caught"),
    [(Cases(3, 3, 4, 3), 100, 90), (Cases(3, 2, 4, 4), 100, 90), (WHOLE, 99, 99), (WHOLE, 100, 89)],
)
def test_a_missed_case_or_too_few_planted_defects_block_a_pass(row, cases, planted, caught):
    row.round("t" * 35)
    row.held_out().plant(planted, caught)
    assert row.result(cases).reason == "it is not validated both ways"


def test_the_held_out_check_comes_last(row):
    row.round("t" * 35)
    assert standing(row.ledger, WHOLE).is_ready_for_held_out
    assert row.verdict() == row.held_out("t" * 19).verdict() == "INSUFFICIENT"
    assert row.held_out("t").verdict() == "PASS"
    assert not standing(row.ledger, WHOLE).is_ready_for_held_out


def test_held_out_labels_stay_apart_unless_the_check_fails(row, tmp_path):
    row.round("t" * 85)
    passed = row.held_out("t" * 18 + "ff").result()
    assert (passed.verdict, passed.decided, passed.held_out.false) == ("PASS", 85, 2)
    other = Row(tmp_path / "other")
    other.round("t" * 85)
    failed = other.held_out("t" * 17 + "fff").result()
    assert (failed.verdict, failed.decided, failed.held_out.true) == ("INSUFFICIENT", 105, 0)
    assert other.held_out().verdict() == "PASS"


@pytest.mark.parametrize(("true", "verdict"), [(68, "INSUFFICIENT"), (69, "PASS")])
def test_retired_rounds_are_shown_and_raise_the_bar_from_the_third(row, true, verdict):
    for _ in range(2):
        row.round("tf" * 10)
        row.ledger.save_round(structs.replace(row.ledger.rounds()[-1], retired="mended"))
    row.round("t" * true)
    result = row.held_out().result()
    assert (result.verdict, result.decided) == (verdict, true)
    assert [(r.round, r.true, r.false) for r in result.retired] == [(1, 10, 10), (2, 10, 10)]


@settings(max_examples=50)
@given(st.lists(st.integers(0, 5), max_size=60), st.randoms(use_true_random=False))
def test_the_draw_ignores_input_order_and_takes_five_of_a_repository(homes, random):
    pointers = [pointer(f"a/{home}", number) for number, home in enumerate(homes)]
    drawn = rounds.draw(pointers, 1)
    assert rounds.draw(random.sample(pointers, len(pointers)), 1) == drawn
    for home in set(homes):
        assert sum(p.repository == f"a/{home}" for p in drawn) == min(5, homes.count(home))
