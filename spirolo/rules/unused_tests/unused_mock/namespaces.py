"""A name that is patched in one module, while the code uses the copy that it imported."""

from __future__ import annotations

import re
from collections.abc import Iterable
from functools import cached_property
from itertools import islice

from spirolo.model.analysis import Related
from spirolo.model.expressions import Expr
from spirolo.model.patterns import lazy_regex
from spirolo.model.rule import Defect, Unsure
from spirolo.project.python_loads import Import, PythonLoads
from spirolo.project.survey import Survey
from spirolo.rules import titles
from spirolo.rules.mocking import Mock
from spirolo.rules.unused_tests.unused_mock.facts import NamePatch, site_of
from spirolo.rules.unused_tests.unused_mock.handles import uses, uses_of_handle

_EXPORTS = lazy_regex(r"\n__all__\b[^=\n]*=\s*[\[(][^\])]*[\])]")
_LOOKS_UP_BY_NAME = ("globals()", "sys.modules[", "def __getattr__(name")
_LOADS_BY_NAME = lazy_regex(
    r"import_module|import_string|__import__|entry_points|pkgutil|runpy|spec_from_file"
    r"|django|celery|uvicorn"
)
_READ = lazy_regex(r"[(\[]|\.\w|:\n")
_CODE = lazy_regex(r"\s+(?:(?:return|await|with|async with|raise|if|not|[\w.]+ =) |[\w.]+[(=])*")
_DENIES = r"(not?|never|doesn'?t|without|ignor\w+|regardless|independent\w*|un(affect|chang)ed)\b"
_SAYS_INDEPENDENT = (
    r"regardless|independent of|unaffected|no effect|(not|never|no longer) (depend|rel[yi]|consult)"
)
_Copy = tuple[str, Import]
_NEAR_THE_TEST = 60
"""The code under test is among so many files, taken in the order of their distance."""


def name_patch(mock: Mock) -> NamePatch | None:
    """A patch that may be misplaced. One outside any function may come before the imports."""
    step = mock.call.step
    if step.function.kind != "function" and step.kind != "define":
        return None
    target = mock.target if mock.maker in ("patch", "patch.object", "setattr") else None
    if not target or "." not in target or "()" in target or target.startswith("@"):
        return None
    if step.function.file.contains(b"reload(", b"sys.modules") or _shows_an_effect(mock):
        return None
    if _stand_in_is_watched(mock):
        return None
    return NamePatch(site_of(mock.call, target), target, _may_be_meant(mock))


def _may_be_meant(mock: Mock) -> bool:
    test = mock.call.step.function.file.test_at(mock.call.node)
    is_a_setting = (mock.member or "").isupper()
    return titles.says(test, _DENIES if is_a_setting else _SAYS_INDEPENDENT)


def _stand_in_is_watched(mock: Mock) -> bool:
    """The test checks a variable that its own fake or mock stands in, or writes to."""
    given = (mock.replacement, *map(mock.call.fields.get, ("side_effect", "wraps")))
    stand_ins = [expr for expr in given if expr and not expr.is_literal]
    if not stand_ins:
        return False
    function = mock.decorated or mock.call.step.function
    file = function.file
    named = (part.function for expr in stand_ins for part in expr.walk() if part.shape == "name")
    nodes = [expr.node for expr in stand_ins] + [fake.node for fake in named if fake]
    code = " ".join(map(file.text, nodes))
    words = set(re.findall(r"(?<![\w.])\w+", code))
    subjects = (check.subject or check.expr for check in function.all_checks())
    parts = (part for subject in subjects if subject for part in subject.walk())
    return any(
        part.shape == "name" and part.name in words and _is_a_variable(part) for part in parts
    )


def _is_a_variable(name: Expr) -> bool:
    binding = name.binding
    return binding is not None and binding.kind != "import"


def _shows_an_effect(mock: Mock) -> bool:
    """A green test that checks the mock's calls, or hands it on, does use it."""
    step = mock.call.step
    if mock.needs_starting and step.kind not in ("with", "define"):
        return not step.function.file.source.startswith(b".start()", mock.call.node.end_byte) or (
            step.kind != "expression"
        )
    if handle := mock.handle:
        return "other" in uses_of_handle(mock, handle)
    if step.kind == "define":
        function, parameter = mock.decorated, mock.parameter
        return bool(function and parameter and "other" in uses(parameter, function))
    return step.kind == "return"


class Namespaces:
    def __init__(self, survey: Survey) -> None:
        self._project = survey.project
        self._loads = PythonLoads(survey.project.files, survey.project.python_imports)
        self._unread: dict[tuple[str, str], bool] = {}
        self._verdicts: dict[tuple[str, str], _Copy | str | None] = {}
        self._mentions: dict[str, list[str]] = {}

    def judge(self, path: str, patch: NamePatch) -> Defect | Unsure | None:
        key = path, patch.target
        if key not in self._verdicts:
            self._verdicts[key] = self._verdict(*key)
        verdict = self._verdicts[key]
        if isinstance(verdict, str):
            return patch.site.unsure(path, verdict)
        if verdict and patch.may_be_meant:
            return patch.site.unsure(path, "the test may show that the code ignores the name")
        return _defect(path, patch, *verdict) if verdict else None

    def _verdict(self, path: str, target: str) -> _Copy | str | None:
        """The copy that the code uses instead, or why that is unknown."""
        found = self._project.python_imports.split(target, path)
        if found is None or len(found[1]) != 1:
            return None
        home, (name,) = found
        if (home, name) not in self._unread:
            self._unread[home, name] = self._is_unread_at_home(home, name)
        if not self._unread[home, name] or self._imports_late(path, home, name):
            return None
        near = list(islice(self._loads.closure([path], eager=True), _NEAR_THE_TEST))
        near = [module for module in near if module != home and name in self._loads.text(module)]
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
        late = {other for other in others if any(self._takes(other, home, name))}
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

    def _is_unread_at_home(self, home: str, name: str) -> bool:
        """The module binds the name once, and never reads it."""
        if not name.isidentifier() or _plainly_reads(self._loads.text(home), name):
            return False
        code = _EXPORTS.sub("", self._loads.code(home))
        mentions = len(re.findall(rf"{name}\b(?<!\w{name})", code))
        if mentions > 1 or any(sign in code for sign in _LOOKS_UP_BY_NAME):
            return False
        if mentions:
            return re.search(rf"\n((async )?def |class )?{name}\s*[(:=\[]", code) is not None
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
        return re.search(rf"{name}\b(?<![\w.\"']{name})", self._loads.code(module)) is not None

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
        stem = home.removesuffix(".py").removesuffix("/__init__").rpartition("/")[2]
        signs = [] if is_test else [rf"{name}[\"'](?<=[\"'.:]{name}.)"]
        if stem in text:
            signs += [rf"\.{name}\b(?![\"'])(?<!self\.{name})", rf"getattr\({stem}\b"]
        return any(
            re.search(sign, text) and re.search(sign, _EXPORTS.sub("", self._loads.code(module)))
            for sign in signs
        )

    def _sources_with(self, name: str) -> list[str]:
        if name not in self._mentions:
            self._mentions[name] = [
                path for path in self._sources if name in self._loads.text(path)
            ]
        return self._mentions[name]

    @cached_property
    def _sources(self) -> list[str]:
        modules = (path for path in self._project.files.paths if path.endswith(".py"))
        return [path for path in modules if not self._project.scan_options(path).is_test_file]


def _plainly_reads(text: str, name: str) -> bool:
    """A quick look, which spares most modules the removal of their comments and imports."""
    start = 0
    while (offset := text.find(name, start)) >= 0:
        start = offset + len(name)
        if _READ.match(text, start) and _CODE.fullmatch(
            text, text.rfind("\n", 0, offset) + 1, offset
        ):
            return True
    return False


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
