"""Keeps what users wrote from acting on a terminal or a CI log."""

from __future__ import annotations

import json
import re
from typing import TYPE_CHECKING, Any

import msgspec

from spirolo.model.patterns import lazy_regex

if TYPE_CHECKING:
    from spirolo.model.analysis import Finding

_CONTROL = lazy_regex(
    "[\x00-\x1f\x7f-\x9f\u061c\u200e\u200f\u2028-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]"
)
# GitHub's runner obeys `::command::` at the start of a line, and `##[command]` anywhere;
# Azure's obeys `##vso[command]`.
_COMMAND_ANYWHERE = r"#(?=#(?:vso)?\[)"
_WORKFLOW_COMMAND = lazy_regex(rf"^\s*:(?=:)|{_COMMAND_ANYWHERE}")


def plain(text: str) -> str:
    """One line, with every control character spelled out."""
    spelled = _CONTROL.sub(lambda match: ascii(match[0])[1:-1], text)
    return _WORKFLOW_COMMAND.sub(lambda match: f"{match[0]}\\", spelled)


def in_full(finding: Finding) -> str:
    """What is wrong and what to change, for a format that has one field for both."""
    inside = f"In {finding.test}: " if finding.test else ""
    return f"{inside}{finding.message.removesuffix('.')}. {finding.help}"


def as_json(document: Any) -> str:
    """In ASCII, so that no byte of it is a control character."""
    plain_data = msgspec.to_builtins(document)
    try:
        text = msgspec.json.format(json.dumps(plain_data))  # Several times faster than `indent`.
    except msgspec.DecodeError:  # The surrogates that stand for a file name that is not UTF-8.
        text = json.dumps(plain_data, indent=2)
    return re.sub(_COMMAND_ANYWHERE, r"\\u0023", text) + "\n"
