"""The work for a file grows with its size, and not with the square of it."""

import sys

import pytest

JS = "import { it, expect, vi } from 'vitest'\nimport { f, api } from './src'\n"
PY = "import pytest, time\nfrom src import f\n"
ONE_JS, ONE_PY = f"{JS}it('a', () => {{\n", f"{PY}def test_a():\n"
# The file's opening, what it repeats with a number for `@`, and its end.
SHAPES = {
    "spies": (JS, "it('@', () => { vi.spyOn(api, 'm').mockReturnValue(@); f() })\n", ""),
    "leaks in skipped tests": (JS, "it.skip('@', () => { process.env.A = '@'; f() })\n", ""),
    "dropped promises": (ONE_JS, "expect(f(@)).resolves.toBe(1)\n", "})\n"),
    "guards": (ONE_PY, "    a@ = f(@)\n    assert a@ is not None\n", ""),
    "dropped comparisons": (ONE_PY, "    f(@) == 1\n    assert f(0)\n", ""),
    "markers": (ONE_PY, "    f(@)\n    assert True\n", ""),
    "handlers": (
        ONE_PY,
        "    try:\n        assert f(@)\n    except Exception:\n        pass\n",
        "",
    ),
}


def calls_for(sandbox, shape, amount):
    """Calls are counted, since a time would depend on the machine's load."""
    opening, piece, end = SHAPES[shape]
    pieces = "".join(piece.replace("@", str(number)) for number in range(amount))
    sandbox.write("a.test.js" if opening.startswith(JS) else "test_a.py", opening + pieces + end)
    calls = 0

    def count(*_):
        nonlocal calls
        calls += 1

    sys.setprofile(count)
    try:
        result = sandbox.run("check", "--all", "--no-cache", "--jobs", "1", "--format", "sarif")
    finally:
        sys.setprofile(None)
    assert result.stdout.startswith("{")
    return calls


@pytest.mark.parametrize("shape", SHAPES)
def test_each_further_hundred_costs_the_same(sandbox, shape):
    sandbox.write("package.json", '{"devDependencies": {"vitest": "^2.0.0"}}')
    sandbox.write("src.js", "export const api = {}\nexport async function f() {}\n")
    sandbox.write("src.py", "def f(a):\n    return a\n")
    calls_for(sandbox, shape, 3)  # Modules are imported on first use.
    small, middle, large = (calls_for(sandbox, shape, amount) for amount in (100, 200, 300))
    assert 0 < large - middle < 1.1 * (middle - small)
