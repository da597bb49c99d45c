"""Puts a sound test where no runner takes it.

A planted file comes with its sound neighbour, unchanged, so that the two are judged together.
"""

from __future__ import annotations

import posixpath
import re
import textwrap
from collections.abc import Callable, Iterator
from random import Random

from spirolo.calibration.defects.checks import equalities
from spirolo.calibration.defects.planting import Injector, Injectors, InProject, Planting, Tree
from spirolo.calibration.defects.sites import package_json, sound_files, text_of
from spirolo.calibration.editing.document import Document, Edit, Piece

_Rewrite = Callable[[Document, Piece], str | None]
_RUNNER_SETTINGS = re.compile(
    r"\.github/workflows/|(pyproject\.toml|setup\.cfg|(tox|pytest)\.ini|Makefile|noxfile\.py)$"
)


def _rewritten(rewrite: _Rewrite) -> Injector:
    """For tests that make a check. `rewrite` gives the new code, indented as in the file."""

    def plant(document: Document, test: Piece) -> Iterator[Edit]:
        if any(equalities(document, test)) and (code := rewrite(document, test)):
            yield test.replaced(code)

    return plant


def _around(form: str, document: Document, test: Piece) -> str:
    """`TEST` in the form becomes the test, as deep as it stands there."""
    indent = document.indent_at(test.start)
    inner = re.search(r"(?m)^( *)TEST", form)
    code = textwrap.indent(indent + document.source(test), inner[1] if inner else "").lstrip()
    return form.replace("\n", f"\n{indent}").replace("TEST", code)


def _is_plain(document: Document, test: Piece) -> bool:
    """A Python test that has no decorator, and is not async."""
    return re.match(r"def test_\w+\(", document.source(test)) is not None


def _is_function(document: Document, test: Piece) -> bool:
    return test.parent is document.root and _is_plain(document, test)


def _shadowed(document: Document, test: Piece) -> str | None:
    """A copy that was edited, and not renamed."""
    code = document.source(test)
    return (
        f"{code}\n\n{document.indent_at(test.start)}{code}" if _is_plain(document, test) else None
    )


def _indented(document: Document, test: Piece) -> str | None:
    """One level too deep, and so in the test before it."""
    siblings = test.parent.children if test.parent else []
    before = siblings[max(siblings.index(test) - 1, 0)]
    if before is test or before.role != "test" or not _is_plain(document, test):
        return None
    depth = document.indent_at(document.body_of(before).children[0].start)
    step = depth.removeprefix(document.indent_at(test.start))
    return step + document.source(test).replace("\n", f"\n{step}")


def _function_in(form: str) -> Injector:
    return _rewritten(lambda d, test: _around(form, d, test) if _is_function(d, test) else None)


def _method_of_a_class_with_init(document: Document, test: Piece) -> str | None:
    if not _is_function(document, test):
        return None
    form = "class TestWithState:\n    def __init__(self):\n        self.seen = []\n\n    TEST"
    return re.sub(r"(def test_\w+\()", r"\1self, ", _around(form, document, test), count=1)


def _made_async(document: Document, test: Piece) -> str | None:
    owner = test.parent and test.parent.parent
    is_plain_case = owner and re.match(
        r"class \w+\((unittest\.)?TestCase\)", document.source(owner)
    )
    is_unittests = re.search(
        r"(?m)^(import unittest$|from unittest import .*TestCase)", document.text
    )
    is_site = is_plain_case and is_unittests and _is_plain(document, test)
    return f"async {document.source(test)}" if is_site else None


def _misspelt(document: Document, test: Piece) -> str | None:
    has_sibling = test.parent and sum(child.role == "test" for child in test.parent.children) > 1
    is_site = has_sibling and _is_plain(document, test)
    return document.source(test).replace("def test_", "def tets_", 1) if is_site else None


def _with_rows(form: str) -> Injector:
    def rewrite(document: Document, test: Piece) -> str | None:
        if "\nimport pytest\n" not in document.text or not _is_function(document, test):
            return None
        return form + document.source(test).replace("(", "(variant, ", 1)

    return _rewritten(rewrite)


def _declared(form: str, where: str = "") -> Injector:
    def rewrite(document: Document, test: Piece) -> str | None:
        has_suites = "describe(" in document.text or "describe(" not in form
        is_site = has_suites and test.children[0].role == "name" and re.search(where, document.text)
        name = document.source(test.children[0])
        return _around(form.replace("NAME", name), document, test) if is_site else None

    return _rewritten(rewrite)


def _unfinished(document: Document, test: Piece) -> str | None:
    if test.children[0].role != "name" or not re.search(r"vitest|\bjest\.", document.text):
        return None
    return document.source(test).replace("(", ".each([1, 2], ", 1)


def _moved(language: str, rename: Callable[[str], str]) -> InProject:
    """A new file of tests, beside a sound one, under a name that no runner looks for."""

    def plantings(tree: Tree, random: Random) -> Iterator[Planting]:
        for path, document in sound_files(tree, language, random):
            if any(any(equalities(document, test)) for test in document.tests):
                new = posixpath.join(posixpath.dirname(path), rename(posixpath.basename(path)))
                yield Planting(
                    {new: document.text, path: document.text}, new, 1, document.text.count("\n") + 1
                )
                return

    return InProject(plantings, is_local=True)


def _with_unittest_alone(added: Callable[[str], tuple[str, str]]) -> InProject:
    """A new file in a project that discovers its tests with unittest or Django."""

    def plantings(tree: Tree, random: Random) -> Iterator[Planting]:
        paths = sorted(tree.paths())
        settings = "\n".join(text_of(tree, p) for p in paths if _RUNNER_SETTINGS.match(p))
        if "pytest" in settings or not re.search(r"-m unittest|manage\.py test", settings):
            return
        for sound, document in sound_files(tree, "python", random):
            if f"{posixpath.dirname(sound)}/__init__.py" in paths:
                path, text = added(posixpath.dirname(sound))
                yield Planting({path: text, sound: document.text}, path, 1, text.count("\n"))
                return

    return InProject(plantings, is_local=True)


def _below_the_glob(tree: Tree, random: Random) -> Iterator[Planting]:
    """The script's glob loses its quotes, and a new file lies deeper than the shell looks."""
    text = package_json(tree)
    for found in re.finditer(r"""(?:mocha|--test) [^"]*?(\\"|')((\w+)/\*\*/\*([\w.]+))\1""", text):
        edited = text.replace(f"{found[1]}{found[2]}{found[1]}", found[2])
        for path, document in sound_files(tree, "javascript", random):
            if re.fullmatch(rf"{found[3]}/[^/]+/[^/]+{re.escape(found[4])}", path):
                new = f"{posixpath.dirname(path)}/rounding/totals{found[4]}"
                files = {path: document.text, new: document.text, "package.json": edited}
                yield Planting(files, new, 1, document.text.count("\n") + 1)
                return


_FUNCTION = "def test_total():\n    assert sum([1, 2]) == 3\n"
_CASE = (
    "import unittest\n\n\nclass TotalTests(unittest.TestCase):\n"
    "    def test_total(self):\n        self.assertEqual(sum([1, 2]), 3)\n"
)

INJECTORS: Injectors = {
    "python": {
        "shadowed": _rewritten(_shadowed),
        "nested": _rewritten(_indented),
        "stranded": _function_in('if __name__ == "__main__":\n    TEST'),
        "class-with-init": _rewritten(_method_of_a_class_with_init),
        "body-not-started": _rewritten(_made_async),
        "missing-prefix": _rewritten(_misspelt),
        "empty-rows": _with_rows(
            "VARIANTS = []\n\n\ndef setup_module():\n    VARIANTS.append(1)\n\n\n"
            '@pytest.mark.parametrize("variant", VARIANTS)\n'
        ),
        "spent-iterator": _with_rows(
            "VARIANTS = (n * 2 for n in range(3))\n\n\n"
            '@pytest.mark.parametrize("variant", VARIANTS)\n'
            "def test_variant_is_even(variant):\n    assert variant % 2 == 0\n\n\n"
            '@pytest.mark.parametrize("variant", VARIANTS)\n'
        ),
        "not-a-test-case": _with_unittest_alone(lambda at: (f"{at}/test_totals.py", _FUNCTION)),
        "undiscovered-folder": _with_unittest_alone(lambda at: (f"{at}/sums/test_sum.py", _CASE)),
        "unselected-file": _moved("python", lambda name: f"{name[5:-3]}_more_tests.py"),
    },
    "javascript": {
        "nested": _declared('NAME("as a group", () => {\n  TEST;\n})', r"[\"'](chai|mocha)[\"']"),
        "stranded": _declared("function declareEdgeCases() {\n  TEST;\n}"),
        "unfinished-declaration": _rewritten(_unfinished),
        "empty-rows": _declared(
            'describe("variants", () => {\n  const variants = [];\n'
            "  beforeEach(() => {\n    variants.push(1);\n  });\n"
            "  variants.forEach(() => {\n    TEST;\n  });\n})"
        ),
        "unselected-file": _moved(
            "javascript", lambda name: re.sub(r"\.(test|spec)\.", r".more.\1s.", name)
        ),
        "unquoted-globstar": InProject(_below_the_glob, is_local=True),
    },
}
