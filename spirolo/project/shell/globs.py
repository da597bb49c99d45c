"""Globs and braces as a shell expands them. With no `globstar`, `**` is only `*`."""

from __future__ import annotations

from fnmatch import fnmatchcase

from spirolo.model.commands import UNKNOWN
from spirolo.model.patterns import lazy_regex
from spirolo.project.files import Files
from spirolo.project.shell.paths import folder_at

_BRACES = lazy_regex(r"\{([^{}]*,[^{}]*)\}|\{(\d{1,2})\.\.(\d{1,2})\}")
_WILDCARD = lazy_regex(r"[*?[]")
_CHOICE_LIMIT = 512


def expand_braces(word: str) -> list[str]:
    """Also serves tox's names of environments."""
    done: list[str] = []
    pending = [word]
    while pending and len(done) + len(pending) < _CHOICE_LIMIT:
        text = pending.pop()
        if match := _BRACES.search(text):
            listed, first, last = match.groups()
            items = listed.split(",") if listed else map(str, range(int(first), int(last) + 1))
            pending += reversed([text[: match.start()] + i + text[match.end() :] for i in items])
        else:
            done.append(text)
    return [UNKNOWN] if pending else done


def expand_glob(pattern: str, folder: str, files: Files) -> list[str]:
    """The project's files and folders that match."""
    wildcard = _WILDCARD.search(pattern)
    if wildcard is None or pattern.startswith("-"):
        return []
    fixed = pattern[: pattern.rfind("/", 0, wildcard.start()) + 1]
    base = folder_at(folder, fixed)
    steps = pattern[len(fixed) :].removesuffix("/").split("/")
    ending = "/" if pattern.endswith("/") else ""
    paths = (path[len(base) :].split("/") for path in files.under(base))
    entries = {
        tuple(names[: len(steps)]) for names in paths if len(names) >= len(steps) + len(ending)
    }
    return sorted(
        fixed + "/".join(names) + ending for names in entries if all(map(_matches, names, steps))
    )


def _matches(name: str, pattern: str) -> bool:
    return fnmatchcase(name, pattern) and (pattern.startswith(".") or not name.startswith("."))
