"""A project's files as they are in one commit."""

from __future__ import annotations

import os
from pathlib import Path
from types import TracebackType
from typing import Self

import git

from spirolo.engine.disk import is_the_projects
from spirolo.engine.git_safety import SAFE_GIT_ENVIRONMENT
from spirolo.model.errors import RunError, UnreadableError
from spirolo.project.files import MAX_FILE_BYTES, TOO_LARGE

_FILE_MODES = (b"100644", b"100755")


class GitTreeSource:
    """A context manager, because it keeps git running to read the files."""

    def __init__(self, repository: Path, commit: str) -> None:
        try:
            self._repo = git.Repo(repository)
            self._repo.git.update_environment(**SAFE_GIT_ENVIRONMENT)
            listing = self._repo.git.ls_tree(
                "-r", "-z", "--end-of-options", commit, stdout_as_string=False
            )
        except git.GitError as error:
            raise RunError(f"cannot read commit {commit} of {repository}") from error
        self._blobs: dict[str, str] = {}
        for entry in filter(None, listing.split(b"\0")):
            description, _, path = entry.partition(b"\t")
            mode, _, blob = description.split()
            if mode in _FILE_MODES:
                self._blobs[os.fsdecode(path)] = blob.decode()

    def __enter__(self) -> Self:
        return self

    def __exit__(
        self, kind: type[BaseException] | None, error: BaseException | None, _: TracebackType | None
    ) -> None:
        self._repo.close()

    @property
    def identity(self) -> str:
        return str(Path(self._repo.git_dir).resolve())

    def paths(self) -> list[str]:
        return [path for path in self._blobs if is_the_projects(path)]

    def read(self, path: str) -> bytes:
        try:
            if self._repo.git.get_object_header(self._blobs[path])[2] > MAX_FILE_BYTES:
                raise UnreadableError(TOO_LARGE)
            return self._repo.git.get_object_data(self._blobs[path])[3]
        except ValueError as error:
            raise UnreadableError("its content is missing from this clone") from error
