import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from spirolo.calibration.cases import MemorySource
from spirolo.engine.analyze import analyze

RULE = "mock-echo"
PYTHON = """from unittest.mock import Mock
from shop import convert

def test_order():
    find = Mock(return_value={value})
    found = {call}
    assert found{path} == 7
"""
JAVASCRIPT = """const {{ convert }} = require("./shop");

test("order", () => {{
  const find = jest.fn().mockReturnValue({value});
  const found = {call};
  expect(found{path}).toBe(7);
}});
"""
TEMPLATES = {"test_shop.py": PYTHON, "shop.test.js": JAVASCRIPT}
KEYS = st.lists(st.one_of(st.integers(0, 2), st.sampled_from(["id", "lines", "a b"])), max_size=4)


def analyzed(path, code):
    files = {path: code.encode(), "package.json": b'{"devDependencies": {"jest": "^29"}}'}
    return analyze(MemorySource(files), jobs=1)


def kinds(path, keys, call):
    value = 7
    for key in reversed(keys):
        value = {key: value} if isinstance(key, str) else [*[0] * key, value]
    reading = "".join(f"[{json.dumps(key)}]" for key in keys)
    code = TEMPLATES[path].format(value=json.dumps(value), call=call, path=reading)
    return [finding.kind for finding in analyzed(path, code).findings if finding.rule == RULE]


@pytest.mark.parametrize("path", TEMPLATES)
@settings(max_examples=15)
@given(keys=KEYS)
def test_a_value_is_an_echo_at_any_depth_until_the_project_has_had_it(path, keys):
    assert kinds(path, keys, "find()") == ["called-mock"]
    assert kinds(path, keys, "convert(find())") == []
    assert kinds(path, keys, "convert(find)") == []


@pytest.mark.parametrize(
    ("body", "reason"),
    [
        ("bank.pay.mockReturnValue(1); expect(bank.pay()).toBe(1);", "made in another file"),
        (
            "const pay = jest.fn(); bank.pay = pay; bank.pay(); expect(pay).toHaveBeenCalled();",
            "a setter may stand between",
        ),
    ],
)
def test_a_mock_that_may_hide_project_code_is_undecided(body, reason):
    code = f'const bank = require("./bank");\ntest("pays", () => {{ {body} }});'
    analysis = analyzed("bank.test.js", code)
    assert [finding for finding in analysis.findings if finding.rule == RULE] == []
    (undecided,) = (case for case in analysis.undecided if case.rule == RULE)
    assert reason in undecided.reason
