"""The requests that a file makes through `fetch`, a client or an endpoint of RTK Query."""

from __future__ import annotations

import re
from collections.abc import Iterator

from spirolo.model.expressions import Expr
from spirolo.model.patterns import lazy_regex
from spirolo.model.source import SourceFile
from spirolo.rules.places import step_at
from spirolo.rules.weak_tests.handler_drift.addresses import base_of, spelt
from spirolo.rules.weak_tests.handler_drift.calls import (
    VERBS,
    configured_method,
    http_calls,
    method_and_url,
    span_of,
)
from spirolo.rules.weak_tests.handler_drift.facts import Call
from spirolo.rules.weak_tests.handler_drift.urls import ANY, IMPORTED, with_parameters

_CLIENT_NAME = lazy_regex(r"(requests|httpx|axios|api|http|client|session|instance)$", re.I)
_QUERY = lazy_regex(rb"query:\s*\(")
_GIVES_AN_OBJECT = lazy_regex(rb"\([^()]*\)\s*=>\s*\(\s*\{")


def requests_in(file: SourceFile) -> list[Call]:
    calls = (_request(call, file) for call in http_calls(file))
    return [*filter(None, calls), *_endpoints(file)]


def _request(call: Expr, file: SourceFile) -> Call | None:
    receiver, args = call.receiver, call.args
    if call.method == "fetch":
        if not args or (receiver and receiver.text not in ("window", "globalThis")):
            return None
        method, given = configured_method(args[1]) if args[1:] else "GET", args[0]
        is_wrapper = receiver is None and call.base.binding is not None
        base = ANY if is_wrapper else ""
        return Call(method, spelt(given), span_of(call, given, file), base)
    if receiver is None or call.method not in (*VERBS, "request"):
        return None
    is_route = any(arg.shape == "function" for arg in args) or (
        call.node.parent is not None and call.node.parent.type == "decorator"
    )
    if is_route or not _is_client(receiver):
        return None
    verb, address = method_and_url(call)
    url = spelt(address) if address else ""
    if "/" not in url and not IMPORTED.search(url):  # It may be a key of a cache or a map.
        return None
    return Call(verb, with_parameters(url), span_of(call, address, file), base_of(receiver))


def _is_client(receiver: Expr) -> bool:
    """Generated code lets its caller choose one, as in `(options.client ?? client).get(...)`."""
    if receiver.shape == "or" or (receiver.shape == "binary" and receiver.operator == "??"):
        return all(map(_is_client, receiver.parts))
    return _CLIENT_NAME.search(receiver.name) is not None


def _endpoints(file: SourceFile) -> Iterator[Call]:
    """Those of RTK Query, as in `query: () => ({ url, method })`."""
    for match in _QUERY.finditer(file.source):
        bracket = file.root.descendant_for_byte_range(match.end() - 1, match.end())
        parameters = bracket.parent if bracket and bracket.type == "(" else None
        function = parameters and parameters.parent
        if function is None or function.type != "arrow_function":
            continue
        step = step_at(file, function.end_byte - 1)
        if step and _GIVES_AN_OBJECT.match(file.code(*function.byte_range)):
            settings = file.expression(function.children[-1], step)
            if url := settings.fields.get("url"):
                yield Call(configured_method(settings), spelt(url), file.span(url.node), ANY)
