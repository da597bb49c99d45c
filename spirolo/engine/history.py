"""How often each file has changed, from git."""

from __future__ import annotations

import os
from collections import Counter
from pathlib import Path

from spirolo.engine.git_command import git, is_in_repository
from spirolo.model.errors import RunError
from spirolo.model.health import Churn
from spirolo.model.patterns import lazy_regex

COMMITS = 500
_YEAR_SECONDS = 365 * 24 * 3600
_SWEEP = 50
"""A commit to more files than this reformats or renames, and says nothing about any one."""
_COMMIT = lazy_regex(rb"[0-9a-f]{40,64}")
_FETCH = f"run `git fetch --deepen={COMMITS}`, or set `fetch-depth: 0` in CI"


def churn(repository: Path, commit: str = "HEAD") -> Churn | None:
    """Over the latest commits of the year before this one, so the day of the run does not matter.

    It reads commits and trees, and no file's content.
    """
    if not is_in_repository(repository):
        return None
    try:
        return _churn(repository, commit)
    except RunError as error:
        return Churn(problem=f"the history cannot be read, and needs commits and trees ({error})")


def _churn(repository: Path, commit: str) -> Churn:
    options = ("--no-merges", "--timestamp", "--parents", f"--max-count={COMMITS}")
    listed = git(repository, "rev-list", *options, "--end-of-options", commit, "--")
    rows = [line.split() for line in listed.splitlines()]
    newest = max((int(row[0]) for row in rows), default=0)
    recent = [row[1:] for row in rows if int(row[0]) > newest - _YEAR_SECONDS]
    has_an_end = any(len(commit_and_parent) == 1 for commit_and_parent in recent)
    if has_an_end and git(repository, "rev-parse", "--is-shallow-repository").strip() == b"true":
        return Churn(problem=f"the clone is shallow; {_FETCH}")
    options = ("-r", "-z", "--name-only", "--no-renames")
    hashes = b"".join(row[0] + b"\n" for row in recent)
    names = git(repository, "diff-tree", "--stdin", "--root", "--relative", *options, given=hashes)
    touched: list[list[bytes]] = [[]]
    for name in filter(None, names.split(b"\0")):
        if _COMMIT.fullmatch(name):
            touched.append([])
        else:
            touched[-1].append(name)
    if not any(touched):
        return Churn(problem="no recent commit changes this folder; commit its files")
    changes = Counter(path for paths in touched if len(paths) <= _SWEEP for path in paths)
    return Churn({os.fsdecode(path): amount for path, amount in changes.items()}, len(recent))
