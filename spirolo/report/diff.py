"""The diff that `fix` prints."""

from __future__ import annotations

from difflib import unified_diff

from click import style

from spirolo.model.patterns import lazy_regex
from spirolo.report.text import plain

_COLOURS = {"+": "green", "-": "red", "@": "cyan"}
_LINE = lazy_regex(r"[^\n]*\n|[^\n]+")


def render(path: str, old: bytes, new: bytes) -> str:
    """`git apply` takes it, unless the file has control characters or is not UTF-8."""
    before, after = (_LINE.findall(raw.decode(errors="surrogateescape")) for raw in (old, new))
    lines = [style(f"{mark}/{plain(path)}", bold=True) + "\n" for mark in ("--- a", "+++ b")]
    for line in list(unified_diff(before, after))[2:]:
        code = line.rstrip("\r\n")
        ending = line[len(code) :] if line.endswith("\n") else "\n\\ No newline at end of file\n"
        text = "\t".join(map(plain, code.split("\t")))
        lines.append(style(text, fg=_COLOURS.get(line[0])) + ending)
    return "".join(lines)
