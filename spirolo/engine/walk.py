"""Lists what git would: ignored files only if they are tracked, and no nested repository."""

from __future__ import annotations

import os
import re
from contextlib import suppress
from functools import partial
from pathlib import Path

from spirolo.engine import git_command
from spirolo.model.errors import RunError
from spirolo.model.patterns import lazy_regex
from spirolo.project.files import folder_of, folders_above

_FOREIGN_NAMES = (".git", "node_modules", "site-packages", "__pycache__", ".venv", ".tox", ".nox")
_FOREIGN = lazy_regex(rf"(?:^|/)(?:{'|'.join(map(re.escape, _FOREIGN_NAMES))})(?:/|$)")
_NOT_UTF_8 = lazy_regex("[\ud800-\udfff]")
# A `.gitignore` that is a pipe would keep git waiting for good.
_GIT_PATIENCE_SECONDS = 3

_Entries = dict[str, os.DirEntry[str]]


def is_the_projects(path: str) -> bool:
    return not _FOREIGN.search(path)


class Walk:
    """Git says fastest what is not ignored. Where it cannot, rignore reads the ignore files."""

    def __init__(self, root: Path) -> None:
        self.files: set[str] = set()
        self.closed_folders: list[str] = []
        self._prefix = os.path.join(root, "")
        self._entries: dict[str, _Entries | None] = {}
        listed, is_whole = _listed_by_git(root)
        self._descend(set(map(str.lower, listed | _folders_of(listed))) if is_whole else None)
        if rest := set(filter(self._is_own_file, listed - self.files)):
            # Tracked files that are ignored. A disk that ignores case may have given one already.
            walked = set(map(str.lower, self.files))
            self.files.update(path for path in rest if path.lower() not in walked)

    def _descend(self, wanted: set[str] | None) -> None:
        """`wanted` names the files and folders that are not ignored. None means all, so far.

        It is in lower case, because git may not notice that a name's case has changed.
        """
        pending = [("", wanted)]
        while pending:
            folder, wanted = pending.pop()
            if (entries := self._entries_of(folder)) is None:
                self.closed_folders.append(folder.removesuffix("/"))
                continue
            if folder and ".git" in entries:
                continue
            if wanted is None and (".gitignore" in entries or ".git" in entries):
                wanted = self._not_ignored(folder)
            for name, entry in entries.items():
                path = folder + name
                if name in _FOREIGN_NAMES or not (
                    wanted is None or path.lower() in wanted or _is_never_listed(path, entry)
                ):
                    continue
                if entry.is_dir(follow_symlinks=False):
                    pending.append((f"{path}/", wanted))
                else:
                    self.files.add(path)

    def _entries_of(self, folder: str) -> _Entries | None:
        if folder not in self._entries:
            self._entries[folder] = None
            with suppress(OSError), os.scandir(self._prefix + folder) as entries:
                self._entries[folder] = {entry.name: entry for entry in entries}
        return self._entries[folder]

    def _not_ignored(self, top: str) -> set[str]:
        import rignore

        _require_plain_ignore_file(self._prefix + top)
        walker = rignore.walk(
            Path(self._prefix + top),
            ignore_hidden=False,
            read_ignore_files=False,
            read_parents_ignores=False,
            read_global_git_ignore=False,
            require_git=False,
            overrides=[f"!{name}" for name in _FOREIGN_NAMES],
        )
        wanted: set[str] = set()
        folders = {top[:-1]}
        while True:
            try:
                path = str(next(walker))[len(self._prefix) :].replace(os.sep, "/")
            except StopIteration:
                return wanted
            except (OSError, ValueError):  # A closed folder, or a name that is not UTF-8.
                continue
            wanted.add(path.lower())
            if path in folders:
                folder = path and f"{path}/"
                for name, entry in (self._entries_of(folder) or {}).items():
                    if entry.is_dir(follow_symlinks=False):
                        _require_plain_ignore_file(entry.path)
                        folders.add(folder + name)

    def _is_own_file(self, path: str) -> bool:
        file = self._prefix + path
        is_there = is_the_projects(path) and os.path.isfile(file)
        return is_there and os.path.realpath(folder := os.path.dirname(file)) == folder


def _listed_by_git(root: Path) -> tuple[set[str], bool]:
    """And whether that is all. If it is not, these are the tracked files."""
    if (top := git_command.top_of(root)) is None:
        return set(), False
    # The user's own ignore file is left out, so that every machine sees the same project.
    # A hook's variables, or `core.worktree`, may name another folder as the work tree.
    options = ("-c", f"core.excludesFile={os.devnull}", f"--work-tree={top}")
    ask = partial(git_command.run, root, *options, seconds=_GIT_PATIENCE_SECONDS)
    tracked = ("ls-files", "-z", "--cached")
    with suppress(RunError):
        if top == root or ask("check-ignore", "--quiet", "--no-index", ".").returncode == 1:
            foreign = (f"--exclude={name}" for name in _FOREIGN_NAMES)
            done = ask(*tracked, "--others", "--exclude-standard", *foreign)
            # Git warns of a closed folder. In an absent submodule, it lists only that folder.
            if done.stdout not in (b"", b"./\0") and not (done.returncode or done.stderr):
                return _paths_in(done.stdout), True
    with suppress(RunError):
        return _paths_in(git_command.git(root, *options, *tracked)), False
    return set(), False


def _paths_in(listing: bytes) -> set[str]:
    return set(os.fsdecode(listing).split("\0")[:-1])


def _folders_of(paths: set[str]) -> set[str]:
    return {above[:-1] for folder in set(map(folder_of, paths)) for above in folders_above(folder)}


def _is_never_listed(path: str, entry: os.DirEntry[str]) -> bool:
    """Git passes over a pipe or a device, and rignore over a name that is not UTF-8."""
    is_ordinary = entry.is_symlink() or entry.is_file() or entry.is_dir()
    return not is_ordinary or _NOT_UTF_8.search(path) is not None


def _require_plain_ignore_file(folder: str) -> None:
    """rignore opens it before it gives the folder, and would wait for good on a pipe or device."""
    file = os.path.join(folder, ".gitignore")
    if os.access(file, os.F_OK) and not (os.path.isfile(file) or os.path.isdir(file)):
        raise RunError(f"{file} is not a regular file, so the project's files cannot be listed")
