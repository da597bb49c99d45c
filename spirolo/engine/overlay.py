"""A project with some files changed, in memory only."""

from __future__ import annotations

from spirolo.model.errors import UnreadableError
from spirolo.project.files import FileSource


class Overlay:
    def __init__(self, source: FileSource) -> None:
        self.changed: dict[str, bytes | None] = {}
        """None deletes a file."""
        self.identity = source.identity
        self._source = source

    def paths(self) -> list[str]:
        every = {*self._source.paths(), *self.changed}
        return [path for path in every if self.changed.get(path, b"") is not None]

    def read(self, path: str) -> bytes:
        if path not in self.changed:
            return self._source.read(path)
        if (content := self.changed[path]) is None:
            raise UnreadableError("deleted")
        return content
