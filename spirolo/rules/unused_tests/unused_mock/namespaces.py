"""A name that is patched in one module, while the code uses the copy that it imported."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from functools import cache, cached_property
from itertools import islice

from spirolo.model.analysis import Related
from spirolo.model.patterns import lazy_regex
from spirolo.model.rule import Defect, Unsure
from spirolo.project.python_loads import Import, module_name
from spirolo.project.survey import Survey
from spirolo.rules.unused_tests.unused_mock.facts import NamePatch

_EXPORTS = lazy_regex(r"\n__all__\b[^=\n]*=\s*[\[(][^\])]*[\])]")
_LOOKS_UP_BY_NAME = ("globals()", "sys.modules[", "def __getattr__(name")
_LOADS_BY_NAME = lazy_regex(
    r"import_module|import_string|__import__|entry_points|pkgutil|runpy|spec_from_file"
    r"|django|celery|uvicorn"
)
_DEFINITION = lazy_regex(r"\n(?:(?:async )?def |class )?(\w+)\s*[(:=\[]")
_IN_A_WORD = lazy_regex(r"\w")
_READ = lazy_regex(r"[(\[]|\.\w|:\n")
_CODE = lazy_regex(r"\s+(?:(?:return|await|with|async with|raise|if|not|[\w.]+ =) |[\w.]+[(=])*")
_Copy = tuple[str, Import]
_NEAR_THE_TEST = 60
"""The code under test is among so many files, taken in the order of their distance."""


class Namespaces:
    def __init__(self, survey: Survey) -> None:
        self._project = survey.project
        self._loads = survey.project.python_loads
        self._verdict = cache(self._find_verdict)
        self._is_unread_at_home = cache(self._binds_and_never_reads)
        self._near = cache(self._find_near)
        self._sources_with = cache(self._find_sources_with)
        self._names = cache(lambda module, name: name in self._loads.text(module))
        self._code = cache(lambda module: _EXPORTS.sub("", self._loads.code(module)))

    def judge(self, path: str, patch: NamePatch) -> Defect | Unsure | None:
        verdict = self._verdict(path, patch.target)
        if isinstance(verdict, str):
            return patch.site.unsure(path, verdict)
        if verdict and patch.may_be_meant:
            return patch.site.unsure(path, "the test may show that the code ignores the name")
        return _defect(path, patch, *verdict) if verdict else None

    def _find_verdict(self, path: str, target: str) -> _Copy | str | None:
        """The copy that the code uses instead, or why that is unknown."""
        found = self._project.python_imports.split(target, path)
        if found is None or len(found[1]) != 1:
            return None
        home, (name,) = found
        if not self._is_unread_at_home(home, name) or self._imports_late(path, home, name):
            return None
        near = [
            module for module in self._near(path) if module != home and self._names(module, name)
        ]
        copy = self._copy(sorted(near, key=path.__eq__), home, name)
        if copy is None:
            return None
        roots = [path, *self._project.files.above(path, "conftest.py")]
        if self._any_looks_up(near, roots, home, name):
            return None
        others = {*self._sources_with(name), *near} - {home}
        if self._any_looks_up(others.difference(near), roots, home, name):
            return None
        if self._imports_an_extension(path, target):
            return "a package that extends the project may read the name"
        # A module that is first loaded while the patch is on takes the mock for its copy.
        late = {other for other in others if self._takes(other, home, name)}
        for module in self._loads.closure(roots, eager=True):
            late.discard(module)
            if not late:
                return copy
        reach = list(self._loads.closure(roots, eager=False))
        if not late.isdisjoint(reach):
            return None
        if any(_LOADS_BY_NAME.search(self._loads.text(module)) for module in reach):
            return "a module that imports the name may be loaded by name"
        return copy

    def _find_near(self, test: str) -> list[str]:
        return list(islice(self._loads.closure([test], eager=True), _NEAR_THE_TEST))

    def _imports_an_extension(self, path: str, target: str) -> bool:
        """An outside package that is named after the project, as its plugins are."""
        own = target.partition(".")[0]
        tops = ((item, item.dotted.partition(".")[0]) for item in self._loads.real_imports(path))
        return any(
            top != own and f"_{own}_" in f"_{top}_" and self._source(path, item) is None
            for item, top in tops
        )

    def _any_looks_up(self, modules: Iterable[str], roots: list[str], home: str, name: str) -> bool:
        return any(
            self._imports_late(module, home, name)
            or self._reads_through_module(module, home, name, is_test=module in roots)
            for module in modules
        )

    def _binds_and_never_reads(self, home: str, name: str) -> bool:
        if not name.isidentifier() or _plainly_reads(self._loads.text(home), name):
            return False
        code = self._code(home)
        mentions = list(_whole_words(code, name))
        if len(mentions) > 1 or any(sign in code for sign in _LOOKS_UP_BY_NAME):
            return False
        if mentions:
            defined = _DEFINITION.match(code, code.rfind("\n", 0, mentions[0]))
            return defined is not None and defined[1] == name
        return any(item.bound_as == name for item in self._loads.real_imports(home))

    def _copy(self, modules: list[str], home: str, name: str) -> _Copy | None:
        """The first of them that imports the name as it is loaded, and uses it."""
        for module in modules:
            for item in self._loads.real_imports(module):
                is_copy = item.is_eager and item.module and item.name == name
                if is_copy and self._uses_copy(module, item, home):
                    return module, item
        return None

    def _uses_copy(self, module: str, item: Import, home: str) -> bool:
        if self._source(module, item) not in (home, *self._source_of_reexport(home, item.name)):
            return False
        name = item.bound_as
        if _plainly_reads(self._loads.text(module), name):
            return True
        code = self._loads.code(module)
        return any(code[offset - 1] not in ".\"'" for offset in _whole_words(code, name))

    def _source_of_reexport(self, home: str, name: str) -> list[str]:
        imports = (item for item in self._loads.real_imports(home) if item.bound_as == name)
        return [source for item in imports if (source := self._source(home, item))]

    def _source(self, module: str, item: Import) -> str | None:
        found = self._project.python_imports.split(item.dotted, module)
        return found[0] if found else None

    def _takes(self, module: str, home: str, name: str) -> list[Import]:
        """Its imports of the name from the patched module."""
        imports = (item for item in self._loads.real_imports(module) if item.name in (name, "*"))
        return [item for item in imports if self._source(module, item) in (home, None)]

    def _imports_late(self, module: str, home: str, name: str) -> bool:
        return any(not item.is_eager for item in self._takes(module, home, name))

    def _reads_through_module(self, module: str, home: str, name: str, *, is_test: bool) -> bool:
        """As an attribute, or by a string. In a test, such a string is the patch's own."""
        text = self._loads.text(module)
        stem = module_name(home)
        signs = [] if is_test else [rf"{name}[\"'](?<=[\"'.:]{name}.)"]
        if stem in text:
            signs += [rf"\.{name}\b(?![\"'])(?<!self\.{name})", rf"getattr\({stem}\b"]
        return any(re.search(sign, text) and re.search(sign, self._code(module)) for sign in signs)

    def _find_sources_with(self, name: str) -> list[str]:
        return [path for path in self._sources if name in self._loads.text(path)]

    @cached_property
    def _sources(self) -> list[str]:
        modules = self._project.files.ending(".py")
        return [path for path in modules if not self._project.scan_options(path).is_test_file]


def _whole_words(text: str, name: str) -> Iterator[int]:
    """A pattern would have to be compiled for each name, which takes longer than the search."""
    start = 0
    while (offset := text.find(name, start)) >= 0:
        start = offset + len(name)
        if not _IN_A_WORD.search(text[offset - 1 : offset] + text[start : start + 1]):
            yield offset


def _plainly_reads(text: str, name: str) -> bool:
    """A quick look, which spares most modules the removal of their comments and imports."""
    return any(
        _READ.match(text, offset + len(name))
        and _CODE.fullmatch(text, text.rfind("\n", 0, offset) + 1, offset)
        for offset in _whole_words(text, name)
    )


def _defect(path: str, patch: NamePatch, module: str, item: Import) -> Defect:
    holder = "this file" if module == path else f"`{module}`"
    return patch.site.defect(
        path,
        "wrong-namespace",
        f"patching `{patch.target}` changes nothing: {holder} has already imported "
        f"`{item.name}`, and keeps the real one",
        f"Patch `{item.bound_as}` in the module that uses it.",
        Related(module, item.line, f"`{item.bound_as}` is bound here"),
    )
