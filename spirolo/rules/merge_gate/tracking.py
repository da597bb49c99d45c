"""Whether the words around a skip name an issue that tracks it."""

from __future__ import annotations

import re
from collections.abc import Iterator

from spirolo.model.declarations import Declaration, Skip
from spirolo.model.source import SourceFile

_STANDARDS = (
    "UTF|UCS|SHA|MD|AES|RSA|ISO|RFC|PEP|IEEE|HTTP|TLS|SSL|ES|GPT|CP|CRC|BASE|WCAG|X|UTC|GMT"
)
_ISSUE = re.compile(
    r"https?://\S*(?:/(?:issues?|pulls?|merge_requests|tickets?|bugs?|discussions|browse|i)/\S*\d"
    r"|show_bug|bugs?\.|crbug|bugzil|jira|linear\.app)"
    r"|(?<![&#])#\d+\b"
    r"|(?i:(?<![a-z])(?:issues?|tickets?|bugs?|bpo|gh|pr)[ _:-]*\d+|\bb/\d+)"
    rf"|\b(?!(?:{_STANDARDS})-)(?:[A-Z][A-Z0-9]+-\d+|[A-Z]-\d{{4,}})\b"
)


def names_an_issue(notes: str) -> bool:
    return _ISSUE.search(notes) is not None


def notes_on(skip: Skip, file: SourceFile) -> str:
    """The reason, and the titles, comments and docstrings of the target and its suites."""
    mark = skip.expr.resolved()
    notes = [part.resolved().text for part in mark.walk()]
    notes += (modifier.text for modifier in skip.target.modifiers)
    if skip.expr.step.function is skip.target.function:
        notes += (file.text(step.node) for step in skip.expr.step.earlier if skip.target.is_test)
    for node in (skip.expr.node, mark.node):
        notes += map(file.text, file.comments_near(node))
    for declaration in skip.target.lineage():
        if declaration.suite is not None or declaration is skip.target:
            notes += _heading(declaration, file)
    for other in file.skips:
        if other is not skip and other.target in skip.target.lineage():
            notes.append(file.text(other.expr.node))
    return "\n".join(notes)


def _heading(declaration: Declaration, file: SourceFile) -> Iterator[str]:
    """What stands above a declaration, and in it up to its first statement."""
    yield declaration.title
    yield from map(file.text, file.comments_near(declaration.node))
    function = declaration.function
    if function is None:
        return
    steps = function.body.steps
    end = steps[0].node.start_byte if steps else declaration.node.end_byte
    yield from map(file.text, file.comments(declaration.node.start_byte, end))
    yield file.source[function.body.node.start_byte : end].decode()
