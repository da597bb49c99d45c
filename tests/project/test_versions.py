import pytest
from in_memory import files_of, rules_broken

from spirolo.project.versions import oldest


@pytest.mark.parametrize(
    ("name", "content", "version"),
    [
        ("pyproject.toml", 'requires-python = ">=3.10"', (3, 10)),
        ("pyproject.toml", 'requires-python = "< 4, != 3.1.*, >= 3.9.2"', (3, 9, 2)),
        ("pyproject.toml", 'requires-python = "~=3.12.0"', (3, 12, 0)),
        ("pyproject.toml", 'python = "^3.11"', (3, 11)),
        ("pyproject.toml", 'python = "3.13"\nrequires-python = ">=3.9"', (3, 9)),
        ("setup.cfg", "python_requires = >=3.8", (3, 8)),
        ("setup.py", "setup(\n    python_requires='>=3.7',\n)", (3, 7)),
        (".python-version", "3.12\n", (3, 12)),
        ("pyproject.toml", "", (3, 0)),
    ],
)
def test_the_oldest_python(name, content, version):
    assert oldest("python", "tests/test_a.py", files_of({name: content})) == version


@pytest.mark.parametrize(
    ("wanted", "version"),
    [
        ("^3.1.0", (3, 1, 0)),
        ("~2.0", (2, 0)),
        ("4.x", (4,)),
        ("^3 || ^2.1", (2, 1)),
        (">=1.2 <5", (1, 2)),
        ("1.2 - 3", (1, 2)),
        ("5.0.0-beta.1", (5, 0, 0)),
        ("<5", None),
        ("latest", None),
        ("catalog:node18", None),
    ],
)
def test_the_oldest_version_in_a_range(wanted, version):
    files = files_of({"package.json": {"devDependencies": {"vitest": wanted}}})
    assert oldest("vitest", "app/a.test.ts", files) == version


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("pnpm-workspace.yaml", "catalog:\n  vitest: ^3.2.1\n"),
        ("pnpm-lock.yaml", "packages:\n  '@kit/vitest@0.1.0': {}\n  vitest@3.2.1: {}\n"),
        ("package-lock.json", {"packages": {"node_modules/vitest": {"version": "3.2.1"}}}),
        ("yarn.lock", '"vitest@npm:3.2.1":\n'),
        ("bun.lock", '{"packages": {"vitest": ["vitest@3.2.1"]}}'),
    ],
)
def test_a_lock_file_settles_an_open_range(name, content):
    files = files_of({"package.json": {"devDependencies": {"vitest": "catalog:"}}, name: content})
    assert oldest("vitest", "a.test.ts", files) == (3, 2, 1)


@pytest.mark.parametrize(
    ("runner", "wanted", "broken"), [("vitest", "^3", []), ("jest", "^29", ["dead-assertion"])]
)
def test_a_finding_can_depend_on_the_runner(runner, wanted, broken):
    test = 'it("a", () => { expect(load()).resolves.toBe(1); });'
    files = {"package.json": {"devDependencies": {runner: wanted}}, "a.test.js": test}
    assert rules_broken(files) == broken
