from itertools import combinations

import pytest
from one_file import JS, PY, TS, form


@pytest.mark.parametrize(
    ("path", "one", "other"),
    [
        (PY, "f(a, b)", "f(\n    a,  # first\n    b,\n)"),
        (PY, "x = a + b", "x = \\\n  a+b;"),
        (PY, "a(); b()", "a()\n\nb()"),
        (PY, "x = 'a'", 'x = u"""a"""'),
        (PY, r"x = 'it\'s'", 'x = "it\'s"'),
        (PY, "x = f'{a}!'", 'x = F"{a}!"'),
        (PY, "x = a + (b * c)", "x = (a + b * c)"),
        (PY, "x = 1, 2", "x = (1, 2,)"),
        (PY, "a[1, 2]", "a[1, 2,]"),
        (PY, 'def f():\n    """Why."""\n    g()', "def f():\n\tg()"),
        (PY, '"""Why."""\nclass A:\n    "Why."\n    b = 1', "class A:\n    b = 1"),
        (JS, "f(a, b);", "f(\n  a, // first\n  /* second */ b,\n)"),
        (JS, "x = 'a'", "x = `a`;;"),
        (JS, r"x = 'it\'s'", 'x = "it\'s"'),
        (JS, "f(a => a)", "f((a) => (a))"),
        (JS, "x = [1, { a: 2 }]", "x = [1, { a: 2, },]"),
        (JS, "x = <p>a b</p>", "x = (\n<p>\n  a\n  b\n</p>\n)"),
        (TS, "let x: { a: 1; b: 2 }", "let x: { a: 1, b: 2, }"),
    ],
)
def test_layout_is_ignored(path, one, other):
    assert form(path, one) == form(path, other)


@pytest.mark.parametrize(
    ("path", "one", "other"),
    [
        (PY, "x = (a + b) * c", "x = a + b * c"),
        (PY, "x = (1,)", "x = (1)"),
        (PY, "a[1,]", "a[1]"),
        (PY, "f((a, b))", "f(a, b)"),
        (PY, "assert (a, b)", "assert a, b"),
        (PY, "x = 'a b'", "x = 'a  b'"),
        (PY, "x = b'a'", "x = 'a'"),
        (PY, r"x = r'\n'", r"x = '\n'"),
        (PY, "x = '# a'", "x = '# b'"),
        (PY, "f'{a()}'", "f'{b()}'"),
        (PY, "if a:\n    b()\n    c()", "if a:\n    b()\nc()"),
        (JS, "x = (a + b) * c", "x = a + b * c"),
        (JS, "x = [, a]", "x = [a]"),
        (JS, "const [, a] = b", "const [a] = b"),
        (JS, "f((a, b))", "f(a, b)"),
        (JS, "x = `${a}`", "x = '${a}'"),
        (JS, "a?.b", "a.b"),
        (JS, "x = <p> a</p>", "x = <p>a</p>"),
    ],
)
def test_meaning_is_kept(path, one, other):
    assert form(path, one) != form(path, other)


@pytest.mark.parametrize(
    ("path", "values"),
    [(PY, ["0", "0.0", "False", "None", "'0'"]), (JS, ["0", "0.0", "false", "0n", "'0'"])],
)
def test_equal_values_of_different_spelling_differ(path, values):
    for one, other in combinations(values, 2):
        assert form(path, f"x = {one}") != form(path, f"x = {other}")
