"""Decides which replacements take from an integration test the thing that it integrates with."""

from __future__ import annotations

from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterable, Iterator

from spirolo.model.patterns import lazy_regex
from spirolo.model.records import DeclaredTest, Language
from spirolo.model.rule import Defect, Unsure
from spirolo.model.wording import counted
from spirolo.project.javascript_loads import stem_of
from spirolo.project.survey import Survey
from spirolo.project.symbols import Outside
from spirolo.rules.titles import words
from spirolo.rules.weak_tests.data_layer_mock import ID, KIND, Options
from spirolo.rules.weak_tests.data_layer_mock.clients import Layer, claimed_layers, layer_of
from spirolo.rules.weak_tests.data_layer_mock.facts import Facts, Lines, Replacement

_PLACED = lazy_regex(
    r"(?:^|(?:tests?|specs?|__tests__)/)(?:_*|(?:api|db|database)[-_])integration_*/"
    r"|integration[-_]?tests?[/.]"
    r"|tests?[-_]integration[/._]|[./]int(?:egration)?[.-](?:test|spec)\."
)
# In `integrations`, the word names a feature of the product.
_PLACED_OTHERWISE = lazy_regex(r"(?:^|[/._-])unit(?:[-_]?tests?)?[/._-]|integrations/test_[^/]*$")
_ANOTHER_SERVICE = lazy_regex(r"\b(web ?hook|web ?socket|smtp|imap|grpc|emulator)s?\b")
_OWNS_UP = lazy_regex(r"\b(mock|stub|fake|offline|without (a |the )?(db|database|network))")


def on(survey: Survey, paths: list[str]) -> Iterator[Defect | Unsure]:
    options = survey.options(ID, Options)
    is_in_scope = survey.given.matcher(options.scope)
    judge = _Judge(survey, options.modules, survey.given.matcher(options.modules))
    for path, facts in survey.each_with_facts(ID, Facts, paths):
        is_placed = is_in_scope(path) or _is_placed(path)
        if is_placed or facts.marked:
            running = (
                test for test in survey.scans[path].tests if test.name in survey.running[path]
            )
            tests = sorted(running, key=_line)
            tests = tests if is_placed else _declared_in(facts.marked, tests)
            for replacement in facts.replacements:
                if reached := _declared_in(replacement.reach, tests):
                    yield from judge.verdict(path, replacement, reached)


def _is_placed(path: str) -> bool:
    return "int" in path and bool(_PLACED.search(path)) and not _PLACED_OTHERWISE.search(path)


def _declared_in(ranges: Iterable[Lines], tests: list[DeclaredTest]) -> list[DeclaredTest]:
    """The tests are in the order of their lines. The ranges may overlap."""
    found: list[DeclaredTest] = []
    end = 0
    for first, last in sorted(ranges):
        start = bisect_left(tests, first, end, key=_line)
        end = bisect_right(tests, last, start, key=_line)
        found += tests[start:end]
    return found


def _line(test: DeclaredTest) -> int:
    return test.line


class _Judge:
    def __init__(
        self, survey: Survey, modules: tuple[str, ...], is_client_file: Callable[[str], bool]
    ) -> None:
        self._survey = survey
        self._modules = modules
        self._is_client_file = is_client_file

    def verdict(
        self, path: str, replacement: Replacement, tests: list[DeclaredTest]
    ) -> Iterator[Defect | Unsure]:
        language: Language = "python" if path.endswith(".py") else "javascript"
        names = self._names(replacement.target, path)
        is_listed = self._is_listed(names, path)
        layers = (layer_of(name, is_python=language == "python") for name in names)
        layer: Layer | None = next(filter(None, layers), None)
        if not (layer or is_listed):
            return
        file_name = path.rpartition("/")[2]
        titles = [words(f"{file_name} {test.name}") for test in tests]
        titles = [title for title in titles if not _OWNS_UP.search(title)]
        if not titles:
            return
        # An outside service is often mocked so that the rest can be integrated.
        claimed = claimed_layers(" ".join(titles))
        is_implied = layer == "database" and replacement.stand_in == "canned" and not claimed
        is_implied = is_implied and not all(map(_ANOTHER_SERVICE.search, titles))
        is_its_subject = is_listed or is_implied or layer in claimed
        target, line = replacement.target, replacement.span.line
        if not is_its_subject:
            reason = f"cannot tell whether `{target}` is what the test integrates with"
            yield Unsure(language, path, line, replacement.test, reason)
        elif replacement.stand_in == "unknown" or self._has_manual_mock(replacement):
            reason = f"cannot tell whether what stands in for `{target}` is a real client"
            yield Unsure(language, path, line, replacement.test, reason)
        else:
            yield _defect(language, path, replacement, layer, len(titles))

    def _names(self, target: str, path: str) -> list[str]:
        """The target, and what it is called where it comes from."""
        if not path.endswith(".py"):
            return [target]
        home, names = self._survey.symbols.first_hop(target, path) or (path, [])
        definition = self._survey.scans[home].summary.names.get(names[0]) if names else None
        # A variable of the project may have the name of a library.
        is_imported = definition is not None and definition.kind == "alias"
        symbol = self._survey.symbols.resolve(target, path) if is_imported else None
        return [target, symbol.origin] if isinstance(symbol, Outside) else [target]

    def _is_listed(self, names: list[str], path: str) -> bool:
        if any(f"{name}.".startswith(f"{module}.") for name in names for module in self._modules):
            return True
        if path.endswith(".py") or not self._modules:
            return False
        file = self._survey.project.javascript_imports.resolve(names[0], path)
        return file is not None and (
            self._is_client_file(file) or self._is_client_file(stem_of(file))
        )

    def _has_manual_mock(self, replacement: Replacement) -> bool:
        if not replacement.is_automatic:
            return False
        name = stem_of(replacement.target).rpartition("/")[2]
        manual = self._survey.project.files.manual_mocks
        return any(stem_of(path).endswith(f"/{name}") for path in manual)


def _defect(
    language: Language, path: str, replacement: Replacement, layer: Layer | None, tests: int
) -> Defect:
    who = "this integration test" if replacement.test else counted(tests, "integration test")
    client = f"the {layer} client" if layer else "the client"
    return Defect(
        KIND,
        language,
        path,
        replacement.span,
        replacement.target,
        f"a mock replaces {client} `{replacement.target}` for {who}, so nothing that the code "
        "sends through it is ever carried out, and a wrong query or request passes",
        "Use the real client against a test database or a network-level stub, or move the test "
        "to the unit tests.",
        test=replacement.test,
    )
