import pytest

IGNORE = "spirolo: ignore[vacuous-assertion] on purpose"
PYTHON = """{above_test}
@mark.slow{on_mark}
def test_a():{on_test}
    {above_check}
    assert (
        double(1) == 2, "x"
    ){on_check}
    assert (double(2) == 4, "x")

def test_b():
    assert (double(3) == 6, "x")
"""
JAVASCRIPT = """{above_test}

it("a", () => {{{on_test}
  {above_check}
  const unused = 1;
  expect(double(1));{on_check}

  expect(double(2));
}});
it("b", () => {{
  expect(double(3));
}});
"""
PLACES = dict.fromkeys(("above_test", "on_mark", "on_test", "above_check", "on_check"), "")


def report_of(sandbox, path, text):
    sandbox.write(path, text)
    report = sandbox.report("--rule", "vacuous-assertion", "--rule", "gate-truth")
    return [finding["line"] for finding in report["findings"]], report["notes"]


@pytest.mark.parametrize(
    ("place", "left"),
    [
        ("above_test", [11]),
        ("on_mark", [11]),
        ("on_test", [11]),
        ("above_check", [8, 11]),
        ("on_check", [8, 11]),
    ],
)
def test_a_comment_covers_the_statement_or_test_that_it_is_on_or_above(sandbox, place, left):
    text = PYTHON.format(**PLACES | {place: f"# {IGNORE}"})
    assert report_of(sandbox, "test_a.py", text) == (left, [])
    assert {item["reason"] for item in sandbox.report()["accepted"]} == {"on purpose"}


@pytest.mark.parametrize("form", ["// {}", "/* {} */", "//{}\r"])
@pytest.mark.parametrize(("place", "left"), [("on_test", [11]), ("on_check", [8, 11])])
def test_a_comment_in_javascript(sandbox, form, place, left):
    text = JAVASCRIPT.format(**PLACES | {place: " " + form.format(IGNORE.upper())})
    assert report_of(sandbox, "a.test.js", text) == (left, [])


@pytest.mark.parametrize("place", ["above_test", "above_check"])
def test_a_comment_does_not_reach_past_a_blank_line_or_a_statement(sandbox, place):
    left, (note,) = report_of(
        sandbox, "a.test.js", JAVASCRIPT.format(**PLACES | {place: f"// {IGNORE}"})
    )
    assert (left, "is unused" in note) == ([6, 8, 11], True)


@pytest.mark.parametrize(
    ("comment", "said"),
    [
        ("ignore[vacuous-assertion]", "has no reason"),
        ("ignore[vacuous-assertion] --  # noqa: F631", "has no reason"),
        ("ignore because", "names no rule"),
        ("ignore[dead-skip] because", "covers no finding of dead-skip"),
        ("ignore[vacous-assertion] because", "did you mean `vacuous-assertion`"),
    ],
)
def test_a_comment_that_covers_nothing_is_noted(sandbox, comment, said):
    text = PYTHON.format(**PLACES | {"on_test": f"  # spirolo: {comment}"})
    left, (note,) = report_of(sandbox, "test_a.py", text)
    assert left == [5, 8, 11]
    assert "test_a.py:3" in note
    assert said in note


def test_the_words_in_a_string_are_no_comment(sandbox):
    text = f'def test_a():\n    assert (double(1) == 2, "# {IGNORE}")\n'
    assert report_of(sandbox, "test_a.py", text) == ([2], [])


def test_a_comment_above_a_step_covers_that_step(sandbox):
    sandbox.write("test_a.py", sandbox.SOUND)
    step = "      - name: {}\n        run: pytest -k {} || true\n"
    job = "  {}:\n    runs-on: ubuntu-latest\n    steps:\n"
    text = (
        f"on: push\njobs:\n{job.format('one')}      # spirolo: ignore[gate-truth] agreed\n"
        f"{step.format('A', 'a')}{job.format('two')}{step.format('B', 'b')}"
    )
    assert report_of(sandbox, ".github/workflows/ci.yml", text) == ([13], [])
