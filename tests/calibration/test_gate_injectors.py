"""Each injector of gate-truth and orphan-test plants its own kind."""

from random import Random

import pytest

from spirolo.calibration.defects import injectors_of
from spirolo.calibration.defects.planting import InProject, planted
from spirolo.calibration.defects.sites import sound_files
from spirolo.engine.analyze import analyze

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
PROJECTS = {
    "python": PYTEST,
    "unquoted-globstar": MOCHA,
    "javascript nested": MOCHA,
    **dict.fromkeys(("body-not-started", "not-a-test-case", "undiscovered-folder"), UNITTEST),
}
ROWS = [("gate-truth", "ci"), ("orphan-test", "python"), ("orphan-test", "javascript")]


class Project:
    identity = "shop"

    def __init__(self, files):
        self.files = files

    def paths(self):
        return list(self.files)

    def read(self, path):
        return self.files[path].encode()


@pytest.mark.parametrize(
    ("rule", "language", "kind"), [(*row, kind) for row in ROWS for kind in injectors_of(*row)]
)
def test_the_plant_is_of_its_kind(tmp_path, rule, language, kind):
    files = (
        PROJECTS.get(f"{language} {kind}") or PROJECTS.get(kind) or PROJECTS.get(language, VITEST)
    )
    injector = injectors_of(rule, language)[kind]
    if isinstance(injector, InProject):
        # The number of its files decides which kinds a project takes.
        projects = (Project(files), Project({**files, "LICENSE": ""}))
        planting = next(p for project in projects for p in injector.sites(project, Random(0)))
    else:
        path, document = next(sound_files(Project(files), language, Random(0)))
        planting = planted(path, document, next(injector(document, document.tests[-1])))
    analysis = analyze(
        Project(files | planting.files), surveying={rule}, cache_folder=tmp_path, jobs=1
    )
    lines = range(planting.first_line, planting.last_line + 1)
    found = [f for f in analysis.findings if f.rule == rule and f.span.line in lines]
    assert [(finding.kind, finding.path) for finding in found] == [(kind, planting.path)]
