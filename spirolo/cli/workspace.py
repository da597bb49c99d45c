"""Works out the root, the config and the reported paths from the command line."""

from __future__ import annotations

import os
from pathlib import Path
from typing import NamedTuple

from spirolo.engine.git_command import top_of
from spirolo.model.analysis import is_within
from spirolo.model.errors import UsageError
from spirolo.policy import config_file
from spirolo.policy.config import Config


class Workspace(NamedTuple):
    root: Path
    paths: tuple[str, ...]
    config: Config
    no_cache: bool = False
    jobs: int | None = None

    @classmethod
    def locate(
        cls,
        given: tuple[Path, ...] = (),
        *,
        root: Path | None,
        config: Path | None,
        no_cache: bool = False,
        jobs: int | None = None,
    ) -> Workspace:
        paths = [_absolute(path) for path in given] or [(root or Path.cwd()).resolve()]
        common = Path(os.path.commonpath(paths))
        root = root.resolve() if root else root_for(common)
        if outside := next((path for path in paths if not path.is_relative_to(root)), None):
            raise UsageError(f"{outside} is outside the root {root}")
        if config is None:
            nearest = {config_file.find(path, root) for path in paths}
            config = nearest.pop() if len(nearest) == 1 else config_file.find(common, root)
        relative = tuple("/".join(path.relative_to(root).parts) for path in paths)
        top = root.as_posix()
        loaded = config_file.load(config, root) if config else Config(None, top, top)
        return cls(root, relative, loaded, no_cache, jobs)

    @property
    def folder(self) -> Path:
        """That of the config, or else the root. `.spirolo/` lies in it."""
        return Path(self.config.folder)

    @property
    def scope(self) -> tuple[str, ...]:
        """All that the config governs: its folder, if it was found above the given paths."""
        folder = "/".join(Path(os.path.relpath(self.folder, self.root)).parts)
        return (folder,) if all(is_within(path, (folder,)) for path in self.paths) else ("",)


def root_for(path: Path) -> Path:
    if work_tree := top_of(path):
        return work_tree
    here = Path.cwd().resolve()
    return here if path.is_relative_to(here) else path if path.is_dir() else path.parent


def _absolute(path: Path) -> Path:
    """A linked file keeps its own name, under which it is reported."""
    return path.resolve() if path.is_dir() else path.parent.resolve() / path.name
