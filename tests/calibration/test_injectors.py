"""Each injector plants its own kind in a small, sound project."""

import re
from random import Random

import pytest

from spirolo.calibration.cases import MemorySource
from spirolo.calibration.defects import injectors_of
from spirolo.calibration.defects.planting import InProject, planted
from spirolo.calibration.defects.sites import TEST_FILES
from spirolo.calibration.editing.document import open_document
from spirolo.engine.analyze import analyze
from spirolo.rules.catalog import RULES
from spirolo.trust import status

PLAIN = {
    "python": {
        "test_a.py": """
import pytest

@pytest.mark.parametrize('n', [(1), (2)])
def test_doubles(n):
    assert double(n) == 4
"""
    },
    "javascript": {
        "a.test.js": """import { waitFor } from '@testing-library/dom';
import { expect, test } from 'vitest';
test('a', async () => {
  expect(double(2)).toBe(4);
});
test.each([1, 2])('b', (n) => double(n));
"""
    },
}
PLAYWRIGHT = {"a.test.js": PLAIN["javascript"]["a.test.js"].replace("vitest", "@playwright/test")}
ONE_CHECK = {
    "python": {
        "test_a.py": """import pytest
import shop

def test_rounds_up_to_4():
    result = shop.ceiling(3.5)
    assert result == 4

def test_refuses_text():
    with pytest.raises(ValueError):
        shop.ceiling("a")
""",
    },
    "javascript": {
        "a.test.jsx": """import { render, screen, waitFor } from "@testing-library/react";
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
    },
}
INTEGRATION = {
    "python": {
        "tests/integration/test_a.py": (
            "import responses\nimport pytest\nfrom shop import names\n\n"
            "@responses.activate\ndef test_database_lists_names():\n"
            '    responses.get("https://shop.test/api/names")\n'
            '    assert names() == ["a", "b"]\n'
        ),
        "tests/test_b.py": (
            "@pytest.mark.asyncio\nasync def test_b():\n    assert await later() == 1\n"
        ),
        "pytest.ini": "[pytest]\nfilterwarnings =\n    error\n",
        "requirements.txt": "psycopg\n",
        "shop.py": 'import requests\ndef names():\n    requests.get("https://shop.test/api/names")\n',
    },
    "javascript": {
        "tests/integration/a.test.js": (
            'import { http } from "msw";\nimport { names } from "../../shop";\n'
            'test("reads the database", async () => {\n'
            '  server.use(http.get("/api/names", jest.fn()));\n  expect(names()).toBe(4);\n});\n'
            'test("b", () => expect(double(1)).toBe(2));\n'
        ),
        "tests/b.test.jsx": 'test("c", () => {\n  render(<Shop />);\n});\n',
        "package.json": '{"devDependencies": {"jest": "^29", "pg": "^8"}}',
        "shop.js": 'export const names = () => fetch("/api/names");\n',
    },
}
MOCKING = {
    "pyproject.toml": "[tool.pytest.ini_options]\n",
    "shop/__init__.py": "",
    "shop/rates.py": "def rate():\n    return 2\n",
    "shop/cart.py": "from shop.rates import rate\n\ndef total(n):\n    return n * rate()\n",
    "tests/test_cart.py": """import pytest
from unittest.mock import Mock, patch
from shop.cart import total

@pytest.fixture
def amount():
    return 1

def test_total(amount):
    log = Mock()
    assert total(amount) == 2
    with patch("shop.cart.rate") as fake:
        fake.return_value = 3
        log(total(amount))
    with patch("shop.cart.rate", return_value=1):
        assert total(2)
""",
    "package.json": '{"devDependencies": {"vitest": "3.2.0"}, "scripts": {"test": "vitest"}}',
    "src/rates.js": "export const rate = () => 2;\n",
    "src/cart.js": 'import { rate } from "./rates";\nexport const total = (n) => n * rate();\n',
    "src/cart.test.js": """import { expect, it, vi } from "vitest";
import { total } from "./cart";
vi.mock("./rates");

it("totals", () => {
  const log = vi.fn();
  const spy = vi.spyOn(console, "warn").mockImplementation(() => {});
  expect(total(1, log)).toBe(2);
  expect(total(2)).toBe(4);
});
""",
}
WORKFLOW = (
    "on: pull_request\njobs:\n  test:\n    runs-on: ubuntu-latest\n    steps:\n      - run: {}\n"
)
CI = ".github/workflows/ci.yml"
TEST = '  it("adds", () => {\n    expect(sum(1, 2)).toEqual(3);\n  });\n'
SPEC = f'describe("sum", () => {{\n{TEST}{TEST.replace("adds", "sums")}}});\n'
VITEST = {
    CI: WORKFLOW.format("npm test"),
    "package.json": '{"scripts": {"test": "vitest run"}, "devDependencies": {"vitest": "3"}}',
    "vitest.config.js": "export default {\n  test: {\n    globals: true,\n  },\n};\n",
    "src/sum.test.js": f'import {{ describe, expect, it }} from "vitest";\n{SPEC}',
}
MOCHA = {
    "package.json": """{"scripts": {"test": "mocha 'test/**/*.spec.js'"}}""",
    "test/unit/sum.spec.js": f'import {{ describe, it }} from "mocha";\n{SPEC}',
}
PYTEST = {
    "pytest.ini": "[pytest]\n",
    "tests/test_sum.py": "from shop import add\nimport pytest\n\n"
    "def test_adds():\n    assert add(1, 2) == 3\n\ndef test_zero():\n    assert add(0, 0) == 0\n",
}
UNITTEST = {
    CI: WORKFLOW.format("python -m unittest"),
    "tests/__init__.py": "",
    "tests/test_sum.py": "import unittest\nclass T(unittest.TestCase):\n"
    "    def test_adds(self):\n        self.assertEqual(add(1, 2), 3)\n",
}

USERS = [
    (PLAIN, ("vacuous-assertion", "dead-assertion", "dead-skip", "duplicate-test")),
    (ONE_CHECK, ("mock-echo", "absence-anchor", "weak-assertion", "generator-walk")),
    (INTEGRATION, ("fail-closed-setup", "flake-candidate", "handler-drift", "data-layer-mock")),
    (
        {"python": MOCKING, "javascript": MOCKING},
        ("unused-fixture", "redundant-test", "unused-mock", "stale-snapshot"),
    ),
    ({"python": PYTEST, "javascript": VITEST, "ci": VITEST}, ("gate-truth", "orphan-test")),
]
PROJECTS = {rule: by_language for by_language, rules in USERS for rule in rules}
# By kind and language, where the rule's project has no place for it.
OWN_PROJECTS = {
    ("unawaited-web-check", "javascript"): PLAYWRIGHT,
    ("turned-into-skip", "javascript"): PLAYWRIGHT,
    ("lax-markers", "python"): {p: t for p, t in INTEGRATION["python"].items() if "async" not in t},
    ("unquoted-globstar", "javascript"): MOCHA,
    ("nested", "javascript"): MOCHA,
    ("body-not-started", "python"): UNITTEST,
    ("not-a-test-case", "python"): UNITTEST,
    ("undiscovered-folder", "python"): UNITTEST,
}
# The planted user of that fixture is itself unused.
ALSO_FOUND = {"only-by-unused": ["never-requested"]}
KINDS = [
    (rule.id, language, kind)
    for rule in RULES.values()
    for language in rule.languages
    for kind in injectors_of(rule.id, language)
]


def project(files):
    return MemorySource({path: text.encode() for path, text in files.items() if text is not None})


def plantings(injector, files, language):
    if isinstance(injector, InProject):
        yield from injector.sites(project(files), Random(0))
        # The number of its files decides which of gate-truth's kinds a project takes.
        yield from injector.sites(project(files | {"LICENSE": ""}), Random(0))
        return
    for path in filter(re.compile(TEST_FILES[language]).search, files):
        document = open_document(path, files[path])
        for test in document.tests:
            yield from (planted(path, document, edit) for edit in injector(document, test))


@pytest.mark.parametrize(("rule", "language", "kind"), KINDS)
def test_each_injector_plants_its_kind(rule, language, kind):
    files = OWN_PROJECTS.get((kind, language)) or PROJECTS[rule][language]
    planting = next(plantings(injectors_of(rule, language)[kind], files, language))
    findings = analyze(project(files | planting.files), jobs=1).findings
    # In the plain projects, no other rule may speak either.
    is_plain = PROJECTS[rule] is PLAIN
    found, *others = (finding for finding in findings if is_plain or finding.rule == rule)
    assert (found.rule, found.kind, found.path) == (rule, kind, planting.path)
    assert planting.first_line <= found.span.line <= planting.last_line
    assert [other.kind for other in others] == ALSO_FOUND.get(kind, [])


def test_no_literal_is_planted_under_jasmine():
    test = 'it("rounds", () => {\n  expect(ceiling(3.5)).toEqual(4);\n});\n'
    sites = injectors_of("mock-echo", "javascript")["own-literal"].sites
    for runner, count in (("jest", 1), ("jasmine", 0)):
        files = {"a.spec.js": test, "package.json": f'{{"devDependencies": {{"{runner}": "5"}}}}'}
        assert len(list(sites(project(files), Random(0)))) == count


def test_every_kind_of_a_measured_rule_has_an_injector():
    for rule in (RULES[row.rule] for row in status.built_in().rows if row.injected.planted):
        planted = {kind for language in rule.languages for kind in injectors_of(rule.id, language)}
        assert planted == set(rule.kinds)
