"""The stubs that a file sets up with MSW, nock, responses or respx."""

from __future__ import annotations

import re

from spirolo.model.declarations import Declaration
from spirolo.model.expressions import Expr
from spirolo.model.patterns import lazy_regex
from spirolo.model.source import SourceFile, once_a_file
from spirolo.rules.places import alias_of, calls_at
from spirolo.rules.titles import says
from spirolo.rules.weak_tests.handler_drift.addresses import spelt
from spirolo.rules.weak_tests.handler_drift.calls import (
    VERBS,
    http_calls,
    method_and_url,
    span_of,
)
from spirolo.rules.weak_tests.handler_drift.facts import Call
from spirolo.rules.weak_tests.handler_drift.urls import ANY, ONE, with_parameters

_MSW = lazy_regex(r"msw\|(http|rest)")
_NOCK = lazy_regex(r"nock\|(default)?")
_PYTHON_STUBBER = lazy_regex(r"(responses|respx)(\.(mock|RequestsMock|MockRouter)(\(\))?)?")
_STUBBER_NAME = lazy_regex(r"(mock(ed)?_)?(responses|respx)(_mock)?|rsps")
# A space stands for any layout, with comments.
_WATCHED = lazy_regex(
    (
        rb"not \.to(?:Have)?Be(?:en)?Called|CalledTimes\( 0"
        rb"|isDone\(\) ,? \) \.to\w* (?:\( false|Falsy|\.be \.f)|pendingMocks|not\s [\w.]+\.call"
        rb"|call_count == 0|calls ,? \) == 0|called\s is\s False|not_called"
    ).replace(b" ", rb"(?:\s|(?://|#)[^\n]*+)*+")
)
_MEANT_TO_MISS = r"(not|never|doesn't|no) (\w+ )?(call|request|hit|send|use|match)|unhandled"
_TYPED_AS_A_STUBBER = lazy_regex(rb"\b(\w+): (?:\w+\.)?(?:RequestsMock|MockRouter)")
_MAKES_A_STUBBER = lazy_regex(rb"(?:RequestsMock|respx\.mock)(?=\()")


def stubs_in(file: SourceFile) -> list[Call]:
    watching: dict[Declaration, bool] = {}
    return [stub for call in http_calls(file) if (stub := _stub(call, file, watching))]


def _stub(call: Expr, file: SourceFile, watching: dict[Declaration, bool]) -> Call | None:
    receiver, verb = call.receiver, call.method
    if receiver is None:
        return None
    if file.language == "python":
        is_named = _STUBBER_NAME.fullmatch(receiver.name) or receiver.name in _stubbers(file)
        if not (is_named or _PYTHON_STUBBER.fullmatch(receiver.origin or "")):
            return None
        method, given = method_and_url(call)
        # A router of respx may have a base URL.
        base, url = ANY, spelt(given) if given else ANY
    elif verb not in (*VERBS, "all") or not call.args:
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
    if test and test not in watching:
        counts_calls = _WATCHED.search(file.source, *test.node.byte_range) is not None
        watching[test] = counts_calls or says(test, _MEANT_TO_MISS)
    is_watched = test is not None and watching[test]
    return Call(
        method, url, span_of(call, given, file), base, test.name if test else None, is_watched
    )


@once_a_file
def _stubbers(file: SourceFile) -> set[str]:
    """The names that an annotation or a `with` gives to a registry of stubs."""
    made = calls_at(file, (maker.end() for maker in _MAKES_A_STUBBER.finditer(file.source)))
    typed = {name.decode() for name in _TYPED_AS_A_STUBBER.findall(file.source)}
    return typed | set(filter(None, map(alias_of, made)))


def _nock_scope(receiver: Expr) -> Expr | None:
    """The `nock(host)` that a chain starts from."""
    links = receiver.chain()
    links += links[-1].resolved().chain()
    calls = (link for link in links if link.shape == "call" and link.base.shape == "name")
    return next((c for c in calls if c.args and _NOCK.fullmatch(c.base.origin or "")), None)
