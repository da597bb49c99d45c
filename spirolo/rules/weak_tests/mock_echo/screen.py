"""Rules most tests out by their words alone, before any is followed."""

from __future__ import annotations

from functools import lru_cache

from spirolo.model.declarations import Declaration
from spirolo.model.patterns import lazy_regex
from spirolo.model.source import SourceFile
from spirolo.rules.places import word_offsets
from spirolo.rules.weak_tests.mock_echo.library import BUILTIN_NAMES, CHECK_NAMES

_BUILTINS = frozenset(name.encode() for name in BUILTIN_NAMES)
# Read backwards, a call opens with a literal, which makes the search fast.
_REVERSED_CALL = lazy_regex(rb"\((?:\.\?)?([\w$]+)(?: (fed|noitcnuf)\b)?")
_REVERSED_MOCK_NAME = lazy_regex(rb"nf\.(?:iv|tsej) ?[:=] ?([\w$]+)")
_MOCKING = (b"mock", b"Mock", b"patch", b".fn", b"spy", b"stub", b"return_value", b"Called")
_OF_A_MOCK_LIBRARY = lazy_regex(
    rb"mock[A-Z]\w+(Value|tion)(Once)?|mock(ed|Clear)|assert_\w*(call|await)\w*|to\w+Called\w*"
    rb"|called\w*|patch|spyOn|setattr|reset_mock|require|import"
)
_AFTER_A_MOCKS_NAME = lazy_regex(
    rb"(?:: \w+)? ?[=:] ?(\w*Mock|vi\.|jest\.|sinon\.|\w*mock|\(|async|function|lambda|create_a)"
    rb"|\.(return_value|side_effect|mock|assert_|call|await)|['\"][,)]"
    rb"|( as [^\n]*)?\)\s*\.(mock|to\w+Called|to\.have)|:\n"
)
_READS_A_KEY = lazy_regex(rb"""\.get\(['"]\w""")
_WAYS_TO_WRITE = (
    lazy_regex(rb""" =\s+([-\d'"`\[{(]|[Tt]rue|[Ff]alse|None|null|dict|[\w.]*(Mock|Namespace))"""),
    lazy_regex(rb"nv(iron['\"]?,|\()"),
)


class Screen:
    def __init__(self, file: SourceFile) -> None:
        self._source = file.source
        self._backwards = file.source[::-1]
        self._has_mocks = file.contains(*_MOCKING)
        has_functions = file.language != "python" and file.contains(b".fn")
        named = _REVERSED_MOCK_NAME.findall(self._backwards) if has_functions else ()
        self._mock_functions = {name[::-1] for name in named}

    def may_echo(self, test: Declaration) -> bool:
        """Its last call that is not a library's is of something that it names as a mock."""
        if test.function is None:
            return False
        source, (start, end) = self._source, test.node.byte_range
        size, (first, last) = len(source), test.function.body.node.byte_range
        calls_a_class = False
        seen: set[bytes] = set()
        for call in _REVERSED_CALL.finditer(self._backwards, size - last, size - first):
            name, is_a_definition = call[1][::-1], call[2]
            if is_a_definition or name in seen or _is_a_librarys(name):
                continue
            seen.add(name)
            if self._is_named_as_a_mock(name, start, end):
                return True
            if name in _BUILTINS or (name == b"get" and _READS_A_KEY.search(source, start, end)):
                continue
            if not name[:1].isupper():
                return False
            calls_a_class = True
        return not calls_a_class and any(way.search(source, start, end) for way in _WAYS_TO_WRITE)

    def _is_named_as_a_mock(self, name: bytes, start: int, end: int) -> bool:
        source = self._source
        if name in self._mock_functions:
            return True
        if not self._has_mocks or source.count(name, start, end) < 2:
            return False
        return any(
            _AFTER_A_MOCKS_NAME.match(source, offset + len(name))
            or source.endswith((b"def ", b"function "), start, offset)
            for offset in word_offsets(source, name, start, end)
        )


@lru_cache(maxsize=4096)
def _is_a_librarys(name: bytes) -> bool:
    return name.decode() in CHECK_NAMES or _OF_A_MOCK_LIBRARY.fullmatch(name) is not None
