"""A project's files as they are on disk."""

from __future__ import annotations

import os
import stat
from pathlib import Path

import rignore

from spirolo.engine.git_safety import SAFE_GIT_ENVIRONMENT
from spirolo.model.errors import UnreadableError
from spirolo.project.files import MAX_FILE_BYTES, TOO_LARGE

NOT_THE_PROJECT = ("node_modules", "site-packages", "__pycache__", ".venv", ".tox", ".nox")


class DiskSource:
    def __init__(self, root: Path) -> None:
        self._root = root.resolve()

    @property
    def identity(self) -> str:
        return str(self._root)

    def paths(self) -> list[str]:
        """What git would list: ignored files only if they are tracked, and no nested repository."""
        found = self._walk()
        nested = tuple(path.removesuffix(".git") for path in found if path.endswith("/.git"))
        own = {path for path in found if not path.startswith(nested)}
        return list(own | self._tracked_but_ignored() if ".git" in own else own)

    def read(self, path: str) -> bytes:
        file = os.path.join(self._root, path)
        try:
            if os.path.islink(file) and not Path(os.path.realpath(file)).is_relative_to(self._root):
                raise UnreadableError("a link that leads out of the project")
            status = os.stat(file)
            if not stat.S_ISREG(status.st_mode):
                raise UnreadableError("not a regular file")
            if status.st_size > MAX_FILE_BYTES:
                raise UnreadableError(TOO_LARGE)
            with open(file, "rb", buffering=0) as stream:
                return stream.read()
        except OSError as error:
            raise UnreadableError(error.strerror or "cannot be opened") from error

    def _walk(self) -> list[str]:
        walker = rignore.walk(
            self._root,
            ignore_hidden=False,
            read_ignore_files=False,
            read_parents_ignores=False,
            read_global_git_ignore=False,
            require_git=False,
            additional_ignores=[*NOT_THE_PROJECT, "**/.git/*"],
        )
        start = len(os.path.join(self._root, ""))
        entries = [str(entry)[start:].replace(os.sep, "/") for entry in walker]
        # The walk gives folders too. One that is named like a source file must not pass for one.
        folders = {entry.rpartition("/")[0] for entry in entries}
        return [entry for entry in entries if entry not in folders]

    def _tracked_but_ignored(self) -> set[str]:
        import subprocess

        command = ["git", "ls-files", "-z", "--cached", "--ignored", "--exclude-standard"]
        environment = {**os.environ, **SAFE_GIT_ENVIRONMENT}
        try:
            listed = subprocess.run(command, cwd=self._root, env=environment, capture_output=True)
        except OSError:
            return set()  # Without git, the ignore files alone decide.
        paths = os.fsdecode(listed.stdout).split("\0")
        return {p for p in paths if is_the_projects(p) and os.path.isfile(self._root / p)}


def is_the_projects(path: str) -> bool:
    return not any(part in NOT_THE_PROJECT for part in path.split("/"))
