"""Runs git's plumbing, which heeds none of the configuration that names a program."""

from __future__ import annotations

import os
from pathlib import Path
from typing import TYPE_CHECKING

from spirolo.engine.git_safety import SAFE_GIT_ENVIRONMENT
from spirolo.model.errors import RunError

if TYPE_CHECKING:
    from subprocess import CompletedProcess


def is_in_repository(folder: Path) -> bool:
    return _is_bare(folder) or top_of(folder) is not None


def top_of(folder: Path) -> Path | None:
    """The nearest folder that has a `.git`."""
    return next((p for p in (folder, *folder.parents) if os.path.exists(p / ".git")), None)


def git(folder: Path, *arguments: str, given: bytes = b"") -> bytes:
    """Raises `RunError` with git's own words."""
    done = run(folder, *arguments, given=given)
    if done.returncode:
        raise RunError("git says: " + done.stderr.decode(errors="replace").partition("\n")[0])
    return done.stdout


def run(
    folder: Path, *arguments: str, given: bytes = b"", seconds: float | None = None
) -> CompletedProcess[bytes]:
    """Raises `RunError` if git does not start, or takes longer than this."""
    import subprocess

    environment = {**os.environ, **SAFE_GIT_ENVIRONMENT}
    if _is_bare(folder):
        environment["GIT_DIR"] = str(folder.absolute())
    command = ["git", *arguments]
    try:
        return subprocess.run(
            command, cwd=folder, env=environment, input=given, capture_output=True, timeout=seconds
        )
    except OSError as error:
        raise RunError(f"git cannot be started: {error.strerror}") from error
    except subprocess.TimeoutExpired as error:
        raise RunError("git takes too long") from error


def _is_bare(folder: Path) -> bool:
    return os.path.isfile(folder / "HEAD") and os.path.isdir(folder / "objects")
