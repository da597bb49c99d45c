"""What the text of manifests, documents and unscanned modules says about pytest's fixtures."""

from __future__ import annotations

import re
from functools import cache, cached_property

from spirolo.model.patterns import lazy_regex
from spirolo.project.files import Files, or_empty

_MANIFEST = lazy_regex(
    r"(?:^|/)(?:pyproject\.toml|setup\.(?:py|cfg)|tox\.(?:ini|toml)|noxfile\.py|Pipfile"
    r"|(?:uv|poetry|pdm)\.lock|environment[^/]*\.ya?ml"
    r"|(?:[^/]*requirements[^/]*|requirements/[^/]*)\.(?:txt|in|pip))$"
)
_PLUGIN = lazy_regex(rb"pytest[-_]([a-z][\w-]*)")
_ENTRY_POINTS = lazy_regex(rb"pytest11\b.*?(?:\n\[|\Z)", re.DOTALL)
_ENTRY_POINT = lazy_regex(rb"""=\s*["']?([A-Za-z_][\w.]*)""")
_DOCUMENTS = (".rst", ".md", ".txt", ".doctest", ".yaml", ".yml")
# A doctest, a fenced example of pytest-markdown-docs, and Tavern or a command line.
_REQUEST = lazy_regex(rb"getfixture\(.*|fixture:\w+|usefixtures\b.*(?:\n\s*- \w+)*")


class FixtureSources:
    def __init__(self, files: Files) -> None:
        self._files = files
        self.mentions = cache(self._mentions)
        self.requested_in_documents = cache(self._requested_in_documents)
        self._requests_in = cache(self._find_requests)

    def raw(self, path: str) -> bytes:
        """Empty if it cannot be read. Whoever scans the file names it as unread."""
        return or_empty(self._files.raw, path)

    def _mentions(self, path: str, name: str) -> int:
        raw = self.raw(path)
        word = name.encode()
        return len(re.findall(rb"\b%s\b" % re.escape(word), raw)) if word in raw else 0

    @cached_property
    def plugins(self) -> set[str]:
        """What follows `pytest-` in the names that any manifest holds."""
        found = {name for raw in self._manifests.values() for name in _PLUGIN.findall(raw)}
        return {name.decode().replace("_", "-") for name in found}

    @cached_property
    def entry_points(self) -> list[tuple[str, str]]:
        """The modules that may be declared as `pytest11` plugins, each with its manifest."""
        return [
            (module.decode(), path)
            for path, raw in self._manifests.items()
            for declared in _ENTRY_POINTS.findall(raw)
            for module in _ENTRY_POINT.findall(declared)
        ]

    def _requested_in_documents(self, folder: str) -> set[str]:
        paths = (path for path in self._files.under(folder) if path.endswith(_DOCUMENTS))
        requests = b" ".join(request for path in paths for request in self._requests_in(path))
        return set(re.findall(r"\w+", requests.decode(errors="replace")))

    def _find_requests(self, document: str) -> list[bytes]:
        raw = self.raw(document)
        return _REQUEST.findall(raw) if b"fixture" in raw else []

    @cached_property
    def _manifests(self) -> dict[str, bytes]:
        endings = (".toml", ".cfg", ".ini", ".lock", ".txt", ".in", ".pip", "ml", "file")
        likely = self._files.ending(*endings, "setup.py", "noxfile.py")
        return {path: self.raw(path) for path in likely if _MANIFEST.search(path)}
