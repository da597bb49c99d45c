import operator

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from spirolo.calibration.cases import MemorySource, files_in
from spirolo.engine.analyze import analyze

RULE = "flake-candidate"
RELATIONS = {"==": operator.eq, "!=": operator.ne, "<": operator.lt, ">=": operator.ge}
LEAKS = """-- a.test.js --
it("expires", () => {
  jest.useFakeTimers();
  expect(expired()).toBe(false);
});
it("adds", () => {
  expect(add(1, 1)).toBe(2);
});
"""


def judged(project):
    files = {path: text.encode() for path, text in files_in(project).items()}
    analysis = analyze(MemorySource(files), jobs=1)
    assert not analysis.crashes
    findings = [finding for finding in analysis.findings if finding.rule == RULE]
    return findings, [case.reason for case in analysis.undecided if case.rule == RULE]


@pytest.mark.parametrize(("runner", "reach"), [("jest", "file"), ("mocha", "process")])
def test_message_says_how_far_the_runner_lets_a_leak_reach(runner, reach):
    [finding], _ = judged(f'-- package.json --\n{{"scripts": {{"test": "{runner}"}}}}\n{LEAKS}')
    assert finding.message.endswith(f"later tests in this {reach} inherit it")
    assert [(place.line, place.label) for place in finding.related] == [(5, "this test runs next")]


def test_computed_set_up_file_leaves_a_leak_undecided():
    config = "-- jest.config.js --\nmodule.exports = { setupFilesAfterEnv: [findSetUp()] };\n"
    manifest = '-- package.json --\n{"scripts": {"test": "jest"}}\n'
    reason = "the runner's settings or set-up files are not known"
    assert judged(manifest + config + LEAKS) == ([], [reason])


def test_sleep_for_work_that_cannot_be_found_is_undecided():
    project = """-- jobs.py --
queue = make_queue()
-- test_it.py --
import time
from jobs import queue

def test_it():
    seen = []
    queue.put(seen)
    time.sleep(1)
    assert seen == [1]
"""
    assert judged(project) == ([], ["cannot tell what the sleep waits for"])


@settings(max_examples=40)
@given(st.integers(0, 5), st.integers(0, 5), st.sampled_from(list(RELATIONS)), st.integers(0, 11))
def test_draw_is_reported_exactly_when_its_values_disagree(low, width, relation, bound):
    check = f"assert random.randint({low}, {low + width}) {relation} {bound}"
    findings, _ = judged(f"-- test_it.py --\nimport random\n\ndef test_it():\n    {check}\n")
    results = {RELATIONS[relation](value, bound) for value in range(low, low + width + 1)}
    assert len(findings) == len(results) - 1
