"""Times spirolo beside its peers, and compares the ratios with the targets.

The inputs and the peers are yours to supply: see docs/speed.md.
"""

from __future__ import annotations

import json
import os
import re
import shutil
import statistics
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import click
import commands
from timing import Command, peak_megabytes, wall_seconds

HERE = Path(__file__).resolve().parent
SPIROLO = [*commands.SPIROLO, "check", "--all", "--format", "json"]
RUFF_TEST_RULES = "PT,B011,B015,B017,B018,F631,F811"
MEMORY_TARGET_MEGABYTES = 1024
_JAVASCRIPT_TEST = re.compile(r"\.(spec|test)\.[jt]sx?$")


class Comparison(NamedTuple):
    label: str
    ours: Command
    peer: Command
    target: float | None


def python_comparisons(django: Path, scratch: Path) -> Iterator[Comparison]:
    copy = Path(shutil.copytree(django, scratch / "django"))
    cold = Command("spirolo", [*SPIROLO, "--no-cache"], copy)
    vacuous = Command("vacuous", ["vacuous", "check", "tests"], copy)
    ruff_options = ["--isolated", "--no-cache", "--select", RUFF_TEST_RULES, "--statistics"]
    ruff = Command("ruff", ["ruff", "check", *ruff_options, "tests"], copy)
    yield Comparison("Django, no cache", cold, vacuous, 0.5)
    yield Comparison("Django, no cache", cold, ruff, None)
    cached = Command("spirolo", SPIROLO, copy, edited=copy / "tests/basic/tests.py")
    yield Comparison("Django, cached, one file edited", cached, ruff, 2)
    for number in range(10):
        shutil.copytree(django, scratch / f"ten/django{number}")
    yield Comparison("Ten times Django, no cache", cold._replace(folder=scratch / "ten"), cold, 11)


def javascript_comparisons(project: Path, modules: Path, scratch: Path) -> Iterator[Comparison]:
    ignored = shutil.ignore_patterns("node_modules", ".git")
    copy = Path(shutil.copytree(project, scratch / "react-admin", symlinks=True, ignore=ignored))
    tests = sorted(
        str(p.relative_to(copy)) for p in copy.rglob("*") if _JAVASCRIPT_TEST.search(p.name)
    )
    # ESLint finds the plugins from the config's own folder.
    (scratch / "node_modules").symlink_to(modules.resolve())
    config = shutil.copy(HERE / "eslint.config.mjs", scratch)
    programs = modules.resolve() / ".bin"
    lint = [str(programs / "eslint"), "-c", config, "--no-inline-config", "-f", "json", *tests]
    eslint = Command("eslint", lint, copy)
    oxlint = [str(programs / "oxlint"), "--jest-plugin", "--disable-nested-config", "-f", "json"]
    cold = Command("spirolo", [*SPIROLO, "--no-cache"], copy)
    yield Comparison("react-admin, no cache", cold, eslint, 0.2)
    yield Comparison(
        "react-admin, no cache", cold, Command("oxlint", [*oxlint, *tests], copy), None
    )
    edited = copy / tests[0]
    yield Comparison(
        "react-admin, cached, one file edited",
        Command("spirolo", SPIROLO, copy, edited),
        Command("eslint --cache", [*lint, "--cache"], copy, edited),
        0.5,
    )


def measure(comparison: Comparison, runs: int) -> bool:
    """Print one row. The two commands take turns, after a run each to warm up."""
    label, ours, peer, target = comparison
    timings = [(wall_seconds(ours), wall_seconds(peer)) for _ in range(runs + 1)][1:]
    our_time, peer_time = (statistics.median(column) for column in zip(*timings, strict=True))
    ratio, memory = our_time / peer_time, peak_megabytes(ours)
    is_met = (target is None or ratio <= target) and memory < MEMORY_TARGET_MEGABYTES
    goal = "none" if target is None else f"{target}x, {'met' if is_met else 'missed'}"
    click.echo(
        f"| {label} | {our_time:.2f} s | {memory:.0f} MB | {peer.name} | {peer_time:.2f} s"
        f" | {ratio:.2f}x | {goal} |"
    )
    return is_met


def start_up_comparisons() -> Iterator[Comparison]:
    peer = Command("import click", [sys.executable, "-c", "import click"], HERE)
    for arguments in (["--version"], ["explain", "dead-skip"], ["rule-status"]):
        ours = Command("spirolo", [*commands.SPIROLO, *arguments], HERE)
        yield Comparison(f"`{arguments[0]}`", ours, peer, 3)


def print_commands(projects: list[Path], scratch: Path, runs: int) -> None:
    columns = [commands.seconds_by_command(project, scratch, runs) for project in projects]
    click.echo(f"\n| Seconds | {' | '.join(project.name for project in projects)} |")
    click.echo("|---" * (len(projects) + 1) + "|")
    for name in columns[0]:
        click.echo(f"| {name} | {' | '.join(f'{column[name]:.2f}' for column in columns)} |")


def is_even(run: Path) -> bool:
    """No repository of a corpus run may cost over three times the median for each megabyte."""
    records = (json.loads(file.read_bytes()) for file in run.glob("*.json"))
    costs = {r["repository"]: r["cpu_seconds"] / r["bytes_read"] * 1e6 for r in records}
    median = statistics.median(costs.values())
    over = sorted((name for name in costs if costs[name] > 3 * median), key=costs.get, reverse=True)
    click.echo(f"\nMedian of {len(costs)} repositories: {median:.2f} s a megabyte read.")
    click.echo("".join(f"{name}: {costs[name] / median:.1f} times that\n" for name in over))
    return not over


_FOLDER = click.Path(exists=True, file_okay=False, resolve_path=True, path_type=Path)


@click.command()
@click.option("--django", type=_FOLDER, help="The unpacked Django 5.2.20 source release.")
@click.option("--react-admin", type=_FOLDER, help="A checkout of marmelab/react-admin.")
@click.option("--node-modules", type=_FOLDER, help="Holds ESLint, its plugins and oxlint.")
@click.option("--project", "projects", type=_FOLDER, multiple=True, help="Time each command on it.")
@click.option("--corpus-run", type=_FOLDER, help="What `spirolo corpus run` wrote.")
@click.option("--runs", type=click.IntRange(1), default=5, show_default=True)
def main(
    django: Path | None,
    react_admin: Path | None,
    node_modules: Path | None,
    projects: tuple[Path, ...],
    corpus_run: Path | None,
    runs: int,
) -> None:
    """Exit 1 if a target is missed. `vacuous` and `ruff` must be on PATH."""
    if bool(react_admin) != bool(node_modules):
        raise click.UsageError("--react-admin and --node-modules go together")
    with tempfile.TemporaryDirectory() as folder:
        scratch = Path(folder)
        os.environ["SPIROLO_CACHE_DIR"] = str(scratch / "cache")
        comparisons = list(python_comparisons(django, scratch)) if django else []
        if react_admin and node_modules:
            comparisons += javascript_comparisons(react_admin, node_modules, scratch)
        click.echo("| Run | spirolo | Peak memory | Peer | Peer's time | Ratio | Target |")
        click.echo("|---|---|---|---|---|---|---|")
        results = [measure(one, runs) for one in (*comparisons, *start_up_comparisons())]
        if projects:
            print_commands([commands.five_files(scratch / "five files"), *projects], scratch, runs)
    results += [is_even(corpus_run)] if corpus_run else []
    sys.exit(0 if all(results) else 1)


if __name__ == "__main__":
    main()
