"""Let the runner update its snapshots: it drops the entry as obsolete, and keeps a live one.

The entry is spoilt first, so one that a test compares is written anew, and one that the runner only
passes over stays as it is. Of a finding's entries, the first is probed.

The command is Jest's, Vitest's or pytest's. `{file}` becomes the test file and the option that
updates snapshots, so it stands last.
"""

from __future__ import annotations

import posixpath
import re
import shlex
from collections.abc import Iterator, Mapping

from spirolo.calibration.editing.document import CannotEditError, Document, Edit, open_document
from spirolo.calibration.probes.bench import MARKER, Bench, UnsettledError, Verdict

_FOLDER = "__snapshots__/"
_ENTRY_HEAD = re.compile(r"exports\[`(?:[^`\\]|\\.)*`\] =\s*`|# name: .*\n")
_SKIPPED = re.compile(r"(it|test|describe)\.(skip|todo)")
_LIVE = "test_spirolo_live"
_OUTDATED = "spirolo-outdated"
_CONFIRMED = Verdict("confirmed", "the runner dropped the entry, and kept a live one")
_COMPARED = Verdict("refuted", "a test compares the entry")


class _Store:
    def __init__(self, bench: Bench) -> None:
        self.bench = bench
        self.path = bench.pointer.path
        self.home, found, name = self.path.rpartition(_FOLDER)
        if not found:
            raise CannotEditError("the snapshots are not in their default folder")
        self.is_python = not name.endswith(".snap")
        self.is_one_entry = "/" in name
        stem = name.partition("/")[0] if self.is_one_entry else name.rpartition(".")[0]
        self.test_file = self.home + stem + ".py" * self.is_python
        text = "" if self.is_one_entry else bench.text(self.path)
        self.is_vitest = text.startswith("// Vitest")
        start = sum(len(line) + 1 for line in text.split("\n")[: bench.pointer.line - 1])
        head = _ENTRY_HEAD.search(text, start)
        if not (head or self.is_one_entry):
            raise CannotEditError("the probe found no entry")
        self.head, end = (head[0], head.end()) if head else ("", 0)
        self.spoilt = f"{text[:end]}  {MARKER}\n{text[end:]}"

    def path_for(self, test_file: str) -> str:
        name = posixpath.basename(test_file)
        name = f"{name.removesuffix('.py')}.ambr" if self.is_python else f"{name}.snap"
        return self.home + _FOLDER + name

    def live_test(self, beside: str) -> str:
        """It declares itself as the tests in this text do."""
        if self.is_python:
            return f"\n\ndef {_LIVE}(snapshot):\n    assert 1 == snapshot\n"
        imports = 'import { expect, test } from "vitest";' if self.is_vitest and not beside else ""
        body = "() => { expect(1).toMatchSnapshot(); }"
        return f'{imports}\n;{_declarer(beside)}("{_LIVE}", {body});\n'

    def live_entry(self) -> str:
        if self.is_python:
            return f"# name: {_LIVE}\n  {_OUTDATED}\n# ---\n"
        return f"\nexports[`{_LIVE} 1`] = `{_OUTDATED}`;\n"

    def updated(self, files: Mapping[str, str], target: str, live_in: str) -> str | None:
        """What is left of the store. The test file `live_in` holds the control."""
        bench = self.bench
        copies = {
            bench.scratch / "store": self.path,
            bench.scratch / "live": self.path_for(live_in),
        }
        option = "--snapshot-update" if self.is_python else "-u"
        keeping = "".join(
            f"rm -f {to}; cp {path} {to} 2>/dev/null; "
            for to, path in (map(shlex.quote, map(str, pair)) for pair in copies.items())
        )
        command = f"({bench.command_for(target, option)}); code=$?; {keeping}exit $code"
        if not bench.execute(command, {self.path: self.spoilt, **files}).is_green:
            raise UnsettledError("not-run", "the tests are not green while they update snapshots")
        left, live = (c.read_text(errors="replace") if c.exists() else None for c in copies)
        if live is None or _LIVE not in live or _OUTDATED in live:
            raise UnsettledError("inconclusive", "the runner did not keep a live entry there")
        return left

    def verdict(self, left: str | None) -> Verdict | None:
        """None if the runner passed the entry over."""
        if left is not None and MARKER in left:
            return None
        return _COMPARED if left is not None and self.head.rstrip("` ") in left else _CONFIRMED


def probe(bench: Bench) -> Verdict:
    store = _Store(bench)
    verdict = _orphan(store) if bench.pointer.kind == "no-test-file" else _entry(store)
    return verdict or Verdict("inconclusive", "the runner neither compared nor dropped the entry")


def _entry(store: _Store) -> Verdict | None:
    path = store.test_file
    if not (store.bench.checkout / path).is_file():
        raise CannotEditError("the probe found no test file")
    text = store.bench.text(path)
    if store.is_vitest:
        document = open_document(path, text)
        text = document.edited(_without_other_skips(document, store.head))
    files = {path: text + store.live_test(text)}
    if not store.is_one_entry:
        files[store.path] = store.spoilt + store.live_entry()
    return store.verdict(store.updated(files, path, path))


def _orphan(store: _Store) -> Verdict | None:
    path = store.test_file
    if (store.bench.checkout / path).exists():
        return Verdict("refuted", "the test file exists")
    if store.is_vitest:
        # Vitest looks only at the stores of files that it runs, so an empty one stands in.
        left = store.updated({path: store.live_test("")}, path, path)
        return store.verdict(left) and Verdict(
            "confirmed", "the runner keeps this store for a file that does not exist"
        )
    name = posixpath.basename(path)
    beside = store.home + name.replace(".", "_spirolo.", 1)
    if store.is_python:
        beside = f"{store.home}test_spirolo_test.py"
    # Syrupy calls a file unused only when its whole folder has run.
    target = (store.home or ".") if store.is_python else beside
    return store.verdict(store.updated({beside: store.live_test("")}, target, beside))


def _declarer(text: str) -> str:
    return "it" if re.search(r"^\s*it[.(]", text, re.M) else "test"


def _without_other_skips(document: Document, head: str) -> Iterator[Edit]:
    """In Vitest 3 and 4, a skipped test also shields the entries of tests with other names."""
    for call in document.root.walk():
        if call.role in ("call", "test") and call.children[1:]:
            callee, title = map(document.source, call.children[:2])
            is_fixed = call.children[1].role == "literal" and not re.search(r"[$\\]|.`.", title)
            may_own_it = re.search(rf"(`|> ){re.escape(title[1:-1])} (>|\d)", head)
            if _SKIPPED.fullmatch(callee) and is_fixed and not may_own_it:
                yield call.replaced(f'{_declarer(document.text)}("in place of a skip", () => {{}})')
