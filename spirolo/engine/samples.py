"""Tells tests that are data from the tests of the project itself."""

from __future__ import annotations

import re
from collections.abc import Iterator

from spirolo.model.records import FileScan
from spirolo.project import layout
from spirolo.project.files import Files, folder_of, folders_above


def reasons(test_files: dict[str, FileScan], files: Files) -> dict[str, str]:
    """The test files that are samples, each with the reason."""
    fed = {
        place: driver
        for driver, scan in test_files.items()
        for name in scan.summary.fed_to_runner
        for place in _places(name, driver)
    }
    found = {}
    for path, scan in test_files.items():
        stem = path.rpartition(".")[0]
        driver = next((fed[p] for p in (f"{stem}/", *folders_above(path)) if p in fed), None)
        if layout.is_sample(path, files):
            found[path] = "a fixture, a template or vendored code"
        elif scan.is_generated:
            found[path] = "generated"
        elif driver and folder_of(driver) != folder_of(path):
            found[path] = f"input to a runner that {driver} starts"
    return found


def _places(name: str, driver: str) -> Iterator[str]:
    """The folders or modules that a path or a dotted test label may mean."""
    # A path loses its suffix, and a label its class and method.
    parts = (
        re.sub(r"\.\w+$", "", name).split("/")
        if "/" in name
        else re.sub(r"\.[A-Z].*", "", name).split(".")
    )
    if len(parts) < 2:
        return
    for folder in folders_above(driver):
        place = f"{folder}{'/'.join(parts)}/"
        if not driver.startswith(place):
            yield place
