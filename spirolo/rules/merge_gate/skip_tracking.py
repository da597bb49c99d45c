"""Whether the words around a skip name an issue that tracks it."""

from __future__ import annotations

import re
from collections.abc import Iterator

from spirolo.model.declarations import Declaration, Skip
from spirolo.model.patterns import lazy_regex
from spirolo.model.source import SourceFile, once_a_file

_STANDARDS = (
    "UTF|UCS|SHA|MD|AES|RSA|ISO|RFC|PEP|IEEE|HTTP|TLS|SSL|ES|GPT|CP|CRC|BASE|WCAG|X|UTC|GMT"
)
_ISSUE = lazy_regex(
    r"https?://\S*(?:/(?:issues?|pulls?|merge_requests|tickets?|bugs?|discussions|browse|i)/\S*\d"
    r"|show_bug|bugs?\.|crbug|bugzil|jira|linear\.app)"
    r"|(?<![&#])#\d+\b"
    r"|(?i:(?<![a-z])(?:issues?|tickets?|bugs?|bpo|gh|pr)[ _:-]*\d+|\bb/\d+)"
    rf"|\b(?!(?:{_STANDARDS})-)(?:[A-Z][A-Z0-9]+-\d+|[A-Z]-\d{{4,}})\b"
)
# What a reader may take for tracking, though it has none of the forms above.
_NEARLY_AN_ISSUE = lazy_regex(
    r"https?://|rdar:|\btrack(ed|ing|er)\b|\b[A-Z]{1,4}\d{4,}\b|\b[a-z]{2,}-\d{3,}\b|\s!\d+\b"
    r"|(?i:\b(?:see|refs?|task|story|item|mr|bz|lp|issues?|pull|bugs?)\b[ :/#(-]*\d{2,})"
)
_SWITCHES_OFF = lazy_regex(r"skip|xfail|disabled|known (bug|issue|fail)", re.IGNORECASE)


def names_an_issue(notes: str) -> bool:
    return _ISSUE.search(notes) is not None


def notes_on(skip: Skip, file: SourceFile) -> str:
    """The reason, and the titles, comments and docstrings of the target and its suites."""
    notes = list(_reason(skip, file))
    notes += (modifier.text for modifier in skip.target.modifiers)
    if skip.expr.step.function is skip.target.function:
        notes += (file.text(step.node) for step in skip.expr.step.earlier if skip.target.is_test)
    for declaration in skip.target.lineage():
        if declaration.suite is not None or declaration is skip.target:
            notes += _heading(declaration, file)
    skips = skips_by_target(file)
    around = (other for each in skip.target.lineage() for other in skips.get(each, ()))
    notes += (file.text(other.expr.node) for other in around if other is not skip)
    return "\n".join(notes)


@once_a_file
def skips_by_target(file: SourceFile) -> dict[Declaration, list[Skip]]:
    skips: dict[Declaration, list[Skip]] = {}
    for skip in file.skips:
        skips.setdefault(skip.target, []).append(skip)
    return skips


def doubt(skip: Skip, file: SourceFile) -> str | None:
    """Why a skip whose notes name no issue may be tracked all the same."""
    target = skip.target
    above = "\n".join(_comments_above(target, file))
    if _NEARLY_AN_ISSUE.search("\n".join([*_reason(skip, file), above])):
        return "a link or a number beside the skip may track it"
    if _reason_is_elsewhere(skip):
        return "the reason is written in another file, and may name an issue"
    inside = file.comments(*target.node.byte_range) if target.is_test else ()
    header = header_of(file)
    nearby = [above, *map(file.text, inside), header if _SWITCHES_OFF.search(header) else ""]
    return "a comment nearby names an issue" if names_an_issue("\n".join(nearby)) else None


def header_of(file: SourceFile) -> str:
    """The comments and the docstring before the first statement."""
    return file.source[: file.module.body.steps[0].node.start_byte].decode()


def _reason(skip: Skip, file: SourceFile) -> Iterator[str]:
    """The mark, the constants that it names, and the comments on each."""
    yield from map(file.text, file.comments_near(skip.expr.node))
    mark = skip.expr.resolved()
    for part in mark.walk():
        value = part.resolved()
        yield value.text
        if part is mark or value is not part:
            yield from map(file.text, file.comments_near(value.node))


def _reason_is_elsewhere(skip: Skip) -> bool:
    mark = skip.expr.resolved()
    if mark.shape != "call":
        return False
    given = [*mark.args, *(value for key, value in mark.fields.items() if key == "reason")]
    reasons = (value for value in given if not skip.condition or value.node != skip.condition.node)
    names = (part for reason in reasons for part in reason.resolved().walk())
    return any(name.binding is not None and name.binding.kind == "import" for name in names)


def _comments_above(target: Declaration, file: SourceFile) -> Iterator[str]:
    """Back to the statement before it, across blank lines."""
    before = target.step.node.prev_sibling if target.step else None
    while before is not None and before.type == "comment":
        yield file.text(before)
        before = before.prev_sibling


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
