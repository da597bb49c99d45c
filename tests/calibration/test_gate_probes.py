"""The probe of gate-truth confirms a true finding and refutes a false one, with real shells."""

import json
import textwrap

import pytest
from probing import needs_namespaces

from spirolo.calibration.entries import Pointer
from spirolo.calibration.probes.run import probe

pytestmark = needs_namespaces

WORKFLOW = ".github/workflows/ci.yml"
HEAD = "on: push\njobs:\n  test:\n    runs-on: ubuntu-latest\n    steps:\n      - run: |\n"


def verdict_of(folder, kind, script, files=None, place=(WORKFLOW, 7), command="auto"):
    workflow = HEAD + textwrap.indent(script, " " * 10) + "\n"
    for path, text in {WORKFLOW: workflow, **(files or {})}.items():
        (folder / path).parent.mkdir(parents=True, exist_ok=True)
        (folder / path).write_text(text)
    pointer = Pointer("acme/shop", "0" * 40, "id", kind, *place, 1, place[1], 2)
    return probe("gate-truth", pointer, folder, command, 120)[0]


def package(script):
    return {"package.json": json.dumps({"scripts": {"test": script}}, indent=1)}


@pytest.mark.parametrize(
    ("kind", "true", "false"),
    [
        ("ignored-failure", "uv run pytest || true", "uv run pytest || pytest --lf"),
        ("piped", "pytest | tee /tmp/log", "set -o pipefail; pytest | tee /tmp/log"),
        ("overwritten-status", "npx jest a && echo ok\nnpx jest b", "npx jest a\njest b || true"),
        ("background", "pytest &\nwait", "pytest &\nwait $!"),
    ],
)
def test_a_failure_in_the_step(tmp_path, kind, true, false):
    assert verdict_of(tmp_path, kind, true).outcome == "confirmed"
    assert verdict_of(tmp_path, kind, false).outcome == "refuted"


@pytest.mark.parametrize(
    ("kind", "script", "line", "true", "false"),
    [
        ("overwritten-status", "npm test", 3, package("jest; tsc"), package("jest && tsc")),
        (
            "ignored-failure",
            "make test",
            2,
            {"Makefile": "test:\n\t-pytest\n"},
            {"Makefile": "test:\n\tpytest\n"},
        ),
        (
            "runner-script",
            "python run.py",
            2,
            {"run.py": "import pytest\npytest.main([])\n"},
            {"run.py": "import pytest\nraise SystemExit(pytest.main([]))\n"},
        ),
    ],
)
def test_a_failure_in_a_script(tmp_path, kind, script, line, true, false):
    place = (*true, line)
    assert verdict_of(tmp_path, kind, script, true, place).outcome == "confirmed"
    assert verdict_of(tmp_path, kind, script, false, place).outcome == "refuted"


@pytest.mark.parametrize(
    ("script", "wanted"),
    [
        ("npm test", "confirmed"),
        ("npm test -- --coverage", "refuted"),
        ("npm test\njust coverage", "inconclusive"),
        ('npm test\nif [ -n "$(git tag)" ]; then\n  npx jest --coverage\nfi', "inconclusive"),
    ],
)
def test_a_threshold(tmp_path, script, wanted):
    files = {**package("jest"), "jest.config.js": "exports.coverageThreshold = {};"}
    found = verdict_of(tmp_path, "unapplied-threshold", script, files, ("jest.config.js", 1))
    assert found.outcome == wanted


@pytest.mark.parametrize(
    ("script", "wanted"), [("pytest shop", "confirmed"), ("cd api\npytest", "refuted")]
)
def test_a_suite(tmp_path, script, wanted):
    files = dict.fromkeys(("api/pytest.ini", "api/test_api.py", "shop/test_shop.py"), "")
    found = verdict_of(tmp_path, "unrun-suite", script, files, ("api/pytest.ini", 1))
    assert found.outcome == wanted


def test_a_step_cannot_write_outside_its_checkout(tmp_path):
    kept = tmp_path / "kept"
    kept.write_text("as it was")
    script = f"pytest || true\nrm -f {kept} || true\ntest ! -w /usr"
    assert verdict_of(tmp_path / "checkout", "ignored-failure", script).outcome == "confirmed"
    assert kept.read_text() == "as it was"
