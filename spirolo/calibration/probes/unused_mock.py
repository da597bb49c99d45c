"""Make the mock throw when it is used: the tests stay green, and nothing uses it.

The control uses the same mock on purpose. Each use is also logged, in case the code swallows the
error. For a mock in a `conftest.py`, `{file}` becomes several test files. Other tests are
switched off, so unused snapshots must not fail the command: give Jest 30 `-u`, and syrupy
`--snapshot-warn-unused`.
"""

from __future__ import annotations

import json
import posixpath
import re
from collections.abc import Callable, Iterator

from spirolo.calibration.editing.document import CannotEditError, Edit, Piece, first_of, need
from spirolo.calibration.probes import python_files
from spirolo.calibration.probes.bench import (
    MARKER,
    Bench,
    UnsettledError,
    Verdict,
    from_runtime,
    script,
)

_MODULE_MOCK = re.compile(r"(jest|vi)\.(mock|doMock|unstable_mockModule)")
_ASSIGNED = re.compile(r"(?:(?:const|let|var) )?((?:self\.|cls\.)?[\w$]+)(?::.*)?\s*=\s*", re.S)
# In these, `@` stands for the mock's name.
_SETTING = re.compile(
    r"@(\.\w+|\[[^\]]*\])+\s*=[^=]|@(\s*\.\w+)*\s*\.(configure_mock|reset\w*|mock[A-Z]\w+|returns\w*"
    r"|resolves|rejects|throws|callsFake|callThrough|withArgs|on\w*Call)\("
)
_DENIAL = re.compile(
    r"@[\w.]*\.assert_not_|(assert |self\.assert\w+\(\s*)(not )?@[\w.]*\.(called|call_count)\b"
    r"|expect\(@(\.(called|notCalled))?\)\s*\."
)
_DENIES = re.compile(r"not|[fF]alse|\b0\b")
_ENDINGS = ("", ".ts", ".tsx", ".js", ".jsx", ".mjs", ".cjs", ".mts", ".json", ".vue")
_MOST_FILES = 5


class _Trial:
    def __init__(self, bench: Bench) -> None:
        self.bench = bench
        self.document = bench.document
        self.call = first_of(bench.piece.every("call"), "call")
        self.log = bench.scratch / "uses"

    def tool(self, name: str, *, springs: bool = False) -> str:
        """Code that gives this function of the tripwires."""
        if self.document.is_python:
            return f"{from_runtime(name, 'tripwires.py')}({str(self.log)!r}, {springs})"
        code = script("tripwires.js")
        # It starts with a name, so that it cannot continue a line that has no semicolon.
        return f"Object({code})({json.dumps(str(self.log))}, {json.dumps(springs)}).{name}"

    def wrapped(self, piece: Piece, name: str, *, springs: bool = False) -> list[Edit]:
        return piece.wrapped(f"{self.tool(name, springs=springs)}(", ")")

    def run(self, edits: list[Edit], targets: list[str]) -> tuple[bool, set[str]]:
        self.log.write_text("")
        files = {self.bench.pointer.path: self.document.edited(edits)}
        return self.bench.run_files(files, *targets).is_green, set(self.log.read_text().split())

    def judge(
        self, edits: list[Edit], controls: list[list[Edit]], *, is_set: bool = False
    ) -> Verdict:
        """`is_set`: the trap needs no code to run before it is in place."""
        targets = self._targets()
        is_green, events = self.run(edits, targets)
        if "used" in events:
            return Verdict("refuted", "the mock was used")
        if not is_green:
            raise UnsettledError("not-run", "the tests are not green, though the mock was not used")
        if not is_set and "set" not in events:
            raise UnsettledError("inconclusive", "no test makes the mock, or it cannot throw")
        if not any("used" in self.run(control, targets)[1] for control in controls if control):
            raise UnsettledError("inconclusive", "the control's use of a mock went unseen")
        return Verdict("confirmed", "nothing used the throwing mock, and the control did")

    def judge_own(self, edits: Callable[[bool], list[Edit]], scope: Piece) -> Verdict:
        """`edits` takes whether it is for the control. Within a test, only that test runs."""
        test = scope.around("test")
        setting = self.bench.alone(test) if test else []
        return self.judge([*setting, *edits(False)], [[*setting, *edits(True)]])

    def _targets(self) -> list[str]:
        path = self.bench.pointer.path
        if not python_files.is_conftest(path):
            return [path]
        texts = python_files.texts_in(self.bench)
        tests = python_files.tests_in(python_files.scope_of(path, texts), texts)
        fixture = need(self.call.around("function"), "fixture around the mock")
        name = self.document.name_of(fixture)
        return ([test for test in tests if name in texts[test]] or tests)[:_MOST_FILES]


def probe(bench: Bench) -> Verdict:
    trial = _Trial(bench)
    kind = bench.pointer.kind
    if kind in ("missing-module", "never-loaded"):
        return _module_mock(trial)
    if kind in ("never-read", "never-connected"):
        return _bare_mock(trial)
    if kind == "never-started":
        return trial.judge_own(
            lambda springs: trial.wrapped(trial.call, "unstartable", springs=springs), trial.call
        )
    return _patch(trial)


def _patch(trial: _Trial) -> Verdict:
    callee = trial.call.children[0]
    maker = trial.document.source(callee)
    if not trial.document.is_python:
        maker = f"(...given) => {maker}(...given)"
    return trial.judge_own(
        lambda springs: [
            callee.replaced(f"{trial.tool('failing_patch', springs=springs)}({maker})")
        ],
        trial.call,
    )


def _bare_mock(trial: _Trial) -> Verdict:
    """To hand the mock on is to use it, so each read of its name is watched."""
    document, call = trial.document, trial.call
    chain = [p for p in call.outward() if p.start == call.start and p.role in ("call", "member")]
    lead = document.text[call.statement.start : call.start]
    assigned = _ASSIGNED.fullmatch(lead)
    if lead and not assigned:
        raise CannotEditError("the mock is neither given a name nor dropped")
    made = chain[-1] if assigned else call
    scope = _scope(trial, assigned[1]) if assigned else call
    reads = list(_watched_reads(trial, assigned[1], scope)) if assigned else []
    return trial.judge_own(
        lambda springs: [*trial.wrapped(made, "watched", springs=springs), *reads], scope
    )


def _scope(trial: _Trial, name: str) -> Piece:
    document = trial.document
    for piece in trial.call.outward():
        if document.is_python:
            holds = piece.role in ("test", "function") and "." not in name
        else:
            declares = re.compile(rf"(const|let|var) (.*, *)?{re.escape(name)}\b")
            holds = piece.role == "block" and any(
                declares.match(document.source(child)) for child in piece.children
            )
        if holds:
            return piece
    return document.root


def _watched_reads(trial: _Trial, name: str, scope: Piece) -> Iterator[Edit]:
    """An attribute is watched on any object. It is also renamed, so other files cannot read it."""
    document, text = trial.document, trial.document.text
    word = name.rpartition(".")[2]
    for piece in scope.walk():
        if piece.children or piece.end - piece.start != len(word) or document.source(piece) != word:
            continue
        parent = need(piece.parent, "statement")
        is_attribute = parent.role == "member" and piece is not parent.children[0]
        if is_attribute != ("." in name):
            continue
        if is_attribute:
            yield piece.prefixed("spirolo_")
        mention = parent if is_attribute else piece
        if not _is_read(trial, mention):
            continue
        if piece.role == "name":
            yield from trial.wrapped(mention, "read")
        elif not text[piece.end :].lstrip().startswith((":", "(", "?")):  # As in `{ name }`.
            yield piece.suffixed(f": {trial.tool('read')}({word})")


def _is_read(trial: _Trial, mention: Piece) -> bool:
    """As against bound, given a setting, or checked for having had no call."""
    text, statement = trial.document.text, mention.statement
    before, after = text[statement.start : mention.start], text[mention.end : statement.end]
    if re.search(r"\b(const|let|var|as|for|del|nonlocal) $", before):
        return False
    if not before and re.match(r"\s*(=[^=]|:)", after):
        return False
    outline = f"{before}@{after}"
    is_denial = _DENIAL.match(outline) and _DENIES.search(outline)
    is_allowed = is_denial and trial.bench.pointer.kind == "never-connected"
    return not (is_allowed or _SETTING.match(outline))


def _module_mock(trial: _Trial) -> Verdict:
    document, call = trial.document, trial.call
    specifier = _specifier(trial, call)
    if trial.bench.pointer.kind == "missing-module" and _names_a_file(trial.bench, specifier):
        return Verdict("refuted", "the path names a file")
    calls = (each for each in document.root.every("call") if each.children[1:])
    mocks = [each for each in calls if _MODULE_MOCK.fullmatch(document.callee_of(each))]
    own = [_throwing(trial, mock) for mock in mocks if _specifier(trial, mock) == specifier]
    if not own:
        raise CannotEditError("the probe found no module mock")
    is_required = document.source(call).startswith(("jest.mock", "jest.doMock"))
    load = f"\n;{'require' if is_required else 'await import'}({json.dumps(specifier)});"
    loading = [*own, call.statement.suffixed(load)]
    return trial.judge(own, [loading, [_throwing(trial, mock) for mock in mocks]], is_set=True)


def _specifier(trial: _Trial, mock: Piece) -> str:
    quoted = re.search(r"""['"`](.*?)['"`]""", trial.document.text[mock.children[0].end : mock.end])
    return quoted[1] if quoted else ""


def _names_a_file(bench: Bench, specifier: str) -> bool:
    target = posixpath.normpath(posixpath.join(posixpath.dirname(bench.pointer.path), specifier))
    paths = (stem + ending for stem in (target, f"{target}/index") for ending in _ENDINGS)
    return specifier.startswith(".") and any((bench.checkout / path).is_file() for path in paths)


def _throwing(trial: _Trial, mock: Piece) -> Edit:
    """A factory runs only when its module is loaded. It is hoisted, so it may use only globals."""
    log = json.dumps(str(trial.log))
    factory = (
        f'() => {{ process.getBuiltinModule("node:fs").appendFileSync({log}, "used\\n"); '
        f"throw new Error({json.dumps(MARKER)}); }}"
    )
    _, path, *rest = mock.children
    return rest[0].replaced(factory) if rest else path.suffixed(f", {factory}")
