"""`spirolo list`"""

from __future__ import annotations

from pathlib import Path
from typing import Unpack

import click

from spirolo.cli import options, output


@click.command("list")
@options.output_format("human", "json")
@options.of_a_scan
def list_tests(
    paths: tuple[Path, ...], format_name: str, **project: Unpack[options.OfAProject]
) -> None:
    """List the tests, and the runner that collects each."""
    from spirolo.cli.analysis import analyzed
    from spirolo.cli.workspace import Workspace
    from spirolo.report import listing

    workspace = Workspace.locate(paths, **project)
    analysis = analyzed(workspace, surveying=()).within(workspace.paths)
    if format_name == "json":
        output.write(listing.render_json(analysis))
        return
    output.write(listing.render_lines(analysis))
    for line in listing.passed_over_lines(analysis):
        output.remark(line)
    if not analysis.tests:
        output.remark("no test was found")
