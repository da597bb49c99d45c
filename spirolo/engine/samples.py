"""Tells tests that are data from the tests of the project itself."""

from __future__ import annotations

from collections.abc import Iterator

from spirolo.model.patterns import lazy_regex
from spirolo.model.records import FileScan
from spirolo.project import layout
from spirolo.project.files import Files, folder_of, folders_above

_SUFFIX = lazy_regex(r"\.\w+$")
_CLASS_AND_METHOD = lazy_regex(r"\.[A-Z].*")


def reasons(test_files: dict[str, FileScan], files: Files) -> dict[str, str]:
    """The test files that are samples, each with the reason."""
    # A script that starts a runner and has no test of its own just runs the project's tests.
    drivers = {
        place: path
        for path, scan in test_files.items()
        if scan.tests
        for name in scan.summary.fed_to_runner
        for place in _places(name, path)
    }
    found = {}
    for path, scan in test_files.items():
        if layout.is_sample(path, files):
            found[path] = "a fixture, a template or vendored code"
        elif scan.is_generated:
            found[path] = "generated"
        elif drivers and (driver := _driver_of(path, drivers)):
            found[path] = f"input to a runner that {driver} starts"
    return found


def _driver_of(path: str, drivers: dict[str, str]) -> str | None:
    module = path.rpartition(".")[0]
    driver = drivers.get(module) or drivers.get(layout.input_folder(path) or "")
    return driver if driver and folder_of(driver) != folder_of(path) else None


def _places(name: str, driver: str) -> Iterator[str]:
    """The modules, and the folders of input, that a path or a dotted test label may mean.

    Other folders are left out: a test of a runner may well point it at the project's real tests.
    """
    if "/" in name:
        module = _SUFFIX.sub("", name)
    else:
        module = _CLASS_AND_METHOD.sub("", name).replace(".", "/")
    if "/" not in module:
        return
    for folder in folders_above(driver):
        yield folder + module
        inputs = layout.input_folder(f"{folder}{module}/")
        if inputs and not driver.startswith(inputs):
            yield inputs
