"""Plants defects in real projects, and counts how many a rule reports."""

from __future__ import annotations

import contextlib
import json
import tempfile
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from random import Random

import msgspec

from spirolo.calibration import clones
from spirolo.calibration.defects.planting import Injector, InProject, Planting
from spirolo.calibration.defects.sites import in_a_test, sound_files
from spirolo.calibration.editing.document import Document
from spirolo.calibration.entries import Plant
from spirolo.calibration.manifest import Repository
from spirolo.engine import atomic
from spirolo.engine.analyze import analyze
from spirolo.engine.cache import code_digest
from spirolo.engine.git_tree import GitTreeSource
from spirolo.engine.overlay import Overlay
from spirolo.model.analysis import Finding
from spirolo.project.files import FileSource

_PER_REPOSITORY = 4


class Injection:
    """Sites are picked by a seed and by their form, never by asking the rule."""

    def __init__(
        self, rule: str, language: str, injectors: dict[str, Injector | InProject], seed: int
    ) -> None:
        self.plants: list[Plant] = []
        self._rule = rule
        self._language = language
        self._in_tests = {k: i for k, i in injectors.items() if not isinstance(i, InProject)}
        self._in_project = {k: i for k, i in injectors.items() if isinstance(i, InProject)}
        self._seed = seed
        self._planted: Counter[str] = Counter(dict.fromkeys(injectors, 0))

    def plant_in(self, repository: Repository, clone_folder: Path, run: Path | None) -> int:
        """The folder `run` keeps each repository's plants, so that a run can be resumed."""
        file = run and run / "planted" / self._rule / self._language / f"{repository.slug}.json"
        inputs = f"{code_digest().hex()} {repository.commit} {self._seed} {dict(self._planted)}"
        plants = _kept(file, inputs) if file else None
        if plants is None:
            clone = clones.require(repository, clone_folder)
            with GitTreeSource(clone, repository.commit) as source:
                plants = list(self._judged(repository, source))
            if file:
                atomic.write(file, json.dumps({inputs: msgspec.to_builtins(plants)}).encode())
        self.plants += plants
        self._planted.update(plant.kind for plant in plants)
        return len(plants)

    def _judged(self, repository: Repository, source: FileSource) -> Iterator[Plant]:
        overlay = Overlay(source)
        plantings = self._plant(overlay, source, Random(f"{self._seed} {repository.name}"))
        if not plantings:
            return
        with tempfile.TemporaryDirectory(prefix="spirolo-") as cache:
            before, after = (self._found(s, overlay, Path(cache)) for s in (source, overlay))
        for kind, (_, path, first, last) in plantings:
            old, new = ([f.span.line for f in found if f.path == path] for found in (before, after))
            caught = len(new) > len(old) and any(first <= line <= last for line in new)
            yield Plant(repository.name, repository.commit, path, first, kind, caught)

    def _plant(
        self, overlay: Overlay, source: FileSource, random: Random
    ) -> list[tuple[str, Planting]]:
        """At each turn, of the kinds that fit, the one planted least so far. No file takes two."""
        made: list[tuple[str, Planting]] = []
        counts = self._planted.copy()
        documents = sound_files(source, self._language, random) if self._in_tests else iter(())
        sites = {kind: i.sites(source, random) for kind, i in self._in_project.items()}
        while len(made) < _PER_REPOSITORY:
            file = next(documents, None)
            taken = {*overlay.changed, *(planting.path for _, planting in made)}
            options = (
                (kind, planting)
                for kind in sorted(counts, key=counts.__getitem__)
                for planting in (sites[kind] if kind in sites else self._in(file, kind, random))
                if taken.isdisjoint({planting.path, *planting.files})
            )
            if chosen := next(options, None):
                made.append(chosen)
                for path, text in chosen[1].files.items():
                    overlay.changed[path] = None if text is None else text.encode()
                counts[chosen[0]] += 1
            elif file is None:
                break
        return made

    def _in(
        self, file: tuple[str, Document] | None, kind: str, random: Random
    ) -> Iterator[Planting]:
        return in_a_test(*file, self._in_tests[kind], random) if file else iter(())

    def _found(self, source: FileSource, overlay: Overlay, cache: Path) -> list[Finding]:
        """A defect inside a test needs only that file judged."""
        is_local = all(injector.is_local for injector in self._in_project.values())
        analysis = analyze(
            source,
            is_excluded=lambda path: is_local and path not in overlay.changed,
            surveying={self._rule},
            cache_folder=cache,
            jobs=1,
        )
        return [finding for finding in analysis.findings if finding.rule == self._rule]


def _kept(file: Path, inputs: str) -> list[Plant] | None:
    with contextlib.suppress(OSError, ValueError, msgspec.ValidationError):
        return msgspec.convert(json.loads(file.read_bytes()), dict[str, list[Plant]]).get(inputs)
    return None
