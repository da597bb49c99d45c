"""Make the test fail: the run stays green. Its siblings, treated alike, turn it red."""

from __future__ import annotations

import re

from spirolo.calibration.editing.document import CannotEditError, Edit, Piece
from spirolo.calibration.probes.bench import Bench, Verdict

_SIBLINGS = 3
_IS_MARKED = re.compile(r"skip|xfail|fixme|^x|todo|fail", re.IGNORECASE)


def probe(bench: Bench) -> Verdict:
    document = bench.document
    marked = _marked_tests(bench)
    unmarked = (
        t for t in document.tests if t not in marked and not _IS_MARKED.search(_marks(bench, t))
    )
    siblings = sorted(unmarked, key=lambda test: abs(test.start - bench.start))[:_SIBLINGS]
    failing = [edit for test in marked for edit in _failing(bench, test)]
    failing_siblings = [edit for test in siblings for edit in bench.failing_first(test)]
    if bench.pointer.kind == "focus":
        if not siblings:
            raise CannotEditError("the focused test has no sibling in its file")
        return bench.stays_green([failing_siblings], failing, [*marked, *siblings])
    probes = [failing]
    if bench.pointer.kind == "lax-xfail":
        mark = document.source(bench.piece)
        if re.search(r"\braises\s*=", mark if "xfail(" in mark else document.text):
            probes = []  # The mark forgives only the errors that it names.
        # A strict mark forgives a failure too, but not a pass.
        bodies = map(document.body_of, marked)
        probes.append([edit for body in bodies for edit in document.at_start(body, "return")])
    # With no sibling, the control shows at least that the command loads the file.
    control = failing_siblings or bench.failing_on_load()
    return bench.stays_green(probes, control, [*marked, *siblings])


def _marks(bench: Bench, test: Piece) -> str:
    return bench.document.text[test.start : bench.document.title_of(test).start]


def _marked_tests(bench: Bench) -> list[Piece]:
    """The test that the mark is on, or all those of the nearest suite around it."""
    for piece in bench.piece.outward():
        if tests := piece.every("test"):
            return tests
    raise CannotEditError("the probe found no test")


def _failing(bench: Bench, test: Piece) -> list[Edit]:
    """A skip that is a call in the body has to come first."""
    body = bench.document.body_of(test)
    after = (
        [s for s in body.children if s.start > bench.start] if body in bench.piece.outward() else []
    )
    return bench.document.before(after[0], bench.failure) if after else bench.failing_first(test)
