"""Simulated runs of a CI step: which tests fail in one, and how each unknown turns out."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from typing import Literal

from msgspec import Struct
from msgspec.structs import replace

from spirolo.model.analysis import Related
from spirolo.model.commands import RunnerCall
from spirolo.project.shell.paths import folder_at

_EFFORT_LIMIT = 4000
_EFFORT_BEFORE_HURRY = 3000
_HURRIED_LIMIT = 300
_DEPTH_LIMIT = 24
_LENGTH_LIMIT = 100_000
_RUN_LIMIT = 48
_CALL_LIMIT = 200

LossKind = Literal[
    "fallback", "condition", "ignored", "substitution", "pipe", "and-list", "no-errexit",
    "powershell", "background", "script",
]  # fmt: skip
Stretch = tuple[str, range]
"""A script's text, and offsets in it."""


class Status(Struct, frozen=True, order=True):
    code: int = 0
    is_failure: bool = False
    """It stands for the tests' failure, so whatever drops it is to blame."""


OK = Status()


class Command(Struct, frozen=True):
    """A program that is about to be started."""

    words: tuple[str, ...]
    folder: str = ""
    variables: Mapping[str, str] = {}
    hops: tuple[Related, ...] = ()
    globs: tuple[str, ...] = ()
    is_tested: bool = False
    """A condition looks at its status."""
    launcher: str = ""

    def running(self, *words: str) -> Command:
        return replace(self, words=words)

    def through(self, place: Related) -> Command:
        return replace(self, hops=(*self.hops, place))

    def inside(self, folder: str) -> Command:
        return replace(self, folder=folder_at(self.folder, folder))

    def setting(self, variables: Mapping[str, str]) -> Command:
        return replace(self, variables={**self.variables, **variables})


class Loss(Struct, frozen=True):
    """A place where the tests' failure was dropped."""

    kind: LossKind
    place: Related
    detail: str = ""
    """The command or setting that took its place."""
    cause: Related | None = None
    """What switched `errexit` off."""


class TooInvolvedError(Exception):
    """The run goes on for too long, or too deep."""


class Scenario:
    def __init__(
        self,
        flipped: frozenset[str] = frozenset(),
        fails: Callable[[RunnerCall], bool] = lambda call: False,
        *,
        has_failed: bool = False,
    ) -> None:
        self.flipped = flipped
        self.fails = fails
        self.has_failed = has_failed
        self.questions: dict[str, bool] = {}
        """Each unknown that was met, and whether tests had failed by then."""
        self.calls: list[RunnerCall] = []
        self.others: list[Command] = []
        """The commands that start no tests."""
        self.opaque: list[Related] = []
        self.losses: list[Loss] = []
        self.status: Status | None = None
        """None if the run could not be followed to its end."""
        self.effort = 0
        self.guesses = 0
        self.leads: set[tuple[str, int]] = set()
        """The commands that may lead to tests, in the scripts that were entered."""
        self.reached: set[tuple[str, int]] = set()
        self.branching: Stretch = ("", range(0))
        """The `if`, `case`, loop or `&&` list that was entered last."""
        self.guarded: dict[str, Stretch] = {}
        self.deciding: list[str] = []
        """The unknowns that were met before the last call."""

    def choose(self, question: str, *, likely: bool = True) -> bool:
        self.guesses += 1
        self.guarded.setdefault(question, self.branching)
        self.questions[question] = self.has_failed
        return likely is not (question in self.flipped)

    def start(self, call: RunnerCall) -> Status:
        if len(self.calls) >= _CALL_LIMIT:  # The step is run again for each of them.
            raise TooInvolvedError
        self.calls.append(call)
        self.deciding = list(self.questions)
        if not self.fails(call):
            return OK
        self.has_failed = True
        return Status(1, is_failure=True)

    def exit_with(self, code: int) -> Status:
        return Status(code, self.has_failed and code != 0)

    def drop(self, status: Status, loss: Loss) -> Status:
        """The status is still there to be read, as `$?` is, but no longer decides."""
        if status.is_failure:
            self.losses.append(loss)
        return Status(status.code)

    def discard(self, status: Status, loss: Loss) -> Status:
        """A success takes the place of the status."""
        self.drop(status, loss)
        return OK

    def spend(self, depth: int = 0) -> None:
        self.effort += 1
        if self.effort > _EFFORT_LIMIT or depth > _DEPTH_LIMIT:
            raise TooInvolvedError


def require_short(size: int) -> None:
    """Of one statement or value, whose cost the count of statements does not show."""
    if size > _LENGTH_LIMIT:
        raise TooInvolvedError


def explore(
    run: Callable[[Scenario], Status], first: Scenario, *, only_after_failure: bool = False
) -> Iterator[Scenario]:
    """Runs until each unknown has turned out both ways. Past the limit, the last has no status."""
    pending, seen, has_failed = [first], set(first.flipped), first.has_failed
    for count, scenario in enumerate(pending):
        _attempt(run, scenario, pending[:count], _EFFORT_LIMIT)
        yield scenario
        if scenario.status is None:
            return
        for question, is_late in scenario.questions.items():
            if question not in seen and (is_late or not only_after_failure):
                seen.add(question)
                flipped = scenario.flipped | {question}
                pending.append(Scenario(flipped, first.fails, has_failed=has_failed))


def search(
    run: Callable[[Scenario], Status], spent: int, *, every_variant: bool = True
) -> list[Scenario]:
    """As `explore` with passing tests, but flips only what may lead to a call or change one.

    Without `every_variant`, it is enough that each call is reached once. Once much effort
    is `spent` on a project, a step gives up sooner, and shows as not followed.
    """
    limit = _HURRIED_LIMIT if spent > _EFFORT_BEFORE_HURRY else _EFFORT_LIMIT
    done: list[Scenario] = []
    unflipped: dict[str, Scenario] = {}  # Each with the run that met it first.
    seen: set[str] = set()
    wanted: set[str] = set()
    leads: set[tuple[str, int]] = set()
    reached: set[tuple[str, int]] = set()
    scenario = Scenario()
    while True:
        _attempt(run, scenario, done, limit)
        done.append(scenario)
        if scenario.status is None:
            return done
        unflipped |= {question: scenario for question in scenario.questions if question not in seen}
        seen.update(scenario.questions)
        leads |= scenario.leads
        reached |= scenario.reached
        # A call is judged in a run that passes, so one has to be found.
        is_cut_short = scenario.status.code and scenario.calls
        if every_variant:
            wanted.update(scenario.questions if is_cut_short else scenario.deciding)
        is_whole = leads <= reached
        useful = [question for question in unflipped if question in wanted or not is_whole]
        if not useful:
            return done
        missed = leads - reached
        guards = [q for q in useful if _has_any(unflipped[q].guarded[q], missed)]
        # The last unknown of a run that ended early is the likely cause.
        question = useful[-1] if scenario.status.code else (guards or useful)[0]
        scenario = Scenario(unflipped.pop(question).flipped | {question})


def _has_any(stretch: Stretch, leads: set[tuple[str, int]]) -> bool:
    return any(offset in stretch[1] and text == stretch[0] for text, offset in leads)


def _attempt(
    run: Callable[[Scenario], Status], scenario: Scenario, done: list[Scenario], limit: int
) -> None:
    if len(done) < _RUN_LIMIT and sum(earlier.effort for earlier in done) < limit:
        with suppress(TooInvolvedError, RecursionError):
            scenario.status = run(scenario)
