"""Follows a test's helpers and components into other files, and gives the verdict."""

from __future__ import annotations

import re
from collections.abc import Iterator

from spirolo.model.patterns import lazy_regex
from spirolo.model.rule import Defect, Surveyed, Unsure
from spirolo.project import layout
from spirolo.project.files import folder_of
from spirolo.project.survey import Survey
from spirolo.project.symbols import Found
from spirolo.rules.weak_tests.absence_anchor import ID, intent
from spirolo.rules.weak_tests.absence_anchor.facts import Effects, Facts, Unanchored

_GIVES_NOTHING = lazy_regex(
    r"\breturn\s*\(?\s*(null\b|<>\s*</>|<(div|(React\.)?Fragment)\s*/>)"
    r"|^(  return .*|  \) |(export|const) (.*\(\s*\{[^{}]*\})?.*=>\s+[\w!].*)(: null|&& .*)\)?;?$"
    r"| (?P<output>\w+) = null\b[\s\S]*^  return (?P=output);?$"
    r"|<template>\s*<[^>]*\bv-if",
    re.MULTILINE,
)
_RE_EXPORT = lazy_regex(r"^export (\*|\{|default \w+;?$)", re.MULTILINE)
_SCAFFOLD = lazy_regex(r"(Provider|Context|Router)$")
_RENDERER = lazy_regex(r"\|\.?(render|mount|shallowMount)$")
_SUFFIXES = (".tsx", ".jsx", ".js", ".vue")


def on(survey: Survey, paths: list[str]) -> Iterator[Surveyed]:
    for path, facts in survey.each_with_facts(ID, Facts, paths):
        for test in facts.tests:
            if test.test in survey.running[path] and (verdict := _judge(survey, path, test)):
                yield verdict


def _judge(survey: Survey, path: str, test: Unanchored) -> Defect | Unsure | None:
    file_name = path.rpartition("/")[2].partition(".")[0]
    title = test.test.rpartition(" > ")[2]
    if not intent.only_affirms(title) and intent.says_it_is_absent(title, file_name):
        return None
    if not test.components and any(_is_own_renderer(survey, path, h) for h in test.effects.helpers):
        return None
    effects = list(_with_helpers(survey, path, test.effects, set()))
    if any(effect.is_anchored for effect in effects) or not any(e.renders for e in effects):
        return None
    if unknown := next((effect.unknown for effect in effects if effect.unknown), None):
        reason = f"cannot tell whether `{unknown}` fails on an empty page"
        return Unsure("javascript", path, test.span.line, test.test, reason)
    components = () if test.waits or intent.promises_output(title) else test.components
    if any(_may_render_nothing(survey, path, component) for component in components):
        reason = "the component can render nothing, which may be what the test is about"
        return Unsure("javascript", path, test.span.line, test.test, reason)
    if test.waits:
        kind = "waits-for-absence"
        message = f"the wait for `{test.absent}` to find nothing is over at once on an empty page"
        remedy = "First wait for something that must appear, then check what must not."
    else:
        kind = "only-absence"
        message = f"`{test.absent}` finds nothing on an empty page too, and no check needs more"
        remedy = "Also check something that must be there."
    return Defect(kind, "javascript", path, test.span, test.absent, message, remedy, test=test.test)


def _is_own_renderer(survey: Survey, path: str, origin: str) -> bool:
    """The project is a rendering or testing library, and the page is only the test's input."""
    hop = survey.symbols.first_hop(origin, path) if _RENDERER.search(origin) else None
    return hop is not None and not layout.is_test_support(hop[0])


def _with_helpers(
    survey: Survey, path: str, effects: Effects, seen: set[tuple[str, str]]
) -> Iterator[Effects]:
    yield effects
    for origin in effects.helpers:
        hop = survey.symbols.first_hop(origin, path)
        if hop is None:
            continue
        is_support = layout.is_test_support(hop[0])
        if not is_support and "@testing-library" not in survey.project.files.text(hop[0]):
            continue
        helper = survey.symbols.resolve(origin, path) if is_support else None
        if helper is None:
            yield Effects(False, False, origin.rpartition("|")[2], [])
        elif isinstance(helper, Found) and (helper.path, helper.name) not in seen:
            seen.add((helper.path, helper.name))
            facts = survey.facts(ID, Facts, helper.path)
            if facts and (inner := facts.helpers.get(helper.name)):
                yield from _with_helpers(survey, helper.path, inner, seen)


def _may_render_nothing(survey: Survey, path: str, origin: str) -> bool:
    hop = None if _SCAFFOLD.search(origin) else survey.symbols.first_hop(origin, path)
    if hop is None:
        return False
    home, files = hop[0], survey.project.files
    if _RE_EXPORT.search(files.text(home)):
        # Following a large index would scan every module in it, so the file's name comes first.
        names = tuple(f"/{name}{suffix}" for name in hop[1][:1] for suffix in _SUFFIXES)
        named = next((p for p in files.under(folder_of(home)) if p.endswith(names)), None)
        component = None if named else survey.symbols.resolve(origin, path)
        home = named or (component.path if isinstance(component, Found) else home)
    return _GIVES_NOTHING.search(files.text(home)) is not None
