"""A fixed sleep between starting background work and checking its result."""

from __future__ import annotations

from collections.abc import Iterator

from spirolo.model.checks import Check
from spirolo.model.expressions import Expr
from spirolo.model.patterns import lazy_regex
from spirolo.model.source import SourceFile
from spirolo.model.statements import Function, Step
from spirolo.rules.flaky.flake_candidate.facts import Suspicion, Terms
from spirolo.rules.flaky.flake_candidate.tracing import (
    assignment,
    called,
    is_unconditional,
    mentions,
    number,
    steps_with,
    traced,
)
from spirolo.rules.flow import (
    functions_in,
    is_logging,
    is_test_body,
    once_a_function,
    statement_call,
)

_SITES = {
    "python": (b"sleep(",),
    "javascript": (b"setTimeout", b"sleep(", b"delay(", b"wait(", b"pause("),
}
_PYTHON_SLEEPS = frozenset({"time.sleep", "asyncio.sleep", "anyio.sleep", "trio.sleep"})
_SLEEP_NAMES = frozenset({"sleep", "delay", "wait", "pause"})
_TIMER_PROMISE = lazy_regex(
    r"new Promise(?:<\w+>)?\(\s*\(?\s*(\w+)\)?\s*=>\s*\{?\s*"
    r"setTimeout\(\s*\1,\s*([\d_]+),?\s*\);?\s*\}?,?\s*\)"
)
_WORKERS = lazy_regex(r"(?:threading|multiprocessing)\.(?:Thread|Timer|Process)")
_POOLS = lazy_regex(r"(?:Thread|Process)PoolExecutor\(")
_LEAVES_THE_LOOP = lazy_regex(rb"to_thread\(|run_in_executor\(|create_subprocess_")
_NODE_WORK = lazy_regex(
    r"fs(?:/promises|\.promises)?\.(?:read|write|append|copy|rename|unlink|rm|mkdir|stat)[a-zA-Z]*"
    r"(?<!Sync)|child_process\.(?:spawn|exec|execFile|fork)|worker_threads\.Worker"
)
_WAITS = lazy_regex(
    rb"(?<![\"'])(?<!path)\.(?:join|wait\w*|result|communicate|shutdown|stop|close|flush)\("
    rb"|\bwait_?[fFuU]|\bwhile\b|\bonce\("
)
_READS = frozenset(
    {
        "len", "list", "sorted", "set", "is_set", "done", "exists", "read_text", "qsize",
        "get_nowait", "existsSync", "readFileSync", "join", "includes", "toString",
    }
)  # fmt: skip
_SHOWS_ARRIVAL = lazy_regex(
    r"assert_(?:called|any|has)\w*|assertIn|to(?:HaveBeen|Be)(?:Last)?Called(?:With|Once|Times)?"
    r"|toContain(?:Equal)?|toHaveLength|toMatch|true|called(?:Once|With)?|include|lengthOf"
)
_NOTHING = frozenset({"0", "False", "false", "None", "null", "undefined", "[]", "{}", '""', "''"})
# Starting sets such a flag, and the sleep only shows that it stays.
_IS_ALIVE = lazy_regex(r"(?i)_*(?:is_?)?(?:running|alive|active|started)")
_WORD = lazy_regex(r"(?<![\w$.])(?:self\.)?[A-Za-z_$][\w$]*")
_REPLACED = {
    "python": Terms(r"""["'.](?:sleep|Thread|threading|Timer|Process|\w+Executor)["']"""),
    "javascript": Terms(
        r"""(?i:fake-?timers)|[mM]ock(?:Module)?\(\s*["'](?:node:)?(?:fs|child_proc|worker_thr)"""
        r"|(?:spyOn|stub)\(\s*fs",
        ("fakeTimers.enableGlobally",),
    ),
}


def suspicions(file: SourceFile) -> Iterator[Suspicion]:
    if file.language != "python" and file.contains(b"timers/promises"):
        steps = [step for step, _ in file.steps_in_tests["expression"]]
    else:
        found = steps_with(file, *_SITES[file.language])
        # The timer of `new Promise(...)` stands in a function of its own.
        around = (s if is_test_body(s.function) else s.function.step for s in found)
        steps = list(dict.fromkeys(filter(None, around)))
    for step in steps:
        is_sleep = is_test_body(step.function) and seconds_slept(step) and is_unconditional(step)
        if is_sleep and (suspicion := _judge(step)):
            yield suspicion


def seconds_slept(step: Step) -> float | None:
    """How long a statement that is a fixed sleep takes."""
    value = step.value if step.kind == "expression" else None
    if value is None:
        return None
    call = value.unawaited()
    if step.function.file.language == "python":
        return number(call.args[0]) if called(call) in _PYTHON_SLEEPS and call.args else None
    if value.shape != "await":
        return None
    code = step.function.file.code(*call.node.byte_range).decode() if call.shape == "new" else ""
    if timer := _TIMER_PROMISE.fullmatch(code):
        return float(timer[2].replace("_", "") or 0) / 1000
    is_named = call.method in _SLEEP_NAMES and not call.receiver
    if len(call.args) == 1 and (is_named or called(call) == "timers/promises.setTimeout"):
        return (number(call.args[0]) or 0) / 1000
    return None


def _judge(sleep: Step) -> Suspicion | None:
    check = next(filter(_expects_arrival, _checks_right_after(sleep)), None)
    if check is None or check.subject is None or sleep.value is None:
        return None
    subject, steps = check.subject, sleep.function.steps
    earlier = steps[: steps.index(sleep)]
    if _first_arrivals(sleep.function).get(subject.form, len(steps)) < len(earlier):
        return None  # It had arrived already, and must stay.
    starts = list(_starts(earlier, subject))
    if not starts:
        return None
    surely = [call for call in starts if _runs_in_background(call)]
    origins = tuple(origin for call in starts if (origin := call.base.origin))
    if not surely and not origins:
        return None
    sides = check.comparison()
    member = (sides[0] if sides else subject).name
    if not surely and _IS_ALIVE.fullmatch(member):
        return None
    terms = _REPLACED[sleep.function.file.language]
    relief = terms.relief
    if not surely or any(call.method == "Popen" for call in surely):
        relief += r"""|["'.]Popen["']"""
    return Suspicion(
        "fixed-sleep",
        sleep.value,
        f"only this sleep gives the background work time to finish before `{subject.brief}` is "
        "checked, so the test fails when the work is slower",
        "Wait for the work itself: join it, await it, or poll for its result with a deadline.",
        Terms(relief, terms.settings, () if surely else origins, awaited=member),
        (*((call, "the work starts here") for call in surely[:1]), (subject, "checked here")),
    )


@once_a_function
def _first_arrivals(function: Function) -> dict[bytes, int]:
    """By the form of a subject, the position of the first step that expects it to have arrived."""
    return {
        check.subject.form: position
        for position, step in reversed(list(enumerate(function.steps)))
        for check in step.checks
        if check.subject and _expects_arrival(check)
    }


def _checks_right_after(sleep: Step) -> Iterator[Check]:
    for step in sleep.later:
        if step.checks:
            yield from step.checks
        elif not is_logging(step):
            return


def _expects_arrival(check: Check) -> bool:
    """It only reads, and would fail if nothing had happened."""
    subject = check.subject
    if subject is None or not check.is_real or check.promise is not None:
        return False
    sides = check.comparison()
    read = sides[0] if sides and sides[1] != "in" else subject
    if any(p.shape == "await" or p.method not in ("", *_READS) for p in read.walk()):
        return False
    if sides:
        _, relation, expected = sides
        if relation in ("==", "is", ">="):
            return expected.text not in _NOTHING
        return relation in (">", "in") or (
            relation in ("!=", "is not") and expected.text in _NOTHING
        )
    if check.claim in ("truthy", "defined", "not-null", "exists"):
        return subject.shape not in ("not", "or", "compare")
    call = check.expr
    if call is None or any(link.name == "not" for link in call.chain()):
        return False
    is_none = any(arg.text == "0" for arg in call.args)
    return _SHOWS_ARRIVAL.fullmatch(check.name) is not None and not is_none


def _starts(earlier: list[Step], subject: Expr) -> Iterator[Expr]:
    """The calls since the last wait that share a variable with the subject."""
    linked = _linked_names(earlier, subject)
    for step in reversed(earlier):
        if step.kind == "define" or (step.blocks and step.kind != "loop"):
            continue
        if _WAITS.search(step.node.text or b"") or seconds_slept(step):
            return
        sides = assignment(step)
        call = sides[1] if sides else statement_call(step)
        if any(part.shape == "await" for part in step.expressions()):
            return  # It may have waited for the work.
        if step.checks or call is None or call.shape not in ("call", "new"):
            continue
        if any(mentions(step, name) for name in linked):
            yield call


def _linked_names(earlier: list[Step], subject: Expr) -> set[str]:
    """The subject's variables, and the workers and functions that are made with them."""
    linked = {
        part.name
        for part in subject.walk()
        if (binding := part.binding) and binding.kind != "import" and part.name != "self"
    }
    linked.update(word for word in _WORD.findall(subject.text) if word.startswith("self."))
    for step in earlier:
        sides = assignment(step)
        defined = next((f.name for f in functions_in(step)), "")
        name = sides[0].text if sides else defined
        if name and any(mentions(step, other) for other in linked):
            linked.add(name)
    return linked


def _runs_in_background(call: Expr) -> bool:
    if call.step.function.file.language != "python":
        return any(_NODE_WORK.fullmatch(called(link)) for link in call.chain())
    if called(call) == "subprocess.Popen":
        return True
    if call.method in ("create_task", "ensure_future") and call.args:
        work = call.args[0]
        function = work.base.function if work.shape == "call" else None
        return _LEAVES_THE_LOOP.search((function or work).node.text or b"") is not None
    receiver = call.receiver
    if receiver is None:
        return False
    if call.method == "start":
        return _WORKERS.fullmatch(called(traced(receiver))) is not None
    if call.method != "submit":
        return False
    blocks = list(call.step.enclosing_blocks())
    made = receiver.binding.step if receiver.binding else None
    if made is None or not any(_POOLS.search(value.text) for value in made.values):
        return False
    # Leaving the pool's `with` block waits for the work.
    return made.kind != "with" or (made.blocks[0] in blocks and _sleeps_inside(made))


def _sleeps_inside(step: Step) -> bool:
    return any(map(seconds_slept, step.walk()))
