"""A project's files, with the readers that interpret them."""

from __future__ import annotations

import re
from functools import cached_property
from typing import TYPE_CHECKING

from spirolo.model.patterns import lazy_regex
from spirolo.model.records import ScanOptions
from spirolo.project import layout
from spirolo.project.files import Files, FileSource, folder_of
from spirolo.project.javascript_imports import JavaScriptImports
from spirolo.project.javascript_runners import JavaScriptRunners
from spirolo.project.pytest_config import PytestConfigs
from spirolo.project.python_imports import PythonImports
from spirolo.project.python_index import PythonIndex
from spirolo.project.runners.selections import Selections

if TYPE_CHECKING:
    from spirolo.project.javascript_loads import JavaScriptLoads
    from spirolo.project.launches import Launches
    from spirolo.project.python_loads import PythonLoads

_PYTHON_MANIFESTS = (
    "pyproject.toml", "setup.py", "setup.cfg", "tox.ini", "noxfile.py", "requirements.txt",
    "requirements-dev.txt", "requirements-test.txt",
)  # fmt: skip
# Not in a comment, and not as part of a linter's name such as `flake8-pytest-style`.
_NAMES_PYTEST = lazy_regex(r"^[^#\n]*(?<![\w-])pytest", re.MULTILINE)


class Project:
    def __init__(self, source: FileSource) -> None:
        self.files = Files(source)
        self.pytest = PytestConfigs(self.files)
        self.python_index = PythonIndex(self.files)
        self.python_imports = PythonImports(self.files)
        self.javascript_imports = JavaScriptImports(self.files)
        self._scan_options: dict[str, ScanOptions] = {}

    @cached_property
    def javascript_runners(self) -> JavaScriptRunners:
        return JavaScriptRunners(self.files, self.javascript_imports)

    @cached_property
    def javascript_loads(self) -> JavaScriptLoads:
        from spirolo.project.javascript_loads import JavaScriptLoads

        return JavaScriptLoads(self.files, self.javascript_imports)

    @cached_property
    def python_loads(self) -> PythonLoads:
        from spirolo.project.python_loads import PythonLoads

        return PythonLoads(self.files, self.python_imports)

    @cached_property
    def launches(self) -> Launches:
        from spirolo.project.launches import Launches

        return Launches(self.files)

    @cached_property
    def selections(self) -> Selections:
        return Selections(self)

    def scan_options(self, path: str) -> ScanOptions:
        if path not in self._scan_options:
            self._scan_options[path] = self._options_for(path)
        return self._scan_options[path]

    def uses_pytest(self, path: str) -> bool:
        is_configured = self.pytest.applying_to(path).path is not None
        return is_configured or self.files.remembered(_is_pytest_near, folder_of(path))

    def _options_for(self, path: str) -> ScanOptions:
        if not path.endswith(".py"):
            return ScanOptions(layout.may_be_javascript_test(path), layout.is_test_support(path))
        config = self.pytest.applying_to(path)
        is_test_file = layout.is_named_for_unittest(path) or config.collects(path)
        return ScanOptions(is_test_file, layout.is_test_support(path), config.functions)


def _is_pytest_near(folder: str, files: Files) -> bool:
    manifests = files.above(folder, *_PYTHON_MANIFESTS)
    return any(files.above(folder, "conftest.py")) or any(
        files.remembered(_names_pytest, manifest) for manifest in manifests
    )


def _names_pytest(manifest: str, files: Files) -> bool:
    return _NAMES_PYTEST.search(files.text(manifest)) is not None
