"""Ways to look at a single file."""

from textwrap import dedent

from spirolo.calibration.cases import MemorySource
from spirolo.engine.analyze import analyze
from spirolo.languages.javascript.file import JavaScriptFile
from spirolo.languages.python.file import PythonFile
from spirolo.model.records import ScanOptions

PY, JS, TS = "test_a.py", "a.test.js", "a.test.ts"


def _raw(code):
    return code if isinstance(code, bytes) else dedent(code).encode()


def analyzed(path, code):
    return analyze(MemorySource({path: _raw(code)}), jobs=1)


def parsed(path, code):
    options = ScanOptions(is_test_file=True, test_functions=("test",))
    if path.endswith(".py"):
        return PythonFile(_raw(code), options)
    return JavaScriptFile(_raw(code), path, options)


def form(path, code):
    file = parsed(path, code)
    assert not file.root.has_error
    return file.normal_form(file.root)


def names(analysis):
    return [test.name for test in analysis.all_tests()]


def found(analysis):
    return [(finding.rule, finding.span.line) for finding in analysis.findings]
