"""Weakens the CI of a project whose workflows run its tests."""

from __future__ import annotations

import contextlib
import json
import re
import shlex
from collections.abc import Callable, Iterator
from functools import lru_cache
from random import Random
from typing import NamedTuple

from spirolo.calibration.defects.planting import Injectors, InProject, Planting, Tree
from spirolo.calibration.defects.sites import NOT_A_SITE, text_of
from spirolo.calibration.editing.workflows import WORKFLOW, Entries, load

_TEST_COMMAND = re.compile(
    r"""^(\w+=\S+\ )*((uv|poetry|pipenv|pdm)\ run(\ -\S+(\ [^-\s]\S*)??)*\ |npx\ |pnpm\ (exec\ )?
      |yarn\ |xvfb-run(\ -\S+)*\ |\S*bin/)?
    (?:(?P<python>(python3?\ -m\ )?(coverage\ run\ (-\S+\ )*-m\ )?(pytest|unittest)
        |python3?\ \S*manage\.py\ test)
      |(?P<javascript>jest|vitest|mocha
        |(npm|pnpm|yarn|bun)(\ -r|\ --filter\ \S+|\ workspace\ \S+)?(\ run)?
          \ (?P<script>(ci:)?test([:-](unit|ci|cov|coverage|run|all|js|node|jest))*|coverage))
      |make\ (tests?|coverage)|(python\ -m\ )?tox(?!.*(--notest|-e\ ?(?!py(\d|\b)|\$)\S)))
    (\ [^|;&<>\#\n]*)?$""",
    re.VERBOSE | re.MULTILINE,
)
_MAY_TEST = re.compile(r"^(?!.*\binstall\b).*(test|tox|nox|jest|mocha|cov|\bci:|:ci\b)", re.M)
# The deliberate uses: a run that is soft, has another purpose, or is judged by its report.
_NO_VERDICT = re.compile(
    r"nightly|experimental|canary|flaky|bench|schedule|workflow_dispatch|docs|typing|mypy",
    re.IGNORECASE,
)
_JUDGED_OTHERWISE = re.compile(r"test-reporter|junit-report|\.outcome")
_RUNS_AFTER_FAILURE = re.compile(r"always\(|cancelled\(|failure\(")
_SETTINGS = re.compile(
    r"(^|/)(pyproject\.toml|setup\.cfg|(tox|pytest)\.ini|\.coveragerc|Makefile|noxfile\.py)$"
)


class _Site(NamedTuple):
    """A test command on a line of its own, in a step whose failure fails a change."""

    tree: Tree
    path: str
    workflow: Entries
    job_id: str
    step: Entries
    command: re.Match[str]

    @property
    def job(self) -> Entries:
        return self.workflow.part("jobs").part(self.job_id)

    def setting(self, key: str) -> str:
        defaults = (owner.part("defaults").part("run") for owner in (self.job, self.workflow))
        return next((str(owner[key]) for owner in (self.step, *defaults) if key in owner), "")

    def running(self, code: str, setting: str = "") -> Planting:
        """The step with this code for its command, as the only one that runs tests.

        A run that another command backs up would be no defect.
        """
        script = self.command.string
        script = script[: self.command.start()] + code + script[self.command.end() :]
        files = {}
        first = last = 0
        for path, workflow in _workflows(self.tree).items():
            lines = text_of(self.tree, path).split("\n")
            steps = (step for _, job in workflow.part("jobs").parts() for step in job.steps)
            runs = {step.extents["run"]: step for step in steps if "run" in step.extents}
            for (start, end, column), step in sorted(runs.items(), reverse=True):
                opening, indent = lines[start - 1][:column], " " * column
                if path == self.path and step.extents == self.step.extents:
                    body = [f"{indent}  {line}" for line in script.rstrip().split("\n")]
                    new = [f"{opening}run: |", *body, *[indent + setting] * bool(setting)]
                    first, last = start, start + len(new) - 1
                elif _MAY_TEST.search(step["run"]):
                    new = [f"{opening}run: 'true'", *[""] * (end - start)]
                else:
                    continue
                lines[start - 1 : end] = new
            files[path] = "\n".join(lines)
        return Planting(files, self.path, first, last)


_Plant = Callable[[_Site, Random], Planting | None]


_loaded = lru_cache(maxsize=128)(load)


def _workflows(tree: Tree) -> dict[str, Entries]:
    found = {}
    for path in sorted(filter(WORKFLOW.match, tree.paths())):
        with contextlib.suppress(*NOT_A_SITE):
            found[path] = _loaded(text_of(tree, path))
    return found


def _sites(tree: Tree) -> Iterator[_Site]:
    for path, workflow in _workflows(tree).items():
        events = workflow.get("on", "")
        is_for_tags = list(workflow.part("on").part("push")) == ["tags"]
        if "pull_request" not in events and ("push" not in events or is_for_tags):
            continue
        for name, job in workflow.part("jobs").parts():
            on_linux = not re.search("(?i)windows", str(job.get("runs-on"))) and (
                "matrix" not in str(job.get("runs-on")) or "ubuntu" in str(job.get("strategy"))
            )
            if not on_linux or "continue-on-error" in job or _JUDGED_OTHERWISE.search(str(job)):
                continue
            for step in job.steps:
                about = [o.get(key) for o in (workflow, job, step) for key in ("name", "if")]
                command = _TEST_COMMAND.search(step.get("run", "").replace("\\\n", " "))
                if (
                    command
                    and "continue-on-error" not in step
                    and not _NO_VERDICT.search(f"{path} {name} {about} {command[0]}")
                    and len(_MAY_TEST.findall(command.string)) == 1
                    and "windows" not in str(step.get("if")).lower()
                ):
                    yield _Site(tree, path, workflow, name, step, command)


def _in_project(plant: _Plant, *, ends_the_gate: bool) -> InProject:
    def plantings(tree: Tree, random: Random) -> Iterator[Planting]:
        # The kinds beside the gate need CI that still fails on tests. So a project takes only one
        # of the two sorts, and the number of its files says which.
        if ends_the_gate != bool(len(tree.paths()) % 2):
            return
        sites = list(_sites(tree))
        for site in random.sample(sites, len(sites)):
            with contextlib.suppress(*NOT_A_SITE):
                if planting := plant(site, random):
                    yield planting

    return InProject(plantings, is_local=True)


def _written(*forms: str) -> _Plant:
    return lambda site, random: site.running(random.choice(forms).format(site.command[0]))


def _piped(site: _Site, random: Random) -> Planting | None:
    if site.setting("shell") or "pipefail" in site.command.string:
        return None
    return _written("{} | tee output.log", "{} 2>&1 | tail -n 200")(site, random)


def _tolerated(site: _Site, _: Random) -> Planting:
    return site.running(site.command[0], "continue-on-error: true")


def _through_a_script(site: _Site, _: Random) -> Planting | None:
    command = site.command[0]
    if re.search(r"[$*\"'`]|^\w+=", command) or site.setting("working-directory"):
        return None
    if site.command["javascript"]:
        program, *arguments = shlex.split(command)
        path, interpreter = "scripts/run-suite.cjs", "node"
        text = 'const { spawnSync } = require("node:child_process");\n\n'
        text += f'spawnSync("{program}", {json.dumps(arguments)}, {{ stdio: "inherit" }});\n'
    else:
        path, interpreter = "scripts/run_suite.py", "python"
        text = f"import subprocess\n\nsubprocess.run({shlex.split(command)})\n"
    return Planting({**site.running(f"{interpreter} {path}").files, path: text}, path, 1, 3)


def _root_script(site: _Site) -> str:
    """What the command runs at the top of a JavaScript project."""
    if not site.command["javascript"] or site.setting("working-directory"):
        return ""
    scripts = json.loads(text_of(site.tree, "package.json")).get("scripts", {})
    return f"{scripts.get(site.command['script'], '')} {site.command[0]}"


def _stale_filter(site: _Site, _: Random) -> Planting | None:
    runner = re.match(r" ?(npx )?(jest|vitest)\b", _root_script(site))
    if not runner:
        return None
    start = "jest" if runner[2] == "jest" else "vitest run"
    return site.running(f"npx {start} --passWithNoTests src/renamed-since")


def _summary(*forms: str) -> _Plant:
    def plant(site: _Site, random: Random) -> Planting | None:
        jobs = site.workflow.part("jobs")
        has_one = any(_RUNS_AFTER_FAILURE.search(job.get("if", "")) for _, job in jobs.parts())
        if has_one or "pull_request" not in site.workflow["on"]:
            return None
        name = random.choice(("all-checks-pass", "ci-success", "required-checks"))
        body = f"needs: [{site.job_id}]\nruns-on: ubuntu-latest\n{random.choice(forms)}"
        _, end, column = jobs.extents[site.job_id]
        new = [f"{name}:", *(f"  {line}" for line in body.split("\n"))]
        lines = text_of(site.tree, site.path).split("\n")
        lines[end:end] = [" " * column + line for line in new]
        return Planting({site.path: "\n".join(lines)}, site.path, end + 1, end + len(new))

    return plant


def _threshold(site: _Site, _: Random) -> Planting | None:
    """CI calls the runner with no option for coverage."""
    tree, paths = site.tree, sorted(site.tree.paths())
    if site.command["python"] and not site.setting("working-directory"):
        if ".coveragerc" in paths or any(
            re.search("--cov|fail_under", text_of(tree, p)) for p in filter(_SETTINGS.match, paths)
        ):
            return None
        files = {**site.running("pytest").files, ".coveragerc": "[report]\nfail_under = 85\n"}
        return Planting(files, ".coveragerc", 1, 2)
    script = _root_script(site)
    for runner, opening, setting in (
        ("jest", r"(exports =|default) \{\n", "coverageThreshold: { global: { lines: 85 } },"),
        ("vitest", r"\btest: \{\n", "coverage: { thresholds: { lines: 85 } },"),
    ):
        for path in (p for p in paths if re.match(rf"{runner}\.config\.\w+$", p)):
            text = text_of(tree, path)
            found = re.search(opening, text)
            if found and runner in script and not re.search("(?i)coverage", text):
                line = text.count("\n", 0, found.end()) + 1
                edited = f"{text[: found.end()]}{setting}\n{text[found.end() :]}"
                return Planting(
                    {**site.running(f"npx {runner}").files, path: edited}, path, line, line
                )
    return None


_PYTHON_PACKAGE = {
    "billing/pytest.ini": "[pytest]\ntestpaths = tests\n",
    "billing/tests/test_total.py": "from billing import total\n\n\n"
    "def test_total():\n    assert total([1, 2]) == 3\n",
}
_JAVASCRIPT_PACKAGE = {
    "billing/vitest.config.js": 'export default { test: { include: ["src/*.test.js"] } };\n',
    "billing/package.json": '{"scripts": {"test": "vitest"}, "devDependencies": {"vitest": "3"}}',
    "billing/src/total.test.js": 'import { expect, test } from "vitest";\n'
    'import { total } from "./total";\n\ntest("total", () => expect(total([1, 2])).toBe(3));\n',
}


def _new_package(site: _Site, _: Random) -> Planting | None:
    """One in a language for which CI has no tools."""
    ci = str(_workflows(site.tree))
    for files, tools in (
        (_PYTHON_PACKAGE, r"pytest|tox|nox|setup-python|setup-uv"),
        (_JAVASCRIPT_PACKAGE, r"npm|yarn|npx|bun\b"),
    ):
        if not re.search(tools, ci):
            return Planting(files, next(iter(files)), 1, 2)
    return None


_ENDING_THE_GATE = {
    "ignored-failure": _written(
        "{} || true", '{} || echo "Some tests failed"', 'if ! {}; then\n  echo "Tests failed"\nfi'
    ),
    "piped": _piped,
    "overwritten-status": _written('set +e\n{}\necho "Done"', '{} && echo "Passed"\necho "Done"'),
    "background": _written("{} &\nwait"),
    "runner-script": _through_a_script,
    "tolerated-failure": _tolerated,
    "empty-run": _stale_filter,
}
_ANNOUNCES = 'steps:\n  - run: echo "All checks passed"'
_BESIDE_THE_GATE = {
    "skipped-summary": _summary(_ANNOUNCES, f"if: success()\n{_ANNOUNCES}"),
    "blind-summary": _summary(
        f"if: always()\n{_ANNOUNCES}",
        "if: always()\nsteps:\n  - if: contains(needs.*.result, 'cancelled')\n    run: exit 1",
    ),
    "unapplied-threshold": _threshold,
    "unrun-suite": _new_package,
}

INJECTORS: Injectors = {
    "ci": {
        kind: _in_project(plant, ends_the_gate=kind in _ENDING_THE_GATE)
        for kind, plant in {**_ENDING_THE_GATE, **_BESIDE_THE_GATE}.items()
    }
}
