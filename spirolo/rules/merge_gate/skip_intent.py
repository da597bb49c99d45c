"""Whether a skipped test was ever meant to run with the others."""

from __future__ import annotations

import re

from spirolo.model.declarations import Declaration, Skip
from spirolo.model.patterns import lazy_regex
from spirolo.model.source import SourceFile
from spirolo.rules import titles

_DELIBERATE = lazy_regex(
    r"\b(type[- ]?check(ed|ing|s|er)?|types?[- ](only|level|tests?)|compile[- ]time|benchmarks?"
    r"|manual(ly)?|by hand|on[- ]demand|opt[- ]in|(skipped|disabled|off) by default"
    r"|to (run|enable) (it|this|these|them|locally)(?!\.\w)"
    r"|(run|ran|executed?)( \w+){0,3} (locally|explicitly)|(only )?for (local|debugging)"
    r"|only (needed|useful|used|run) (when|for|to)"
    r"|(un-?skip|enable|uncomment|comment out) (\w+ ){0,2}(to|locally|if you|when you)"
    r"|(remove|delete|drop) (the |this )?\W*(pytest\.mark\.)?skip\W*(\w+ )?(to|for|if you|and run)"
    r"|(set|change|flip|switch) (\S+ ){0,3}to \W?(true|false)\W? (to|if|when))\b",
    re.IGNORECASE,
)
_BY_HAND_FILE = lazy_regex(
    r"\b(manual tests?|(run|executed?|enabled?)( \w+){0,3} (manually|by hand)|manually run"
    r"|skipped by default|(remove|delete) (the )?\W*skip)",
    re.IGNORECASE,
)
_NOT_MEANT_TO_RUN = (
    r"perf\b|performance|bench|manual\b|type (tests?|checks?|only|inference)\b|mypy|pyright"
    r"|^(types|typings?|type ?script( types)?)$"
)
_CHECKS_TYPES = lazy_regex(
    rb"\b(expectTypeOf|assertType|expectType|expectAssignable|assert_type|reveal_type)\b"
    rb"|@ts-expect-error"
)
_CHECKS_VALUES = lazy_regex(rb"\bexpect\(|\bassert[ .(]|\.should\b|\.assert[A-Z]")
_ABOUT_SKIPPING = (
    r"^(test )?((should|must|does|will|is) )?(not|never) (be )?(run|executed?)$"
    r"|^(test )?(should be |is )?(skip(ped)?|xfail(ed)?|pending)$"
    r"|skip this test|(pending|skipped) (test|suite)s?$"
)


def is_deliberate(skip: Skip, notes: str, file: SourceFile) -> bool:
    """A benchmark, code for the type checker, or a test that is run by hand."""
    target = skip.target
    parameters = target.function.parameter_names if target.function else []
    return (
        "benchmark" in parameters
        or _DELIBERATE.search(" ".join(notes.split())) is not None
        or any(titles.says(declared, _NOT_MEANT_TO_RUN) for declared in target.lineage())
        or _tests_types(target)
    )


def doubt(skip: Skip, header: str) -> str | None:
    target = skip.target
    if _BY_HAND_FILE.search(header):
        return "the head of the file may say that its tests are run by hand"
    if titles.says(target, _ABOUT_SKIPPING):
        return "the skip itself may be what is tested"
    if not target.is_test and re.search(r"abstract|base class|subclass", skip.expr.text, re.I):
        return "the class may be a base whose subclasses run its tests"
    return None


def _tests_types(target: Declaration) -> bool:
    code = target.node.text or b""
    if _CHECKS_VALUES.search(code):
        return titles.says(target, "typ(e|ing)|infer") and bool(_CHECKS_TYPES.search(code))
    return bool(_CHECKS_TYPES.search(code)) or titles.says(target, r"types\b|infer|compiles?\b")
