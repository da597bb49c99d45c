"""What one file tells the survey, and the words without which it has nothing to tell."""

from __future__ import annotations

from msgspec import Struct

from spirolo.model.records import Span

STUB_SIGNS = {
    "python": (b"import responses", b"from responses", b"respx"),
    "javascript": (b"msw'", b'msw"', b"nock'", b'nock"'),
}
CLIENT_SIGNS = {
    "python": (b"import requests", b"import httpx", b"session.", b"client."),
    "javascript": (
        b"fetch(", b"axios", b"lient.", b"lient).", b"api.", b".query(", b".query<", b".mutation",
    ),
}  # fmt: skip


class Call(Struct, frozen=True, array_like=True):
    method: str | None
    """In capitals. None may be any."""
    url: str
    """As `addresses` spells it."""
    span: Span
    """From the method's name to the end of the URL."""
    base: str = ""
    test: str | None = None
    is_watched: bool = False
    """Its test may want it to stay unused."""

    def is_on(self, line: int) -> bool:
        return self.span.line <= line <= self.span.end_line


class Facts(Struct, frozen=True, array_like=True):
    stubs: list[Call]
    requests: list[Call]
    constants: dict[str, str]
