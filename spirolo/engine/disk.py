"""A project's files as they are on disk."""

from __future__ import annotations

import os
import re
import stat
from collections.abc import Iterator
from pathlib import Path

import rignore

from spirolo.engine.git_safety import SAFE_GIT_ENVIRONMENT
from spirolo.model.errors import RunError, UnreadableError
from spirolo.model.patterns import lazy_regex
from spirolo.project.files import MAX_FILE_BYTES, TOO_LARGE

NOT_THE_PROJECT = (".git", "node_modules", "site-packages", "__pycache__", ".venv", ".tox", ".nox")
LINK_LEADS_OUT = "a link that leads out of the project"
_FOREIGN = lazy_regex(rf"(?:^|/)(?:{'|'.join(map(re.escape, NOT_THE_PROJECT))})(?:/|$)")
_NOT_UTF_8 = lazy_regex("[\ud800-\udfff]")


class DiskSource:
    def __init__(self, root: Path) -> None:
        self._root = root.resolve()
        self._prefix = os.path.join(self._root, "")
        self.closed_folders: list[str] = []
        """Those that `paths` could not look into."""

    @property
    def identity(self) -> str:
        return str(self._root)

    def paths(self) -> list[str]:
        """What git would list: ignored files only if they are tracked, and no nested repository."""
        entries = self._walk()
        # The walk gives folders too. One that is named like a source file must not pass for one.
        folders = {entry.rpartition("/")[0] for entry in entries}
        nested = tuple(
            f"{f}/" for f in folders if f and os.access(f"{self._prefix}{f}/.git", os.F_OK)
        )
        own = {entry for entry in entries - folders if not entry.startswith(nested)}
        self.closed_folders = sorted(filter(is_the_projects, own.intersection(self.closed_folders)))
        return list(filter(is_the_projects, own | self._tracked_but_ignored()))

    def read(self, path: str) -> bytes:
        file = self._prefix + path
        try:
            status = os.lstat(file)
            if stat.S_ISLNK(status.st_mode):
                if not Path(os.path.realpath(file)).is_relative_to(self._root):
                    raise UnreadableError(LINK_LEADS_OUT)
                status = os.stat(file)
            if not stat.S_ISREG(status.st_mode):
                raise UnreadableError("not a regular file")
            if status.st_size > MAX_FILE_BYTES:
                raise UnreadableError(TOO_LARGE)
            with open(file, "rb", buffering=0) as stream:
                return stream.read()
        except OSError as error:
            raise UnreadableError(error.strerror or "cannot be opened") from error

    def _walk(self) -> set[str]:
        walker = rignore.walk(
            self._root,
            ignore_hidden=False,
            read_ignore_files=False,
            read_parents_ignores=False,
            read_global_git_ignore=False,
            require_git=False,
            overrides=[f"!{name}" for name in NOT_THE_PROJECT],
        )
        entries: set[str] = set()
        latest, is_whole = "", True
        _require_plain_ignore_file(str(self._root))
        folders = {str(self._root)}
        while True:
            try:
                entries.add(latest := self._relative(entry := str(next(walker))))
                if entry in folders:
                    folders.update(map(_require_plain_ignore_file, _subfolders(entry)))
            except StopIteration:
                return entries if is_whole else entries | {*self._not_utf_8(entries)}
            except OSError:  # It comes right after the folder that cannot be opened.
                self.closed_folders.append(latest)
            except ValueError:  # rignore cannot hand over a name that is not UTF-8.
                is_whole = False

    def _not_utf_8(self, walked: set[str]) -> Iterator[str]:
        for folder, subfolders, names in os.walk(self._root):
            files = (os.path.join(folder, name) for name in names)
            yield from map(self._relative, filter(_NOT_UTF_8.search, files))
            inner = {name: os.path.join(folder, name) for name in subfolders}
            subfolders[:] = [
                name
                for name, path in inner.items()
                if _NOT_UTF_8.search(path) or self._relative(path) in walked
            ]

    def _relative(self, file: str) -> str:
        return file[len(self._prefix) :].replace(os.sep, "/")

    def _tracked_but_ignored(self) -> set[str]:
        import subprocess

        command = ["git", "ls-files", "-z", "--cached", "--ignored", "--exclude-standard"]
        environment = {**os.environ, **SAFE_GIT_ENVIRONMENT}
        try:
            listed = subprocess.run(command, cwd=self._root, env=environment, capture_output=True)
        except OSError:
            return set()  # Without git, the ignore files alone decide.
        paths = os.fsdecode(listed.stdout).split("\0")
        return {p for p in paths if os.path.isfile(self._root / p)}


def _subfolders(folder: str) -> list[str]:
    try:
        with os.scandir(folder) as entries:
            return [entry.path for entry in entries if entry.is_dir(follow_symlinks=False)]
    except OSError:
        return []


def _require_plain_ignore_file(folder: str) -> str:
    """The walk opens it before it gives the folder, and would wait for good on a pipe or device."""
    file = f"{folder}/.gitignore"
    if os.access(file, os.F_OK) and not (os.path.isfile(file) or os.path.isdir(file)):
        raise RunError(f"{file} is not a regular file, so the project's files cannot be listed")
    return folder


def is_the_projects(path: str) -> bool:
    return not _FOREIGN.search(path)
