"""Module mocks for a module that does not exist, or that the test never loads."""

from __future__ import annotations

from collections.abc import Iterator
from functools import cache

from spirolo.model.errors import UnreadableError
from spirolo.model.patterns import comments_last, lazy_regex
from spirolo.model.rule import Defect, Unsure
from spirolo.project.files import folder_of
from spirolo.project.javascript_aliases import Aliases
from spirolo.project.javascript_loads import Module
from spirolo.project.layout import JAVASCRIPT_SUFFIXES
from spirolo.project.runners.javascript import settings_for
from spirolo.project.runners.javascript_settings import Settings
from spirolo.project.survey import Survey
from spirolo.rules.unused_tests.unused_mock.closure import Search
from spirolo.rules.unused_tests.unused_mock.facts import ModuleMock

_AUTO_IMPORTERS = ("nuxt", "unplugin-auto-import", "unplugin-vue-components", "wxt", "umi")
_INLINING = (("server", "deps", "inline"), ("deps", "inline"), ("browser", "enabled"))
_NAMING = (*JAVASCRIPT_SUFFIXES, ".json", ".vue", ".svelte", ".astro", ".mdx", ".coffee")
_BUILT = lazy_regex(r"(^|/)(dist|build|out|generated|gen|\.\w[\w-]*)(/|$)|\.generated")
_THROWS = lazy_regex(rb"\bthrow new\b|\bexpect\.(fail|unreachable)\(")
_WATCHED = lazy_regex(
    rb"(?:expect(?<!\wexpect)(?:\.soft)?|assert(?<!\wassert)[.\w]*)"
    rb"\(\s*(?:\w+\.mocked\()?([\w$]+(?:\.[\w$]+)*)"
)
_MENTIONED = lazy_regex(rb"([A-Za-z_$][\w$]*(?:\.[\w$]+)*)(:?)")


def _watched_in(source: bytes) -> set[bytes]:
    """The dotted names that the file's checks start from."""
    code = comments_last(source.decode(errors="replace")).encode()
    return {name.partition(b".mock.")[0] for name in _WATCHED.findall(code)} - {b"vi", b"jest"}


class Modules:
    def __init__(self, survey: Survey) -> None:
        self._project = survey.project
        self._loads = survey.project.javascript_loads
        self._aliases = cache(Aliases)
        self._source = cache(survey.project.files.raw)
        self._watched = cache(_watched_in)

    def judge(self, path: str, runner: str, mocks: list[ModuleMock]) -> Iterator[Defect | Unsure]:
        # Nearly every mocked module is met without a look at the runner's configuration.
        plain = Search(self._loads, path, mocks, None)
        plain.run([path])
        unmet = [mock for mock, _ in plain.unloaded()]
        if not unmet:
            return
        every = [each for each in settings_for(path, self._project) if each.runner == runner]
        verdicts = [dict(self._under(settings, path, mocks)) for settings in every]
        for mock in unmet:
            results = [verdict[mock] for verdict in verdicts if mock in verdict]
            if not verdicts:
                yield mock.site.unsure(path, "no configuration of the runner selects the file")
            elif len(results) == len(verdicts):
                yield next((each for each in results if isinstance(each, Unsure)), results[0])

    def _under(
        self, settings: Settings, path: str, mocks: list[ModuleMock]
    ) -> Iterator[tuple[ModuleMock, Defect | Unsure]]:
        search = Search(self._loads, path, mocks, self._aliases(settings))
        search.run([path, *(file.path for file in settings.set_up_files if file.path)])
        for mock, found in search.unloaded():
            module = Module("missing", found.name) if self._overshoots(found) else found
            if module.kind != "missing" and (
                mock.is_a_guard or self._supplies_a_tripwire(mock, path)
            ):
                continue
            doubt = _doubt_of(mock, module, settings)
            # Where a file is missing, what else the test may load does not matter.
            if module.kind != "missing" or mock.is_virtual:
                doubt = doubt or search.doubt or self._doubt_of_set_up(settings, path)
                doubt = doubt or self._doubt_of_aliases(settings, module, path)
            yield mock, mock.site.unsure(path, doubt) if doubt else _defect(path, mock, module)

    def _supplies_a_tripwire(self, mock: ModuleMock, path: str) -> bool:
        """What the factory gives throws, or is watched, in case the code starts to use it."""
        source = self._source(path)
        factory = source[slice(*mock.factory)]
        if _THROWS.search(factory):
            return True
        supplied = {name for name, key in _MENTIONED.findall(factory) if not key}
        return any(
            (one + b".").startswith(other + b".") or other.startswith(one + b".")
            for other in supplied
            for one in self._watched(source)
        )

    def _overshoots(self, module: Module) -> bool:
        """The path climbs out of the project, and would name a file if it stopped at the top."""
        if module.kind != "unknown" or not module.name.startswith("../"):
            return False
        return self._loads.module(f"./{module.name.lstrip('./')}", "").kind == "file"

    def _may_be_named(self, module: Module, test: str) -> bool:
        """An import or an alias that leads to a file spells its name somewhere."""
        if module.kind != "file" or "/index." in f"/{module.name}":
            return True
        files = self._project.files
        folder = folder_of(module.name)
        name = module.name[len(folder) :].partition(".")[0]
        others = (p for p in files.ending(*_NAMING) if p != module.name)
        nearest_first = sorted(others, key=lambda other: not other.startswith(folder))
        # The test file names it once, in the mock.
        try:
            return any(files.raw(p).count(name.encode()) > (p == test) for p in nearest_first)
        except UnreadableError:
            return True

    def _doubt_of_aliases(self, settings: Settings, module: Module, test: str) -> str:
        is_known = self._aliases(settings).is_whole and settings.get("resolver").is_unset
        if is_known or not self._may_be_named(module, test):
            return ""
        return "the runner's aliases are computed"

    def _doubt_of_set_up(self, settings: Settings, path: str) -> str:
        if not all(file.name for file in settings.set_up_files):
            return "the runner's set-up files are computed"
        if any(self._loads.depends_on(name, path) for name in _AUTO_IMPORTERS):
            return "a plugin adds imports to the project's files"
        return ""


def _doubt_of(mock: ModuleMock, module: Module, settings: Settings) -> str:
    is_jest = settings.runner == "jest"
    # Jest refuses a mock of a missing file, so in a green suite something resolves this one.
    is_refused = module.kind == "missing" and is_jest and not mock.is_virtual
    if is_refused or module.kind in ("unknown", "asset"):
        return "the mocked module could not be resolved"
    if module.kind == "missing" and _BUILT.search(module.name):
        return "the mocked module may be generated"
    if module.kind == "package" and (is_jest or _inlines_packages(settings)):
        return "an outside package may load the mocked one"
    return ""


def _inlines_packages(settings: Settings) -> bool:
    """Otherwise Vitest leaves packages to Node, where no mock applies."""
    options = [settings.vite.get("ssr", "noExternal"), *(settings.get(*k) for k in _INLINING)]
    return any(option.is_on is not False for option in options)


def _defect(path: str, mock: ModuleMock, module: Module) -> Defect:
    named = f"`{mock.specifier}`"
    if module.kind == "missing":
        message = f"{named} names no file, seen from this one, so nothing is mocked"
        remedy = "Give the module's path from the test file, or remove the mock."
        return mock.site.defect(path, "missing-module", message, remedy)
    message = f"nothing that this test file loads imports {named}, so its mock is never used"
    remedy = "Mock the module that the code imports now, or remove the mock."
    return mock.site.defect(path, "never-loaded", message, remedy)
