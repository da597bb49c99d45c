"""Scans many files in worker processes, and survives one that dies."""

from __future__ import annotations

import gc
import os
import signal
from collections import deque
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import TYPE_CHECKING, NamedTuple

import msgspec

from spirolo.model.records import FileScan, ScanOptions

if TYPE_CHECKING:
    from concurrent.futures import Future

# Below this, starting processes costs more than it saves.
_WORTH_WORKERS_BYTES = 200_000
_BATCH_BYTES = 150_000
_DIED = msgspec.msgpack.encode(FileScan(unread="the parser crashed, or ran out of memory"))


class Job(NamedTuple):
    path: str
    raw: bytes
    options: ScanOptions


Scanned = tuple[str, bytes]
"""A path and its encoded `FileScan`."""


def scan_all(jobs: list[Job], workers: int) -> Iterator[Scanned]:
    if workers == 1 or sum(len(job.raw) for job in jobs) < _WORTH_WORKERS_BYTES:
        for job in jobs:
            yield from scan_batch([job])
        return
    lost: list[Job] = []
    yield from _in_pool(_batches(jobs), workers, lost)
    while lost:
        # One worker takes these in order, so the first that is lost again is the cause.
        retried, lost = [[job] for job in lost], []
        yield from _in_pool(retried, 1, lost)
        if lost:
            yield lost.pop(0).path, _DIED


def is_lasting(encoded: bytes) -> bool:
    """A worker's death may have had nothing to do with the file."""
    return encoded != _DIED


def scan_batch(jobs: list[Job]) -> list[Scanned]:
    from spirolo.engine.scan import scan

    scanned = []
    for job in jobs:
        scanned.append((job.path, msgspec.msgpack.encode(scan(*job))))
        # A file's model is one large cycle that holds its tree. Collecting once a file frees it,
        # at a fraction of the cost of automatic collection.
        gc.collect(0)
    return scanned


def _in_pool(batches: list[list[Job]], workers: int, lost: list[Job]) -> Iterator[Scanned]:
    from concurrent.futures.process import BrokenProcessPool, ProcessPoolExecutor

    with _safe_import_path():
        pool = ProcessPoolExecutor(min(workers, len(batches)), initializer=_start_worker)
    try:
        futures: deque[Future[list[Scanned]]] = deque()
        with _safe_import_path(), suppress(BrokenProcessPool):
            for batch in batches:
                futures.append(pool.submit(scan_batch, batch))
        for batch in batches:
            future = futures.popleft() if futures else None
            if future is None or isinstance(future.exception(), BrokenProcessPool):
                lost += batch
            else:
                yield from future.result()
    finally:
        pool.shutdown(cancel_futures=True)


@contextmanager
def _safe_import_path() -> Iterator[None]:
    """A spawned process starts as `python -c`, which would import the project's `signal.py`."""
    before = os.environ.get("PYTHONSAFEPATH")
    os.environ["PYTHONSAFEPATH"] = "1"
    try:
        yield
    finally:
        if not before:
            del os.environ["PYTHONSAFEPATH"]


def _start_worker() -> None:
    import threading

    threading.Thread(target=_end_with_parent, daemon=True).start()
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # The main process handles Ctrl-C.
    gc.disable()
    gc.freeze()


def _end_with_parent() -> None:
    """A pool's worker outlives a killed parent, and would hold the caller's pipes open for good."""
    import multiprocessing

    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)


def _batches(jobs: list[Job]) -> list[list[Job]]:
    """Large files first, so that no worker is left with one at the end."""
    batches: list[list[Job]] = []
    size = _BATCH_BYTES
    for job in sorted(jobs, key=lambda job: -len(job.raw)):
        if size >= _BATCH_BYTES:
            batches.append([])
            size = 0
        batches[-1].append(job)
        size += len(job.raw) + 2000
    return batches
