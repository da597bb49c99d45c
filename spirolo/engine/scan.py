"""Scans one file: parses it, runs every rule on it, and keeps only small records."""

from __future__ import annotations

import re
from collections.abc import Iterator
from hashlib import sha256

import msgspec

from spirolo.engine import ignore_comments
from spirolo.languages import trees
from spirolo.model.declarations import Declaration
from spirolo.model.errors import UnreadableError
from spirolo.model.patterns import lazy_regex
from spirolo.model.records import Candidate, DeclaredTest, FileScan, OpenCase, ScanOptions
from spirolo.model.rule import Doubt, Rule, Suspect
from spirolo.model.source import SourceFile
from spirolo.project.python_index import sightings_in
from spirolo.rules.catalog import RULES

_GENERATED = lazy_regex(
    rb"^\s*(#|//|/?\*).*(@generated|do not edit|file generated (from|by)"
    rb"|(auto-?|automatically )generated (file|by|from))",
    re.MULTILINE | re.IGNORECASE,
)
_HEADER_BYTES = 400
# In a file with fewer levels, a rule that runs out of stack is at fault.
_ORDINARY_DEPTH = 200


def scan(path: str, raw: bytes, options: ScanOptions) -> FileScan:
    try:
        scanned = _scan(parse(path, raw, options))
        sightings = sightings_in(path, raw) if path.endswith(".py") else None
        return msgspec.structs.replace(scanned, sightings=sightings)
    except UnreadableError as error:
        return FileScan(unread=str(error))
    except RecursionError:
        return FileScan(unread="nested too deeply")
    except Exception as error:  # One file must not cost the others their findings.
        reason = f"internal error: {error!r}"
        return FileScan(unread=reason, open_cases=(OpenCase(None, 1, None, reason, crashed=True),))


def parse(path: str, raw: bytes, options: ScanOptions) -> SourceFile:
    if path.endswith(".py"):
        from spirolo.languages.python.file import PythonFile

        return PythonFile(raw, options)
    from spirolo.languages.javascript.file import JavaScriptFile

    return JavaScriptFile(raw, path, options)


def _scan(file: SourceFile) -> FileScan:
    broken = list(trees.errors(file.root))
    if broken and (file.root.is_error or not (file.tests or file.module.body.steps)):
        raise UnreadableError(f"syntax error at line {file.line_of(broken[0].start_byte)}")
    open_cases = list(_unparsed(file))
    candidates: list[Candidate] = []
    facts: dict[str, bytes] = {}
    for rule in RULES.values():
        if file.language not in rule.languages:
            continue
        try:
            results = rule.check(file) if rule.check and file.tests else ()
            records = [_record(rule, result, file) for result in results]
            if rule.gather and (gathered := rule.gather(file)) is not None:
                facts[rule.id] = msgspec.msgpack.encode(gathered)
        except Exception as error:  # The other rules still get their turn.
            if isinstance(error, RecursionError) and trees.is_deeper(file.root, _ORDINARY_DEPTH):
                raise
            records = [OpenCase(rule.id, 1, None, f"the rule failed: {error!r}", crashed=True)]
        candidates += (record for record in records if isinstance(record, Candidate))
        open_cases += (record for record in records if isinstance(record, OpenCase))
    tests = tuple(
        DeclaredTest(t.name, file.line_of(_declaring_offset(t)), t.declarer, t.is_presumed)
        for t in file.tests
    )
    is_generated = _GENERATED.search(file.source, 0, _HEADER_BYTES) is not None
    return FileScan(
        None,
        is_generated,
        file.summary(),
        tests,
        tuple(candidates),
        tuple(open_cases),
        facts,
        tuple(ignore_comments.in_source(file)),
    )


def _declaring_offset(test: Declaration) -> int:
    """Past a Python test's decorators."""
    is_defined = test.step is not None and test.step.kind == "define"
    return (test.title_node if is_defined else test.node).start_byte


def _unparsed(file: SourceFile) -> Iterator[OpenCase]:
    if not file.root.has_error:
        return
    for test in file.tests:
        if _touches_an_error(test):
            line = file.line_of(test.node.start_byte)
            yield OpenCase(None, line, test.name, "the test could not be parsed")
    outside = next((node for node in trees.errors(file.root) if not file.test_at(node)), None)
    if outside:
        line = file.line_of(outside.start_byte)
        yield OpenCase(None, line, None, "code here could not be parsed, and may hide tests")


def _touches_an_error(test: Declaration) -> bool:
    blocks = test.step.enclosing_blocks() if test.step else ()
    return test.node.has_error or any(block.node.is_error for block in blocks)


def _record(rule: Rule, result: Suspect | Doubt, file: SourceFile) -> Candidate | OpenCase | None:
    node = result.node
    test = file.test_at(node)
    if _touches_an_error(test) if test else node.has_error:
        return None
    name = test.name if test else None
    if isinstance(result, Doubt):
        return OpenCase(rule.id, file.line_of(node.start_byte), name, result.reason)
    silenced = file.span(result.silences) if result.silences else None
    return Candidate(
        rule.id,
        result.kind,
        file.span(node),
        name,
        sha256(file.normal_form(node)).hexdigest()[:16],
        result.message,
        result.help,
        tuple((file.line_of(place.start_byte), label) for place, label in result.related),
        result.needs,
        (silenced.line, silenced.end_line) if silenced else None,
    )
