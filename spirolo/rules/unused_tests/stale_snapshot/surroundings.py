"""The helpers that a test file loads. They are read only when a snapshot seems stale."""

from __future__ import annotations

from collections.abc import Iterator
from functools import cache
from typing import TYPE_CHECKING

from spirolo.model.patterns import comments_last, lazy_regex
from spirolo.project import layout
from spirolo.project.runners.conftests import PLUGIN_LIST

if TYPE_CHECKING:
    from spirolo.project.runners.javascript_settings import Settings
    from spirolo.project.survey import Survey

_SPECIFIER = lazy_regex(r"""(?:from |import[ (]|require\w*\()\s*["']([^"'\n]+)["']""")
_QUOTED = lazy_regex(r"""["']([\w.]+)["']""")


class Surroundings:
    def __init__(self, survey: Survey) -> None:
        self._survey = survey
        self._project = survey.project
        self.text = cache(survey.project.files.text)
        self._imports_of = cache(self._find_imports)

    def settings(self, path: str) -> list[Settings]:
        from spirolo.project.runners.javascript import settings_for

        return [s for s in settings_for(path, self._project) if s.runner in ("jest", "vitest")]

    def settings_near(self, package: str) -> list[Settings]:
        """Those of a test file of the package. They stand in for a path that no runner selects."""
        tests = (p for p in self._survey.tests if p.startswith(package) and not p.endswith(".py"))
        return next(filter(None, map(self.settings, tests)), [])

    def loaded_by(self, test_file: str) -> list[str]:
        """What it imports, its set-up files, and the helpers of those."""
        if test_file.endswith(".py"):
            set_up = list(self._project.files.above(test_file, "conftest.py"))
        else:
            set_up = [f.path for s in self.settings(test_file) for f in s.set_up_files if f.path]
        reached = [*set_up, *self.imported_by(test_file, *set_up)]
        return [path for path in dict.fromkeys(reached) if path != test_file]

    def imported_by(self, *paths: str) -> list[str]:
        """Directly, or through test helpers. The imports of the code under test are left out."""
        found: dict[str, None] = {}
        pending = [path for path in paths if path in self._project.files]
        while pending:
            importer = pending.pop()
            for path in self._imports_of(importer).values():
                is_helper = path is not None and layout.is_test_support(path)
                if path and path not in found and (is_helper or importer in paths):
                    found[path] = None
                    pending += [path] if is_helper else []
        return list(found)

    def packages_of(self, path: str) -> list[str]:
        """The imports of a test file or helper that lead to no file of the project."""
        imports = self._imports_of(path) if layout.is_test_support(path) else {}
        return [name for name, home in imports.items() if home is None]

    def _find_imports(self, path: str) -> dict[str, str | None]:
        read = self._python_imports if path.endswith(".py") else self._javascript_imports
        return dict(read(path))

    def _javascript_imports(self, path: str) -> Iterator[tuple[str, str | None]]:
        for specifier in _SPECIFIER.findall(comments_last(self.text(path))):
            yield specifier, self._project.javascript_imports.resolve(specifier, path)

    def _python_imports(self, path: str) -> Iterator[tuple[str, str | None]]:
        summary = self._survey.scans[path].summary
        aliases = [each.target for each in summary.names.values() if each.kind == "alias"]
        plugins = _QUOTED.findall(" ".join(PLUGIN_LIST.findall(self.text(path))))
        for origin in (*aliases, *summary.stars, *plugins):
            hop = self._survey.symbols.first_hop(origin, path)
            yield origin, hop[0] if hop else None
