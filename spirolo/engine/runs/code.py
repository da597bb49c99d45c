"""Names the code that is on the disk now, by its content."""

from __future__ import annotations

import os
import stat
from hashlib import sha256
from pathlib import Path

from spirolo.engine.disk import DiskSource
from spirolo.engine.git_command import git, is_in_repository
from spirolo.model.patterns import lazy_regex
from spirolo.project.layout import language_of

_CHUNK_BYTES = 65_536
_OWN = lazy_regex(r"(?:^|/)\.spirolo/")
_LEFT_BY_A_RUN = lazy_regex(
    r"\.(?:xml|log)$|(?:^|/)(?:\.coverage|(?:coverage|test-results|playwright-report)/)"
)


def digest(root: Path, reports: list[Path]) -> str:
    """Each file is read here: to compare one with its index, git would run the clean filters."""
    left_out = {report.resolve().as_posix() for report in reports}
    top = root.as_posix().removesuffix("/")
    whole = sha256()
    for path in sorted(_paths(root)):
        is_code = not _OWN.search(path) and (file := f"{top}/{path}") not in left_out
        if is_code and (content := _content(file)):
            whole.update(os.fsencode(path) + b"\0" + content)
    return whole.hexdigest()


def _paths(root: Path) -> set[str]:
    present = [path for path in DiskSource(root).paths() if not _LEFT_BY_A_RUN.search(path)]
    listed = git(root, "ls-files", "-z", "--recurse-submodules") if is_in_repository(root) else b""
    if not listed:
        return set(present)
    # A new test that fails, is mended and passes before `git add` has not flaked.
    return {*os.fsdecode(listed).split("\0"), *filter(language_of, present)}


def _content(file: str) -> bytes:
    """Empty for a file that is gone or cannot be read."""
    try:
        mode = os.lstat(file).st_mode
        if stat.S_ISLNK(mode):
            return sha256(os.fsencode(os.readlink(file))).digest()
        if not stat.S_ISREG(mode):
            return b""
        content = sha256()  # `file_digest` makes a large buffer for each file.
        with open(file, "rb", buffering=0) as stream:
            while chunk := stream.read(_CHUNK_BYTES):
                content.update(chunk)
        return content.digest()
    except OSError:
        return b""
