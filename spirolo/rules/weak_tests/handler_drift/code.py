"""The requests that a project's code can make, and the other places that name an endpoint."""

from __future__ import annotations

import re
from collections.abc import Callable
from functools import cached_property

from msgspec import Struct

from spirolo.model.patterns import lazy_regex
from spirolo.model.records import Language
from spirolo.project import layout
from spirolo.project.survey import Survey
from spirolo.project.text_search import TextSearch
from spirolo.rules.weak_tests.handler_drift import ID, lines, urls
from spirolo.rules.weak_tests.handler_drift.facts import CLIENT_SIGNS, Call, Facts
from spirolo.rules.weak_tests.handler_drift.urls import ANY, IMPORTED, Url

_SUFFIXES = {"python": (".py",), "javascript": (*layout.JAVASCRIPT_SUFFIXES, ".vue", ".svelte")}
_HOP_LIMIT = 4
_LISTED_URL = lazy_regex(r"""(?:^|[\s"'`])((?:https?:/|\$?\{[\w.]+\})?/[\w{][^\s"'`,]*)""")
_SEGMENT = lazy_regex(r"/([\w.~-]+)")
_GAP = r"(?:\s|(?:#|//).*)*+"
_BY_CONSTANT = lazy_regex(
    rf"(?:fetch|\.(?:get|post|put|patch|delete))\({_GAP}[A-Z_]{{3,}}{_GAP}[,)]"
)
_PIECE = lazy_regex(r"""[^\s"'`]+""")
_FILE_PATHS = ("./", "../", "@/", "~/")
_MOVES_A_BASE = lazy_regex(
    r"(?:patch|setattr|mock)[\w.]*\(\s*[^()]*?(?:url|base|config|constants|host|root|api|prefix)"
    r"|\.\w*(?:url|base|prefix)\w* = ",
    re.IGNORECASE,
)
_DEFINITION = lazy_regex(
    r"(\s*)(?:export )?(?:const |let )?(\w+)(?:: \w+)? = ([\w.]+ \+ )*f?[\"'`]"
)


class Request(Struct, frozen=True):
    path: str
    line: int
    method: str | None
    url: Url


class Stub(Struct, frozen=True):
    path: str
    call: Call
    url: Url

    def may_answer(self, request: Request) -> bool:
        """A request of which next to nothing is known gets its URL from some other string."""
        ours, theirs = self.url, request.url
        is_related = (ours.host and ours.host == theirs.host) or ours.stems & theirs.stems
        return bool(is_related) and self.takes_method_of(request) and ours.may_equal(theirs)

    def takes_method_of(self, request: Request) -> bool:
        return None in (self.call.method, request.method) or self.call.method == request.method


class Code:
    def __init__(
        self, survey: Survey, language: Language, is_url_source: Callable[[str], bool] | None
    ) -> None:
        self._survey = survey
        self._language = language
        self._files = files = survey.project.files
        self._url_sources = list(filter(is_url_source, files.paths)) if is_url_source else []
        self._search = TextSearch(files, self._is_code)

    def url_of(self, call: Call, path: str) -> Url:
        text = self._filled(call.url, path)
        if call.base and not re.match(r"https?://", text):
            text = f"{self._filled(call.base, path)}/{text}" if text[:1] != ANY else text
        return urls.parse(text)

    def requests_with(self, words: set[str]) -> list[Request]:
        """Those of the files that name one of the words, or request a constant."""
        signs = (sign.decode() for sign in CLIENT_SIGNS[self._language])
        texts = {path: text for sign in signs for path, text in self._search.holding(sign)}
        paths = [
            path
            for path, text in sorted(texts.items())
            if words.intersection(_SEGMENT.findall(text.lower())) or _BY_CONSTANT.search(text)
            if layout.language_of(path)
        ]
        found = [
            self._request(call, path)
            for path, facts in self._survey.each_with_facts(ID, Facts, paths)
            for call in facts.requests
        ]
        return [*found, *self._listed]

    def other_mention(self, word: str, stub: Stub) -> tuple[str, int] | None:
        """A string that may be a piece of the stub's URL, and is in no call that misses it."""
        texts = {stub.path: self._files.text(stub.path), **self._texts_with(word)}
        in_a_path = re.compile(rf"""(?<!\[)["'`/]{re.escape(word)}(?![\w. -]|["']:)""", re.I)
        for path, number, line in lines.matching(in_a_path, texts):
            pieces = (p for p in _PIECE.findall(line) if word in p.lower())
            strings = (urls.with_parameters(p) for p in pieces if not p.startswith(_FILE_PATHS))
            if any(map(stub.url.may_hold, strings)):
                uses = self._uses(path, number, line, texts[path])
                if not all(self._is_harmless(*use, word, stub) for use in uses):
                    return path, number
        return None

    def may_move_the_base(self, stub: Stub) -> bool:
        return _MOVES_A_BASE.search(self._files.text(stub.path)) is not None

    def _texts_with(self, word: str) -> dict[str, str]:
        spellings = {word, word.capitalize(), word.upper()}
        found = {path: text for s in spellings for path, text in self._search.holding(s)}
        return {path: found[path] for path in sorted(found) if path not in self._url_sources}

    def _uses(
        self, path: str, number: int, line: str, text: str, hops: int = 0
    ) -> list[tuple[str, int]]:
        """The line itself, or those that read the name which it defines, or one built from that."""
        definition = _DEFINITION.match(line)
        if definition is None or hops > 1:
            return [(path, number)]
        indent, name = definition.group(1, 2)
        texts = {path: text} if indent else {path: text, **dict(self._search.holding(name))}
        read = re.compile(rf"\b{name}\b(?!(: \w+)? = )")
        scope = lines.function_around(number, text) if indent and path.endswith(".py") else None
        return [
            use
            for reader in lines.matching(read, texts)
            if scope is None or reader[1] in scope
            for use in self._uses(*reader, texts[reader[0]], hops + 1)
        ]

    def _is_harmless(self, path: str, line: int, word: str, stub: Stub) -> bool:
        """The line is in a stub, or in a request that is known to put the word elsewhere."""
        facts = self._survey.facts(ID, Facts, path) if layout.language_of(path) else None
        if facts is None:
            return False
        calls = (call for call in facts.requests if call.is_on(line))
        requests = [self._request(call, path) for call in calls]
        if not requests:
            return any(call.is_on(line) for call in facts.stubs)
        return all(word in r.url.stems and not stub.may_answer(r) for r in requests)

    def _request(self, call: Call, path: str) -> Request:
        return Request(path, call.span.line, call.method, self.url_of(call, path))

    @cached_property
    def _listed(self) -> list[Request]:
        return [
            Request(path, number, None, urls.parse(ANY + text if text[0] == "/" else text))
            for path in self._url_sources
            for number, line in enumerate(self._files.lines(path), 1)
            if not lines.COMMENT.match(line)
            for written in _LISTED_URL.findall(line)
            if (text := urls.with_parameters(written.rstrip(":")))
        ]

    def _filled(self, text: str, path: str, hops: int = 0) -> str:
        def constant(match: re.Match[str]) -> str:
            home, names = self._survey.symbols.first_hop(match[1], path) or (path, [])
            is_readable = len(names) == 1 and hops < _HOP_LIMIT and layout.language_of(home)
            facts = self._survey.facts(ID, Facts, home) if is_readable else None
            value = facts.constants.get(names[0]) if facts else None
            return ANY if value is None else self._filled(value, home, hops + 1)

        return IMPORTED.sub(constant, text)

    def _is_code(self, path: str) -> bool:
        if not path.endswith(_SUFFIXES[self._language]):
            return False
        return not self._survey.project.scan_options(path).is_test_file
