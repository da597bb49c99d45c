"""What a case gives the rules besides its source.

The file `history` stands for git: each line has a number of changes and a path. Coverage reports
have their usual names. Recorded runs are JUnit reports named `runs/LABEL/CODE/NAME.xml`.
"""

from __future__ import annotations

import re
import sqlite3
from contextlib import closing

from spirolo.engine.runs import junit
from spirolo.engine.runs.store import Report, Store
from spirolo.engine.runs.tally import tally
from spirolo.model.given import Given
from spirolo.model.health import Churn, Coverage
from spirolo.project.coverage_formats import parse

_COVERAGE = ("coverage.xml", "lcov.info")
_RUN = re.compile(r"runs/([^/]+)/([^/]+)/([^/]+\.xml)")


def added_to(given: Given, files: dict[str, str]) -> Given:
    return _with_runs(_with_history(given, files), files)


def _with_history(given: Given, files: dict[str, str]) -> Given:
    if "history" not in files:
        return given
    rows = (line.split() for line in files["history"].splitlines())
    changes = {path: int(amount) for amount, path in rows}
    reports = tuple(parse(p, text.encode()) for p, text in files.items() if p.endswith(_COVERAGE))
    return given._replace(
        churn=lambda: Churn(changes, sum(changes.values())),
        coverage=lambda: Coverage(reports) if reports else None,
    )


def _with_runs(given: Given, files: dict[str, str]) -> Given:
    matches = [match for path in files if (match := _RUN.fullmatch(path))]
    if not matches:
        return given
    with closing(sqlite3.connect(":memory:")) as database:
        store = Store(database)
        store.create()
        for match in matches:
            label, code, name = match.groups()
            store.add([Report(match[0], name, junit.read(files[match[0]].encode()))], label, code)
        observed = tally(store, ".spirolo/runs")
    return given._replace(observed=lambda: observed)
