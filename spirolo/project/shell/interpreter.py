"""Follows a script's exit status, and notes each place where the tests' failure is dropped."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING

from msgspec.structs import replace

from spirolo.languages import trees
from spirolo.model.analysis import Related
from spirolo.model.commands import UNKNOWN
from spirolo.project.shell import arithmetic, conditions, syntax, words
from spirolo.project.shell.builtins import BUILTINS, Jump
from spirolo.project.shell.compound import COMPOUND
from spirolo.project.shell.paths import ROOT
from spirolo.project.shell.scenario import OK, Command, Loss, LossKind, Status, require_short
from spirolo.project.shell.state import Host, State
from spirolo.project.shell.syntax import Pipeline, Script, Stage

if TYPE_CHECKING:
    from tree_sitter import Node

_ASSIGNING = ("variable_assignments", "declaration_command", "unset_command")


class Shell(State):
    def __init__(self, host: Host, command: Command, *, is_bash: bool) -> None:
        super().__init__(host, command, is_bash=is_bash)
        self._command = command
        self._script = Script("", "")
        self._is_tested = False  # `errexit` does not apply.
        self._is_captured = False  # The output becomes a word.
        self._latest = Related("", 0, "")
        self._substituted = OK

    def run(self, *scripts: Script) -> Status:
        def in_turn() -> Status:
            return [OK, *(self.include(script, self._command.hops) for script in scripts)][-1]

        return self._to_the_end(in_turn)

    def include(self, script: Script, hops: tuple[Related, ...]) -> Status:
        root = syntax.parse(script.text)
        if root.has_error:
            self._note_unread(script, root)
        self.scenario.leads |= self.host.outline(script.text).leads
        self.arrays["BASH_SOURCE"] = [f"{ROOT}/{script.path}"]
        return self._within(script, hops, lambda: self.sequence(root.children))

    def sequence(self, nodes: Sequence[Node]) -> Status:
        status = OK
        for index, node in enumerate(nodes):
            if not node.is_named or node.is_extra:
                continue
            self.scenario.spend()
            if self.last.is_failure:
                kind: LossKind = (
                    "and-list" if self.errexit and not self._is_tested else "no-errexit"
                )
                self._drop(kind, self._script.place(node).label)
            if index + 1 < len(nodes) and nodes[index + 1].type == "&":
                self._in_background(node)
            else:
                self._and_or(node)
            status = self.last
        return status

    def condition(self, nodes: Sequence[Node]) -> bool:
        was_tested, self._is_tested = self._is_tested, True
        try:
            self.sequence(nodes)
        finally:
            self._is_tested = was_tested
        self._drop("condition")
        return self.last.code == 0

    def substitute(self, node: Node) -> str:
        child = self.forked()
        child.output, child.errexit = [], self.errexit and not self.is_bash
        child._is_tested &= self.is_bash
        child._is_captured = True
        status = child._to_the_end(lambda: child.sequence(node.children))
        self._substituted = status
        self.scenario.drop(status, Loss("substitution", self._script.place(node)))
        return "\n".join(child.output)

    def has_leads(self, node: Node) -> bool:
        return self.host.outline(self._script.text).has_leads(node)

    def _note_unread(self, script: Script, root: Node) -> None:
        """The grammar recovers at the next line, unless its error takes in the rest."""
        lines = script.text.split("\n")
        for error in trees.errors(root):
            rows = lines[error.start_point.row : error.end_point.row + 1]
            if self.host.may_hide_tests("\n".join(rows)):
                place = script.place(error).relabelled("a script that cannot be parsed")
                self.scenario.opaque.append(place)

    def _to_the_end(self, body: Callable[[], Status]) -> Status:
        try:
            status = body()
        except Jump as jump:
            status = jump.status
        if trap := self.traps.pop("EXIT", None):
            self.last, self._is_tested = Status(status.code), False
            try:
                self.include(trap, self._command.hops)
            except Jump as jump:
                place = Related(trap.path, trap.line, trap.text)
                self.scenario.drop(status, Loss("fallback", place, "the trap on EXIT"))
                return jump.status
        return status

    def _in_subshell(self, body: Callable[[Shell], Status]) -> Status:
        child = self.forked()
        return child._to_the_end(lambda: body(child))

    def _within(
        self, script: Script, hops: tuple[Related, ...], body: Callable[[], Status]
    ) -> Status:
        """Runs a function or an included script, which `return` ends."""
        self.scenario.spend(len(hops))
        outer = self._script, self._command
        self._script, self._command = script, replace(self._command, hops=hops)
        try:
            return body()
        except Jump as jump:
            if jump.kind != "return":
                raise
            return jump.status
        finally:
            self._script, self._command = outer

    def _drop(self, kind: LossKind, detail: str = "") -> None:
        self.last = self.scenario.drop(self.last, Loss(kind, self._latest, detail, self.lax_since))

    def _in_background(self, node: Node) -> None:
        self.jobs.append(self._in_subshell(lambda child: child._and_or(node)))
        self.scenario.drop(self.jobs[-1], Loss("background", self._script.place(node)))
        self.last = OK

    def _and_or(self, node: Node) -> Status:
        kind = node.type
        if kind in ("list", "pipeline", "test_command"):
            require_short(node.end_byte - node.start_byte)
        pipelines = syntax.pipelines(node)
        if pipelines[1:] or kind in COMPOUND:
            self.scenario.branching = self._script.text, range(node.start_byte, node.end_byte)
        for pipeline in pipelines:
            if pipeline.operator and (self.last.code == 0) is (pipeline.operator == "||"):
                continue
            if self.last.is_failure:
                self._drop("fallback", self._script.place(pipeline.stages[0].node).label)
            was_tested = self._is_tested
            self._is_tested |= pipeline.is_negated or pipeline is not pipelines[-1]
            try:
                self._pipeline(pipeline)
            finally:
                self._is_tested = was_tested
        return self.last

    def _pipeline(self, pipeline: Pipeline) -> None:
        stages = pipeline.stages
        first = stages[0].node
        is_compound = not stages[1:] and _is_compound(first)
        if stages[1:]:
            statuses = [self._in_pipe(stage) for stage in stages]
            failed = [status for status in statuses if status.code]
            self.last = failed[-1] if failed and self.pipefail else statuses[-1]
            lost = max(statuses, key=lambda status: status.is_failure)
            if not self.last.code:
                detail = self._script.place(stages[-1].node).label
                self.scenario.drop(lost, Loss("pipe", self._script.place(first), detail))
            self.output.append(UNKNOWN)
        else:
            self.last = self._stage(stages[0])
            statuses = [self.last]
        if not is_compound:
            self._latest = self._script.place(first)
            self.arrays["PIPESTATUS"] = [str(status.code) for status in statuses]
        if pipeline.is_negated:
            self._drop("condition")
            self.last = Status(int(not self.last.code))
        elif self.last.code and not self._is_tested and not is_compound:
            self._on_error()

    def _in_pipe(self, stage: Stage) -> Status:
        return self._in_subshell(lambda child: child._stage(stage))

    def _on_error(self) -> None:
        status = self.last
        if trap := self.traps.pop("ERR", None):
            self.last = Status(status.code)
            self.include(trap, self._command.hops)
            self.traps["ERR"], self.last = trap, status
        if self.errexit:
            raise Jump("exit", status)

    def _stage(self, stage: Stage) -> Status:
        node = stage.node
        kind = node.type
        self._substituted = OK
        if kind == "command":
            return self._simple(node, stage.stray_words)
        if kind in COMPOUND:
            return OK if self._can_skip(node) else COMPOUND[kind](node, self)
        if kind == "variable_assignment" or kind in _ASSIGNING:
            for assignment in node.named_children if kind in _ASSIGNING else [node]:
                self._assignment(assignment, node)
            return OK if kind == "declaration_command" else self._substituted
        text = trees.text(node)
        if text.startswith("(("):
            value = arithmetic.evaluate(text[2:-2], self)
            return self.decided(None if value is None else value != 0, text)
        if kind == "subshell":
            return self._in_subshell(lambda child: child.sequence(node.children))
        if kind == "test_command":
            terms = [words.joined(leaf, self) for leaf in conditions.leaves(node)]
            return self.decided(conditions.holds(terms, self, has_patterns=text[1] == "["), text)
        if kind == "function_definition":
            name = trees.text(trees.field(node, "name"))
            self.functions[name] = self._script, trees.field(node, "body")
            return OK
        return self.sequence(node.children) if kind in ("compound_statement", "ERROR") else OK

    def _can_skip(self, node: Node) -> bool:
        """While no test has failed, a block that only prints changes nothing."""
        is_unobserved = not (self.scenario.has_failed or self._is_tested or self._is_captured)
        return is_unobserved and self.host.outline(self._script.text).is_idle(node)

    def _assignment(self, node: Node, statement: Node) -> None:
        if node.type != "variable_assignment":
            if statement.children[0].type in ("unset", "local"):
                self.assign(trees.text(node), "")
            return
        name, appends, value = syntax.assignment(node)
        before = self.parameter(name, "@") if appends else []
        before = [UNKNOWN] if before is None else before
        if value and value.type == "array":
            self.arrays[name] = before + words.expand(trees.children(value), self)[0]
        else:
            self.assign(name, "".join(before) + (words.joined(value, self) if value else ""))

    def _simple(self, node: Node, stray_words: list[Node]) -> Status:
        self.scenario.reached.add((self._script.text, node.start_byte))
        expanded, globs = words.expand([*syntax.words_of(node), *stray_words], self)
        own = self
        for assignment in syntax.assignments_of(node):
            own = self.forked() if own is self else own
            own._assignment(assignment, node)
        if not expanded:
            return self._substituted
        hops = (*self._command.hops, self._script.place(node))
        command = Command(
            tuple(expanded),
            self.folder,
            {**own.variables},
            hops,
            tuple(globs),
            self._is_tested,
            self._command.launcher,
        )
        if function := self.functions.get(expanded[0]):
            return self._call(*function, command)
        if builtin := BUILTINS.get(expanded[0]):
            return builtin(command, self)
        self.output.append(_printed_by(expanded))
        return self.host.run(command)

    def _call(self, script: Script, body: Node, command: Command) -> Status:
        outer = self.arguments
        self.arguments = [*outer[:1], *command.words[1:]]
        try:
            return self._within(script, command.hops, lambda: self._and_or(body))
        finally:
            self.arguments = outer


def _printed_by(words: list[str]) -> str:
    """Scripts ask for the top of the checkout, and for the path of a program."""
    match words:
        case ["git", "rev-parse", "--show-toplevel"]:
            return ROOT
        case ["yarn", "bin", program] | ["which", program] | ["command", "-v", program]:
            return f"{UNKNOWN}/{program}"
    return UNKNOWN


def _is_compound(node: Node) -> bool:
    """`errexit` has had its turn inside it. A subshell is a command of its own."""
    kind = node.type
    return kind in COMPOUND or (kind == "compound_statement" and node.children[0].type == "{")
