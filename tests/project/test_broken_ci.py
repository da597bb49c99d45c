import json
import random
import time

import pytest
from in_memory import analyzed, source
from test_command_lines import JUST, NOX, TASKS, TOX
from test_make_model import MAKEFILE
from tracing import WORKFLOW, in_ci, opaque, package, workflow

from spirolo.calibration.cases import MemorySource
from spirolo.project.files import Files
from spirolo.project.launches import Launches
from spirolo.project.shell.scenario import Scenario, explore

PROJECT = {
    WORKFLOW: """
        on: [push]
        env: &env {A: "${{ format('{0}', matrix.os) || fromJSON('[1]') }}"}
        jobs:
          a:
            strategy: {matrix: {os: [windows, ubuntu], include: [{os: mac, b: true}]}}
            runs-on: ${{ matrix.os }}
            if: contains(needs.*.result, 'failure') || !cancelled()
            steps:
              - run: |
                  make test-api; just unit -x; tox -e py312-unit,soft; nox -s tests
                  poe check | tee log; pnpm -r --filter a test; hatch run cov
                env: *env
              - run: ./test.sh a && uv run python -m pytest
    """,
    ".gitlab-ci.yml": """
        include: [{local: a.yml}]
        .a: {script: [npm test], rules: [{if: $A, allow_failure: {exit_codes: [1]}}]}
        b: {extends: [.a], before_script: [!reference [.a, script]], variables: {A: $B}}
    """,
    "test.sh": """
        set -eo pipefail; trap 'exit $?' EXIT
        f() { local a=("$@" "${1%/*}"); pytest "${a[@]}" ${#a[@]} || n=$((n + 1)); }
        for x in {1..3} *.ini; do case $x in 1) f "$x";; *) continue;; esac; done
        while [[ -z "${B:-c}" ]]; do shift; done
        if test -f a; then (cd "$(dirname $0)" && jest) & wait $!; fi
    """,
    "package.json": package(test="run-s a:* && concurrently 'jest' npm:b", b="turbo run test"),
    "Makefile": MAKEFILE,
    "justfile": JUST,
    "tox.ini": TOX,
    "noxfile.py": NOX,
    "pyproject.toml": TASKS,
}
ROUNDS = 8
SPLINTERS = [*"\n\t \"'`$(){}[]\\|&;:,=*!#-<%\0é", "${{", "$(", "<<", "9" * 30, "{}", "[]"]


def mangled(text, chance):
    for _ in range(chance.randint(1, 4)):
        start, other = chance.randrange(len(text)), chance.randrange(len(text))
        put = chance.choice([chance.choice(SPLINTERS), "", text[other : other + 12]])
        text = text[:start] + put + text[start + chance.choice([0, 1, 8]) :]
    return text


def read_through(contents):
    found = Launches(Files(MemorySource(contents)))
    for trace in found.traces:
        if all(scenario.status for scenario in trace.scenarios):
            list(explore(found.runner_of(trace.step), Scenario(fails=lambda call: True)))
    return found.in_ci, found.declared, found.opaque


@pytest.mark.parametrize("path", PROJECT)
def test_mangled_input_neither_crashes_nor_hangs(path):
    whole = source(PROJECT)
    contents = {name: whole.read(name) for name in whole.paths()}
    chance = random.Random(path)
    for _ in range(ROUNDS):
        text = mangled(contents[path].decode(), chance)
        start = time.process_time()
        read_through(contents | {path: text.encode()})
        assert time.process_time() - start < 5, text


def test_a_broken_workflow_is_named_and_the_others_are_read():
    files = workflow("pytest") | {".github/workflows/bad.yml": "jobs: [", "test_a.py": ""}
    assert (in_ci(files), opaque(files)) == (["pytest"], ["an unread workflow"])
    assert [entry.path for entry in analyzed(files).unread] == [".github/workflows/bad.yml"]


def test_a_broken_tox_file_is_opaque():
    assert opaque(workflow("tox") | {"tox.ini": "[testenv]\ncommands\n  pytest"}) == ["tox"]


def test_a_byte_order_mark_and_windows_line_ends():
    files = {
        WORKFLOW: "on: push\njobs:\n  a:\n    steps:\n      - run: |\n          make\n",
        "Makefile": "a:\n\t./a.sh\n",
        "a.sh": "#!/bin/sh\nnpm test\n",
        "package.json": json.dumps(package(test="jest -i"), indent=1),
    }
    contents = {p: t.replace("\n", "\r\n").encode("utf-8-sig") for p, t in files.items()}
    (call,) = read_through(contents)[0]
    assert (call.arguments, [hop.line for hop in call.hops]) == (("-i",), [5, 6, 2, 2, 3])


@pytest.mark.parametrize(
    "files",
    [
        workflow("npm test") | {"package.json": package(test="npm run b", b="npm test")},
        workflow("./a.sh") | {"a.sh": "source ./a.sh"},
        workflow("f() { f; }; f; pytest"),
        workflow("make") | {"Makefile": "a:\n\t$(MAKE) a"},
        workflow("just") | {"justfile": "a: b\nb: a\n"},
        workflow("tox") | {"tox.ini": "[testenv]\ncommands = tox"},
        {WORKFLOW: f"on: push\njobs: {{a: {{uses: ./{WORKFLOW}}}}}"},
        {WORKFLOW: "on: push\njobs: &a {a: *a}"},
    ],
)
def test_a_cycle_that_never_ends_is_opaque(files):
    assert len(opaque(files)) == 1


@pytest.mark.parametrize(
    "files",
    [
        workflow("make") | {"Makefile": "include Makefile\nA = $(A)\na: b\nb: a\n\tpytest"},
        {".gitlab-ci.yml": "include: .gitlab-ci.yml\na: {extends: a, script: pytest}"},
        {".gitlab-ci.yml": "a: {script: [pytest, !reference [a, script]]}"},
        workflow({"uses": "./a"})
        | {"a/action.yml": "runs: {using: composite, steps: [{uses: ./a}, {run: pytest}]}"},
    ],
)
def test_a_cycle_of_definitions_is_cut(files):
    assert in_ci(files) == ["pytest"]


@pytest.mark.parametrize(
    ("path", "use"),
    [
        (WORKFLOW, "on: push\njobs: {a: {strategy: {matrix: {m: *n20}}, steps: [{run: pytest}]}}"),
        (WORKFLOW, "on: push\njobs: {a: {needs: *n20, runs-on: *n20, steps: [{run: pytest}]}}"),
        (WORKFLOW, "on: [push, *n20]\njobs: {a: {steps: [{run: pytest}]}}"),
        (".gitlab-ci.yml", "a: {script: [pytest, *n20], rules: *n20, extends: *n20}"),
    ],
)
def test_an_alias_bomb_is_not_unfolded(path, use):
    levels = [f".n{n + 1}: &n{n + 1} [{', '.join([f'*n{n}'] * 9)}]" for n in range(20)]
    assert in_ci({path: "\n".join([".n0: &n0 [a]", *levels, use])}) == ["pytest"]


def test_thousands_of_tox_environments_are_named_as_not_followed():
    names = ",".join(f"py-lib{number}" for number in range(3000))
    files = {
        **workflow("tox -e $CHOSEN"),
        "tox.ini": f"[tox]\nenvlist = {names}\n[testenv]\ncommands = pytest {{envname}}\n",
    }
    launches = Launches(Files(source(files)))
    assert launches.in_ci == []
    assert [place.label for place in launches.opaque_in_ci] == ["tox -e $CHOSEN"]


def test_a_script_whose_error_splits_a_character_crashes_no_rule(sandbox):
    sandbox.write("test_a.py", sandbox.SOUND)
    sandbox.write("a.sh", 'test "${{ needs.li\x01\0\0\0esult }}" = su" =ss\ufffc')
    sandbox.write(
        ".github/workflows/ci.yml", "on: push\njobs: {a: {runs-on: u, steps: [{run: bash a.sh}]}}"
    )
    assert sandbox.report()["notes"] == []
