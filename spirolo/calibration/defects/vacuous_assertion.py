"""Turns a sound check into one that cannot fail."""

from __future__ import annotations

from spirolo.calibration.defects.planting import Injectors
from spirolo.calibration.defects.templates import template

_SPY = "from unittest.mock import Mock\nspy = Mock()\nspy({a})\n"
INJECTORS: Injectors = {
    "python": {
        "constant-condition": template('IS(({a} == {b}, "differs"))'),
        "literal-operand": template('IS({a} == {b} or "another")'),
        "tautology": template("IS(len({a}) >= 0)"),
        "self-comparison": template("outcome = {a}\nEQUAL(outcome, outcome)"),
        "sort-result": template("EQUAL(list({a}).sort(), list({b}).sort())"),
        "expected-as-message": template("IS({a}, {b})", number=True),
        "dropped-comparison": template("{a} == {b}"),
        "returned-verdict": template("return {a} == {b}", last=True),
        "misspelt-mock-check": template(_SPY + "spy.was_called_with({b})"),
        "raises-not-entered": template("import pytest\npytest.raises(ValueError)\n{a}"),
        "uncalled-check": template(_SPY + "spy.assert_called_once"),
        "settled-by-type": template("async def agrees():\n    return {a} == {b}\nIS(agrees())"),
    },
    "javascript": {
        "constant-condition": template("IS(() => {a} === {b})"),
        "literal-operand": template('IS({a} === {b} || "another")'),
        "tautology": template("IS({a}.length >= 0)"),
        "self-comparison": template("const outcome1 = {a};\nEQUAL(outcome1, outcome1)"),
        "sort-result": template("const items1 = {a};\nEQUAL(items1, items1.sort())"),
        "expected-as-message": template('require("assert").ok({a}, {b});', number=True),
        "dropped-comparison": template(";{a} === {b};"),
        "returned-verdict": template("return {a} === {b};", last=True, where="vitest"),
        "no-matcher": template("expect({a} === {b});", where="expect("),
        "uncalled-check": template("expect({a}).toBeTruthy;", where=".toBe("),
        "settled-by-type": template("IS([{a}].filter((item) => item === {b}))"),
        "wait-returns-boolean": template(
            "return waitFor(() => {a} === {b});",
            last=True,
            where="waitFor } from '@testing-library",
        ),
    },
}
