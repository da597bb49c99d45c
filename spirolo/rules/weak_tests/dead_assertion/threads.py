"""Checks in another Python thread, whose exception never reaches the test."""

from __future__ import annotations

import re
from collections.abc import Iterator

from spirolo.model.declarations import Declaration
from spirolo.model.expressions import Expr
from spirolo.model.patterns import lazy_regex
from spirolo.model.questions import Not, WarningIsError
from spirolo.model.rule import Suspect
from spirolo.model.source import SourceFile
from spirolo.model.statements import Function, Step
from spirolo.rules import flow

_STARTS_A_WORKER = lazy_regex(rb"target\s*=|Timer\(|ThreadPool")
_NOT_FATAL = (Not(WarningIsError("PytestUnhandledThreadExceptionWarning")),)


def find(file: SourceFile) -> Iterator[Suspect]:
    has_threads = file.language == "python" and file.contains(b"Thread", b"Timer")
    for test in file.tests if has_threads and not file.contains(b"excepthook") else ():
        body = test.function
        starts_one = body and _STARTS_A_WORKER.search(file.source, *body.node.byte_range)
        if body is None or not starts_one or _filters_warnings(test):
            continue
        calls = flow.calls_in(body.steps)
        called_directly = {call.base.name for call in calls}
        started = {worker: call for call in calls if (worker := _worker(call))}
        for worker, start in started.items():
            if worker.name not in called_directly and (suspect := _judge(worker, start, body)):
                yield suspect


def _filters_warnings(test: Declaration) -> bool:
    return any(
        "filterwarnings" in mark.text for suite in test.lineage() for mark in suite.modifiers
    )


def _worker(call: Expr) -> Function | None:
    """The function that the call runs in another thread."""
    is_a_thread = call.base.origin in ("threading.Thread", "threading.Timer")
    target = _target_of_a_thread(call) if is_a_thread else _given_to_a_pool(call)
    worker = target.function if target else None
    return worker if worker and not worker.decorator_nodes else None


def _target_of_a_thread(thread: Expr) -> Expr | None:
    """`run` starts no thread, and a context manager that is given threads may watch them."""
    whole, named = flow.statement_call(thread.step), thread.fields
    if (whole and whole.method == "run") or thread.step.kind == "with":
        return None
    return named.get("target") or named.get("function") or next(iter(thread.args[1:]), None)


def _given_to_a_pool(call: Expr) -> Expr | None:
    """Only if nobody takes its results."""
    pool = call.receiver if call.method in ("submit", "map") else None
    whole = flow.statement_call(call.step) if pool and _is_a_pool(pool) else None
    if whole and flow.is_dropped(whole) and (whole.node == call.node or whole.method == "wait"):
        return next(iter(call.args), None)
    return None


def _is_a_pool(pool: Expr) -> bool:
    """`multiprocessing`'s pools have a `map` too, which does pass failures on."""
    binding = pool.binding
    made_by = binding.step.values if binding and binding.step else []
    return any("ThreadPoolExecutor" in value.text for value in made_by)


def _judge(worker: Function, start: Expr, body: Function) -> Suspect | None:
    for check in worker.checks:
        if check.is_real and not _is_handled(check.step) and not _shows_later(check.step, body):
            # A worker outside the test may run soundly elsewhere.
            is_own = worker.parent is body
            related = (start.node, "started here") if is_own else (check.node, "the check")
            return Suspect(
                "in-thread",
                check.node if is_own else start.node,
                f"a failed check only ends the thread that runs `{worker.name}`; the test passes",
                "Submit it to a `ThreadPoolExecutor` and take `.result()`, or check in the test.",
                (related,),
                () if start.method in ("submit", "map") else _NOT_FATAL,
            )
    return None


def _is_handled(step: Step) -> bool:
    owners = (block.owner for block in step.enclosing_blocks() if block.owner)
    return any(
        any(block.role == "handler" for block in owner.blocks)
        or any(re.search("raise|catch", manager.text) for manager in owner.values)
        for owner in owners
    )


def _shows_later(step: Step, body: Function) -> bool:
    """The thread has more to do, which the test may miss or wait for."""
    remaining = step.function.steps if step.is_inside("loop") else step.following()
    has_more = any(not (s.checks or s.kind == "loop" or flow.is_logging(s)) for s in remaining)
    return has_more and (bool(body.checks) or body.file.mentions("wait", body.node) > 0)
