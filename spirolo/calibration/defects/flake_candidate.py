"""Makes a sound test depend on order, time or chance, or leave state behind."""

from __future__ import annotations

import re
from collections.abc import Iterator

from spirolo.calibration.defects.checks import equalities
from spirolo.calibration.defects.planting import Injector, Injectors
from spirolo.calibration.defects.templates import template
from spirolo.calibration.editing.document import Document, Edit, Piece

_STRINGS = re.compile(r"""\[\s*(["'][^"'\n]*["'],\s*)+["'][^"'\n]*["'],?\s*\]""")
# In a file with these the plant would be under control, and so no defect.
_FAKES_TIME = r"freez|time_machine|FakeTimers|setSystemTime|Date, .now"
_KEEPS_ENVIRONMENT = (
    r"patch\.dict\(.?os\.environ|environ\.(clear|copy)|process\.env = |unstubAllEnvs"
)
_RESTORES = r"stopall|(restore|reset)AllMocks|unstubAllGlobals"
_WAITS_FOR_A_FILE = """const nodeFs = require("node:fs");
let got;
nodeFs.stat(".", () => { got = {a}; });
await new Promise((resolve) => setTimeout(resolve, 50));
EQUAL(got, {b})"""
_TWO_FILES = """import os
import pathlib
import tempfile
{check}
out_dir = pathlib.Path(tempfile.mkdtemp())
(out_dir / "a.txt").touch()
(out_dir / "b.txt").touch()
wanted = ["a.txt", "b.txt"]
"""
_TWO_FILES_IN_NODE = """{check}
const outDir = require("node:fs").mkdtempSync(require("node:os").tmpdir() + "/out");
const wanted = ["a.txt", "b.txt"];
wanted.forEach((name) => require("node:fs").writeFileSync(outDir + "/" + name, ""));
"""


def _planting(*texts: str, unless: str, is_leak: bool = False) -> Injector:
    """Python's `import` lines are kept where the file lacks them. `MOCKS` is `jest` or `vi`.

    `unless` is a pattern for the files that take no such plant.
    """

    def plant(document: Document, test: Piece) -> Iterator[Edit]:
        # Most JavaScript runners start the next file afresh.
        has_no_heir = is_leak and not document.is_python and test is document.tests[-1]
        if has_no_heir or re.search(unless, document.text):
            return
        for text in texts:
            if fitted := _fitted(text, document):
                yield from template(fitted)(document, test)

    return plant


def _fitted(text: str, document: Document) -> str | None:
    for name in re.findall(r"^import (\w+)$", text, re.MULTILINE):
        if f"\nimport {name}\n" in document.text:
            text = text.replace(f"import {name}\n", "")
        elif re.search(rf"import {name}\b|import .*, {name}\b", document.text):
            return None
    library = re.search(r"\b(jest|vi)\.\w+\(", document.text)
    if "MOCKS" in text:
        return text.replace("MOCKS", library[1]) if library else None
    return text


def _through_a_set(document: Document, test: Piece) -> Iterator[Edit]:
    for site in equalities(document, test):
        expected = document.source(site.expected)
        items = [document.source(item) for item in site.expected.children]
        if _STRINGS.fullmatch(expected) and len(set(items)) == len(items):
            yield site.actual.replaced(f"list(set({document.source(site.actual)}))")


def _sleeping(document: Document, test: Piece) -> Iterator[Edit]:
    if "async " in document.heading_of(test):
        yield from _planting(_WAITS_FOR_A_FILE, unless=_FAKES_TIME)(document, test)


INJECTORS: Injectors = {
    "python": {
        "set-order": _through_a_set,
        "directory-order": _planting(
            _TWO_FILES + "EQUAL(os.listdir(out_dir), wanted)",
            _TWO_FILES + "EQUAL([each.name for each in out_dir.iterdir()], wanted)",
            unless="fakefs|listdir",
        ),
        "clock-equality": _planting(
            "import time\nbegun = int(time.time())\n{check}\nEQUAL(begun, int(time.time()))",
            "import datetime\nbegun = datetime.datetime.now().replace(microsecond=0)\n{check}\n"
            "EQUAL(begun, datetime.datetime.now().replace(microsecond=0))",
            unless=_FAKES_TIME,
        ),
        "tight-bound": _planting(
            "import time\nbegun = time.time()\n{check}\nIS(time.time() - begun < 0.05)",
            "import time\nbegun = time.monotonic()\n{check}\ntook = time.monotonic() - begun\n"
            "IS(took <= 0.1)",
            unless=_FAKES_TIME,
        ),
        "unseeded-random": _planting(
            "import random\n{check}\ndrawn = random.randint(0, 20)\nIS(drawn > 0)",
            "import random\n{check}\nIS(random.choice('abcd') != random.choice('abcd'))",
            unless=r"seed\(",
        ),
        "fixed-sleep": _planting(
            "import threading\nimport time\ngot = []\n"
            "threading.Thread(target=lambda: got.append({a})).start()\n"
            "time.sleep(0.1)\nEQUAL(got[0], {b})",
            unless=r"patch.*(sleep|Thread)",
        ),
        "leaked-environment": _planting(
            'import os\nos.environ["FEATURE_MODE"] = "on"\n{check}', unless=_KEEPS_ENVIRONMENT
        ),
        "leaked-directory": _planting(
            "import os\nimport tempfile\nos.chdir(tempfile.mkdtemp())\n{check}",
            unless="chdir|pytester",
        ),
        "leaked-patch": _planting(
            'from unittest.mock import patch as patching\npatching("os.getlogin").start()\n{check}',
            "import socket\nimport unittest.mock\nsocket.getfqdn = unittest.mock.Mock()\n{check}",
            unless=_RESTORES,
        ),
        "leaked-clock": _planting(
            'import freezegun\nfreezegun.freeze_time("2020-01-01").start()\n{check}',
            'import freezegun\nfreezer = freezegun.freeze_time("2020-01-01")\nfreezer.start()\n'
            "{check}",
            unless=_FAKES_TIME,
        ),
    },
    "javascript": {
        "directory-order": _planting(
            _TWO_FILES_IN_NODE + 'const fg = require("fast-glob");\n'
            'const listed = fg.sync("*.txt", { cwd: outDir });\nEQUAL(listed, wanted)',
            unless=r"""mock\(["'](node:)?fs|memfs""",
        ),
        "clock-equality": _planting(
            "const begun = Date.now();\n{check}\nEQUAL(begun, Date.now())",
            "const begun = new Date().toISOString();\n{check}\n"
            "EQUAL(begun, new Date().toISOString())",
            unless=_FAKES_TIME,
        ),
        "tight-bound": _planting(
            "const begun = Date.now();\n{check}\nIS(Date.now() - begun < 50)",
            "const begun = performance.now();\n{check}\nconst took = performance.now() - begun;\n"
            "IS(took < 20)",
            unless=_FAKES_TIME,
        ),
        "unseeded-random": _planting(
            "{check}\nconst drawn = Math.floor(Math.random() * 20);\nIS(drawn > 0)",
            "{check}\nIS(Math.random() < 0.95)",
            unless=r"Math, .random|Math\.random =",
        ),
        "fixed-sleep": _sleeping,
        "leaked-environment": _planting(
            'process.env.FEATURE_MODE = "on";\n{check}', unless=_KEEPS_ENVIRONMENT, is_leak=True
        ),
        "leaked-directory": _planting(
            'process.chdir(require("node:os").tmpdir());\n{check}', unless="chdir", is_leak=True
        ),
        "leaked-patch": _planting(
            'MOCKS.spyOn(Math, "random").mockReturnValue(0.5);\n{check}',
            "globalThis.structuredClone = MOCKS.fn();\n{check}",
            unless=_RESTORES,
            is_leak=True,
        ),
        "leaked-clock": _planting(
            "MOCKS.useFakeTimers();\n{check}", unless=f"{_FAKES_TIME}|RealTimers", is_leak=True
        ),
    },
}
