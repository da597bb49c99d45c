"""`spirolo fix`"""

from __future__ import annotations

from itertools import groupby
from pathlib import Path
from typing import TYPE_CHECKING, Unpack

import click

from spirolo.cli import options, output
from spirolo.model.errors import RunError
from spirolo.model.wording import counted

if TYPE_CHECKING:
    from spirolo.cli.workspace import Workspace
    from spirolo.engine.overlay import Overlay
    from spirolo.model.analysis import Finding

_MOST_PASSES = 8


@click.command(short_help="Print or make the mechanical fixes.")
@click.option("--write", is_flag=True, help="Change the files.")
@click.option("--all", "everything", is_flag=True, help="Also for experimental and hidden rules.")
@options.of_a_scan
def fix(
    paths: tuple[Path, ...], write: bool, everything: bool, **project: Unpack[options.OfAProject]
) -> None:
    """Print a diff of the mechanical fixes. A fixed test can fail at last, so run it."""
    from spirolo.cli.workspace import Workspace
    from spirolo.engine.disk import DiskSource
    from spirolo.engine.overlay import Overlay
    from spirolo.fixes.files import FixableFile
    from spirolo.report import diff

    workspace = Workspace.locate(paths, **project)
    overlay = Overlay(DiskSource(workspace.root))
    originals: dict[str, bytes] = {}
    amount = 0
    # One fix can uncover another, and a second run must find nothing to do.
    for _ in range(_MOST_PASSES):
        findings, before = _open_findings(workspace, overlay, everything), amount
        for path, own in groupby(findings, lambda finding: finding.path):
            content, fixed = FixableFile(path, raw := overlay.read(path)).fixed(own)
            if fixed:
                originals.setdefault(path, raw)
                overlay.changed[path], amount = content, amount + fixed
        if amount == before:
            break
    for path, original in sorted(originals.items()):
        if write:
            _write(workspace.root / path, original, overlay.read(path))
        output.write(diff.render(path, original, overlay.read(path)))
    done = f"{counted(amount, 'finding')} in {counted(len(originals), 'file')}"
    said = f"fixed {done}; run their tests" if write else f"--write fixes {done}"
    output.remark(said if amount else "there is no mechanical fix to make")


def _open_findings(workspace: Workspace, source: Overlay, everything: bool) -> list[Finding]:
    """Those in a baseline are debts, and are fixed. Waived and ignored ones are meant to stay."""
    from spirolo.cli.analysis import accepted
    from spirolo.fixes.files import MECHANICAL_KINDS, may_be_mechanical
    from spirolo.policy.judge import View, is_shown, judge
    from spirolo.rules.catalog import bearing_on
    from spirolo.trust import status

    analysis, acceptance = accepted(
        workspace, source=source, surveying=bearing_on(MECHANICAL_KINDS)
    )
    view = View(everything, paths=workspace.paths)
    judgement = judge(analysis, status.built_in(), workspace.config, view, acceptance)
    debts = (i for i in judgement.accepted if i.excuse and i.excuse.by == "baseline")
    findings = (item.finding for item in (*judgement.shown, *debts) if is_shown(item, view))
    return sorted(filter(may_be_mechanical, findings), key=lambda finding: finding.path)


def _write(file: Path, original: bytes, content: bytes) -> None:
    from spirolo.engine import atomic

    file = file.resolve()  # A link stays a link.
    if file.read_bytes() not in (original, content):
        raise RunError(f"{file} changed during the run, and was left as it is")
    atomic.write(file, content)
