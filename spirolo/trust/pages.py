"""The rules' pages, which feed `explain`, SARIF and the claims of a round."""

from __future__ import annotations

import re
from importlib import resources


def page_of(rule: str) -> str:
    return resources.files("spirolo_pages").joinpath(f"{rule}/README.md").read_text("utf-8")


def claims(rule: str) -> dict[str, str]:
    """Each kind's claim and deliberate uses. `*` is what holds for all."""
    page = page_of(rule)
    opening = re.sub(r"```.*?```", "", page.partition("\n## ")[0], flags=re.DOTALL)
    kinds = re.findall(r"^### (\S+)\n(.*?)(?=^##|\Z)", page, re.MULTILINE | re.DOTALL)
    sections = [("*", opening.partition("\n")[2]), *kinds]
    return {kind: " ".join(text.split()) for kind, text in sections}
