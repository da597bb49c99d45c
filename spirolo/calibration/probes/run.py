"""Probes one finding in a prepared checkout."""

from __future__ import annotations

import tempfile
from importlib import import_module
from importlib.util import find_spec
from pathlib import Path

from spirolo.calibration.editing.document import CannotEditError
from spirolo.calibration.entries import Pointer
from spirolo.calibration.probes.bench import Bench, UnsettledError, Verdict


def has_probe(rule: str) -> bool:
    return find_spec(_module_of(rule)) is not None


def probe(
    rule: str, pointer: Pointer, checkout: Path, command: str, seconds: float
) -> tuple[Verdict, str]:
    """The verdict, and the output of the last run. In the command, `{file}` is the test file."""
    with tempfile.TemporaryDirectory(prefix="spirolo-") as scratch:
        bench = Bench(pointer, checkout, command, seconds, Path(scratch))
        try:
            verdict = import_module(_module_of(rule)).probe(bench)
        except UnsettledError as error:
            verdict = error.verdict
        except (CannotEditError, UnicodeDecodeError) as error:
            verdict = Verdict("inconclusive", str(error))
    return verdict, bench.last_output


def _module_of(rule: str) -> str:
    """A rule's probe is the function `probe` of the module that is named after it."""
    return f"{__package__}.{rule.replace('-', '_')}"
