"""Add a test that makes the mistake: the run stays green. With the guard on, it turns red.

The finding stands on a configuration, so `{file}` in the command is a test file that is exposed,
which the probe finds by the finding's related line. The command has to use that configuration, and
to keep every option of the project's own command that bears on marks, warnings, mocks or set-up
files. pytest gets its guard through `PYTEST_ADDOPTS`, which the command must not overwrite.
"""

from __future__ import annotations

import os
import re
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from spirolo.calibration.editing.document import CannotEditError, Document, open_document
from spirolo.calibration.probes.bench import MARKER, SPLIT_MARKER, Bench, UnsettledError, Verdict

# What the line of an exposed test holds.
_SIGNS = {
    "lax-markers": r"\bmark\.\w",
    "unawaited-coroutines": r"\basync def ",
    "unrestored-spies": r"\b(jest|vi|sinon)\s*(\.(spyOn|stub)\(|$)",
    "console-errors": r"\b(render|mount|shallowMount)\w*\(",
    "unhandled-requests": r"\.listen\(",
}
_PYTHON = re.compile(r"(^|/)(test[^/]*|[^/]*_tests?)\.py$")
_SCRIPT = re.compile(r"\.[cm]?[jt]sx?$")
_SCRIPT_TEST = re.compile(r"[._-](test|spec)\.[cm]?[jt]sx?$|(^|/)__tests__/")
_LISTEN = re.compile(r"\.listen\((?:[^()]|\((?:[^()]|\([^()]*\))*\))*\)")

_THROW = f"throw new Error({SPLIT_MARKER});"
_COROUTINE_TEST = """
def test_spirolo_probe():
    async def forgotten():
        pass
    {}
    __import__("gc").collect()
"""
_AWAITING_GUARD = "-W error::RuntimeWarning -W error::pytest.PytestUnraisableExceptionWarning"
# The request goes to a server that the test itself starts.
_REQUEST = """
const http = typeof require === "function" ? require("http") : await import("node:http");
const own = http.createServer((_, reply) => reply.end());
await new Promise((ready) => own.listen(0, "127.0.0.1", ready));
try {
  await new Promise((done, failed) => {
    const url = `http://127.0.0.1:${own.address().port}/no-handler`;
    http.get(url, { agent: false }, (reply) => {
      reply.resume();
      reply.statusCode === 200 ? done() : failed(new Error("refused"));
    }).on("error", failed);
  });
} finally {
  own.close();
}
"""


class _Trial(NamedTuple):
    harmless: dict[str, str]
    mistaken: dict[str, str]
    guarded: dict[str, str]
    complaint: str
    """A pattern for what a guard says."""
    options: str = ""
    """The guard, where it is an option of pytest."""


def probe(bench: Bench) -> Verdict:
    kind = bench.pointer.kind
    signed = list(_signed_files(bench))
    if not signed:
        raise CannotEditError("the probe found no exposed test")
    path = _test_served_by(bench, signed[0]) if kind == "unhandled-requests" else signed[0]
    document = open_document(path, bench.text(path))
    if not document.tests:
        raise CannotEditError("the probe found no test in the exposed file")
    trial = (
        _in_pytest(kind, path, document)
        if document.is_python
        else _in_javascript(bench, path, document, signed[0])
    )
    mistaken = bench.run_files(trial.mistaken, path)
    if not mistaken.is_green:
        if not bench.run_files(trial.harmless, path).is_green:
            raise UnsettledError("not-run", "the added test is not green without the mistake")
        # Another file than the finding's example may have a guard of its own.
        if signed == [path] and re.search(trial.complaint, mistaken.output):
            return Verdict("refuted", "the mistake turned the added test red")
        return Verdict("inconclusive", "the added test is red, but perhaps not by a shared guard")
    options = f'export PYTEST_ADDOPTS="$PYTEST_ADDOPTS {trial.options}"; '
    guarded = bench.run_files(trial.guarded, path, prefix=options)
    if guarded.is_green or not re.search(trial.complaint, guarded.output):
        return Verdict("inconclusive", "the guard did not reject the mistake")
    return Verdict("confirmed", "the mistake left the test green, and the guard turned it red")


def _files_below(bench: Bench) -> Iterator[str]:
    return bench.paths(r"node_modules|site-packages|\.git", os.path.dirname(bench.pointer.path))


def _signed_files(bench: Bench) -> Iterator[str]:
    """Those with the kind's sign on the related line, since a pointer lacks that line's file."""
    kind, line = bench.pointer.kind, (*bench.pointer.related_lines, 1)[0]
    named = _PYTHON if kind in ("lax-markers", "unawaited-coroutines") else _SCRIPT
    for path in filter(named.search, _files_below(bench)):
        may_be_it = named is _PYTHON or kind == "unhandled-requests" or re.search("test|spec", path)
        if may_be_it and re.search(_SIGNS[kind], "".join(_lines(bench, path)[line - 1 : line])):
            yield path


def _lines(bench: Bench, path: str) -> list[str]:
    try:
        return bench.text(path).split("\n")
    except (OSError, UnicodeDecodeError):
        return []


def _test_served_by(bench: Bench, starter: str) -> str:
    """A test that names the file which starts the server, or else one that uses MSW, or any."""
    tests = list(filter(_SCRIPT_TEST.search, _files_below(bench)))
    if starter in tests or not tests:
        return starter

    def closeness(path: str) -> tuple[bool, bool, int]:
        text = "\n".join(_lines(bench, path))
        names_it = re.search(rf"""/{re.escape(Path(starter).stem)}(\.\w+)?["']""", text)
        return bool(names_it), "msw" in text, -len(text)

    return max(
        (p for p in tests if re.search(r"\b(it|test)\(", bench.text(p))),
        key=closeness,
        default=starter,
    )


def _in_pytest(kind: str, path: str, document: Document) -> _Trial:
    quiet = document.edited(map(document.switched_off, document.tests))
    if kind == "lax-markers":
        test = "def test_spirolo_probe():\n    pass\n"
        harmless = f"{quiet}\n{test}"
        mistaken = f"{quiet}\nimport pytest\n@pytest.mark.misspelt_mark\n{test}"
        # Alone in the file, since the file's own marks may not be registered.
        guarded = mistaken.removeprefix(quiet)
        complaint, options = r"misspelt_mark\W+(not found|- is this a typo)", "--strict-markers"
    else:
        harmless = quiet + _COROUTINE_TEST.format("forgotten().close()")
        mistaken = guarded = quiet + _COROUTINE_TEST.format("forgotten()")
        complaint, options = r"forgotten' was never awaited", _AWAITING_GUARD
    return _Trial({path: harmless}, {path: mistaken}, {path: guarded}, complaint, options)


def _in_javascript(bench: Bench, path: str, document: Document, signed: str) -> _Trial:
    """The added tests take the place of the exposed one, and so have its hooks."""
    line = bench.pointer.related_lines[0] if signed == path else 1
    exposed = next((t for t in document.tests if document.line_of(t.end) >= line), None)
    exposed = exposed or document.tests[0]
    name = document.declarer_of(exposed)

    def having(*bodies: str) -> dict[str, str]:
        added = ", ".join(
            f'{name}("added {n}", async () => {{ {b} }})' for n, b in enumerate(bodies)
        )
        others = [t for t in document.tests if t not in exposed.outward()]
        return {
            path: document.edited([*map(document.switched_off, others), exposed.replaced(added)])
        }

    if bench.pointer.kind == "console-errors":
        logging = f"console.error({SPLIT_MARKER});"
        guard = f"console.error = () => {{ {_THROW} }};"
        return _Trial(having(""), having(logging), having(guard + logging), f"{MARKER}|console")
    if bench.pointer.kind == "unhandled-requests":
        mistaken = having(_REQUEST)
        starter = mistaken.get(signed) or bench.text(signed)
        strict = '.listen({ onUnhandledRequest: "error" })'
        guarded = _LISTEN.sub(lambda call: call[0] if "127.0.0.1" in call[0] else strict, starter)
        return _Trial(having(""), mistaken, mistaken | {signed: guarded}, r"\[MSW\] Error")
    library = re.findall(_SIGNS["unrestored-spies"], _lines(bench, path)[line - 1])[0][0]
    spy, restore = (
        ('sinon.stub(Math, "hypot").returns(-1);', "sinon.restore();")
        if library == "sinon"
        else (
            f'{library}.spyOn(Math, "hypot").mockReturnValue(-1);',
            f"{library}.restoreAllMocks();",
        )
    )
    spy += " Math.wasSpied = true;"
    heir = f"if (Math.wasSpied && Math.hypot(3, 4) === 5) {_THROW}"
    return _Trial(having(spy, ""), having(spy, heir), having(spy, restore + heir), MARKER)
