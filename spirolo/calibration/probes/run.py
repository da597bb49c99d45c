"""Probes one finding in a prepared checkout."""

from __future__ import annotations

import shlex
import tempfile
from collections.abc import Callable
from pathlib import Path

from spirolo.calibration.editing.document import CannotEditError, open_document
from spirolo.calibration.ledger import Pointer
from spirolo.calibration.probes import (
    dead_assertion,
    dead_skip,
    duplicate_test,
    sandbox,
    vacuous_assertion,
)
from spirolo.calibration.probes.bench import Bench, UnsettledError, Verdict

PROBES: dict[str, Callable[[Bench], Verdict]] = {
    "vacuous-assertion": vacuous_assertion.probe,
    "dead-assertion": dead_assertion.probe,
    "dead-skip": dead_skip.probe,
    "duplicate-test": duplicate_test.probe,
}


def probe(
    rule: str, pointer: Pointer, checkout: Path, command: str, seconds: float
) -> tuple[Verdict, str]:
    """The verdict, and the output of the last run. In the command, `{file}` is the test file."""
    command = command.replace("{file}", shlex.quote(pointer.path))
    outputs = [""]

    def execute(text: str) -> sandbox.Result:
        result = sandbox.run(checkout, command, pointer.path, text, seconds)
        outputs.append(result.output)
        return result

    try:
        text = (checkout / pointer.path).read_text(encoding="utf-8-sig")
        with tempfile.TemporaryDirectory(prefix="spirolo-") as scratch:
            bench = Bench(open_document(pointer.path, text), pointer, execute, Path(scratch))
            verdict = PROBES[rule](bench)
    except UnsettledError as error:
        verdict = error.verdict
    except (CannotEditError, UnicodeDecodeError) as error:
        verdict = Verdict("inconclusive", str(error))
    return verdict, outputs[-1]
