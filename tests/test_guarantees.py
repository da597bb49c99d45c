"""A test that the guarantees name must exist. `conftest.py` fails one that is skipped."""

import re
import subprocess
import sys
from pathlib import Path

import pyjson5

from spirolo.rules.catalog import RULES

ROOT = Path(__file__).parents[1]
PAGE = (ROOT / "docs/guarantees.md").read_text(encoding="utf-8")
NAMED = re.compile(r"`(tests/[\w/]+\.py::\w+)`")


def test_every_row_names_a_test():
    rows = [line for line in PAGE.splitlines() if re.match(r"\| (?!Promise )", line)]
    assert len(rows) > 30
    assert [row for row in rows if not NAMED.search(row)] == []


def test_every_named_test_is_collected():
    named = set(NAMED.findall(PAGE))
    files = sorted({name.partition("::")[0] for name in named})
    command = [sys.executable, "-m", "pytest", "--collect-only", "-q", *files]
    listed = subprocess.run(command, cwd=ROOT, capture_output=True, text=True).stdout
    assert named - {line.partition("[")[0] for line in listed.splitlines()} == set()


def test_a_named_test_that_is_skipped_fails(sandbox):
    sandbox.write("docs/guarantees.md", "| It holds | `tests/test_a.py::test_off` |\n")
    sandbox.write("tests/conftest.py", (ROOT / "tests/conftest.py").read_bytes())
    sandbox.write("tests/test_a.py", sandbox.SKIPPED)
    sandbox.write("tests/test_b.py", sandbox.SKIPPED)
    done = sandbox.process("-q", "--rootdir=.", program=("-m", "pytest"))
    assert (done.returncode, b"1 skipped, 1 error" in done.stdout) == (1, True)


def test_this_project_is_gated_by_every_rule_that_may_gate():
    config = pyjson5.decode((ROOT / ".spirolorc.jsonc").read_text())
    own = {rule.id: "warn" for rule in RULES.values() if rule.own_severity == "warn"}
    assert config["rules"] == own
    assert re.search(r"^spirolo check\b[^|]*$", (ROOT / ".ci/run").read_text(), re.MULTILINE)
