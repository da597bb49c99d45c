"""How a case is laid out, commented or spelt changes none of its findings."""

import random
import re
from collections import Counter
from pathlib import Path

import pytest

from spirolo.calibration import cases
from spirolo.engine.scan import parse
from spirolo.model.records import ScanOptions
from spirolo.project.layout import language_of
from spirolo.rules.catalog import RULES

CASES = cases.load(Path(__file__).parent.parent / "rules")
FUNCTIONS = {"function_definition", "function_declaration", "function_expression", "arrow_function"}
# Space counts inside these.
VERBATIM = {"string", "template_string", "regex", "jsx_element", "jsx_self_closing_element"}
BINDERS = {"assignment": "left", "variable_declarator": "name"}


def nodes(node, closed=frozenset()):
    yield node
    if node.type not in closed:
        for child in node.children:
            yield from nodes(child, closed)


def tokens(root):
    return [n for n in nodes(root, VERBATIM) if n.type in VERBATIM or not n.child_count]


def may_break_after(token):
    following = token.next_sibling
    return token.type in ("(", "[", "{", ",") and following and following.is_named


def reformatted(root, is_python, chance):
    """Other quotes, and other space inside brackets, as formatters differ in."""
    depth = 0
    for token in tokens(root):
        depth += (token.type in ("(", "[", "{")) - (token.type in (")", "]", "}"))
        if token.type == "string" and re.fullmatch(rb"""(["'])[^"'\\]*\1""", token.text):
            quote = chance.choice([b"'", b'"'])
            yield token.start_byte, token.end_byte, quote + token.text[1:-1] + quote
        elif depth and may_break_after(token):
            yield token.end_byte, token.end_byte, chance.choice([b"", b"\n" + b" " * 24])


def commented(root, is_python, chance):
    """Comments that say nothing, after statements and inside brackets."""
    comment = b"  # lorem\n" if is_python else b" // lorem\n"
    depth = 0
    for token in tokens(root):
        depth += (token.type in ("(", "[", "{")) - (token.type in (")", "]", "}"))
        ends_line = root.text[token.end_byte - root.start_byte :].startswith(b"\n")
        if token.type == "comment" or chance.random() < 0.5:
            continue
        if ends_line:
            yield token.end_byte, token.end_byte, comment[:-1]
        elif depth and may_break_after(token):
            yield token.end_byte, token.end_byte, comment + b" " * 24


def renamed(root, is_python, chance):
    """A suffix for each local variable whose name means nothing else in its function."""
    for function in (n for n in nodes(root, FUNCTIONS) if n.type in FUNCTIONS):
        inside = list(nodes(function))
        binders = (n.child_by_field_name(BINDERS[n.type]) for n in inside if n.type in BINDERS)
        for name in sorted({n.text for n in binders if n.type == "identifier" and is_local(n)}):
            uses = [n for n in inside if n.text == name and is_variable(n)]
            if len(uses) == len(re.findall(rb"\b%s\b" % re.escape(name), root.text)) or (
                len(uses) == len(re.findall(rb"\b%s\b" % re.escape(name), function.text))
                and not any(n.text == name for n in nodes(root, FUNCTIONS))
            ):
                yield from ((use.end_byte, use.end_byte, b"_2") for use in uses)


def is_local(node):
    while node.type not in FUNCTIONS and node.type != "class_definition":
        node = node.parent
    return node.type in FUNCTIONS


def is_variable(node):
    parent = node.parent
    is_a_label = parent.type in ("attribute", "keyword_argument") and node == (
        parent.child_by_field_name("attribute") or parent.child_by_field_name("name")
    )
    is_shared = re.search("parameter|global|dotted_name|definition", parent.type)
    return node.type == "identifier" and not is_a_label and not is_shared


def changed(path, text, change):
    if not language_of(path):
        return text
    raw, is_python = text.encode(), path.endswith(".py")
    root = parse(path, raw, ScanOptions(is_test_file=True)).root
    if root.has_error:
        return text
    for start, end, put in sorted(change(root, is_python, random.Random(text)), reverse=True):
        raw = raw[:start] + put + raw[end:]
    return raw.decode()


def kinds(marks):
    return Counter((mark.path, mark.kind) for mark in marks)


@pytest.mark.parametrize("change", [reformatted, commented, renamed])
@pytest.mark.parametrize("rule", RULES)
def test_a_change_of_form_changes_no_finding(rule, change):
    gained, lost = {}, {}
    for case in (case for case in CASES if case.rule == rule):
        files = {path: changed(path, text, change) for path, text in case.files.items()}
        if files != case.files:
            found, wanted = kinds(case._replace(files=files).found()), kinds(case.wanted())
            if found - wanted:
                gained[case.language, case.name] = found - wanted
            if wanted - found:
                lost[case.language, case.name] = wanted - found
    assert (gained, lost) == ({}, {})
