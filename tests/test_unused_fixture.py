import sys
from collections import Counter

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from spirolo.calibration.cases import MemorySource
from spirolo.engine.analyze import analyze
from spirolo.project.files import Files
from spirolo.project.fixture_sources import FixtureSources

SPARE = "import pytest\n@pytest.fixture\ndef spare_oven():\n    return 1\n"
PLAIN = "def test_it():\n    assert f()\n"


def source(files):
    return MemorySource({path: text.encode() for path, text in files.items()})


def judged(files):
    analysis = analyze(source(files), jobs=1)
    assert analysis.crashes == []
    found = [f for f in analysis.findings if f.rule == "unused-fixture"]
    return found, [u for u in analysis.undecided if u.rule == "unused-fixture" and u.test]


@pytest.mark.parametrize(
    ("files", "reason"),
    [
        ({"test_a.py": "def test_it(request):\n    request.getfixturevalue(f())\n"}, "computed"),
        ({"test_a.py": "def test_it(kiln):\n    assert kiln\n"}, "`kiln`, a fixture from outside"),
        ({"test_a.py": "from suite.tests import *\n" + PLAIN}, "`suite.tests`"),
        ({"test_a.py": "from lib import Base\nclass TestIt(Base):\n    pass\n"}, "a base of"),
        ({"test_a.py": PLAIN, "requirements.txt": "pytest-oven\n"}, "pytest-oven"),
        ({"test_a.py": PLAIN, "test_b.py": "# coding: nothing\nspare_oven"}, "could not be read"),
        ({}, "no test is known"),
    ],
)
def test_what_may_be_requested_is_undecided(files, reason):
    found, undecided = judged({"conftest.py": SPARE, **files})
    assert found == []
    assert [(u.test, reason in u.reason) for u in undecided] == [("spare_oven", True)]


@settings(max_examples=40)
@given(st.lists(st.sets(st.integers(0, 4)), min_size=6, max_size=6))
def test_reports_exactly_what_the_test_does_not_reach(requests):
    """Each fixture requests only earlier ones. The last entry is the test's."""
    edges = [sorted(n for n in wanted if n < own) for own, wanted in enumerate(requests)]
    *fixtures, test = [", ".join(f"f{number}" for number in wanted) for wanted in edges]
    conftest = "import pytest\n" + "".join(
        f"@pytest.fixture\ndef f{number}({parameters}):\n    return 1\n"
        for number, parameters in enumerate(fixtures)
    )
    reached = set(edges[-1])
    for number in reversed(range(5)):
        reached.update(edges[number] if number in reached else ())
    found, _ = judged({"conftest.py": conftest, "test_a.py": f"def test_it({test}):\n    g()\n"})
    assert {(f.span.line - 3) // 3 for f in found} == set(range(5)) - reached


NAMESAKES = {
    "in classes": (
        "class Test{0}:\n"
        "    @pytest.fixture\n    def oven(self):\n        return 1\n"
        "    @pytest.fixture\n    def bread(self, oven, request):\n"
        "        return request.getfixturevalue('oven')\n"
        "    def test_it(self):\n        assert f({0})\n"
    ),
    "redefined": "@pytest.fixture\ndef oven():\n    return {0}  # warm\n",
}


def calls_to_judge(piece, amount):
    code = "import pytest\n" + PLAIN + "".join(map(piece.format, range(amount)))
    events = Counter()
    sys.setprofile(lambda frame, event, arg: events.update([event]))
    try:
        found, _ = judged({"test_a.py": code})
    finally:
        sys.setprofile(None)
    assert len(found) == code.count("@pytest.fixture")
    return events.total()


@pytest.mark.parametrize("shape", NAMESAKES)
def test_work_grows_in_step_with_fixtures_of_one_name(shape):
    calls_to_judge(NAMESAKES[shape], 2)  # Imports and caches.
    assert calls_to_judge(NAMESAKES[shape], 80) < 4.1 * calls_to_judge(NAMESAKES[shape], 20)


@pytest.mark.parametrize(
    ("path", "text"),
    [
        ("pyproject.toml", '[project.entry-points.pytest11]\noven = "oven.plug"\n[a]\nb = "c"\n'),
        ("pyproject.toml", '[tool.poetry.plugins."pytest11"]\n"oven" = "oven.plug"\n'),
        ("setup.cfg", "[options.entry_points]\npytest11 =\n    oven = oven.plug\n"),
        ("setup.py", 'setup(entry_points={"pytest11": ["oven = oven.plug"]})\n'),
    ],
)
def test_reads_entry_points(path, text):
    entries = FixtureSources(Files(source({path: text}))).entry_points
    assert ("oven.plug", path) in entries
    assert ("c", path) not in entries


def test_reads_plugins_and_documents():
    files = {
        "requirements/dev.txt": "pytest_flask==1\npytest-base-url\n",
        "notes.txt": "pytest-django",
        "docs/a.rst": ">>> getfixture('kettle')\nA teapot is no fixture.\n",
    }
    sources = FixtureSources(Files(source(files)))
    assert sources.plugins == {"flask", "base-url"}
    assert sources.requested_in_documents("docs/") == {"getfixture", "kettle"}
    assert sources.requested_in_documents("tests/") == set()
