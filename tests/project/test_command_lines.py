import pytest
from tracing import launches, opaque, package, shown, started_by, when_tests_fail, workflow

MONOREPO = {
    "package.json": package(test="mocha", all="turbo run test --filter=@o/*"),
    "packages/a/package.json": {"name": "@o/a", **package(test="jest")},
    "packages/b/package.json": {"name": "@o/b", **package(test="vitest run")},
    "packages/c/package.json": {"name": "@o/c"},
}
A, B = "packages/a/$ jest", "packages/b/$ vitest run"
TOX = """
    [tox]
    envlist = py{311,312}-{unit,api}, lint
    [testenv]
    commands =
        unit: pytest {posargs:tests/unit}
        api: {envpython} -m pytest tests/api
    [testenv:lint]
    commands = ruff check tests
    [testenv:docs]
    changedir = docs
    commands = - pytest
    [testenv:soft]
    ignore_outcome = true  # It is new.
    commands = pytest
"""
NOX = """
    import nox

    def run_pytest(session, *arguments):
        session.run("pytest", *arguments, *session.posargs)

    @nox.session(python=["3.12"])
    def tests(session):
        run_pytest(session, "-q", "tests")

    @nox.session(default=False)
    def soft(session):
        session.run("pytest", success_codes=[0, 1])
"""
JUST = """
    suite := "tests"

    unit *flags: build
        pytest {{ suite }} {{ flags }}

    build:
        echo building

    soft:
        -pytest
"""
TASKS = """
    [tool.poe.tasks]
    check = ["lint", "test"]
    lint = "ruff check"
    test = { cmd = "pytest $OPTS", env = { OPTS = { default = "-q" } } }
    [tool.pdm.scripts]
    test = "pytest {args:tests}"
    [tool.hatch.envs.default.scripts]
    test = "pytest {args}"
    cov = "test --cov"
"""


@pytest.mark.parametrize(
    ("command", "call"),
    [
        ("uv run --with x --directory api -- pytest -q", "api/$ pytest -q"),
        ("uv tool run --from pytest pytest", "pytest"),
        ("poetry run python -X dev -m pytest", "pytest"),
        ("python -Im unittest discover", "unittest discover"),
        ("coverage run --source=. --module pytest", "pytest"),
        ("coverage run $OPTION -m pytest", "pytest"),
        ("$PYTHON -m pytest", "pytest"),
        ("timeout -k 5 60 xvfb-run -a npx playwright test e2e", "playwright e2e"),
        ("cross-env A=b nyc --reporter lcov mocha", "mocha"),
        ("node --no-warnings $(yarn bin jest) --ci", "jest --ci"),
        ("node node_modules/jest/bin/jest.js", "jest"),
        ("node --import tsx --test a.ts", "node:test --import tsx a.ts"),
        ("docker compose run --rm web pytest", "pytest"),
        ("bash -c 'cd api && pytest'", "api/$ pytest"),
        ("some-wrapper --retries 2 -- vitest run", "vitest run"),
    ],
)
def test_wrappers(command, call):
    assert started_by(command) == [call]


@pytest.mark.parametrize(
    "command",
    [
        "uv tool install tox",
        "python -Im pip install pytest",
        "python -m venv test-venv",
        "uvx ruff==$VERSION check $TARGET",
        "eval $(ssh-agent -s)",
        "babel test.js",
        "cross-env NODE_ENV=test",
        "docker compose -f compose.test.yml up -d",
        "cat > package.json <<EOF\njest\nEOF",
        "node -p \"require('@playwright/test/package.json').version\"",
        "pytest --collect-only",
        "command -v pytest",
        "docker build .",
    ],
)
def test_what_plainly_starts_no_tests_is_passed_over(command):
    files = workflow(command) | {"Dockerfile": "RUN pip install \\\n  pytest"}
    assert (launches(files).in_ci, opaque(files)) == ([], [])


@pytest.mark.parametrize(
    "step",
    [
        "gulp test",
        "./generated/run-tests.sh",
        'cd "$PLACE" && npm run ci',
        "make test",
        "${{ vars.COMMAND }}",
        "python -c 'import pytest; pytest.main()'",
        "docker compose up --exit-code-from tests",
        "docker build .",
        "docker compose up",
        "pre-commit run --all-files",
        "task ci",
        "pwsh ./all.ps1",
        "node all.js",
        {"uses": "devcontainers/ci@v0", "with": {"runCmd": "npm test"}},
        "if pytest; then ((",
        {"uses": "cypress-io/github-action@v6"},
        {"uses": "docker/build-push-action@v6"},
        {"uses": "pypa/cibuildwheel@v3", "env": {"CIBW_TEST_COMMAND": "pytest"}},
    ],
)
def test_what_may_start_tests_unfollowed_is_opaque(step):
    files = {
        "Dockerfile": "RUN npm ci && npm test",
        "compose.yml": "services:\n  app:\n    command: npm test",
        "Taskfile.yml": "tasks: {ci: {cmds: [pytest]}}",
        "all.ps1": "pytest",
        "all.js": "require('child_process').execSync('npm run unit')",
        "package.json": package(unit="jest"),
        ".pre-commit-config.yaml": "repos: [{hooks: [{entry: uv run pytest -q}]}]",
    }
    assert opaque(workflow(step) | files) != []


@pytest.mark.parametrize(
    ("command", "files", "calls"),
    [
        ("npm test --silent -- --ci", {}, ["mocha", "jest --ci"]),
        ("pnpm test --ci", {}, ["mocha", "jest --ci"]),
        ("yarn test", {}, ["mocha", "jest"]),
        ("yarn test", {".yarnrc.yml": ""}, ["jest"]),
        ("node --run test", {}, ["jest"]),
        ("yarn vitest", {}, ["vitest"]),
        ("run-s 'unit:*'", {}, ["ava", "tape"]),
        ("concurrently npm:unit:a 'jest -i'", {}, ["ava", "jest -i"]),
        ("start-server-and-test start 3000 unit:b", {}, ["tape"]),
        ("cross-env-shell A=b 'jest $A'", {}, ["jest b"]),
    ],
)
def test_package_scripts(command, files, calls):
    scripts = package(pretest="mocha", test="jest", **{"unit:a": "ava", "unit:b": "tape"})
    assert started_by(command, {"package.json": scripts, **files}) == calls


@pytest.mark.parametrize(
    ("command", "calls"),
    [
        ("pnpm -r test", [A, B]),
        ("pnpm --filter @o/a test", [A]),
        ("pnpm --filter '!@o/a' test", [B]),
        ("npm test -w packages/b", [B]),
        ("npm --prefix packages/a test", [A]),
        ("yarn workspace @o/b test", [B]),
        ("yarn workspaces foreach -A run test", [A, B]),
        ("turbo run test --filter=./packages/a", [A]),
        ("lerna run test", [A, B]),
        ("nx run @o/a:test", [A]),
        ("npm run all -- -- --coverage", [f"{A} --coverage", f"{B} --coverage"]),
    ],
)
def test_workspaces(command, calls):
    assert started_by(command, MONOREPO) == calls


@pytest.mark.parametrize(
    ("command", "calls"),
    [
        ("tox", ["pytest tests/api", "pytest tests/unit"]),
        ("tox run -e py312-unit -- -x", ["pytest -x"]),
        ("tox -f api", ["pytest tests/api"]),
        ("TOXENV=docs tox", ["docs/$ pytest"]),
        ("tox -e lint", []),
        ("tox --notest", []),
        ("nox", ["pytest -q tests"]),
        ("nox -s tests-3.12 -- -x", ["pytest -q tests -x"]),
        ("just", ["pytest tests"]),
        ("just build unit -x", ["pytest tests -x"]),
        ("poe check", ["pytest -q"]),
        ("pdm run test", ["pytest tests"]),
        ("hatch run cov", ["pytest --cov"]),
    ],
)
def test_task_runners(command, calls):
    files = {"tox.ini": TOX, "noxfile.py": NOX, "justfile": JUST, "pyproject.toml": TASKS}
    assert sorted(started_by(command, files)) == calls


@pytest.mark.parametrize(
    "listing",
    [
        {"package.json": {"workspaces": ["packages/*", "!packages/b"]}},
        {"package.json": {"workspaces": {"packages": ["./packages/a/"]}}},
        {"pnpm-workspace.yaml": "packages: ['packages/{a,c}']"},
    ],
)
def test_a_package_outside_the_workspace_is_not_run(listing):
    assert started_by("turbo run test", MONOREPO | listing) == [A]


def test_tox_picks_environments_by_the_version_on_github():
    assert started_by("tox", {"tox.ini": TOX + "    [gh]\n    python = 3.12 = docs"}) == [
        "docs/$ pytest"
    ]


@pytest.mark.parametrize(
    "change", ["words += more()", "words.append(a)", "words = ['coverage', 'run', '-m', *words]"]
)
def test_a_list_that_is_added_to_keeps_its_start(change):
    text = (
        f"import subprocess\nwords = ['pytest', '-q']\nif a:\n    {change}\nsubprocess.run(words)"
    )
    assert started_by("python t.py", {"t.py": text}) == ["pytest -q ?"]


def test_tox_in_toml():
    text = '[env_run_base]\ncommands = [["pytest", {replace = "posargs", default = ["a"]}]]'
    assert started_by("tox -e py", {"tox.toml": text}) == ["pytest a"]


@pytest.mark.parametrize(
    ("command", "fate"),
    [
        ("tox -e py312-unit", (1, "")),
        ("tox -e docs", (0, "ignored")),
        ("tox -e soft", (0, "ignored")),
        ("nox -s tests", (1, "")),
        ("nox -s soft", (0, "ignored")),
        ("just unit", (1, "")),
        ("just soft", (0, "ignored")),
        ("npm test", (0, "no-errexit")),
        ("jest --testFailureExitCode 0", (0, "ignored")),
        ("python kept.py", (1, "")),
        ("python dropped.py", (0, "script")),
    ],
)
def test_a_failure_is_followed_up(command, fate):
    files = {
        "tox.ini": TOX,
        "noxfile.py": NOX,
        "justfile": JUST,
        "package.json": package(test="jest; echo done"),
        "kept.py": "import sys, pytest\nsys.exit(pytest.main([]))",
        "dropped.py": "import pytest\npytest.main([])",
    }
    assert when_tests_fail(workflow(command) | files) == fate


@pytest.mark.parametrize(
    ("command", "files", "call"),
    [
        (
            "./t.sh a",
            {"t.sh": '#!/bin/sh\ncd "$(dirname "$0")/api"\npytest "$@"'},
            "api/$ pytest a",
        ),
        ("python manage.py test a", {"manage.py": "execute_from_command_line(a)"}, "django a"),
        ("python t.py", {"t.py": "import os\nos.system('pytest -x')"}, "pytest -x"),
        (
            "python -m lib.test",
            {
                "lib/test/__main__.py": "from lib.test.runtests import main\nmain()",
                "lib/test/runtests.py": "import unittest",
            },
            "unittest ?",
        ),
        (
            "invoke unit",
            {"tasks/a.py": "@task\ndef unit(ctx):\n    ctx.run(f'pytest {flags()} tests')"},
            "pytest ? tests",
        ),
        ("node w.js mocha a", {"w.js": "require('child_process').spawn(process.argv)"}, "mocha a"),
        ("node test.js", {"test.js": "require('child_process').execSync('jest')"}, "jest ?"),
    ],
)
def test_runner_scripts(command, files, call):
    assert started_by(command, files) == [call]


@pytest.mark.parametrize(
    ("script", "calls"),
    [
        ('if [ -n "$A" ]; then pytest a; else pytest b; fi', ["pytest a", "pytest b"]),
        ('if [ -z "$TOKEN" ]; then exit 1; fi\npytest', ["pytest"]),
        ('F=-q\nif [ "$A" = b ]; then F=-x; fi\npytest $F', ["pytest -x", "pytest -q"]),
        ('case "$A" in a) echo a;; b) jest;; esac', ["jest"]),
        ("for n in a b c d e f; do pytest $n; done", [f"pytest {n}" for n in "abcdef"]),
        ('. ./lib.sh\nif [ "$A" = b ]; then true; else go_on; fi', ["mocha"]),
    ],
)
def test_unknowns_are_tried_both_ways(script, calls):
    assert started_by(script, {"lib.sh": "go_on() { mocha; }"}) == calls


def test_unknowns_that_cannot_matter_are_not_flipped():
    noise = "".join(f'if [ -n "$V{n}" ]; then echo {n}; fi\n' for n in range(100))
    (trace,) = launches(workflow(f"{noise}pytest", noise)).traces
    assert len(trace.scenarios) == 1


def test_a_limit_that_is_hit_is_opaque():
    script = "".join(f'if [ -n "$V{n}" ]; then F={n}; fi\n' for n in range(100))
    assert opaque(workflow(f"{script}pytest $F")) == ["this step is too involved to follow"]


def test_declared_commands_need_no_ci():
    files = {
        "package.json": package(test="jest", build="tsc"),
        "api/Makefile": "check:\n\tpytest -x\n",
        "scripts/all.sh": "mocha",
        "test/fixtures/app/package.json": package(test="ava"),
    }
    assert shown(launches(files).declared) == ["api/$ pytest -x", "jest", "mocha"]
