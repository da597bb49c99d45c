"""The injectors of the rules about weak checks each plant their kind in a sound test."""

from random import Random
from types import SimpleNamespace

import pytest

from spirolo.calibration.defects import injectors_of
from spirolo.calibration.defects.planting import InProject
from spirolo.calibration.editing.document import open_document
from spirolo.rules.catalog import RULES

SOUND = {
    "python": (
        "test_a.py",
        """import pytest
import shop

def test_rounds_up_to_4():
    result = shop.ceiling(3.5)
    assert result == 4

def test_refuses_text():
    with pytest.raises(ValueError):
        shop.ceiling("a")
""",
    ),
    "javascript": (
        "a.test.jsx",
        """import { render, screen, waitFor } from "@testing-library/react";
import { expect, test, vi } from "vitest";
import * as shop from "./shop";

vi.mock("./log");
test("rounds up to 4", () => {
  expect(shop.ceiling(3.5)).toEqual(4);
});
test("throws a TypeError for text", () => {
  expect(() => shop.ceiling("a")).toThrow(TypeError);
});
test("shows the price", async () => {
  render(<shop.Tag />);
  await waitFor(() => screen.getByText("4"));
});
""",
    ),
}


def tree(files):
    return SimpleNamespace(paths=lambda: list(files), read=lambda path: files[path].encode())


def test_no_literal_is_planted_under_jasmine():
    test = 'it("rounds", () => {\n  expect(ceiling(3.5)).toEqual(4);\n});\n'
    sites = injectors_of("mock-echo", "javascript")["own-literal"].sites
    for runner, count in (("jest", 1), ("jasmine", 0)):
        files = {"a.spec.js": test, "package.json": f'{{"devDependencies": {{"{runner}": "5"}}}}'}
        assert len(list(sites(tree(files), Random(0)))) == count


@pytest.mark.parametrize(
    ("rule", "language", "kind"),
    [
        (rule, language, kind)
        for rule in ("mock-echo", "absence-anchor", "weak-assertion", "generator-walk")
        for language in RULES[rule].languages
        for kind in RULES[rule].kinds
    ],
)
def test_each_injector_plants_its_kind(sandbox, rule, language, kind):
    path, text = SOUND[language]
    document = open_document(path, text)
    plant = injectors_of(rule, language)[kind]
    if isinstance(plant, InProject):
        sandbox.write(path, next(plant.sites(tree({path: text}), Random(0))).files[path])
    else:
        edits = [edit for test in document.tests for edit in plant(document, test)]
        sandbox.write(path, document.edited(edits[:1]))
    findings = sandbox.report("--all")["findings"]
    assert [found["kind"] for found in findings if found["rule"] == rule] == [kind]
