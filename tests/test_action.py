"""Runs the action's checking step as GitHub's runner does."""

import os
import subprocess
import sys
from pathlib import Path

import pytest
import yaml

ROOT = Path(__file__).parents[1]
ACTION = yaml.safe_load((ROOT / "action.yml").read_text())


def run_step(sandbox, **given):
    step = ACTION["runs"]["steps"][-1]
    inputs = {name: spec["default"] for name, spec in ACTION["inputs"].items()} | given
    named = {key: inputs[text.split()[1].partition(".")[2]] for key, text in step["env"].items()}
    program = f'#!/bin/sh\nexec "{sys.executable}" -m spirolo "$@"\n'
    sandbox.write("../spirolo/bin/spirolo", program).chmod(0o755)
    summary = sandbox.write("../summary.md", "")
    runner = {"RUNNER_TEMP": str(sandbox.root.parent), "GITHUB_STEP_SUMMARY": str(summary)}
    command = ["bash", "--noprofile", "--norc", "-eo", "pipefail", "-c", step["run"]]
    done = subprocess.run(command, env=os.environ | named | runner, capture_output=True, text=True)
    return done.returncode, done.stdout, summary.read_text()


@pytest.fixture
def project(sandbox):
    sandbox.configure(rules={"vacuous-assertion": "error"})
    sandbox.write("my tests/test_a.py", sandbox.VACUOUS)
    sandbox.write("other/test_b.py", sandbox.SOUND)
    sandbox.commit()
    return sandbox


def test_it_annotates_sums_up_and_fails(project):
    status, log, summary = run_step(project, paths="my tests\nother\n")
    assert (status, log[:39]) == (1, "::error file=my tests/test_a.py,line=2,")
    assert "### vacuous-assertion, python: 1 finding" in summary


@pytest.mark.parametrize(
    ("given", "status"), [({"advisory": "true"}, 0), ({"since": "HEAD"}, 0), ({"since": "$(a)"}, 2)]
)
def test_its_inputs_reach_the_command_as_text(project, given, status):
    assert run_step(project, **given)[0] == status
