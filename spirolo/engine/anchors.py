"""Works out what each finding is bound to. Baselines store the digests, so they must not change."""

from __future__ import annotations

import re
from collections.abc import Iterator
from functools import cache
from hashlib import sha256
from itertools import groupby
from typing import TYPE_CHECKING, Any

import msgspec

from spirolo.engine.cache import Cache, key_of
from spirolo.model.acceptance import Anchor
from spirolo.model.analysis import Finding
from spirolo.model.errors import UnreadableError
from spirolo.model.patterns import lazy_regex
from spirolo.project import layout
from spirolo.project.ci import yaml_tree
from spirolo.project.files import or_empty
from spirolo.project.project import Project
from spirolo.rules.catalog import RULES

if TYPE_CHECKING:
    from tree_sitter import Node

    from spirolo.model.source import SourceFile

_COMMENT = lazy_regex(r"(?:^|(?<=\s))#.*", re.MULTILINE)
_LAYOUT = lazy_regex(r"""\\\n|["',]""")
_BLOCKS = ("block", "statement_block", "module", "program")


def anchors_of(findings: list[Finding], project: Project, kept: Cache) -> dict[str, Anchor]:
    """By id. They are cached, so that an unchanged file is not parsed again."""
    anchors: dict[str, Anchor] = {}
    for path, group in groupby(findings, lambda finding: finding.path):
        own = list(group)
        raw = or_empty(project.files.source.read, path)
        places = ascii([(f.id, f.span, f.related) for f in own]).encode()
        key = key_of(path, places + raw, project.scan_options(path))
        if (encoded := kept.get(key)) is None:
            kept.put(key, encoded := msgspec.msgpack.encode(_in_file(path, raw, own, project)))
        found = msgspec.msgpack.decode(encoded, type=list[Anchor])
        anchors.update(zip((finding.id for finding in own), found, strict=True))
    return anchors


def _in_file(path: str, raw: bytes, findings: list[Finding], project: Project) -> list[Anchor]:
    from spirolo.engine.scan import parse

    try:
        if layout.language_of(path):
            return list(_in_source(parse(path, raw, project.scan_options(path)), findings))
    except (UnreadableError, RecursionError):
        pass
    text = raw.decode("utf-8-sig", "replace").replace("\r\n", "\n")
    return list(_in_text(text, findings, is_yaml=path.lower().endswith((".yml", ".yaml"))))


def _in_source(file: SourceFile, findings: list[Finding]) -> Iterator[Anchor]:
    form = cache(lambda node: _digest(file.normal_form(node)))
    for finding in findings:
        rule = RULES[finding.rule]
        node = file.token_at(finding.span.line, finding.span.column)
        if finding.kind in rule.kinds_by_name:
            yield Anchor("", _digest(finding.subject), form(file.root))
        elif (test := file.test_at(node)) is None:
            name, statement = _outside_a_test(node, file)
            code = _digest(finding.subject, form(statement) if statement else "")
            yield Anchor(name, code, form(file.root))
        elif finding.kind in rule.mutual_kinds:
            twins = (file.test_at(file.token_at(place.line)) for place in finding.related)
            pair = [test, *filter(None, twins)]
            yield Anchor(min(t.name for t in pair), _digest(*sorted(form(t.node) for t in pair)))
        else:
            yield Anchor(test.name, _digest(finding.subject, form(test.node)))


def _outside_a_test(node: Node, file: SourceFile) -> tuple[str, Node | None]:
    """The innermost suite's name, and its statement. A mark on the suite itself has none."""
    around = [s for s in file.suites if s.node.start_byte <= node.start_byte < s.node.end_byte]
    suite = max(around, key=lambda s: s.node.start_byte, default=file.root_suite)
    statement = None
    while node != suite.node and (parent := node.parent):
        statement = node if parent.type in _BLOCKS else statement
        node = parent
    return suite.name, statement


def _in_text(text: str, findings: list[Finding], *, is_yaml: bool) -> Iterator[Anchor]:
    lines, whole = text.split("\n"), _digest(_words(text))
    try:
        tree = yaml_tree.parse(text) if is_yaml else None
    except ValueError:
        tree = None
    for finding in findings:
        line = finding.span.line
        if finding.kind in RULES[finding.rule].kinds_by_name:
            form = ""
        elif step := _step_at(tree, line):
            form = _form_of(step, {})
        else:
            form = _words("".join(lines[line - 1 : line]))
        yield Anchor("", _digest(finding.subject, form), whole)


def _step_at(value: Any, line: int) -> yaml_tree.Table | None:
    """The listed mapping that holds the line; with none, the innermost mapping, such as a job."""
    found = None
    while isinstance(value, yaml_tree.Table):
        found = value
        keys = [key for key, start in found.key_lines.items() if found.line <= start <= line]
        value = found[max(keys, key=found.line_of)] if keys else None
    items = value if isinstance(value, list) else []
    steps = [item for item in items if isinstance(item, yaml_tree.Table) and item.line <= line]
    return max(steps, key=lambda step: step.line, default=found)


def _form_of(value: Any, known: dict[int, str]) -> str:
    """An alias shares its value, which is read once however often it is used."""
    if id(value) not in known:
        if isinstance(value, dict):
            parts = [f"{key} {_form_of(value[key], known)}" for key in sorted(value)]
        elif isinstance(value, list):
            parts = [_form_of(item, known) for item in value]
        else:
            parts = [_words(value)]
        known[id(value)] = _digest(*parts)
    return known[id(value)]


def _words(text: str) -> str:
    return " ".join(_LAYOUT.sub("", _COMMENT.sub("", text)).split())


def _digest(*parts: str | bytes) -> str:
    encoded = (p if isinstance(p, bytes) else p.encode(errors="backslashreplace") for p in parts)
    return sha256(b"\0".join(encoded)).hexdigest()[:16]
