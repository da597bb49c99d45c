"""Compares each stub with the requests of the code."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator

from spirolo.model.analysis import Related
from spirolo.model.records import Language
from spirolo.model.rule import Defect, Seen, Surveyed, Unsure
from spirolo.project.survey import Survey
from spirolo.rules.weak_tests.handler_drift import ID, KIND, Options
from spirolo.rules.weak_tests.handler_drift.code import Code, Request, Stub
from spirolo.rules.weak_tests.handler_drift.facts import Call
from spirolo.rules.weak_tests.handler_drift.urls import Url, shared_word


def on(survey: Survey, language: Language, calls: list[tuple[str, Call]]) -> Iterator[Surveyed]:
    globs = survey.options(ID, Options).url_sources
    code = Code(survey, language, survey.given.matcher(globs) if globs else None)
    stubs = [Stub(path, call, code.url_of(call, path)) for path, call in calls]
    words = {part for stub in stubs for part in stub.url.endpoint}
    requests = code.requests_with(words) if any(stub.url.words for stub in stubs) else []
    for path, amount in Counter(stub.path for stub in stubs).items():
        yield Seen(language, path, amount)
    for stub in stubs:
        verdict = _verdict(stub, stubs, requests, code)
        if isinstance(verdict, Request):
            yield _defect(language, stub, verdict)
        elif verdict:
            line = stub.call.span.line
            name = f"{_named(stub.call.method, stub.url)} (line {line})"
            yield Unsure(language, stub.path, line, name, verdict)


def _verdict(
    stub: Stub, stubs: list[Stub], requests: list[Request], code: Code
) -> Request | str | None:
    """The request that the stub just misses, or why that cannot be told, or None if it is sound."""
    if stub.call.is_watched or stub.call.method in ("HEAD", "OPTIONS"):
        return None
    if not stub.url.words:
        return "the stub's path is computed, or matches anything"
    if any(stub.may_answer(request) for request in requests):
        return None
    near = [(r, word) for r in requests if (word := _missed_at(stub, r))]
    if not near:
        return "no client call that could be read asks for this endpoint"
    beside = [s for s in stubs if (s.path, s.call.test) == (stub.path, stub.call.test)]
    unanswered = [(r, word) for r, word in near if not any(s.may_answer(r) for s in beside)]
    if not unanswered:
        return None  # Each request has its stub, and this one is a spare.
    # Shared handlers serve a whole endpoint. One test stubs only the requests that it makes.
    if len(unanswered) < len(near) and stub.call.test:
        return "the stub may be a spare, or be meant for a request that has none"
    request, word = unanswered[0]
    if stub.takes_method_of(request) and code.may_move_the_base(stub):
        return "the test's file may give the code another base URL"
    prefix = set(stub.url.words) - set(stub.url.endpoint) - set(request.url.words)
    for telling in (word, *sorted(prefix)):
        if place := code.other_mention(telling, stub):
            return f"a string at {place[0]}:{place[1]} may be part of a request for this URL"
    return request


def _missed_at(stub: Stub, request: Request) -> str | None:
    """The word of the endpoint, if the request differs in just one of method and prefix."""
    if stub.url.host and request.url.host and stub.url.host != request.url.host:
        return None
    if not (stub.takes_method_of(request) or stub.url.may_equal(request.url)):
        return None
    return shared_word(stub.url, request.url)


def _named(method: str | None, url: Url) -> str:
    return f"{method} {url}" if method else str(url)


def _defect(language: Language, stub: Stub, request: Request) -> Defect:
    ours, theirs = _named(stub.call.method, stub.url), _named(request.method, request.url)
    difference = "prefix" if stub.takes_method_of(request) else "method"
    return Defect(
        KIND,
        language,
        stub.path,
        stub.call.span,
        ours,
        f"the stub answers `{ours}`, but the code asks for `{theirs}`, so this response is "
        "never served",
        f"Give the stub the {difference} that the code uses, or remove it.",
        (Related(request.path, request.line, "the request"),),
        stub.call.test,
    )
