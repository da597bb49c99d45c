import sys
from collections import Counter

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from spirolo.calibration.cases import Case, MemorySource
from spirolo.engine.analyze import analyze

STATEMENTS = ["assert f(1)", "assert f(1) == 2", "assert f(12)", "assert f((1, 2))"]
BODIES = st.lists(st.sampled_from(STATEMENTS), min_size=1, max_size=3)
PAIRS = {
    "test_many.py": (
        "def test_short_{0}():\n    x = f(0)\n    assert x == {0}\n"
        "def test_long_{0}():\n    x = f(0)\n    assert x == {0}\n    assert g(x)\n"
    ),
    "many.test.js": (
        "it('short {0}', () => {{ const x = f(0); expect(x).toBe({0}); }});\n"
        "it('long {0}', () => {{ const x = f(0); expect(x).toBe({0}); y = g(x); }});\n"
    ),
}


@settings(max_examples=40)
@given(st.lists(BODIES, min_size=1, unique_by=tuple))
def test_finds_what_comparing_every_pair_finds(bodies):
    code = ""
    for number, body in enumerate(bodies):
        is_prefix = any(len(other) > len(body) and other[: len(body)] == body for other in bodies)
        code += f"def test_case_{number}():{'  # want: prefix' * is_prefix}\n"
        code += "".join(f"    {statement}\n" for statement in body)
    case = Case("redundant-test", "python", "made", {"test_it.py": code})
    assert case.found() == case.wanted()


def calls_to_judge(path, pairs):
    code = "".join(PAIRS[path].format(number) for number in range(pairs))
    files = {path: code.encode(), "package.json": b'{"devDependencies": {"jest": "^29"}}'}
    events = Counter()
    sys.setprofile(lambda frame, event, arg: events.update([event]))
    try:
        findings = analyze(MemorySource(files), jobs=1).findings
    finally:
        sys.setprofile(None)
    assert sum(finding.rule == "redundant-test" for finding in findings) == pairs
    return events.total()


@pytest.mark.parametrize("path", PAIRS)
def test_work_grows_in_step_with_the_tests(path):
    calls_to_judge(path, 1)  # Imports and caches.
    assert calls_to_judge(path, 80) < 4.1 * calls_to_judge(path, 20)
