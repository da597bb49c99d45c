"""How URLs with unknown parts compare."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from spirolo.rules.weak_tests.handler_drift.urls import ANY, ONE, parse

SEGMENTS = st.lists(st.text("abv12", min_size=1, max_size=3), min_size=1, max_size=5)


@pytest.mark.parametrize(
    ("left", "right", "may_equal"),
    [
        ("https://A.test:8/x/?q=1", "http://a.test/x", True),
        ("/x", "https://a.test/x", True),
        ("/x", "https://a.test/api/x", False),
        (f"{ANY}/x", "https://a.test/api/x", True),
        (f"/x/{ONE}", "/x/7/y", False),
        (f"/x/{ANY}", "/x/7/y", True),
        (f"/x{ANY}", "/x", True),
        ("https://a.test/x", "https://b.test/x", False),
    ],
)
def test_urls_may_be_equal(left, right, may_equal):
    assert parse(left).may_equal(parse(right)) is may_equal
    assert parse(right).may_equal(parse(left)) is may_equal


@given(SEGMENTS, st.integers(0, 30), st.integers(0, 30))
def test_forgetting_a_part_of_the_path_never_loses_a_match(segments, start, length):
    path = "/".join(segments)
    blurred = path[:start] + ANY + path[start + length :]
    assert parse(f"https://a.test/{blurred}").may_equal(parse(f"https://a.test/{path}"))
