"""`spirolo list`"""

from __future__ import annotations

from pathlib import Path

import click

from spirolo.cli import options, output


@click.command("list")
@options.output_format("human", "json")
@options.of_a_scan
def list_tests(
    paths: tuple[Path, ...],
    format_name: str,
    config: Path | None,
    root: Path | None,
    no_cache: bool,
    jobs: int | None,
) -> None:
    """List the tests, and the runner that collects each."""
    from spirolo.cli.workspace import Workspace
    from spirolo.report import listing

    workspace = Workspace.locate(paths, root, config)
    analysis = workspace.analyze(no_cache=no_cache, jobs=jobs, surveying=()).within(workspace.paths)
    if format_name == "json":
        output.write(listing.render_json(analysis))
        return
    output.write(listing.render_lines(analysis))
    for line in listing.passed_over_lines(analysis):
        output.remark(line)
    if not analysis.tests:
        output.remark("no test was found")
