import shlex
import subprocess
import sys

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from in_memory import files_of

from spirolo.model.analysis import Related
from spirolo.model.commands import UNKNOWN, RunnerCall
from spirolo.project.project import Project

CASE = """
import unittest
class T(unittest.TestCase):
    def test_a(self): print("\\nRAN", __file__)
"""
TESTS = [
    "app/tests.py",
    "app/test_app.py",
    "build/test_built.py",
    "tests/b_test.py",
    "tests/check_c.py",
    "tests/loose/test_loose.py",
    "tests/test_top.py",
    "tests/unit/test_unit.py",
]
TREE = {
    **dict.fromkeys(TESTS, CASE),
    **dict.fromkeys(["app/__init__.py", "tests/__init__.py", "tests/unit/__init__.py"], ""),
}
MANAGE = "import sys\nexecute_from_command_line(sys.argv)\n"
STEP = Related("ci.yml", 7, "runs")


def project_of(extra):
    return Project(files_of({**TREE, **extra}).source)


def selection(command, extra=None, **more):
    runner, *arguments = shlex.split(command)
    call = RunnerCall(runner, tuple(arguments), hops=(STEP,), **more)
    return project_of(extra or {}).selections.of(call)


def ini(text):
    return {"pytest.ini": f"[pytest]\n{text}\n"}


@pytest.mark.parametrize(
    ("command", "extra", "folder"),
    [
        ("pytest", {}, ""),
        ("pytest tests/unit app/tests.py::T::test_a", {}, ""),
        ("pytest build", {}, ""),
        ("pytest -qk test_a --tb short tests", {}, ""),
        ("pytest --ignore tests/unit --ignore-glob=*_test.py", {}, ""),
        ("pytest --ignore=tests tests", {}, ""),
        ("pytest --deselect tests/unit --deselect tests/test_top.py", ini(""), ""),
        ("pytest --pyargs tests.unit", {}, ""),
        ("pytest", ini("testpaths = tests/unit app"), ""),
        ("pytest", ini("testpaths = tests/unit"), "tests/"),
        ("pytest", ini("testpaths = gone"), ""),
        ("pytest", ini("testpaths = **/unit tests/check_*.py"), ""),
        ("pytest", ini("norecursedirs = tests/lo* app"), ""),
        ("pytest", ini("addopts = --ignore=tests/loose tests"), ""),
        ("pytest -o addopts= -o python_files=tests.py", ini("addopts = tests"), ""),
        ("pytest -c other.cfg", {"other.cfg": "[tool:pytest]\npython_files = check_*"}, ""),
        ("pytest tests", {"tests/tox.ini": "[pytest]\npython_files = check_*"}, ""),
        ("pytest", {"tests/tox.ini": "[pytest]\npython_files = check_*"}, ""),
        ("pytest", {"pyproject.toml": "[tool.pytest.ini_options]\ntestpaths = ['app']"}, ""),
        (
            "pytest",
            {"conftest.py": "collect_ignore = ['app']\ncollect_ignore += ['tests/unit']"},
            "",
        ),
        ("pytest", {"tests/conftest.py": "collect_ignore_glob = ['*t_[lu]*']"}, ""),
        (
            "pytest",
            {
                "conftest.py": "collect_ignore = ['tests/unit']",
                "tests/conftest.py": "collect_ignore = []",
            },
            "",
        ),
        ("unittest", {}, ""),
        ("unittest -v", {}, "tests/"),
        ("unittest discover -s tests/loose", {}, ""),
        ("unittest discover tests *_test.py", {}, ""),
        ("unittest discover -s tests.unit -t .", {}, ""),
        ("unittest discover --pattern=check*", {}, ""),
        ("unittest tests.test_top.T.test_a tests/loose/test_loose.py", {}, ""),
        ("unittest tests", {}, ""),
    ],
)
def test_agrees_with_the_runner(command, extra, folder, tmp_path):
    for path, text in {**TREE, **extra}.items():
        (tmp_path / path).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / path).write_text(text)
    words = [*shlex.split(command), *(["-s"] if command.startswith("pytest") else [])]
    output = subprocess.run(
        [sys.executable, "-m", *words],
        cwd=tmp_path / folder,
        env={"PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1"},
        capture_output=True,
        text=True,
    ).stdout
    chosen = selection(command, extra, folder=folder)
    assert {path: chosen.selects(path) for path in TESTS} == {
        path: f"RAN {tmp_path / path}" in output for path in TESTS
    }


@pytest.mark.parametrize(
    ("command", "extra"),
    [
        (f"pytest app {UNKNOWN}", {}),
        (f"pytest tests/{UNKNOWN}", {}),
        (f"pytest --ignore={UNKNOWN}", {}),
        (f"pytest -c {UNKNOWN}", {}),
        ("pytest --plugin-option app", {}),
        ("pytest copied", {}),
        ("pytest @arguments.txt", {}),
        ("pytest", {"pytest.toml": "[pytest"}),
        ("pytest", {"conftest.py": "collect_ignore = []\nif old: collect_ignore.append('tests')"}),
        ("pytest", {"conftest.py": "collect_ignore = slow_files()"}),
        ("pytest", {"conftest.py": "collect_ignore = ['tests']\ncollect_ignore.clear()"}),
        ("pytest", {"conftest.py": "def pytest_ignore_collect(collection_path): ..."}),
        ("pytest -p steer", {"steer.py": "def pytest_ignore_collect(collection_path): ..."}),
        ("pytest app", {"conftest.py": "def pytest_configure(config): config.args.append(x)"}),
        ("unittest", {"tests/__init__.py": "def load_tests(loader, tests, pattern): ..."}),
        ("unittest tests", {"tests/__init__.py": "from .test_top import *"}),
        ("unittest app.all", {"app/all.py": "def load_tests(l, *_): return l.discover('.')"}),
        (f"unittest discover -p {UNKNOWN}", {}),
        ("django app", {"site/settings.py": "TEST_RUNNER = 'site.Runner'"}),
        ("django app --testrunner site.Runner", {}),
    ],
)
def test_what_is_computed_is_unknown(command, extra):
    assert selection(command, extra).selects("tests/test_top.py") is None


@pytest.mark.parametrize("runner", ["pytest", "unittest", "django"])
def test_an_unknown_launcher_may_select_anything(runner):
    chosen = selection(runner, {"run.py": "main()"}, launcher="run.py")
    assert chosen.selects("tests/test_top.py") is None


@pytest.mark.parametrize("arguments", ["", "  # loud\n    verbosity=2,  # louder\n"])
def test_a_script_that_calls_unittest_main_runs_itself(arguments):
    extra = {"tests/check_c.py": CASE + f"unittest.main({arguments})"}
    chosen = selection("unittest", extra, launcher="tests/check_c.py")
    assert [path for path in TESTS if chosen.selects(path) is not False] == ["tests/check_c.py"]


@pytest.mark.parametrize(
    ("arguments", "expected"),
    [
        ("", ["app/tests.py", "app/test_app.py", "tests/test_top.py", "tests/unit/test_unit.py"]),
        ("-v 2 --parallel 4 tests.unit", ["tests/unit/test_unit.py"]),
        ("tests/loose app.tests.T --parallel", ["app/tests.py", "tests/loose/test_loose.py"]),
        ("--pattern *_test.py --noinput", ["tests/b_test.py"]),
    ],
)
def test_django_labels(arguments, expected):
    chosen = selection(f"django {arguments}", {"manage.py": MANAGE}, launcher="manage.py")
    assert [path for path in TESTS if chosen.selects(path) is not False] == expected


@pytest.mark.parametrize(
    ("script", "answer"),
    [
        ("execute_from_command_line(  # as given\n    sys.argv,  # all\n)", False),
        ("# Django reads argv.\nexecute_from_command_line(sys.argv)", False),
        ("sys.argv.append('tests')\nexecute_from_command_line(sys.argv)", None),
    ],
)
def test_a_comment_does_not_hide_a_plain_manage_py(script, answer):
    chosen = selection("django app", {"manage.py": script}, launcher="manage.py")
    assert chosen.selects("tests/test_top.py") is answer


def test_a_comment_does_not_hide_the_settings_that_manage_py_names():
    script = 'setdefault("DJANGO_SETTINGS_MODULE",  # local\n    "site.base")\n' + MANAGE
    extra = {"manage.py": script, "site/base.py": "TEST_RUNNER = 'site.Runner'"}
    assert selection("django app", extra, launcher="manage.py").selects("tests/test_top.py") is None


def test_options_from_the_environment():
    chosen = selection("pytest", environment={"PYTEST_ADDOPTS": "--ignore tests"})
    assert [path for path in TESTS if chosen.selects(path)] == ["app/test_app.py"]


@pytest.mark.parametrize(
    ("command", "extra", "place"),
    [
        ("pytest app", {}, ("ci.yml", 7)),
        ("pytest", ini("xfail_strict = 1\ntestpaths = app"), ("pytest.ini", 3)),
        ("pytest", ini("addopts =\n  --ignore tests"), ("pytest.ini", 2)),
        ("pytest", {"conftest.py": "collect_ignore = [\n'tests']"}, ("conftest.py", 2)),
    ],
)
def test_the_cause_is_placed(command, extra, place):
    cause = selection(command, extra).cause("tests/test_top.py")
    assert (cause.path, cause.line) == place


def test_one_plain_call_for_each_configuration():
    extra = {**ini(""), "tox.ini": "[pytest]", "app/tox.ini": "[pytest]", "web/manage.py": MANAGE}
    calls = project_of(extra).selections.by_config
    assert [(call.runner, call.folder) for call in calls] == [
        ("pytest", "app/"),
        ("pytest", ""),
        ("django", "web/"),
    ]


WORDS = ["", "-", "--", "-c", "-o", "-p", "-s", "=", ".", "..", "/", "'", "a..b", "::", UNKNOWN]


@settings(max_examples=150)
@given(
    st.sampled_from(["pytest", "unittest", "django"]),
    st.lists(st.sampled_from([*WORDS, "tests", "discover", "--pyargs", "--ignore", "--rootdir"])),
)
def test_only_a_file_that_is_left_out_has_a_cause(runner, words):
    chosen = selection(shlex.join([runner, *words]), ini("testpaths = t*"))
    assert all(chosen.selects(path) is False for path in TESTS if chosen.cause(path))
