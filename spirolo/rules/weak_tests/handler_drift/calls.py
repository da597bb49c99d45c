"""Reads the calls that name an HTTP method and a URL, as stubs and clients both do."""

from __future__ import annotations

from collections.abc import Iterator

from spirolo.model.expressions import Expr
from spirolo.model.patterns import lazy_regex
from spirolo.model.records import Span
from spirolo.model.source import SourceFile
from spirolo.rules.places import calls_at
from spirolo.rules.weak_tests.handler_drift.addresses import value_of

VERBS = ("get", "post", "put", "patch", "delete")
_SITE = lazy_regex(
    rb"\.(?:get|post|put|patch|delete|all|add|replace|upsert|request)(?=[(<])|fetch(?=\()"
)


def http_calls(file: SourceFile) -> Iterator[Expr]:
    return calls_at(file, (site.end() for site in _SITE.finditer(file.source)))


def method_and_url(call: Expr) -> tuple[str | None, Expr | None]:
    args, named = call.args, call.fields
    if call.method in VERBS:
        url = args[0] if args else named.get("url")
        return call.method.upper(), url.fields.get("url") if url and url.shape == "dict" else url
    if args and args[0].shape == "dict":
        return configured_method(args[0]), args[0].fields.get("url")
    method = args[0] if args else named.get("method")
    return _method(method) if method else None, args[1] if args[1:] else named.get("url")


def configured_method(settings: Expr) -> str | None:
    if settings.shape != "dict" or any(part.shape == "spread" for part in settings.parts):
        return None
    method = settings.fields.get("method")
    return _method(method) if method else "GET"


def _method(expr: Expr) -> str | None:
    value = (value_of(expr) if expr.shape == "name" else None) or expr
    word = value.string or (value.name if value.name.isupper() else "")
    return word.upper() if word.lower() in (*VERBS, "head", "options") else None


def span_of(call: Expr, url: Expr | None, file: SourceFile) -> Span:
    callee = call.base.node
    is_chained = call.receiver is not None and call.receiver.shape == "call"
    start = file.span(callee.children[-1] if is_chained else callee)
    end = file.span((url or call).node)
    return Span(start.line, start.column, end.end_line, end.end_column)
