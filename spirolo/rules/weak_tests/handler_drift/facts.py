"""A file's HTTP stubs, its client calls, and the constants that other files build URLs from."""

from __future__ import annotations

import re
from collections.abc import Iterator

from msgspec import Struct

from spirolo.model.expressions import Expr
from spirolo.model.patterns import lazy_regex
from spirolo.model.records import Span
from spirolo.model.source import SourceFile, once_a_file
from spirolo.rules.places import step_at
from spirolo.rules.titles import says
from spirolo.rules.weak_tests.handler_drift.addresses import IMPORTED, base_of, spelt, value_of
from spirolo.rules.weak_tests.handler_drift.urls import ANY, ONE, with_parameters

ID = "handler-drift"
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

_VERBS = ("get", "post", "put", "patch", "delete")
_SITE = lazy_regex(
    rb"\.(?:get|post|put|patch|delete|all|add|replace|upsert|request)(?=[(<])|fetch(?=\()"
)
_ENDPOINT = lazy_regex(rb"query: \([^()]*\) => \(\{")
_MSW = lazy_regex(r"msw\|(http|rest)")
_NOCK = lazy_regex(r"nock\|(default)?")
_PYTHON_STUBBER = lazy_regex(r"(responses|respx)(\.(mock|RequestsMock|MockRouter)(\(\))?)?")
_STUBBER_NAME = lazy_regex(r"(mock(ed)?_)?(responses|respx)(_mock)?|rsps")
_NAMES_A_STUBBER = lazy_regex(
    rb"\b(\w+): (?:\w+\.)?(?:RequestsMock|MockRouter)"
    rb"|(?:RequestsMock|respx\.mock)\(\s*.*\s*\) as (\w+)"
)
_CLIENT_NAME = lazy_regex(r"(requests|httpx|axios|api|http|client|session|instance)$", re.I)
_CONSTANT = lazy_regex(
    rb"\n(?:export )?(?:const )?(\w+)(?:: \w+)? =\s+"
    rb"(?:f?[\"'`](?:http|/|\$?\{)|axios\.create|httpx\.)"
)
_WATCHED = lazy_regex(
    rb"not\.to(?:Have)?Be(?:en)?Called|CalledTimes\(0|isDone\(\)\)\.to\w*(?:\(false|Falsy|\.be\.f)"
    rb"|pendingMocks|not [\w.]+\.call|call_count == 0|calls\) == 0|called is False|not_called"
)
_MEANT_TO_MISS = r"(not|never|doesn't|no) (\w+ )?(call|request|hit|send|use|match)|unhandled"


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


def gather(file: SourceFile) -> Facts | None:
    stubs: list[Call] = []
    requests: list[Call] = []
    if file.contains(*STUB_SIGNS[file.language]):
        stubs = [stub for call in _calls(file) if (stub := _stub(call, file))]
    if file.options.is_test_file:
        return Facts(stubs, [], {}) if stubs else None
    if not stubs and file.contains(*CLIENT_SIGNS[file.language]):
        requests = [request for call in _calls(file) if (request := _request(call, file))]
        requests += _endpoints(file)
    constants = dict(_constants(file))
    return Facts(stubs, requests, constants) if stubs or requests or constants else None


def _calls(file: SourceFile) -> Iterator[Expr]:
    for match in _SITE.finditer(file.source):
        end = match.end()
        node = file.root.descendant_for_byte_range(end - 1, end + 1)
        if node and node.type.startswith("call") and (step := step_at(file, end)):
            call = file.expression(node, step).unawaited()
            if call.shape == "call":
                yield call


def _constants(file: SourceFile) -> Iterator[tuple[str, str]]:
    steps = file.module.body.steps
    for match in _CONSTANT.finditer(b"\n" + file.source) if steps else ():
        binding = file.lookup(match[1].decode(), steps[0])
        if binding and binding.writes == 1 and (value := binding.value):
            yield binding.name, base_of(value) if value.shape == "call" else spelt(value)


def _stub(call: Expr, file: SourceFile) -> Call | None:
    receiver, verb = call.receiver, call.method
    if receiver is None:
        return None
    if file.language == "python":
        is_named = _STUBBER_NAME.fullmatch(receiver.name) or receiver.name in _stubbers(file)
        if not (is_named or _PYTHON_STUBBER.fullmatch(receiver.origin or "")):
            return None
        method, given = _method_and_url(call)
        # A router of respx may have a base URL.
        base, url = ANY, spelt(given) if given else ANY
    elif verb not in (*_VERBS, "all") or not call.args:
        return None
    elif _MSW.fullmatch(receiver.origin or ""):
        method, given, base = None if verb == "all" else verb.upper(), call.args[0], ""
        # An escaped colon, as in `/orders\\:cancel`, stays within its segment.
        pattern = re.sub(r"\\+:", ONE, spelt(given))
        url = with_parameters(re.sub(r"[*(\\].*?(?=/|$)", ANY, pattern))
    elif scope := _nock_scope(receiver):
        method, given, base = verb.upper(), call.args[0], ""
        is_rewritten = file.contains(b"filteringPath", b"filteringScope")
        url = ANY if is_rewritten else f"{spelt(scope.args[0])}/{spelt(given)}"
    else:
        return None
    test = file.test_at(call.node)
    is_watched = test is not None and (
        says(test, _MEANT_TO_MISS)
        or _WATCHED.search(file.source, test.node.start_byte, test.node.end_byte) is not None
    )
    return Call(
        method, url, _span(call, given, file), base, test.name if test else None, is_watched
    )


@once_a_file
def _stubbers(file: SourceFile) -> set[str]:
    """The names that an annotation or a `with` gives to a registry of stubs."""
    return {(match[1] or match[2]).decode() for match in _NAMES_A_STUBBER.finditer(file.source)}


def _nock_scope(receiver: Expr) -> Expr | None:
    """The `nock(host)` that a chain starts from."""
    links = receiver.chain()
    links += links[-1].resolved().chain()
    calls = (link for link in links if link.shape == "call" and link.base.shape == "name")
    return next((c for c in calls if c.args and _NOCK.fullmatch(c.base.origin or "")), None)


def _request(call: Expr, file: SourceFile) -> Call | None:
    receiver, args = call.receiver, call.args
    if call.method == "fetch":
        if not args or (receiver and receiver.text not in ("window", "globalThis")):
            return None
        method, given = _configured_method(args[1]) if args[1:] else "GET", args[0]
        is_wrapper = receiver is None and call.base.binding is not None
        base = ANY if is_wrapper else ""
        return Call(method, spelt(given), _span(call, given, file), base)
    if receiver is None or call.method not in (*_VERBS, "request"):
        return None
    is_route = any(arg.shape == "function" for arg in args) or (
        call.node.parent is not None and call.node.parent.type == "decorator"
    )
    if is_route or not _is_client(receiver):
        return None
    verb, address = _method_and_url(call)
    url = spelt(address) if address else ""
    if "/" not in url and not IMPORTED.search(url):  # It may be a key of a cache or a map.
        return None
    return Call(verb, with_parameters(url), _span(call, address, file), base_of(receiver))


def _is_client(receiver: Expr) -> bool:
    """Generated code lets its caller choose one, as in `(options.client ?? client).get(...)`."""
    if receiver.shape == "or" or (receiver.shape == "binary" and receiver.operator == "??"):
        return all(map(_is_client, receiver.parts))
    return _CLIENT_NAME.search(receiver.name) is not None


def _endpoints(file: SourceFile) -> Iterator[Call]:
    """Those of RTK Query, as in `query: () => ({ url, method })`."""
    for match in _ENDPOINT.finditer(file.source):
        node = file.root.descendant_for_byte_range(match.end() - 1, match.end())
        if node and node.parent and (step := step_at(file, match.end())):
            settings = file.expression(node.parent, step)
            if url := settings.fields.get("url"):
                yield Call(_configured_method(settings), spelt(url), file.span(url.node), ANY)


def _method_and_url(call: Expr) -> tuple[str | None, Expr | None]:
    args, named = call.args, call.fields
    if call.method in _VERBS:
        url = args[0] if args else named.get("url")
        return call.method.upper(), url.fields.get("url") if url and url.shape == "dict" else url
    if args and args[0].shape == "dict":
        return _configured_method(args[0]), args[0].fields.get("url")
    method = args[0] if args else named.get("method")
    return _method(method) if method else None, args[1] if args[1:] else named.get("url")


def _configured_method(settings: Expr) -> str | None:
    if settings.shape != "dict" or any(part.shape == "spread" for part in settings.parts):
        return None
    method = settings.fields.get("method")
    return _method(method) if method else "GET"


def _method(expr: Expr) -> str | None:
    value = (value_of(expr) if expr.shape == "name" else None) or expr
    word = value.string or (value.name if value.name.isupper() else "")
    return word.upper() if word.lower() in (*_VERBS, "head", "options") else None


def _span(call: Expr, url: Expr | None, file: SourceFile) -> Span:
    callee = call.base.node
    is_chained = call.receiver is not None and call.receiver.shape == "call"
    start = file.span(callee.children[-1] if is_chained else callee)
    end = file.span((url or call).node)
    return Span(start.line, start.column, end.end_line, end.end_column)
