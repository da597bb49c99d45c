"""Times each command and format on one project."""

from __future__ import annotations

import json
import shutil
import statistics
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path
from xml.etree import ElementTree

from timing import Command, wall_seconds

SPIROLO = [sys.executable, "-m", "spirolo"]
FORMATS = ("concise", "json", "sarif", "junit", "markdown", "github", "gitlab")
_GIT = ["git", "-c", "user.name=benchmark", "-c", "user.email=benchmark@example.com"]


def five_files(folder: Path) -> Path:
    folder.mkdir()
    (folder / "shop.py").write_text("def total(n):\n    return 2 * n\n")
    for number in range(4):
        checks = f"    assert total({number}) == {2 * number}\n    total(1) == 2\n"
        text = f"from shop import total\n\n\ndef test_total():\n{checks}"
        (folder / f"test_{number}.py").write_text(text)
    return folder


def seconds_by_command(project: Path, scratch: Path, runs: int) -> dict[str, float]:
    """On a copy, with one commit that holds all of it."""
    ignored = shutil.ignore_patterns("node_modules", ".git")
    copy = Path(shutil.copytree(project, scratch / "copy", symlinks=True, ignore=ignored))
    for arguments in (["init"], ["add", "--all"], ["commit", "-m", "Start"]):
        subprocess.run([*_GIT, *arguments], cwd=copy, check=True, capture_output=True)
    times = {
        command.name: statistics.median(wall_seconds(command) for _ in range(runs))
        for command in _commands(copy, scratch / "junit.xml")
    }
    shutil.rmtree(copy)
    return times


def _commands(folder: Path, report: Path) -> Iterator[Command]:
    listing = [*SPIROLO, "list", "--format=json"]  # It fills the cache too.
    tests = json.loads(subprocess.check_output(listing, cwd=folder))["tests"]
    edited = tests[len(tests) // 2]["path"]

    def command(name: str, *arguments: str) -> Command:
        return Command(name, [*SPIROLO, *arguments], folder, folder / edited)

    yield command("`check --no-cache`", "check", "--no-cache")
    yield command("`check`", "check")
    yield command("`check FILE`", "check", edited)
    yield command("`check --since`", "check", "--since=HEAD")
    yield from (command(f"`--format {name}`", "check", f"--format={name}") for name in FORMATS)
    yield command("`list`", "list")
    yield command("`fix`", "fix")
    yield command("`ratchet`", "ratchet")
    yield command("`check` with a baseline", "check")
    suite = ElementTree.Element("testsuite")
    for test in tests:
        ElementTree.SubElement(suite, "testcase", classname=test["path"], name=test["name"])
    ElementTree.ElementTree(suite).write(report)
    # A report that is known already is ignored, so each run gets a longer one.
    ingest = command("`flake ingest`", "flake", "ingest", str(report), "--label=benchmark")
    yield ingest._replace(edited=report)
