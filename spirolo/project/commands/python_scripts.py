"""Python that starts tests: runner scripts, nox sessions and invoke tasks."""

from __future__ import annotations

import re
from collections.abc import Mapping
from typing import TYPE_CHECKING

from msgspec.structs import replace

from spirolo.model.analysis import Related
from spirolo.model.commands import UNKNOWN
from spirolo.model.expressions import Expr
from spirolo.model.patterns import lazy_regex
from spirolo.model.statements import Function
from spirolo.project.commands import leads, runners
from spirolo.project.commands.python_words import Words
from spirolo.project.files import folder_of
from spirolo.project.shell.paths import ROOT
from spirolo.project.shell.scenario import OK, Command, Loss, Status
from spirolo.project.shell.syntax import Script

if TYPE_CHECKING:
    from spirolo.project.commands.machine import Machine

_MAY_START_TESTS = lazy_regex(
    r"pytest|unittest|\btox\b|\bnox\b|run_?tests|TestRunner|[\"']test[\"']|[\"'](npm|yarn|pnpm|make)\b"
)
_NAMED_AS_A_RUNNER = lazy_regex(r"run[\w-]*tests?[^/]*$|tests?/__main__\.py$")
_STARTS_SOMETHING = lazy_regex(r"subprocess|os\.(system|exec)|main\(|Runner|run_?tests|\.run\(")
_HANDS_OVER = lazy_regex(r"^[ \t]*(\w+ = )?\w+\.(test|run_?tests)\(", re.MULTILINE)
_IMPORTS_MAIN = lazy_regex(r"^from [\w.]*\.(\w+) import .*\bmain\b", re.MULTILINE)
_CAN_FAIL = lazy_regex(r"exit\(|\bSystemExit\b|\braise\b|\bassert\b|check_returncode")
_STARRED_PARAMETER = lazy_regex(r"[^)]*?[(,]\s*\*(\w+)")
_CALLED = lazy_regex(r"\b(\w++)\(")
_DEFINED = lazy_regex(r"\b(?:def|as) (\w+)")
_STARTING_NAMES = ("main", "call", "Popen", "system", "check_call", "check_output", "chdir", "cd")
_CONTEXTS = ("c", "ctx", "context")
_QUIET_STARTERS = frozenset({"subprocess.run", "subprocess.call", "subprocess.Popen", "os.system"})
_RAISING_STARTERS = frozenset({"subprocess.check_call", "subprocess.check_output"})


def run(path: str, command: Command, machine: Machine) -> Status:
    text = machine.text(path)
    arguments = command.words[1:]
    if forwarded := _forwarded_to(path, machine):
        return run(forwarded, command, machine)
    if "execute_from_command_line" in text and "".join(arguments[:1]) == "test":
        return runners.start(
            "django", arguments[1:], replace(command, launcher="manage.py"), machine
        )
    is_named = _NAMED_AS_A_RUNNER.search(path) is not None
    is_able = machine.remembered(("able", path), lambda: _may_start_a_runner(text))
    file = machine.python_file(path) if is_able or is_named else None
    if file is None or path.endswith("manage.py"):
        may_test = is_named or _hands_over(text) or leads.asks_for_tests(arguments)
        return machine.outside(command, may_test=may_test, may_inspect=True)
    scenario = machine.scenario
    # A script that started no tests is not followed again, unless its arguments may change that.
    barren: set[tuple[str, str]] = machine.remembered("barren scripts", set)
    if scenario.has_failed or (path, command.folder) not in barren:
        calls, opaque = len(scenario.calls), len(scenario.opaque)
        status = Walk(path, command, machine).through(file.module, {})
        if len(scenario.calls) > calls:
            return status
        if len(scenario.opaque) == opaque and "argv" not in text:
            barren.add((path, command.folder))
    if (is_named or "run_tests(" in text) and (runner := re.search("pytest|django|unittest", text)):
        return runners.start(runner[0], (UNKNOWN,), replace(command, launcher=path), machine)
    may_test = "test" in path or leads.asks_for_tests(arguments)
    return machine.outside(command, may_test=may_test, may_inspect=True)


def _may_start_a_runner(text: str) -> bool:
    return bool(_STARTS_SOMETHING.search(text) and _MAY_START_TESTS.search(text))


def _hands_over(text: str) -> bool:
    """It calls a library's own way to run tests."""
    return (".test(" in text or "tests(" in text) and _HANDS_OVER.search(text) is not None


def _forwarded_to(path: str, machine: Machine) -> str | None:
    """A `__main__.py` that only calls the `main` of a module beside it."""
    imported = _IMPORTS_MAIN.search(machine.text(path)) if path.endswith("__main__.py") else None
    sibling = f"{folder_of(path)}{imported[1]}.py" if imported else path
    return sibling if sibling != path and sibling in machine.files else None


def _telling_names(text: str) -> set[str]:
    """Only a statement that calls one of these can start tests."""
    runs = (name for name in _CALLED.findall(text) if "run" in name)
    return {*_STARTING_NAMES, *_DEFINED.findall(text), *runs}


class Walk:
    """Takes a function's statements in order, whatever conditions they stand under."""

    def __init__(self, path: str, command: Command, machine: Machine) -> None:
        self._path = path
        self._command = command
        self._machine = machine
        self._open: list[Function] = []
        self._barren: set[tuple[Function, str, str]] = set()
        self._text = machine.text(path)

    def through(self, function: Function, parameters: Mapping[str, list[str]]) -> Status:
        key = function, repr(parameters), self._command.folder
        if function in self._open or key in self._barren:
            return OK
        before = len(self._machine.scenario.calls)
        self._open.append(function)
        words = Words(self._path, parameters, self._command.words[1:])
        statuses = [OK]
        for calls in self._machine.remembered(function, lambda: self._telling_calls(function)):
            self._machine.scenario.spend()
            statuses += (self._call(call, words) for call in reversed(calls))
        self._open.pop()
        if len(self._machine.scenario.calls) == before:
            self._barren.add(key)
        return max(statuses)

    def _telling_calls(self, function: Function) -> list[list[Expr]]:
        """For each statement that may start tests, the calls in it."""
        names = self._machine.remembered(("names", self._path), lambda: _telling_names(self._text))
        return [
            [expr for expr in step.expressions() if expr.shape == "call"]
            for step in function.steps
            if not names.isdisjoint(_CALLED.findall(function.file.text(step.node)))
        ]

    def _call(self, call: Expr, words: Words) -> Status:
        origin, method, arguments = call.base.origin or "", call.method, call.args
        place = Related(self._path, call.step.function.file.span(call.node).line, call.brief)
        command = self._command.through(place)
        if function := call.base.function:
            return self.through(function, _bound(function, call, words))
        receiver = call.receiver
        is_on_session = receiver is not None and receiver.shape == "name" and not receiver.origin
        if method in ("chdir", "cd") and arguments:
            self._command = self._command.inside(words.text(arguments[0]))
        elif origin == "pytest.main":
            listed = words.of(arguments[0]) if arguments else self._command.words[1:]
            status = self._machine.run(command.running("pytest", *listed))
            return self._unless_dropped(status, call, place)
        elif origin == "unittest.main" and not call.fields.keys() & {"module", "defaultTest"}:
            status = runners.start("unittest", (f"{ROOT}/{self._path}",), command, self._machine)
            return (
                self._unless_dropped(status, call, place) if _is(call, "exit", "false") else status
            )
        elif runner := _runner_object(call):
            launched = replace(command, launcher=self._path)
            status = runners.start(runner, (UNKNOWN,), launched, self._machine)
            return self._unless_dropped(status, call, place)
        elif arguments and (origin in _QUIET_STARTERS or origin in _RAISING_STARTERS):
            status = self._start(arguments[:1], call, words, command)
            is_quiet = origin in _QUIET_STARTERS and "check" not in call.fields
            is_quiet |= _is(call, "check", "false")
            return self._unless_dropped(status, call, place) if is_quiet else status
        elif arguments and method == "run" and (is_on_session or origin.startswith("invoke")):
            status = self._start(arguments, call, words, command)
            accepted = call.fields.get("success_codes")
            if accepted and "1" in words.of(accepted):
                loss = Loss("ignored", place, "success_codes")
                return self._machine.scenario.discard(status, loss)
            only_warns = _is(call, "warn", "true")
            return self._unless_dropped(status, call, place) if only_warns else status
        elif _is_handed_the_context(call):
            return self._start(arguments[1:2], call, words, command)
        return OK

    def _start(self, arguments: list[Expr], call: Expr, words: Words, command: Command) -> Status:
        listed = [word for argument in arguments for word in words.of(argument)]
        if folder := call.fields.get("cwd"):
            command = command.inside(words.text(folder))
        if len(listed) != 1:
            return self._machine.run(command.running(*listed))
        place = command.hops[-1]
        script = Script.at(place, listed[0])
        return self._machine.run_script(script, replace(command, hops=command.hops[:-1]))

    def _unless_dropped(self, status: Status, call: Expr, place: Related) -> Status:
        step = call.step
        is_bare = step.kind == "expression" and step.value and step.value.node == call.node
        owners = (block.owner for block in step.enclosing_blocks() if block.owner)
        is_sure = all(o.kind == "with" or (o.value and "__main__" in o.value.text) for o in owners)
        can_fail = self._machine.remembered(
            ("can fail", self._path), lambda: _CAN_FAIL.search(self._text)
        )
        if can_fail and not (is_bare and is_sure and len(self._open) <= 2):
            return status
        return self._machine.scenario.discard(status, Loss("script", place))


def _bound(function: Function, call: Expr, words: Words) -> dict[str, list[str]]:
    names, values = function.parameter_names, [words.of(argument) for argument in call.args]
    given = dict(zip(names, values, strict=False))
    starred = _STARRED_PARAMETER.match(function.file.text(function.node))
    if starred and starred[1] in names:
        given[starred[1]] = [word for value in values[names.index(starred[1]) :] for word in value]
    return given | {name: words.of(value) for name, value in call.fields.items()}


def _runner_object(call: Expr) -> str | None:
    receiver = call.receiver
    if receiver is None or not call.args:
        return None
    if call.method == "run_tests" and call.step.function.file.contains(b"django"):
        return "django"
    return (
        "unittest"
        if call.method == "run" and receiver.resolved().method.endswith("TestRunner")
        else None
    )


def _is_handed_the_context(call: Expr) -> bool:
    """A helper from another module, such as `ctx_run(ctx, line)`."""
    arguments = call.args
    return "run" in call.method and bool(arguments[1:]) and arguments[0].text in _CONTEXTS


def _is(call: Expr, keyword: str, shape: str) -> bool:
    return keyword in call.fields and call.fields[keyword].shape == shape
