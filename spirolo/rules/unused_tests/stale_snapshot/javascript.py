"""Matches the keys of a Jest or Vitest snapshot file with the tests that can take them."""

from __future__ import annotations

import re
from collections.abc import Iterator
from functools import cached_property
from typing import TYPE_CHECKING

from spirolo.model.patterns import lazy_regex
from spirolo.model.runners import RUNNER_MODULES
from spirolo.model.wording import counted
from spirolo.rules.unused_tests.stale_snapshot.facts import (
    HOLE,
    JOINT,
    MANY,
    RULE_ID,
    Call,
    Facts,
    Owner,
    fits,
)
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

# What stands between two titles, and before a hint.
_JOINTS = {"jest": (" ", ": "), "vitest": (" > ", " > ")}
_JOINT_AT_A_HOLE = lazy_regex(f"{JOINT}?{HOLE}[{JOINT}{HOLE}]*")
_DECLARES = lazy_regex(r"(?<![\w$./-])(?:[fx]?(?:it|describe)|x?test)(?:\.\w+)*[(`]")
_TAKES = lazy_regex(r"[mM]atch(?:ing)?(?!Inline)\w*Snapshot\b|jest-snapshot")
_NAMES_KEYS = lazy_regex(r"setState\(\s*\{[^}]*currentTestName|snapshotState\.match")
_TEST_TOOL = lazy_regex(
    r"test|spec|suite|snap|shot|case|each|conform|cucumber|fixture|helper|describe", re.IGNORECASE
)
_PLAIN_TOOL = lazy_regex(
    r"@testing-library/|react-test-renderer|(?:react-dom|@vue|preact)/test-utils|supertest"
    r"|jest-(?:styled-components|fetch-mock|canvas-mock|mock|axe)|.*\.(?:json|s?css|svg|png)$"
)
_DECLARED_ELSEWHERE = Unknown("it may belong to a test that a function of another file declares")


class JavaScriptKeys:
    def __init__(
        self, path: str, runners: set[str], facts: Facts, survey: Survey, around: Surroundings
    ) -> None:
        """Where the file's header and the project name different runners, either may be right."""
        self._path = path
        self._facts = facts
        self._survey = survey
        self._around = around
        self._joints = [_JOINTS[runner] for runner in sorted(runners)]
        self._fixed: dict[str, list[Owner]] = {}
        self._built: list[tuple[str, Owner]] = []
        for owner in facts.owners:
            for pattern in self._spellings(owner.name):
                if HOLE in pattern:
                    self._built.append((pattern, owner))
                else:
                    self._fixed.setdefault(pattern, []).append(owner)

    def judge(self, key: str) -> Verdict:
        name, _, digits = key.rpartition(" ")
        if not (name and digits.isdecimal() and len(digits) < 7):
            return Unknown("its key is not a test's name and a number")
        number, readings = int(digits), list(self._readings(name))
        fixed = [(owner, hint) for test, hint in readings for owner in self._fixed.get(test, ())]
        limit = sum((owner.takes or {}).get(hint, 0) for owner, hint in fixed)
        if number <= limit % MANY or (number == 1 and limit):
            return None
        if any(owner.may_be_skipped for owner, _ in fixed):
            return None
        if limit >= MANY or any(owner.takes is None for owner, _ in fixed):
            return UNCOUNTED
        built = [(o, hint) for test, hint in readings for p, o in self._built if fits(p, test)]
        if any(o.may_be_skipped or o.takes is None or hint in o.takes for o, hint in built):
            return BUILT_AT_RUN_TIME
        if (fixed or built) and self._others_take_snapshots:
            return UNCOUNTED
        if any(fits(pattern, test) for pattern in self._foreign for test, _ in readings):
            return _DECLARED_ELSEWHERE
        if fixed:
            owner, hint = fixed[0]
            amount = f"at most {counted(limit, 'snapshot')}" if limit else "no stored snapshot"
            hinted = " with that hint" if hint else " without a hint" if owner.takes else ""
            shown = hinted if hint or not limit else ""
            return Stale("not-taken", f"its test takes {amount}{shown}", owner.line)
        if built:
            return Stale("not-taken", "no test that can have that name takes it", built[0][0].line)
        return Stale("no-test", f"no test in `{self._path.rpartition('/')[2]}` has that name")

    def _spellings(self, pattern: str) -> set[str]:
        if HOLE in pattern:
            pattern = _JOINT_AT_A_HOLE.sub(HOLE, pattern)  # Vitest leaves an empty title out.
        return {pattern.replace(JOINT, joint) for joint, _ in self._joints}

    def _readings(self, name: str) -> Iterator[tuple[str, str]]:
        """Each way to split it into a test's name and a hint."""
        yield name, ""
        for _, joint in self._joints:
            for match in re.finditer(f"(?={joint})", name):
                yield name[: match.start()], name[match.start() + len(joint) :]

    @cached_property
    def _foreign(self) -> set[str]:
        """The names of the tests that other files may declare in this one."""
        patterns = {call.suite + HOLE for call in self._facts.calls if self._may_declare(call)}
        for path in self._around.loaded_by(self._path):
            if _NAMES_KEYS.search(self._around.text(path)):
                patterns.add(HOLE)
            elif facts := self._facts_of(path):
                patterns.update(HOLE + owner.name for owner in facts.owners)
                patterns.update(HOLE + c.suite + HOLE for c in facts.calls if c.hands_over_checks)
        return {spelling for pattern in patterns for spelling in self._spellings(pattern)}

    def _facts_of(self, path: str) -> Facts | None:
        if not self._survey.project.scan_options(path).is_test_file:
            return None
        return self._survey.facts(RULE_ID, Facts, path)

    def _may_declare(self, call: Call) -> bool:
        """But for the tests that are read from the declaring file itself."""
        module, _, name = call.origin.rpartition("|")
        if not module or call.hands_over_checks:
            return True
        home = self._survey.project.javascript_imports.resolve(module, self._path)
        if home is None:
            if call.suite.strip(HOLE) and not _is_plain(module):
                return True  # A suite has few other reasons to call a package.
            return _is_a_test_tool(module) or (
                module not in RUNNER_MODULES and _is_a_test_tool(name)
            )
        reached = [home, *self._around.imported_by(home)]
        return any(
            (_DECLARES.search(self._around.text(path)) and not self._facts_of(path))
            or any(map(_is_a_test_tool, self._around.packages_of(path)))
            for path in reached
        )

    @cached_property
    def _others_take_snapshots(self) -> bool:
        helpers = self._around.loaded_by(self._path)
        if any(_TAKES.search(self._around.text(path)) for path in helpers):
            return True
        packages = (name for p in (self._path, *helpers) for name in self._around.packages_of(p))
        return any(map(_is_a_test_tool, packages))


def _is_plain(module: str) -> bool:
    return module in RUNNER_MODULES or _PLAIN_TOOL.match(module) is not None


def _is_a_test_tool(name: str) -> bool:
    """Judged by its name, since its code is not in the project."""
    return not _is_plain(name) and _TEST_TOOL.search(name.replace("vitest", "")) is not None
