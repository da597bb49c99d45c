"""Finds or makes the clone of a corpus repository."""

from __future__ import annotations

import contextlib
from itertools import chain
from pathlib import Path

import git

from spirolo.calibration.manifest import Repository
from spirolo.engine.git_tree import git_in
from spirolo.model.errors import RunError


def find(repository: Repository, folder: Path) -> Path | None:
    """A clone or bare mirror that has the commit, at a usual name or one level below it."""
    names = (repository.slug, repository.name, repository.name.rpartition("/")[2])
    places = [folder / (name + suffix) for name in names for suffix in ("", ".git")]
    inner = (child for place in places if place.is_dir() for child in sorted(place.iterdir()))
    return next((p for p in chain(places, inner) if _has_commit(p, repository.commit)), None)


def require(repository: Repository, folder: Path) -> Path:
    if clone := find(repository, folder):
        return clone
    raise RunError(
        f"no clone in {folder} has the commit of {repository.name}; run `spirolo corpus fetch`"
    )


def fetch(repository: Repository, folder: Path) -> Path:
    """Get the pinned commit alone, into a bare repository."""
    if existing := find(repository, folder):
        return existing
    place = folder / f"{repository.slug}.git"
    try:
        with git.Repo.init(place, bare=True, mkdir=True) as repo:
            repo.git.update_environment(
                GIT_TERMINAL_PROMPT="0", GIT_ALLOW_PROTOCOL="https:ssh:file"
            )
            repo.git.fetch(
                "--depth=1",
                "--",
                repository.url,
                f"{repository.commit}:refs/pinned/{repository.commit}",
            )
    except (git.GitError, OSError) as error:
        detail = " ".join(str(getattr(error, "stderr", error)).split())
        raise RunError(f"cannot fetch {repository.url}: {detail}") from error
    return place


def _has_commit(place: Path, commit: str) -> bool:
    if (place / ".git").exists() or (place / "HEAD").is_file():
        with contextlib.suppress(git.GitError):
            git_in(place).cat_file("-e", f"{commit}^{{commit}}")
            return True
    return False
