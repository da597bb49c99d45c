"""Each injector of the rules about unused code plants its own kind."""

from random import Random

import pytest

from spirolo.calibration.cases import MemorySource
from spirolo.calibration.defects import injectors_of
from spirolo.calibration.defects.planting import InProject, planted
from spirolo.calibration.defects.sites import sound_files
from spirolo.engine.analyze import analyze

PROJECT = {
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
KINDS = [
    (rule, language, kind)
    for rule in ("unused-fixture", "redundant-test", "unused-mock", "stale-snapshot")
    for language in ("python", "javascript")
    for kind in injectors_of(rule, language)
]


def project(changes):
    files = (PROJECT | changes).items()
    return MemorySource({path: text.encode() for path, text in files if text is not None})


@pytest.mark.parametrize(("rule", "language", "kind"), KINDS)
def test_the_plant_is_of_its_kind(tmp_path, rule, language, kind):
    injector = injectors_of(rule, language)[kind]
    if isinstance(injector, InProject):
        planting = next(injector.sites(project({}), Random(0)))
    else:
        path, document = next(sound_files(project({}), language, Random(0)))
        planting = planted(path, document, next(injector(document, document.tests[0])))
    analysis = analyze(
        project(planting.files),
        surveying={rule},
        cache_folder=tmp_path,
        jobs=1,
    )
    lines = range(planting.first_line, planting.last_line + 1)
    found = [f for f in analysis.findings if f.rule == rule and f.span.line in lines]
    assert [(finding.kind, finding.path) for finding in found] == [(kind, planting.path)]
