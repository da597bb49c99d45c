"""A project's files as they are in one commit."""

from __future__ import annotations

import os
import posixpath
from pathlib import Path
from types import TracebackType
from typing import Self

import git

from spirolo.engine.git_safety import SAFE_GIT_ENVIRONMENT
from spirolo.engine.walk import is_the_projects
from spirolo.model.errors import RunError, UnreadableError
from spirolo.project.files import LINK_LEADS_OUT, MAX_FILE_BYTES, TOO_LARGE

_LINK_MODE = b"120000"
_LINK_HOPS = 8


def git_in(repository: Path) -> git.Git:
    """For a clone or a bare mirror, and never for a repository around it.

    `git.Repo` takes a mirror that has no config file for a work tree's `.git`.
    """
    inner = repository / ".git"
    command = git.Git()
    git_dir = (inner if inner.exists() else repository).resolve()
    command.update_environment(**SAFE_GIT_ENVIRONMENT, GIT_DIR=str(git_dir))
    return command


class GitTreeSource:
    """A context manager, because it keeps git running to read the files."""

    def __init__(self, repository: Path, commit: str, folder: str = "") -> None:
        """`folder`, with its closing slash, is the root where that is not the repository's."""
        self.lacks_content = False
        self.sizes_read: dict[str, int] = {}
        self._repository = repository.resolve()
        self._git = git_in(repository)
        try:
            listing = self._git.ls_tree(
                "-r", "-z", "--end-of-options", commit, stdout_as_string=False
            )
        except git.GitError as error:
            raise RunError(f"cannot read commit {commit} of {repository}") from error
        self._blobs: dict[str, str] = {}
        self._links: set[str] = set()
        for entry in filter(None, listing.split(b"\0")):
            description, _, path = entry.partition(b"\t")
            mode, kind, blob = description.split()
            if kind == b"blob" and (name := os.fsdecode(path)).startswith(folder):
                self._blobs[name[len(folder) :]] = blob.decode()
                if mode == _LINK_MODE:
                    self._links.add(name[len(folder) :])

    def __enter__(self) -> Self:
        return self

    def __exit__(
        self, kind: type[BaseException] | None, error: BaseException | None, _: TracebackType | None
    ) -> None:
        self._git.clear_cache()

    @property
    def identity(self) -> str:
        return str(self._repository)

    def paths(self) -> list[str]:
        return [path for path in self._blobs if is_the_projects(path)]

    def read(self, path: str) -> bytes:
        for _ in range(_LINK_HOPS):
            if path not in self._blobs:
                break
            content = self._content(self._blobs[path])
            if path not in self._links:
                self.sizes_read[path] = len(content)
                return content
            path = posixpath.normpath(posixpath.join(posixpath.dirname(path), os.fsdecode(content)))
            if path.startswith(("/", "../")):
                raise UnreadableError(LINK_LEADS_OUT)
        raise UnreadableError("not a file in this commit")

    def _content(self, blob: str) -> bytes:
        try:
            _, _, size, stream = self._git.stream_object_data(blob)
        except ValueError as error:
            self.lacks_content = True
            self._git.clear_cache()  # In a partial clone, git quits over a missing object.
            raise UnreadableError("its content is missing from this clone") from error
        if size > MAX_FILE_BYTES:
            while stream.read(MAX_FILE_BYTES):  # The next file comes behind it.
                pass
            raise UnreadableError(TOO_LARGE)
        return stream.read()
