"""Settles a lead against the rest of the project and the runner's settings."""

from __future__ import annotations

import re
from bisect import bisect_left
from collections.abc import Iterable, Iterator
from functools import cache, cached_property

from spirolo.model.analysis import Related
from spirolo.model.maybe import any_of
from spirolo.model.patterns import lazy_regex
from spirolo.model.questions import THIS_FILE, ToolingMentions
from spirolo.model.records import Language
from spirolo.model.rule import Defect, Surveyed, Unsure
from spirolo.project import layout
from spirolo.project.runners.javascript import settings_for
from spirolo.project.runners.javascript_settings import Settings
from spirolo.project.survey import Survey
from spirolo.project.symbols import Found
from spirolo.project.text_search import TextSearch
from spirolo.rules.flaky.flake_candidate.callees import has_effect
from spirolo.rules.flaky.flake_candidate.facts import MEASURES_SPEED, Lead
from spirolo.rules.flaky.flake_candidate.surroundings import (
    JavaScriptSurroundings,
    PythonSurroundings,
)
from spirolo.rules.titles import speaks_of, words

_SHARES_A_PROCESS = frozenset({"mocha", "playwright"})
_PLAIN_BASE = lazy_regex(r"(?:unittest|django|rest_framework|builtins|abc|typing)\.")
_PLAIN_LIBRARIES = frozenset(
    {
        "asyncio", "builtins", "concurrent", "contextlib", "functools", "io", "multiprocessing",
        "pathlib", "subprocess", "tempfile", "threading", "typing", "unittest", "warnings",
        "django", "freezegun", "hypothesis", "mock", "parameterized", "pytest", "responses",
        "respx",
    }
)  # fmt: skip
_OWN_PROCESS = lazy_regex(r"--forked|--isolate\b|mark\.(?:forked|isolate)\b")
_REMOVES = r"""(?:\bdel(?:ete)? [\w.]*env(?:iron)?[.\[]|environ\.pop\(|unsetenv\()["']?{}\b"""
_SEEDS = {"set-order": "PYTHONHASHSEED", "unseeded-random": "randomly-seed"}
_SEED_HOMES = ("tox.ini", "noxfile.py", "pyproject.toml", "setup.cfg", "pytest.ini")

_Objection = bool | str
"""True if something clears the lead. A text says why that cannot be told."""


def verdicts(survey: Survey) -> Iterator[Surveyed]:
    judge = _Judge(survey)
    for path, leads in survey.each_with_facts("flake-candidate", list[Lead], survey.tests):
        running = survey.running.get(path, set())
        judged: set[tuple[str, str]] = set()  # One finding of a kind for each test.
        in_order = sorted(running)
        for lead in leads:
            key = lead.kind, lead.test or lead.suite
            is_set_up = not lead.test and _any_starts_with(f"{lead.suite}::", in_order)
            runs = is_set_up or lead.test in running
            if runs and key not in judged and (verdict := judge.verdict(path, lead)):
                judged.add(key)
                yield verdict


def _any_starts_with(prefix: str, in_order: list[str]) -> bool:
    position = bisect_left(in_order, prefix)
    return position < len(in_order) and in_order[position].startswith(prefix)


class _Judge:
    def __init__(self, survey: Survey) -> None:
        self._survey = survey
        self._python = PythonSurroundings(survey)
        self._javascript = JavaScriptSurroundings(survey)
        self._sources = TextSearch(
            survey.project.files,
            lambda path: layout.language_of(path) and not layout.is_test_support(path),
        )
        self._settings: dict[str, list[Settings]] = {}
        self._test_names = cache(lambda path: {test.name for test in survey.tests[path]})
        self._relieved: dict[tuple[str, str], bool] = {}

    def verdict(self, path: str, lead: Lead) -> Defect | Unsure | None:
        language: Language = "python" if path.endswith(".py") else "javascript"
        runner = self._survey.tests[path][0].runner
        is_leak = lead.kind.startswith("leaked-")
        is_shared = language == "python" or runner in _SHARES_A_PROCESS
        # Jest gives each file its own globals, but a worker has one working directory.
        is_shared = is_shared or (runner == "jest" and lead.kind == "leaked-directory")
        if is_leak and not lead.heir and not (is_shared and self._has_other_tests):
            return None
        if lead.kind == "tight-bound" and speaks_of(words(path), MEASURES_SPEED):
            return None
        objections = [self._callees_lack_the_effect(path, lead)]
        if objections[0] is not True:
            objections.append(
                self._in_python(path, lead, is_leak)
                if language == "python"
                else self._in_javascript(path, lead, runner)
            )
        if True in objections:
            return None
        if reason := next(filter(None, objections), None) or self._removal(lead.terms.variable):
            return Unsure(language, path, lead.span.line, lead.test or lead.suite, str(reason))
        message = lead.message
        related = [Related(path, line, label) for line, label in lead.related]
        if is_leak:
            message += f", so later tests in this {'process' if is_shared else 'file'} inherit it"
            related += [Related(path, lead.heir[0], "this test runs next")] if lead.heir else []
        return Defect(
            lead.kind, language, path, lead.span, lead.subject, message, lead.help,
            tuple(related), lead.test,
        )  # fmt: skip

    @cached_property
    def _has_other_tests(self) -> bool:
        return sum(map(len, self._survey.tests.values())) > 1

    @cached_property
    def _manual_mocks(self) -> set[str]:
        paths = self._survey.project.files.manual_mocks
        names = (path.rpartition("__mocks__/")[2].rpartition(".")[0] for path in paths)
        return {name.removesuffix("/index") for name in names}

    def _removal(self, variable: str) -> str | None:
        """The code under test may take the variable out of the environment itself."""
        removes = re.compile(_REMOVES.format(re.escape(variable)))
        for path, text in self._sources.holding(variable) if variable else ():
            if removes.search(text):
                return f"`{path}` removes `{variable}`, and the test may run that code"
        return None

    def _callees_lack_the_effect(self, path: str, lead: Lead) -> _Objection:
        terms = lead.terms
        if not terms.callees:
            return False
        has = any_of(has_effect(terms, each, path, self._survey) for each in terms.callees)
        return "cannot tell what the sleep waits for" if has is None else not has

    def _in_python(self, path: str, lead: Lead, is_leak: bool) -> _Objection:
        survey = self._survey
        options = " ".join(survey.project.pytest.applying_to(path).addopts)
        if is_leak and (_OWN_PROCESS.search(options) or "forked" in lead.names):
            return True
        if lead.kind in _SEEDS and self._tooling_sets(_SEEDS[lead.kind], path):
            return True
        cls = survey.symbols.resolve(f"{THIS_FILE}.{lead.suite.replace('::', '.')}", path)
        bases = survey.symbols.lineage(cls)[1:] if lead.suite and isinstance(cls, Found) else []
        homes_of_bases = [base.path for base in bases if isinstance(base, Found)]
        if _any_match(lead.terms.relief, self._python.code(path, lead.names, homes_of_bases)):
            return True
        outside = (base for base in bases if not isinstance(base, Found))
        if is_leak and not all(base and _PLAIN_BASE.match(base.origin) for base in outside):
            return "a base class from outside the project may restore the state"
        if lead.kind.endswith("-order"):
            return False
        if lead.test and lead.test not in self._test_names(path):
            return "the test runs only through subclasses, which may control its state"
        if not all(self._is_understood(origin, path) for origin in lead.wrappers):
            return "a decorator or context manager that is not known may control the state"
        return False

    def _tooling_sets(self, seed: str, path: str) -> bool:
        files = self._survey.project.files
        configs = map(files.text, files.above(path, *_SEED_HOMES))
        return _any_match(seed, configs) or bool(self._survey.ask(ToolingMentions(seed), path))

    def _is_understood(self, origin: str, path: str) -> bool:
        """Its code is among the surroundings, or it is of a library that the patterns know."""
        if hop := self._survey.symbols.first_hop(origin, path):
            return hop[0] == path or layout.is_test_support(hop[0])
        return origin.partition(".")[0] in _PLAIN_LIBRARIES

    def _in_javascript(self, path: str, lead: Lead, runner: str) -> _Objection:
        if runner != "vitest" and lead.terms.package in self._manual_mocks - {""}:
            return True
        if path not in self._settings:
            every = [s for s in settings_for(path, self._survey.project) if s.runner == runner]
            # An unread configuration counts, but a command that is merely not understood does not.
            self._settings[path] = [s for s in every if s.path or s.selects(path)] or every
        settings = self._settings[path]
        options = (each.get(*key.split(".")) for each in settings for key in lead.terms.settings)
        is_on = any_of(False if option.value == "real" else option.is_on for option in options)
        key = path, lead.terms.relief
        if not is_on and key not in self._relieved:
            code = self._javascript.code(path, runner, settings)
            self._relieved[key] = _any_match(lead.terms.relief, code)
        if is_on or self._relieved[key]:
            return True
        is_computed = any(not file.name for each in settings for file in each.set_up_files)
        configured = {call.runner for call in self._survey.project.javascript_runners.calls.plain}
        if is_on is None or is_computed or (not settings and runner in configured - {"mocha"}):
            return "the runner's settings or set-up files are not known"
        return "the runner is not known" if runner == "unknown" else False


def _any_match(pattern: str, texts: Iterable[str]) -> bool:
    return any(map(re.compile(pattern).search, texts))
