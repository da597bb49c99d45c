"""The project as it was where the current branch left another."""

from __future__ import annotations

import os
from difflib import SequenceMatcher
from pathlib import Path

from spirolo.engine.git_command import git, is_in_repository
from spirolo.engine.git_tree import GitTreeSource
from spirolo.model.errors import RunError, UsageError
from spirolo.project.files import FileSource, or_empty

_FULL_HISTORY = "in CI, set `fetch-depth: 0` (GitHub) or `GIT_DEPTH: 0` (GitLab)"


def commit_of(root: Path, ref: str) -> str:
    if not is_in_repository(root):
        raise UsageError(f"--since needs a git repository, and {root} is not in one")
    is_shallow = _said(root, "rev-parse", "--is-shallow-repository") == "true"
    deepen = f"this clone is shallow: run `git fetch --unshallow`; {_FULL_HISTORY}"
    try:
        other = _said(root, "rev-parse", "--verify", "--end-of-options", f"{ref}^{{commit}}")
    except RunError:
        branch = ref.removeprefix("origin/")
        fetch = f"for a branch, run `git fetch origin {branch}:refs/remotes/origin/{branch}`"
        advice = f"{fetch}; {deepen}" if is_shallow else fetch
        raise UsageError(f"--since: git knows no commit `{ref}`; {advice}") from None
    try:
        return _said(root, "merge-base", "HEAD", other)
    except RunError:
        cause = deepen if is_shallow else "they share no commit"
        raise UsageError(f"--since: HEAD and `{ref}` have no merge base; {cause}") from None


def tree_of(root: Path, commit: str) -> GitTreeSource:
    repository = Path(_said(root, "rev-parse", "--absolute-git-dir"))
    return GitTreeSource(repository, commit, _said(root, "rev-parse", "--show-prefix"))


def require_whole(tree: GitTreeSource, root: Path) -> None:
    """With files missing from the merge base, old findings would pass for new ones."""
    if tree.lacks_content and b".promisor=true" in git(root, "config", "--list"):
        raise UsageError(
            "--since: this partial clone lacks files of the merge base;"
            " run `git fetch --refetch --no-filter`, or clone with no filter"
        )


def changed_lines(path: str, before: FileSource, after: FileSource) -> set[int]:
    old, new = (or_empty(source.read, path).splitlines() for source in (before, after))
    blocks = SequenceMatcher(None, old, new).get_opcodes()
    return {n + 1 for tag, _, _, start, end in blocks if tag != "equal" for n in range(start, end)}


def _said(root: Path, *arguments: str) -> str:
    return os.fsdecode(git(root, *arguments)).removesuffix("\n")
