"""Whether a test file that is not where the default layout puts it is really gone."""

from __future__ import annotations

from fnmatch import fnmatchcase
from typing import TYPE_CHECKING

from spirolo.model.patterns import lazy_regex
from spirolo.project import layout, snapshots
from spirolo.project.files import Files, folder_of

if TYPE_CHECKING:
    from spirolo.project.project import Project
    from spirolo.project.snapshots import Store
    from spirolo.rules.unused_tests.stale_snapshot.surroundings import Surroundings

_RESOLVERS = {"jest": "snapshotResolver", "vitest": "resolveSnapshotPath"}
_MOVES = lazy_regex(r"def (?:_?dirname|_?get_file_basename|get_location)\b")
_MOVING = ("--snapshot-dirname", "--snapshot-default-extension")
_ELSEWHERE = "the project has its own way to place snapshot files"
_BUILT = "its test file may be a build output"


def doubt(store: Store, every: list[Store], project: Project, around: Surroundings) -> str | None:
    """Why some test may read the snapshots all the same."""
    files, path = project.files, store.test_file
    home = folder_of(path)
    beside = [other for other in files.under(home) if folder_of(other) == home]
    if not store.is_in_default_folder or not layout.language_of(path):
        return _ELSEWHERE
    if any(other.lower() == path.lower() for other in beside):
        return "its test file differs in case alone, which some file systems overlook"
    if _is_ignored(path, files):
        return _BUILT
    if store.writer == "syrupy":
        modules = [path, *(other for other in beside if other.endswith(".py"))]
        sources = {p for module in modules for p in around.loaded_by(module)}.union(modules[1:])
        is_configured = any(o.startswith(_MOVING) for o in project.pytest.applying_to(path).addopts)
        is_moved = is_configured or any(_MOVES.search(around.text(p)) for p in sorted(sources))
        return _ELSEWHERE if is_moved else None
    if _may_be_compiled(path, beside, files):
        return _BUILT
    return _ELSEWHERE if _may_be_resolved(store, every, files, around) else None


def _is_ignored(path: str, files: Files) -> bool:
    """Roughly, and erring towards yes: a pattern is tried at every depth."""
    for ignore in files.above(path, ".gitignore"):
        inside = f"/{path[len(folder_of(ignore)) :]}/"
        for line in files.lines(ignore):
            pattern = line.strip().replace("**/", "*").strip("/")
            if pattern and fnmatchcase(inside, f"*/{pattern}/*"):
                return True
    return False


def _may_be_compiled(path: str, beside: list[str], files: Files) -> bool:
    """A source of the same name lies beside it, and has no snapshot file of its own."""
    if not path.endswith("js"):
        return False
    home, stem = folder_of(path), path.rpartition(".")[0]
    sources = (other for other in beside if other.rpartition(".")[0] == stem)
    return any(f"{home}{snapshots.FOLDER}/{s[len(home) :]}.snap" not in files for s in sources)


def _may_be_resolved(store: Store, every: list[Store], files: Files, around: Surroundings) -> bool:
    """Where the setting is computed, the package's other snapshot files show the layout."""
    package = folder_of(next(files.above(store.path, "package.json"), ""))
    others = [s for s in every if s.writer != "syrupy" and s.path.startswith(package)]
    found = [s.test_file for s in others if s.is_in_default_folder and s.test_file in files]
    every_settings = around.settings(store.test_file) or around.settings_near(package)
    resolvers = [settings.get(_RESOLVERS[settings.runner]) for settings in every_settings]
    return any(not r.is_unset and (r.place is not None or not found) for r in resolvers)
