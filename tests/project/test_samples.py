import pytest
from in_memory import JS_TEST, PY_TEST, analyzed

CASE = "import unittest\nclass Cart(unittest.TestCase):\n    def test_a(self): ...\n"


def samples(files):
    return [sample.path for sample in analyzed(files).samples]


@pytest.mark.parametrize(
    ("path", "is_sample"),
    [
        ("test/fixtures/a.test.js", True),
        ("src/__fixtures__/a.test.js", True),
        ("test/hooks.fixture.js", True),
        ("tests/testdata/test_a.py", True),
        ("{{name}}/tests/test_a.py", True),
        ("vendor/six/test_a.py", True),
        ("test/artifacts/jest/a.test.js", True),
        ("tests/artifacts/test_a.py", False),
        ("tests/test_fixtures.py", False),
        ("src/vendor/a.test.js", False),
        ("src/vendor/__tests__/a.js", False),
        ("src/templates/a.test.js", False),
    ],
)
def test_what_a_path_says(path, is_sample):
    files = {path: PY_TEST if path.endswith(".py") else JS_TEST}
    assert samples(files) == ([path] if is_sample else [])


def test_a_template_of_a_project_is_a_sample_and_need_not_be_valid():
    files = {"templates/app/pyproject.toml": "{% pytest %}", "templates/app/test_a.py": PY_TEST}
    assert samples(files) == ["templates/app/test_a.py"]
    assert analyzed(files).unread == []


@pytest.mark.parametrize(
    ("folder", "other", "is_sample"),
    [
        ("tests/system/hello/", "pyproject.toml", True),
        ("tests/system/hello/", "README.md", False),
        ("tests/hello/", "pyproject.toml", False),
        ("packages/group/hello/", "pyproject.toml", False),
    ],
)
def test_a_project_inside_the_tests_of_another(folder, other, is_sample):
    path = f"{folder}tests/test_a.py"
    files = {other: "", f"{folder}pyproject.toml": "", path: PY_TEST}
    assert samples(files) == ([path] if is_sample else [])


def test_a_generated_file_is_a_sample():
    assert samples({"test_a.py": "# @generated\n" + PY_TEST}) == ["test_a.py"]


def test_input_to_the_projects_own_runner():
    driver = """
        def test_discovery():
            assert DiscoverRunner().build_suite(["runner_apps.simple", "shop.unit"])
            assert DiscoverRunner().build_suite(["inner.test_failing.Cart.test_a"])
    """
    fed = [
        "tests/inner/test_failing.py",
        "tests/runner_apps/other/tests.py",
        "tests/runner_apps/simple/tests.py",
    ]
    real = ["tests/inner/test_real.py", "tests/shop/unit/test_cart.py"]
    assert samples({"tests/runner/test_a.py": driver, **dict.fromkeys(fed + real, CASE)}) == fed


@pytest.mark.parametrize(
    "script",
    [
        'import unittest\nunittest.TestLoader().loadTestsFromName("unit.test_a")\n',
        PY_TEST + 'SEE = "unit/test_a.py"\npytest.main([__file__])\n',
    ],
)
def test_a_script_that_runs_real_tests_makes_no_samples(script):
    assert samples({"test_all.py": script, "unit/test_a.py": CASE}) == []
