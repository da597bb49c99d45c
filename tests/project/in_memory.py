"""Ways to look at a project that is held in a dict."""

import json
from textwrap import dedent

from spirolo.calibration.cases import MemorySource
from spirolo.engine.analyze import analyze
from spirolo.project.files import Files

PY_TEST = "def test_a():\n    assert run() == 1\n"
JS_TEST = 'it("a", () => { expect(run()).toBe(1); });\n'


def source(files):
    """A dict as a file's content stands for JSON."""
    texts = {p: json.dumps(c) if isinstance(c, dict) else dedent(c) for p, c in files.items()}
    return MemorySource({path: text.encode() for path, text in texts.items()})


def files_of(files):
    return Files(source(files))


def analyzed(files):
    analysis = analyze(source(files), jobs=1)
    assert analysis.crashes == []
    return analysis


def names(files):
    return [test.name for test in analyzed(files).all_tests()]


def runners(files):
    return {test.path: test.runner for test in analyzed(files).all_tests()}


def rules_broken(files):
    return [finding.rule for finding in analyzed(files).findings]
