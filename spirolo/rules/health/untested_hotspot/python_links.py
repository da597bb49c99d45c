"""How one Python file leads to another."""

from __future__ import annotations

import re
from collections.abc import Iterator
from functools import cached_property

from spirolo.model.patterns import lazy_regex
from spirolo.project.files import folder_of, folders_above
from spirolo.project.python_loads import Import, imports_in
from spirolo.project.python_standard import is_standard
from spirolo.project.survey import Survey
from spirolo.rules.health.untested_hotspot import sources
from spirolo.rules.health.untested_hotspot.links import Lead, Links, Read, holds, name_of

_NAME_IN_STRING = lazy_regex(r"""["']([\w./-]*[./:][\w./:-]*)(?:["'{%])""")
_WORD_IN_STRING = lazy_regex(r"""["'](\w+)["']""")
_DOTTED = lazy_regex(r"\b[A-Za-z_]\w*(?:\.\w+)+|\b\w+(?=:[A-Za-z_])")
_IMPORTERS = (
    "import_module(", "__import__(", "import_string(", "import_object(", "load_object(",
    "symbol_by_name(",
)  # fmt: skip
_PLAIN_NAME = lazy_regex(r"""\s*["'][\w.]+["']\s*[,)]""")
_LOADERS = (
    "spec_from_file_location(", "SourceFileLoader(", "pkgutil.resolve", "iter_modules(",
    "autodiscover", "lazy_loader",
)  # fmt: skip
_LISTERS = ("iter_modules(", "listdir(", "glob(", "iterdir(", "os.walk(")
_PACKAGE_WALKERS = ("walk_packages(", "config.scan(", "venusian", "find_modules(")
_CONSOLE_SCRIPTS = lazy_regex(
    r"^\[(?:project|tool\.poetry)\.(?:gui-)?scripts\]\n(?:(?!\[).*\n?)*", re.MULTILINE
)
_ENTRY_POINT = lazy_regex(
    r"""=\s*["']?([A-Za-z_][\w.]*)(?::[\w.]+|(?<=\w)["']?\s*,?$)""", re.MULTILINE
)
_PYTEST_PLUGIN = lazy_regex(r"-p[ \"',]+([\w.]+)")
_DJANGO = lazy_regex(
    r"(?:^|/)(?:models|admin|apps|urls|views|tasks|signals|checks|settings|wagtail_hooks|cms_\w+"
    r"|search_indexes|translation|rules|templatetags|management/commands|migrations)(?:\.py$|/)"
)
_SERVED = lazy_regex(r"(?:^|/)(?:__main__|wsgi|asgi|app|main|server)\.py$")
_SETTINGS = (".yaml", ".yml", ".json", ".ini", ".cfg", ".toml", ".zcml")


class PythonLinks(Links):
    suffixes = (".py",)
    manifests = ("pyproject.toml", "setup.py", "setup.cfg")

    def __init__(self, survey: Survey, text: Read) -> None:
        super().__init__(survey, text)
        self._resolver = survey.project.python_imports
        self._imports: dict[str, list[Import]] = {}
        self._imported: dict[str, list[str]] = {}

    def imported(self, path: str) -> list[str]:
        if path not in self._imported:
            self._imports[path] = list(imports_in(self._text(path)))
            found = (self._resolver.split(item.dotted, path) for item in self._imports[path])
            package = (f + "__init__.py" for f in folders_above(path))
            own = [*(each[0] for each in found if each), *filter(self._files.__contains__, package)]
            self._imported[path] = list(dict.fromkeys(own))
        return self._imported[path]

    def perhaps_loaded(self, path: str) -> Iterator[Lead]:
        text = self._text(path)
        # A test may add any folder to `sys.path`, and several may hold a package of one name.
        imports = (item.dotted for item in self._imports[path])
        names = {name for name in imports if name[:1] != "." and not is_standard(name)}
        # A package may be linked into another's namespace, and imported by a longer name.
        foreign = [name for name in names if not self._resolver.split(name, path)]
        names.update([name.partition(".")[0] for name in names])
        names.update(tail for name in foreign for tail in _tails(name))
        # Another program may load a plugin by its bare name.
        names.update(word for word in _WORD_IN_STRING.findall(text) if "_" in word.strip("_"))
        names.update(_NAME_IN_STRING.findall(text))
        is_loader = holds(text, *_LOADERS) or _imports_by_computed_name(text)
        if is_loader or holds(text, "pytest_plugins", "importorskip(", *_IMPORTERS):
            names.update(_WORD_IN_STRING.findall(text))
        reason = f"{path} names a module that may load it"
        yield from ((other, reason) for name in sorted(names) for other in self._named(name, path))
        if holds(text, *_PACKAGE_WALKERS):
            reason = f"{path} loads every module of a package"
            yield from ((other, reason) for other in self._under(self._package_of(path)))
        elif is_loader:
            yield from self._loadable_by(path, lists_files=holds(text, *_LISTERS))

    def by_convention(self) -> Iterator[Lead]:
        if self._uses_django():
            reason = "Django loads it, or a module that imports it, by convention"
            yield from ((path, reason) for path in self._modules if _DJANGO.search(path))
        reason = "Home Assistant loads the modules of an integration by convention"
        yield from ((path, reason) for path in self._modules if "custom_components/" in path)
        configs = {path: self._text(path) for path in self._configs}
        for path, text in configs.items():
            plugins = _CONSOLE_SCRIPTS.sub("", text)
            for name in (*_ENTRY_POINT.findall(plugins), *_PYTEST_PLUGIN.findall(text)):
                reason = f"{path} names an entry point that may load it"
                yield from ((other, reason) for other in self._named(name, path))
        if any("doctest" in text for text in configs.values()):
            reason = "a doctest may load it"
            yield from ((path, reason) for path in self._modules if ">>> " in self._text(path))
        for path in filter(self._is_data, self._files.paths):
            text = self._text(path)
            # Megabytes of JSON are usually plain data.
            if path.endswith(".json") and not holds(text, *self._quoted_packages):
                continue
            for name in sorted(set(_DOTTED.findall(text))):
                reason = f"{path} names a module that may load it"
                yield from ((other, reason) for other in self._named(name, path))

    def programs(self) -> Iterator[str]:
        for path in self._configs:
            for name in _ENTRY_POINT.findall(self._text(path)):
                yield from self._named(name, path)
        for path in self._modules:
            if _SERVED.search(path) or sources.runs_by_itself(self._text(path)):
                yield path

    def _named(self, name: str, path: str) -> list[str]:
        """The modules that a dotted name, or the start of one, or a file's name may stand for."""
        if name.endswith(".py"):
            return self._ending_with(name.lstrip("./"))
        dotted = name.partition(":")[0]
        if dotted.startswith(".") and (found := self._resolver.split(dotted, path)):
            return [found[0]]
        parts = dotted.strip("./").replace("/", ".").split(".")
        for length in range(len(parts), 0, -1):
            if modules := self._ending_with("/".join(parts[:length])):
                if dotted.endswith(".") and length == len(parts):
                    return [other for module in modules for other in self._under(folder_of(module))]
                # One word of a longer name is no evidence, unless it is a module at the top.
                is_whole = length > 1 or name.isidentifier()
                return [module for module in modules if is_whole or self._is_top(module)]
        return []

    def _is_top(self, module: str) -> bool:
        return folder_of(module.removesuffix("/__init__.py")) + "__init__.py" not in self._files

    def _is_data(self, path: str) -> bool:
        """Settings among the tests or in a package may name classes for a library to load."""
        return path.endswith(_SETTINGS) and (
            sources.is_test_code(path) or any(self._files.above(path, "__init__.py"))
        )

    def _uses_django(self) -> bool:
        marks = ("/apps.py", "/manage.py", "/urls.py", "/models.py")
        marked = (path for path in self._modules if f"/{path}".endswith(marks))
        return any("django" in self._text(path) for path in marked)

    @cached_property
    def _quoted_packages(self) -> set[str]:
        """How a JSON string starts if it names a module of the project."""
        inits = (path for path in self._modules if path.endswith("/__init__.py"))
        return {f'"{name_of(path)}.' for path in inits if self._is_top(path)}

    @cached_property
    def _configs(self) -> list[str]:
        return list(self._files.ending(*self.manifests, "pytest.ini", "tox.ini"))


def _tails(dotted: str) -> Iterator[str]:
    """Its ends of two or more parts."""
    parts = dotted.split(".")
    return (".".join(parts[start:]) for start in range(1, len(parts) - 1))


def _imports_by_computed_name(text: str) -> bool:
    return any(not _PLAIN_NAME.match(rest) for call in _IMPORTERS for rest in text.split(call)[1:])
