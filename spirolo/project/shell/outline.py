"""What the text of a script tells, before it is run, about the parts that can matter to tests."""

from __future__ import annotations

import re
from bisect import bisect_left
from collections.abc import Callable, Iterator, Sequence
from typing import TYPE_CHECKING

from msgspec import Struct

from spirolo.languages import trees
from spirolo.model.commands import UNKNOWN
from spirolo.model.patterns import lazy_regex
from spirolo.project.shell import syntax
from spirolo.project.shell.builtins import BUILTINS, STEERING

if TYPE_CHECKING:
    from tree_sitter import Node

_EXPANSION = lazy_regex(r"\$\(.*\)|`.*`|\$\{.*\}|\$[\w@*]+", re.DOTALL)
_RUN_OTHER_TEXT = frozenset({"source", ".", "eval", "exec"})
_PLUMBING = frozenset({
    "awk", "basename", "cat", "chmod", "cp", "cut", "date", "grep", "head", "jq", "kill",
    "ls", "mkdir", "mv", "rm", "sed", "sleep", "sort", "tail", "tee", "touch", "tr", "wc",
})  # fmt: skip
_NOT_THE_PROJECTS = ("/activate", ".env", "/env", "rc", "profile")
_HOLD_NO_COMMAND = frozenset({"word", "comment", "raw_string", "heredoc_body", "variable_name"})


class Outline(Struct, frozen=True):
    leads: frozenset[tuple[str, int]]
    """The commands that may lead to tests, each as the script's text and an offset in it."""
    marks: list[int]
    """The offsets of those, and of all that may change how or whether they run. In order."""

    def is_idle(self, node: Node) -> bool:
        return bisect_left(self.marks, node.start_byte) == bisect_left(self.marks, node.end_byte)

    def has_leads(self, node: Node) -> bool:
        return any(node.start_byte <= offset < node.end_byte for _, offset in self.leads)


def of(text: str, may_lead: Callable[[Sequence[str]], bool]) -> Outline:
    leads, marks = [], []
    effects = list(_effects(syntax.parse(text)))
    functions = (node for node in effects if node.type == "function_definition")
    defined = {*BUILTINS, *(trees.text(trees.field(node, "name")) for node in functions)}
    for node in effects:
        words = _words(node) if node.type == "command" else ["set"]
        name = words[0] if words else ""
        is_other_text = name in _RUN_OTHER_TEXT and not words[-1].endswith(_NOT_THE_PROJECTS)
        if is_other_text or (name and name not in defined and may_lead(words)):
            leads.append(node.start_byte)
        elif (
            name in STEERING
            or name in _RUN_OTHER_TEXT
            or not (name in BUILTINS or name in _PLUMBING)
        ):
            marks.append(node.start_byte)
    return Outline(frozenset((text, lead) for lead in leads), sorted(leads + marks))


def _effects(root: Node) -> Iterator[Node]:
    pending = [root]
    while pending:
        node = pending.pop()
        kind = node.type
        if kind in ("command", "variable_assignment", "unset_command", "function_definition"):
            yield node
        if kind not in _HOLD_NO_COMMAND and (kind != "string" or b"(" in (node.text or b"")):
            pending += node.named_children


def _words(command: Node) -> list[str]:
    texts = (trees.text(word) for word in syntax.words_of(command))
    return [_EXPANSION.sub(UNKNOWN, text).replace('"', "").replace("'", "") for text in texts]
