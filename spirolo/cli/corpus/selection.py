"""How the corpus commands choose repositories and rows."""

from __future__ import annotations

from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING

import click

from spirolo.cli import output
from spirolo.cli.rules import known_rule
from spirolo.model.errors import RunError, UsageError
from spirolo.model.wording import nearest

if TYPE_CHECKING:
    from spirolo.calibration.ledger import RowLedger
    from spirolo.calibration.manifest import Repository

FILE = click.Path(dir_okay=False, path_type=Path)
NEW_FOLDER = click.Path(file_okay=False, path_type=Path)
LANGUAGES = click.Choice(["python", "javascript", "ci"])

manifest = click.option("--manifest", type=FILE, default="corpus/manifest.tsv", show_default=True)
clones = click.option("--clones", type=NEW_FOLDER, required=True, help="The folder of clones.")
ledger = click.option("--ledger", type=NEW_FOLDER, default="corpus/ledger", show_default=True)
names = click.option("--repo", "names", multiple=True, metavar="OWNER/NAME", help="Only this one.")
rules = click.option("--rule", "rules", multiple=True, metavar="ID", help="Only this rule.")
language = click.option("--language", type=LANGUAGES, help="Only this language.")
cases = click.option("--cases", type=NEW_FOLDER, default="rules", show_default=True)


def repositories(manifest: Path, role: str | None, names: tuple[str, ...] = ()) -> list[Repository]:
    from spirolo.calibration.manifest import read

    by_name = {r.name.lower(): r for r in read(manifest) if role in (r.role, None)}
    if not by_name:
        raise UsageError(f"{manifest} has no {role} repository")
    if unknown := next((name for name in names if name.lower() not in by_name), None):
        raise UsageError(f"no {role} repository `{unknown}`; {nearest(unknown, list(by_name))}")
    return [by_name[name] for name in dict.fromkeys(map(str.lower, names or by_name))]


def rows(ledger: Path, rules: tuple[str, ...] = (), language: str | None = None) -> list[RowLedger]:
    from spirolo.calibration.ledger import RowLedger
    from spirolo.rules.catalog import RULES

    chosen = [RULES[known_rule(name)] for name in rules or RULES]
    found = [
        RowLedger(ledger, r.id, own)
        for r in chosen
        for own in r.languages
        if language in (own, None)
    ]
    if not found:
        raise UsageError(f"no such rule reads {language}")
    return found


def for_each(repositories: list[Repository], act: Callable[[Repository], str]) -> int:
    """One that fails does not stop the others. Gives the number that failed."""
    from spirolo.report.text import plain

    failed = 0
    for number, repository in enumerate(repositories, 1):
        try:
            result = act(repository)
        except RunError as error:
            failed, result = failed + 1, f"failed: {error}"
        except Exception as error:
            failed, result = failed + 1, f"failed: internal error: {error!r}"
        output.remark(plain(f"[{number}/{len(repositories)}] {repository.name}: {result}"))
    return failed
