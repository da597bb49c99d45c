"""Rules most tests out by their words alone, before any is followed."""

from __future__ import annotations

from functools import cached_property

from spirolo.model.declarations import Declaration
from spirolo.model.patterns import lazy_regex
from spirolo.model.source import SourceFile
from spirolo.rules.places import word_offsets
from spirolo.rules.weak_tests.mock_echo.library import BUILTIN_NAMES, CHECK_NAMES

_CHECKS = frozenset(name.encode()[::-1] for name in CHECK_NAMES)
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
        self._file = file
        self._backwards = file.source[::-1]

    def may_echo(self, test: Declaration) -> bool:
        """Its last call that is not a library's is of something that it names as a mock."""
        if test.function is None:
            return False
        size, body = len(self._backwards), test.function.body.node
        calls = _REVERSED_CALL.finditer(
            self._backwards, size - body.end_byte, size - body.start_byte
        )
        source, (start, end) = self._file.source, test.node.byte_range
        calls_a_class = False
        seen: set[bytes] = set()
        for call in calls:
            if call[2] or call[1] in _CHECKS or call[1] in seen:
                continue
            seen.add(call[1])
            name = call[1][::-1]
            if _OF_A_MOCK_LIBRARY.fullmatch(name):
                continue
            if self._is_named_as_a_mock(name, start, end):
                return True
            if name in _BUILTINS or (name == b"get" and _READS_A_KEY.search(source, start, end)):
                continue
            if not name[:1].isupper():
                return False
            calls_a_class = True
        return not calls_a_class and any(way.search(source, start, end) for way in _WAYS_TO_WRITE)

    def _is_named_as_a_mock(self, name: bytes, start: int, end: int) -> bool:
        source = self._file.source
        if name in self._javascript_mocks:
            return True
        if not self._file.contains(*_MOCKING) or source.count(name, start, end) < 2:
            return False
        return any(
            _AFTER_A_MOCKS_NAME.match(source, offset + len(name))
            or source.endswith((b"def ", b"function "), start, offset)
            for offset in word_offsets(source, name, start, end)
        )

    @cached_property
    def _javascript_mocks(self) -> set[bytes]:
        if self._file.language == "python":
            return set()
        return {name[::-1] for name in _REVERSED_MOCK_NAME.findall(self._backwards)}
