"""Checks in a plain Python thread, whose exception never reaches the test."""

from __future__ import annotations

from collections.abc import Iterator

from spirolo.model.declarations import Declaration
from spirolo.model.expressions import Expr
from spirolo.model.questions import Not, WarningIsError
from spirolo.model.rule import Suspect
from spirolo.model.source import SourceFile
from spirolo.model.statements import Function, Step
from spirolo.rules import flow


def find(file: SourceFile) -> Iterator[Suspect]:
    if file.language != "python" or not file.contains(b"Thread(") or file.contains(b"excepthook"):
        return
    for test in file.tests:
        body = test.function
        if body is None or not body.children or not file.mentions("Thread", body.node):
            continue
        calls = (part for step in body.steps for part in step.expressions() if part.shape == "call")
        workers = {worker: call for call in calls if (worker := _target(call))}
        for worker, thread in workers.items():
            if suspect := _judge(worker, thread, test, body):
                yield suspect


def _target(call: Expr) -> Function | None:
    target = call.fields.get("target") if call.base.origin == "threading.Thread" else None
    return target.function if target else None


def _judge(worker: Function, thread: Expr, test: Declaration, body: Function) -> Suspect | None:
    if worker.parent is not body or worker.decorator_nodes:
        return None
    if any("filterwarnings" in mark.text for suite in test.lineage() for mark in suite.modifiers):
        return None
    calls = (part for step in body.steps for part in step.expressions() if part.shape == "call")
    if any(call.base.name == worker.name for call in calls):
        return None
    for check in worker.checks:
        if check.is_real and not _is_handled(check.step) and not _shows_later(check.step, body):
            return Suspect(
                "in-thread",
                check.node,
                f"a failure here only ends the thread that runs `{worker.name}`; the test passes",
                "Run it in a `ThreadPoolExecutor` and take `.result()`, or check in the test.",
                ((thread.node, "the thread is made here"),),
                (Not(WarningIsError("PytestUnhandledThreadExceptionWarning")),),
            )
    return None


def _is_handled(step: Step) -> bool:
    owners = (block.owner for block in step.enclosing_blocks() if block.owner)
    return any(block.role == "handler" for owner in owners for block in owner.blocks)


def _shows_later(step: Step, body: Function) -> bool:
    """The thread has more to do, which the test may miss or wait for."""
    remaining = step.function.steps if step.is_inside("loop") else step.following()
    has_more = any(not (s.checks or s.kind == "loop" or flow.is_logging(s)) for s in remaining)
    return has_more and (bool(body.checks) or body.file.mentions("wait", body.node) > 0)
