"""`test`, `[` and `[[`."""

from __future__ import annotations

import operator
from fnmatch import fnmatchcase
from typing import TYPE_CHECKING

from spirolo.model.commands import UNKNOWN
from spirolo.model.maybe import negated
from spirolo.model.patterns import lazy_regex
from spirolo.project.shell.paths import folder_at, path_at
from spirolo.project.shell.syntax import once_a_node

if TYPE_CHECKING:
    from tree_sitter import Node

    from spirolo.project.shell.interpreter import Shell

_COMPOSITE = ("binary_expression", "unary_expression", "parenthesized_expression")
_ORDERINGS = {
    "-eq": operator.eq, "-ne": operator.ne, "-lt": operator.lt, "-le": operator.le,
    "-gt": operator.gt, "-ge": operator.ge,
}  # fmt: skip
_NUMBER = lazy_regex(r"-?\d{1,18}")


@once_a_node
def leaves(test: Node) -> list[Node]:
    """The words between the brackets. The grammar's own grouping of them is not the shell's."""
    found, pending = [], test.children[-2:0:-1]
    while pending:
        node = pending.pop()
        if node.type in _COMPOSITE:
            pending += reversed(node.children)
        elif not node.is_extra:
            found.append(node)
    return found


def holds(words: list[str], shell: Shell, *, has_patterns: bool = False) -> bool | None:
    """None if it is unknown."""
    if "(" in words and ")" in words:
        end = words.index(")")
        start = max((i for i, word in enumerate(words[:end]) if word == "("), default=0)
        inner = holds(words[start + 1 : end], shell, has_patterns=has_patterns)
        # As a word, the group's answer is true unless it is empty.
        word = UNKNOWN if inner is None else "true" * inner
        return holds([*words[:start], word, *words[end + 1 :]], shell, has_patterns=has_patterns)
    for joiners, decisive in ((("||", "-o"), True), (("&&", "-a"), False)):
        if split := next((i for i, word in enumerate(words) if i and word in joiners), None):
            sides = words[:split], words[split + 1 :]
            answers = {holds(side, shell, has_patterns=has_patterns) for side in sides}
            return decisive if decisive in answers else None if None in answers else not decisive
    match words:
        case []:
            return False
        case [text] | ["-n", text]:
            return True if text.strip(UNKNOWN) else None if text else False
        case ["!", *rest]:
            return negated(holds(rest, shell, has_patterns=has_patterns))
        case ["-z", text]:
            return holds(["!", "-n", text], shell)
        case [kind, name] if kind in ("-d", "-e", "-f", "-r", "-s", "-x"):
            is_file = kind != "-d" and path_at(shell.folder, name) in shell.files
            is_folder = kind != "-f" and shell.files.has_folder(folder_at(shell.folder, name))
            return is_file or is_folder or None
        case [left, sign, right] if UNKNOWN not in left + right:
            if sign in ("=", "==", "!="):
                is_same = fnmatchcase(left, right) if has_patterns else left == right
                return is_same is (sign != "!=")
            if sign in _ORDERINGS and _NUMBER.fullmatch(left) and _NUMBER.fullmatch(right):
                return bool(_ORDERINGS[sign](int(left), int(right)))
    return None
