"""The probes of duplicate-test and dead-skip, where noise could give the wrong verdict."""

import pytest
from probing import PYTEST, PYTHON_HEAD, needs_node, outcome

pytestmark = needs_node

HEAD = f"import os, time, uuid\nimport pytest\n{PYTHON_HEAD}"
SIBLING = "def test_c():\n    assert Table(1).sort()\n"
SAME_BODIES = {
    "a name that both pass on": "double('test_b')",
    "a temporary folder": "double(str(tmp_path)) and double(tmp_path.name)",
    "values that vary": "double(f'{uuid.uuid4()} {time.time()} {object()}')",
}
TABLES = {
    "other quotes on one line": ("'n'", "['x', \"a\", «'a'»]", '"a"'),
    "rows across lines": ("'n, m'", "[\n(\n1,\n2,\n),\n(3, 4),\n«(\n1,\n2,\n)»,\n]", "(\n1,"),
}


@pytest.mark.parametrize("check", SAME_BODIES.values(), ids=SAME_BODIES)
def test_a_true_copy_is_confirmed(tmp_path, check):
    rest = f"(tmp_path):\n    assert {check}\n"
    marked = f"{HEAD}def test_a{rest}def «test_b»{rest}{SIBLING}"
    found, log = outcome(
        tmp_path, "duplicate-test", "same-body", "test_shop.py", marked, PYTEST, "test_a"
    )
    assert found == "confirmed", log


def test_other_lines_refute_though_the_checkout_is_a_temporary_folder(tmp_path):
    (tmp_path / "modes.py").write_text(
        "import os\ndef mode():\n    if 'test_a' in os.environ['PYTEST_CURRENT_TEST']:\n"
        "        return 1\n    return 2\n"
    )
    rest = "():\n    assert mode()\n"
    marked = f"{HEAD}from modes import mode\ndef test_a{rest}def «test_b»{rest}{SIBLING}"
    found, log = outcome(
        tmp_path, "duplicate-test", "same-body", "test_shop.py", marked, PYTEST, "test_a"
    )
    assert found == "refuted", log


@pytest.mark.parametrize(("names", "rows", "first"), TABLES.values(), ids=TABLES)
def test_a_row_is_compared_with_the_one_that_it_repeats(tmp_path, names, rows, first):
    test = f"def test_a({names[1:-1]}):\n    assert double(n)\n"
    marked = f"{HEAD}@pytest.mark.parametrize({names}, {rows})\n{test}"
    found, log = outcome(
        tmp_path, "duplicate-test", "repeated-row", "test_shop.py", marked, PYTEST, first
    )
    assert found == "confirmed", log


@pytest.mark.parametrize(("strict", "wanted"), [("", "confirmed"), (", strict=True", "refuted")])
def test_an_xfail_that_names_its_error(tmp_path, strict, wanted):
    mark = f"@«pytest.mark.xfail(raises=ValueError{strict})»\n"
    marked = f"{HEAD}{mark}def test_a():\n    refuse(1)\n{SIBLING}"
    found, log = outcome(tmp_path, "dead-skip", "lax-xfail", "test_shop.py", marked, PYTEST)
    assert found == wanted, log
