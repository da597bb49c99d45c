"""A project's files as they are on disk."""

from __future__ import annotations

import os
import stat
from pathlib import Path

from spirolo.engine.walk import Walk
from spirolo.model.errors import UnreadableError
from spirolo.project.files import LINK_LEADS_OUT, MAX_FILE_BYTES, TOO_LARGE


class DiskSource:
    def __init__(self, root: Path) -> None:
        self._root = root.resolve()
        self._prefix = os.path.join(self._root, "")
        self.identity = str(self._root)
        self.closed_folders: list[str] = []
        """Those that `paths` could not look into."""

    def paths(self) -> list[str]:
        walk = Walk(self._root)
        self.closed_folders = sorted(walk.closed_folders)
        return list(walk.files)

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
            if not status.st_size:
                return b""
            with open(file, "rb", buffering=0) as stream:
                return stream.read()
        except OSError as error:
            raise UnreadableError(error.strerror or "cannot be opened") from error
