"""Turns one file's candidates into findings, now that their questions can be answered."""

from __future__ import annotations

from collections import Counter
from hashlib import sha256

from spirolo.engine.answers import Answers, why_unknown
from spirolo.model.analysis import Finding, Related
from spirolo.model.records import Candidate, Language, OpenCase
from spirolo.model.rule import Defect
from spirolo.rules.catalog import RULES

Confirmed = tuple[str, Defect]
"""A rule's id, and what it found."""


def confirm(
    path: str, language: Language, candidates: list[Candidate], answers: Answers
) -> tuple[list[Confirmed], list[OpenCase]]:
    confirmed: list[Confirmed] = []
    open_cases: list[OpenCase] = []
    for candidate in candidates:
        unknown = None
        for question in candidate.needs:
            answer = answers.to(question, path)
            if answer is False:
                break
            unknown = question if answer is None else unknown
        else:
            if unknown is None:
                confirmed.append((candidate.rule, _defect(path, language, candidate)))
            else:
                line, reason = candidate.span.line, why_unknown(unknown)
                open_cases.append(OpenCase(candidate.rule, line, candidate.test, reason))
    return confirmed, open_cases


def findings_of(path: str, confirmed: list[Confirmed]) -> list[Finding]:
    seen: Counter[str] = Counter()
    in_rule_order = sorted(confirmed, key=lambda item: list(RULES).index(item[0]))
    return [_finding(path, *item, seen) for item in _one_for_each_defect(in_rule_order)]


def _defect(path: str, language: Language, candidate: Candidate) -> Defect:
    return Defect(
        candidate.kind,
        language,
        path,
        candidate.span,
        candidate.fingerprint,
        candidate.message,
        candidate.help,
        tuple(Related(path, line, label) for line, label in candidate.related),
        candidate.test,
        candidate.silences,
    )


def _one_for_each_defect(confirmed: list[Confirmed]) -> list[Confirmed]:
    """Drop what stands in code that never runs, and a second finding at the same place."""
    silencers = sorted(
        ((d.silences, d) for _, d in confirmed if d.silences), key=lambda s: (s[0][0], -s[0][1])
    )
    outermost: dict[int, Defect] = {}
    for (first, last), silencer in silencers:
        if first not in outermost or last not in outermost:
            outermost.update(dict.fromkeys(range(first, last + 1), silencer))
    in_tests = {(rule, defect.test) for rule, defect in confirmed if defect.test}
    by_place: dict[tuple[int, int, str], Confirmed] = {}
    for rule, defect in confirmed:
        is_needless = any((other, defect.test) in in_tests for other in RULES[rule].yields_to)
        if outermost.get(defect.span.line, defect) is defect and not is_needless:
            # A copied test may also be a weak one, and one line of a config can have several gaps.
            is_about_a_test = RULES[rule].subject == "test"
            about = RULES[rule].family if is_about_a_test else f"{defect.kind} {defect.subject}"
            by_place.setdefault((defect.span.line, defect.span.column, about), (rule, defect))
    return [by_place[place] for place in sorted(by_place)]


def _finding(path: str, rule: str, defect: Defect, seen: Counter[str]) -> Finding:
    """The id has no line in it. Equal defects in one test are numbered."""
    key = ascii((path, rule, defect.kind, defect.test, defect.subject))
    seen[key] += 1
    return Finding(
        sha256(f"{key}{seen[key]}".encode()).hexdigest()[:16],
        rule,
        defect.kind,
        defect.language,
        path,
        defect.span,
        defect.test,
        defect.message,
        defect.help,
        defect.related,
        str(defect.subject),  # A name from YAML is of a subclass, which cannot be encoded.
    )
