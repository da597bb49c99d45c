"""Keeps scans between runs: one file a project, in the user's cache folder."""

from __future__ import annotations

import contextlib
import fnmatch
import os
import sys
import time
import zlib
from hashlib import sha256
from importlib.util import find_spec
from pathlib import Path

import msgspec

import spirolo
from spirolo.model.records import ScanOptions

_Entries = dict[bytes, bytes]
_PARSERS = ("tree_sitter", "tree_sitter_python", "tree_sitter_typescript")
_KEPT_SECONDS = 30 * 24 * 3600


def default_folder() -> Path:
    if chosen := os.environ.get("SPIROLO_CACHE_DIR"):
        return Path(os.path.expanduser(chosen))  # No shell expands the `~` in a CI file's `env`.
    import platformdirs

    return platformdirs.user_cache_path("spirolo")


def key_of(path: str, raw: bytes, options: ScanOptions) -> bytes:
    digest = sha256(os.fsencode(path) + b"\0" + msgspec.msgpack.encode(options))
    digest.update(raw)
    return digest.digest()


class Cache:
    """With no folder it keeps nothing. A cache that cannot be read or written is only slower."""

    def __init__(self, folder: Path | None, project: str, *, is_reused: bool = False) -> None:
        """`is_reused`: this run looks at the project twice, so even with no folder it helps."""
        self._is_reused = is_reused
        name = sha256(os.fsencode(project)).hexdigest()[:32] + ".scans"
        self._file = folder / name if folder else None
        self._code = code_digest() if folder else b""
        self._stored = self._load()
        self._used: _Entries = {}

    def get(self, key: bytes) -> bytes | None:
        if (scan := self._stored.get(key) or self._used.get(key)) is not None:
            self._used[key] = scan
        return scan

    def put(self, key: bytes, scan: bytes) -> None:
        if self._file or self._is_reused:
            self._used[key] = scan

    def save(self) -> None:
        """Keep what this run used, and drop projects that have not changed in a month."""
        if self._file is None or self._used.keys() == self._stored.keys():
            return
        body = msgspec.msgpack.encode(self._used)
        draft = self._file.with_suffix(f".{os.getpid()}.scans")
        with contextlib.suppress(OSError):
            self._file.parent.mkdir(parents=True, exist_ok=True, mode=0o700)
            draft.write_bytes(self._header(body) + body)
            draft.replace(self._file)
            for other in self._file.parent.glob("*.scans"):
                if other.stat().st_mtime < time.time() - _KEPT_SECONDS:
                    other.unlink()

    def _load(self) -> _Entries:
        try:
            content = self._file.read_bytes() if self._file else b""
        except OSError:
            return {}
        length = len(self._header(b""))
        header, body = content[:length], memoryview(content)[length:]
        return (
            msgspec.msgpack.decode(body, type=_Entries)
            if body and header == self._header(body)
            else {}
        )

    def _header(self, body: bytes | memoryview) -> bytes:
        return self._code + zlib.crc32(body).to_bytes(4)


def code_digest() -> bytes:
    """Changes with spirolo's source, and when Python or a parser is installed anew."""
    digest = sha256(sys.version.encode())
    for folder, subfolders, names in os.walk(os.path.dirname(spirolo.__file__)):
        subfolders[:] = sorted(name for name in subfolders if name != "__pycache__")
        for name in sorted(fnmatch.filter(names, "[!.]*.py")):
            with open(os.path.join(folder, name), "rb", buffering=0) as source:
                digest.update(source.read())
    for parser in _PARSERS:
        spec = find_spec(parser)
        folder = os.path.dirname(spec.origin or "") if spec else ""
        digest.update(
            repr(
                sorted((e.name, e.stat().st_size) for e in os.scandir(folder) if e.is_file())
            ).encode()
        )
    return digest.digest()
