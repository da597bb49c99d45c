"""Matches the names of syrupy's snapshots with the tests that can take them."""

from __future__ import annotations

import re
from functools import cached_property
from typing import TYPE_CHECKING

from spirolo.model.patterns import lazy_regex
from spirolo.model.wording import counted
from spirolo.project.symbols import Found, Outside, Symbol
from spirolo.rules.unused_tests.stale_snapshot.facts import HOLE, MANY, RULE_ID, Facts, Owner, fits
from spirolo.rules.unused_tests.stale_snapshot.verdicts import (
    BUILT_AT_RUN_TIME,
    UNCOUNTED,
    Stale,
    Unknown,
    Verdict,
)

if TYPE_CHECKING:
    from spirolo.project.survey import Survey
    from spirolo.rules.unused_tests.stale_snapshot.surroundings import Surroundings

_KEY = lazy_regex(r"((?:[^\W\d]\w*\.)*[^\W\d]\w*)(\[.*\])?(?:\.(\d{1,6}))?")
_MAKES_TESTS = lazy_regex(
    r"globals\(\)|locals\(\)|vars\(\)|(?<![\w.])(?:setattr|exec)\(|metaclass=|__init_subclass__"
    r"|\b(?:parameterized|ddt|pytest_bdd|testscenarios)\b|>>> .*snapshot"
)
_RENAMES = lazy_regex(
    r"def (?:get_snapshot_name|_?get_file_basename|get_location|pytest_pycollect_makeitem)\b"
    r"|\._nodeid\s*=|item\.name\s*=[^=]"
)
_SNAP_OR_SKIP = lazy_regex("snap|skip")
_MAKES_IDS = lazy_regex(r"def pytest_make_parametrize_id\b")
_FIXTURE_WITH_SNAPSHOT = lazy_regex(
    r"fixture\b(?:(?!def ).)*def (?!snapshot\b)\w+\((?:(?!:\n).)*\bsnapshot\b"
    r"""|getfixturevalue\(["']snapshot|\.snapshot = """,
    re.DOTALL,
)
_HAS_NO_TESTS = lazy_regex(r"(?:builtins|abc|typing|unittest)\.")
# A snapshot in a file of its own loses the characters that a file's name cannot have.
_AS_PARTS = str.maketrans("[]", "--", '\\/?*:|"<>')
_ROWS = Unknown("it may belong to a parameter or a name that is known only at run time")


class PythonKeys:
    def __init__(self, path: str, survey: Survey, around: Surroundings) -> None:
        self._path = path
        self._survey = survey
        self._around = around
        self._tests = {test.name.replace("::", "."): test for test in survey.tests.get(path, ())}
        facts = survey.facts(RULE_ID, Facts, path)
        self._owners = {owner.name: owner for owner in facts.owners} if facts else None
        self._found: dict[tuple[re.Pattern[str], str], bool] = {}

    def judge(self, key: str) -> Verdict:
        match = _KEY.fullmatch(key)
        if match is None:
            return Unknown("its name is not a test's name and an index")
        name, brackets, number = match[1], match[2] or "", int(match[3] or 0)
        if owner := self._owner(name):
            verdict = self._of_a_test(owner, brackets, number)
        elif self._may_exist(name):
            verdict = BUILT_AT_RUN_TIME
        else:
            verdict = Stale("no-test", f"`{self._path.rpartition('/')[2]}` has no test `{name}`")
        if isinstance(verdict, Stale) and self._finds(_RENAMES):
            return Unknown("the project has its own way to name or place snapshots")
        return verdict

    def _owner(self, name: str) -> Owner | None:
        test = self._tests.get(name)
        if test is None:
            return None
        if self._owners is not None:
            return self._owners.get(test.name, Owner(test.name, test.line))
        # The file never says `snapshot`, so only a test from elsewhere or a plugin can take one.
        is_plain = test.name in self._own_tests and not self._is_in(self._path, _SNAP_OR_SKIP)
        return Owner(test.name, test.line, {} if is_plain else None)

    def _of_a_test(self, owner: Owner, brackets: str, number: int) -> Verdict:
        if owner.may_be_skipped:
            return None
        if not all(_has_row(ids, brackets) for ids in owner.tables):
            if self._finds(_MAKES_IDS):
                return _ROWS
            return Stale("no-test", "no row of its test's `parametrize` has that id", owner.line)
        if owner.takes is None:
            return UNCOUNTED
        limit = owner.takes.get("", 0)
        names = [name for name in owner.takes if name and _ends_with(brackets, name)]
        if number < limit or (names and not number):
            if number and limit == MANY:
                return UNCOUNTED
            plain = [f"[{row}]" for ids in owner.tables for row in ids] or [""]
            endings = ["", *(f"[{name}]" for name in names)]
            return None if any(brackets == a + b for a in plain for b in endings) else _ROWS
        if self._finds(_FIXTURE_WITH_SNAPSHOT):
            return UNCOUNTED
        amount = f"at most {counted(limit, 'snapshot')}" if limit else "no snapshot"
        named = " of that name" if owner.takes and not limit else ""
        return Stale("not-taken", f"its test takes {amount}{named}", owner.line)

    def _may_exist(self, name: str) -> bool:
        """No runner is known to collect it, yet the module may have something of that name."""
        summary = self._survey.scans[self._path].summary
        if summary.stars or self._is_in(self._path, _MAKES_TESTS):
            return True
        symbols = self._survey.symbols
        first, *rest = name.split(".")
        if first not in summary.names:
            return False
        symbol: Symbol = symbols.resolve(f"@.{first}", self._path)
        for member in rest:
            if not (isinstance(symbol, Found) and symbol.definition.kind == "class"):
                break
            lineage = symbols.lineage(symbol)
            symbol = symbols.member(lineage, member)
            if isinstance(symbol, Outside):
                return any(map(self._may_add_tests, lineage))
        return True

    def _may_add_tests(self, base: Symbol) -> bool:
        if isinstance(base, Found):
            is_class = base.definition.kind == "class"
            return not is_class or self._is_in(base.path, _MAKES_TESTS)
        return base is None or not _HAS_NO_TESTS.match(base.origin)

    def _finds(self, pattern: re.Pattern[str]) -> bool:
        return any(self._is_in(path, pattern) for path in self._loaded)

    def _is_in(self, path: str, pattern: re.Pattern[str]) -> bool:
        if (pattern, path) not in self._found:
            self._found[pattern, path] = pattern.search(self._around.text(path)) is not None
        return self._found[pattern, path]

    @cached_property
    def _loaded(self) -> list[str]:
        return [self._path, *self._around.loaded_by(self._path)]

    @cached_property
    def _own_tests(self) -> set[str]:
        return {test.name for test in self._survey.scans[self._path].tests}


def _ends_with(brackets: str, name: str) -> bool:
    return brackets.translate(_AS_PARTS).endswith(f"[{name}]".translate(_AS_PARTS))


def _has_row(ids: tuple[str, ...], brackets: str) -> bool:
    """Other tables and fixtures may add parts to an id, and pytest numbers equal ids."""
    text = brackets.translate(_AS_PARTS)
    end = "-" if len(set(ids)) == len(ids) and HOLE not in "".join(ids) else ""
    return any(fits(f"{HOLE}-{row.translate(_AS_PARTS)}{end}{HOLE}", text) for row in ids)
