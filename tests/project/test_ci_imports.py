"""The model of CI imports only the readers that a project needs."""

import json
import subprocess
import sys

from tracing import workflow

PROGRAM = """
import json, sys
from spirolo.calibration.cases import MemorySource
from spirolo.project.project import Project

files = {path: text.encode() for path, text in json.loads(sys.argv[1]).items()}
Project(MemorySource(files)).launches.opaque_in_ci
print(*(name.removeprefix("spirolo.project.") for name in sys.modules))
"""


def imported(files):
    words = [sys.executable, "-c", PROGRAM, json.dumps(files)]
    return set(subprocess.run(words, capture_output=True, text=True, check=True).stdout.split())


def test_a_project_without_ci_imports_no_reader():
    modules = imported({"test_a.py": ""})
    assert modules & {"launches", "yaml", "shell", "commands", "ci.github"} == {"launches"}


def test_only_the_tools_in_use_are_imported():
    modules = imported(workflow("make") | {"Makefile": "a:\n\tpytest"})
    assert modules & {"commands.make", "commands.tox", "ci.gitlab"} == {"commands.make"}
