"""The scans of a project's files: from the cache, from workers, or made when asked for."""

from __future__ import annotations

from collections.abc import Callable, Iterable

import msgspec

from spirolo.engine import workers
from spirolo.engine.cache import Cache, key_of
from spirolo.model.errors import UnreadableError
from spirolo.model.records import FileScan
from spirolo.project.project import Project

Progress = Callable[[Iterable[workers.Scanned], int], Iterable[workers.Scanned]]
"""Wraps the results of so many scans, to show how far they are."""


class Scans:
    def __init__(self, project: Project, cache: Cache, jobs: int) -> None:
        self.loaded: dict[str, FileScan] = {}
        self._project = project
        self._cache = cache
        self._jobs = jobs
        self._decoder = msgspec.msgpack.Decoder(FileScan)

    def __getitem__(self, path: str) -> FileScan:
        if path not in self.loaded:
            self.load([path])
        return self.loaded[path]

    def load(self, paths: Iterable[str], progress: Progress | None = None) -> None:
        keys: dict[str, bytes] = {}
        jobs: list[workers.Job] = []
        for path in paths:
            if path in self.loaded:
                continue
            try:
                job = workers.Job(path, self._read(path), self._project.scan_options(path))
            except UnreadableError as error:
                self.loaded[path] = FileScan(unread=str(error))
                continue
            keys[path] = key_of(*job)
            if (cached := self._cache.get(keys[path])) is None:
                jobs.append(job)
            else:
                self._keep(path, cached)
        if not jobs:
            return
        results = workers.scan_all(jobs, self._jobs)
        for path, encoded in progress(results, len(jobs)) if progress else results:
            self._keep(path, encoded)
            if workers.is_lasting(encoded):
                self._cache.put(keys[path], encoded)

    def _keep(self, path: str, encoded: bytes) -> None:
        scan = self.loaded[path] = self._decoder.decode(encoded)
        if scan.sightings:
            self._project.python_index.add(path, scan.sightings)

    def _read(self, path: str) -> bytes:
        raw = self._project.files.source.read(path)
        if raw.startswith((b"\xff\xfe", b"\xfe\xff")):
            raise UnreadableError("saved as UTF-16; save it as UTF-8")
        return raw
