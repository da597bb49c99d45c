"""Turns one file's candidates into findings, now that their questions can be answered."""

from __future__ import annotations

from collections import Counter
from hashlib import sha256

from spirolo.engine.answers import Answers, why_unknown
from spirolo.model.analysis import Finding, Related
from spirolo.model.records import Candidate, Language, OpenCase


def settle(
    path: str, language: Language, candidates: list[Candidate], answers: Answers
) -> tuple[list[Finding], list[OpenCase]]:
    confirmed: list[Candidate] = []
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
                confirmed.append(candidate)
            else:
                line, reason = candidate.span.line, why_unknown(unknown)
                open_cases.append(OpenCase(candidate.rule, line, candidate.test, reason))
    seen: Counter[str] = Counter()
    return [_finding(path, language, c, seen) for c in _one_for_each_defect(confirmed)], open_cases


def _one_for_each_defect(candidates: list[Candidate]) -> list[Candidate]:
    """Drop what stands in code that never runs, and a second finding at the same place."""
    silencers = sorted(
        ((c.silences, c) for c in candidates if c.silences), key=lambda s: (s[0][0], -s[0][1])
    )
    outermost: dict[int, Candidate] = {}
    for (first, last), silencer in silencers:
        if first not in outermost or last not in outermost:
            outermost.update(dict.fromkeys(range(first, last + 1), silencer))
    by_place: dict[tuple[int, int], Candidate] = {}
    for candidate in candidates:
        if outermost.get(candidate.span.line, candidate) is candidate:
            by_place.setdefault((candidate.span.line, candidate.span.column), candidate)
    return [by_place[place] for place in sorted(by_place)]


def _finding(path: str, language: Language, candidate: Candidate, seen: Counter[str]) -> Finding:
    """The id has no line in it. Equal defects in one test are numbered."""
    key = ascii((path, candidate.rule, candidate.kind, candidate.test, candidate.fingerprint))
    seen[key] += 1
    return Finding(
        sha256(f"{key}{seen[key]}".encode()).hexdigest()[:16],
        candidate.rule,
        candidate.kind,
        language,
        path,
        candidate.span,
        candidate.test,
        candidate.message,
        candidate.help,
        tuple(Related(path, line, label) for line, label in candidate.related),
    )
