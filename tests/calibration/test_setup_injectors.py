"""Each injector of these rules plants its kind in a small, sound project."""

from random import Random

import pytest

from spirolo.calibration.defects import injectors_of
from spirolo.calibration.defects.planting import InProject
from spirolo.calibration.editing.document import open_document

RULES = ("fail-closed-setup", "flake-candidate", "handler-drift", "data-layer-mock")
SOUND = {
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


class Texts(dict):
    def paths(self):
        return list(self)

    def read(self, path):
        return self[path].encode()


def changes(injector, files):
    if isinstance(injector, InProject):
        return next(injector.sites(Texts(files), Random(0))).files
    path, text = next(iter(files.items()))
    document = open_document(path, text.replace("@responses.activate\n", ""))
    return {path: document.edited([next(injector(document, document.tests[0]))])}


@pytest.mark.parametrize(
    ("rule", "language", "kind"),
    [(r, language, k) for r in RULES for language in SOUND for k in injectors_of(r, language)],
)
def test_each_injector_plants_its_kind(sandbox, rule, language, kind):
    files = SOUND[language]
    if kind == "lax-markers":
        files = {path: text for path, text in files.items() if "async" not in text}
    for path, text in (files | changes(injectors_of(rule, language)[kind], files)).items():
        sandbox.write(path, text)
    findings = sandbox.report("--all")["findings"]
    assert [finding["kind"] for finding in findings if finding["rule"] == rule] == [kind]
