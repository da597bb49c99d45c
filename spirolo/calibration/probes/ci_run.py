"""Runs CI steps among stubs, and tells which commands they called."""

from __future__ import annotations

import json
import re
import shlex
import sys
from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import Literal

import msgspec

from spirolo.calibration.probes.bench import HERE, Bench, UnsettledError, script
from spirolo.calibration.probes.ci_steps import Reader, Step

_PLAN = ".spirolo-plan.json"
_HOLDS_COMMANDS = re.compile(r"(^|/)(package\.json|\w*[mM]akefile|[^./]+)$|\.(sh|bash|mk)$")
_WORD = re.compile(r"(?<![\w./-])(?:(?:\./)?[\w.][\w./-]*bin/)?[a-z][\w.+-]{0,40}")
_ALWAYS = (
    "python python3 node npm npx pnpm yarn uv poetry pytest jest vitest mocha tox coverage git"
)
_LARGEST_SCRIPT = 100_000


class Call(msgspec.Struct, frozen=True):
    role: Literal["runner", "unfollowed", "other"]
    """What is unfollowed, such as tox, may start a runner."""
    words: tuple[str, ...]
    folder: str
    key: str
    is_blamed: bool
    is_guessed: bool
    """CI may not make it, or not in this folder."""


class Run(msgspec.Struct):
    status: int | None
    calls: list[Call]
    output: str

    @property
    def tests(self) -> list[Call]:
        return [call for call in self.calls if call.role != "other"]


class Pipeline:
    """A checkout's CI, with the `name=value` words of the bench's command."""

    def __init__(self, bench: Bench) -> None:
        self.bench = bench
        self._given = [word.rpartition("=")[::2] for word in shlex.split(bench.command)]
        self.steps = list(Reader(bench.checkout, dict(self._given)).steps())

    def given(self, name: str) -> list[str]:
        return [value for key, value in self._given if key == name]

    def is_given(self, name: str, step: Step) -> bool:
        """As `PATH:LINE` with any of its lines, or as its file."""
        places = (value.partition(":") for value in self.given(name))
        return any(p == step.path and (not n or int(n) in step.lines) for p, _, n in places)

    @cached_property
    def paths(self) -> list[str]:
        return sorted(self.bench.paths(r"\.git|node_modules|\.venv"))

    @cached_property
    def _commands(self) -> list[str]:
        """Every word that may be one, since `sh` has no hook for a command that is missing."""
        texts = [_ALWAYS, *(step.script for step in self.steps)]
        for file in (self.bench.checkout / p for p in filter(_HOLDS_COMMANDS.search, self.paths)):
            if file.is_file() and file.stat().st_size < _LARGEST_SCRIPT:
                text = file.read_text(errors="replace")
                if file.suffix or text.startswith("#!") or "akefile" in file.name:
                    texts.append(text)
        return sorted({word for text in texts for word in _WORD.findall(text)})

    def run(
        self,
        steps: Sequence[Step],
        files: Mapping[str, str] | None = None,
        passing: Sequence[str] | None = None,
    ) -> list[Run]:
        """With `passing`, every test command fails that does not have one of these keys."""
        environment = {name[4:]: value for name, value in self._given if name.startswith("env.")}
        environment["SPIROLO_SCRIPT"] = self.bench.pointer.path
        if passing is not None:
            environment["SPIROLO_PASSING"] = json.dumps(passing)
        plan = {
            "stub": script("ci_stub.py"),
            "commands": self._commands,
            "environment": environment,
            "steps": [
                {**step._asdict(), "lines": None, "environment": dict(step.environment)}
                for step in steps
            ],
        }
        driver = [sys.executable, "-IS", str(HERE / "ci_driver.py"), _PLAN]
        result = self.bench.execute(shlex.join(driver), {**(files or {}), _PLAN: json.dumps(plan)})
        if not result.is_green:
            raise UnsettledError("not-run", "the steps could not be started")
        runs = msgspec.json.decode(result.output, type=list[Run])
        self.bench.last_output = "\n".join(
            f"{step.place}: status {run.status}"
            + "".join(f"\n  {call.role}: {call.key}" for call in run.tests)
            + f"\n{run.output}" * (run.status != 0)
            for step, run in zip(steps, runs, strict=True)
            if run.tests or run.status != 0
        )
        return runs
