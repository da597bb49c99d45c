"""Finds and loads the configuration files of the JavaScript runners."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Mapping
from typing import TYPE_CHECKING

from spirolo.languages.javascript.config_values import COMPUTED, ROOT, Place, Record, from_data
from spirolo.model.commands import UNKNOWN, RunnerCall
from spirolo.model.errors import UnreadableError
from spirolo.project import packages, versions
from spirolo.project.files import Files, folder_of, folders_above
from spirolo.project.javascript_imports import JavaScriptImports
from spirolo.project.runners.javascript_patterns import absolute, folder_at, matches, relative

if TYPE_CHECKING:
    from tree_sitter import Node

    from spirolo.languages.javascript.config_reuse import Store


class Configs:
    def __init__(self, files: Files, imports: JavaScriptImports) -> None:
        self.files = files
        self._imports = imports
        self._trees: dict[str, Node | None] = {}
        self._stores: dict[str, Store] = {}
        self._expanded: dict[str, list[str] | None] = {}
        self._majors: dict[tuple[str, str], int | None] = {}
        self.imported: set[str] = set()
        """The files that some configuration, of those loaded so far, builds on."""

    def load(
        self,
        path: str,
        call: RunnerCall,
        constants: Mapping[str, object] | None = None,
        arguments: list[object] | None = None,
    ) -> object:
        """`constants` are outside names, and `arguments` are for an exported function."""
        if path not in self.files:
            return COMPUTED
        if path.endswith((".yml", ".yaml")):
            return self._yaml(path)
        from spirolo.languages.javascript.config_modules import Evaluation
        from spirolo.languages.javascript.config_reuse import Environment

        variables = {k: COMPUTED if UNKNOWN in v else v for k, v in call.environment.items()}
        environment = Environment(variables, absolute(call.folder))
        store = self._stores.setdefault(repr(constants), {})
        evaluation = Evaluation(self, environment, constants or {}, store)
        value = evaluation.exported(path, [COMPUTED] * 2 if arguments is None else arguments)
        self.imported |= evaluation.loaded.keys() - {path}
        return value

    def in_manifest(self, manifest: str, key: str, call: RunnerCall) -> object:
        if manifest not in self.files or key not in packages.manifest(manifest, self.files):
            return COMPUTED if manifest in self.files.broken else None
        content = self.load(manifest, call)
        return content.get(key) if isinstance(content, Record) else COMPUTED

    def tree(self, path: str) -> Node | None:
        if path not in self._trees:
            self._trees[path] = self._parse(path)
        return self._trees[path]

    def _parse(self, path: str) -> Node | None:
        from spirolo.languages.javascript import grammar

        is_module = re.search(r"\.[cm]?[jt]sx?$", path)
        try:
            source = self.files.raw(path)
            _, root = grammar.parse(source if is_module else b"module.exports=" + source, path)
        except UnreadableError as error:
            self.files.broken.setdefault(path, str(error))
            return None
        if root.has_error:
            self.files.broken.setdefault(path, "cannot be parsed")
        return None if root.has_error else root

    def _yaml(self, path: str) -> object:
        import yaml

        from spirolo.project.ci import yaml_tree

        text = self.files.text(path)
        try:
            yaml_tree.parse(text)  # It gives up on deep nesting long before the loader does.
            record = from_data(yaml.safe_load(text) or {})
        except (yaml.YAMLError, ValueError, RecursionError):
            self.files.broken.setdefault(path, "cannot be parsed")
            return COMPUTED
        if path in self.files.broken:
            return COMPUTED
        if isinstance(record, Record):
            for number, line in enumerate(text.split("\n"), 1):
                record.places.setdefault(line.partition(":")[0].strip("'\""), Place(path, number))
        return record

    def resolve(self, specifier: str, importer: str) -> str | None:
        if specifier.startswith(("/", ".")):
            place = relative(absolute(specifier, absolute(folder_of(importer))))
            exact = self.first("", place)
            return exact or self._imports.resolve(f"./{place}", "") or self.first(place, ".json")
        return self._imports.resolve(specifier, importer)

    def first(self, folder: str, *names: str) -> str | None:
        return next((folder + name for name in names if folder + name in self.files), None)

    def is_folder(self, place: str) -> bool:
        return self.files.has_folder(folder_at(place))

    def expand(self, glob: str) -> list[str] | None:
        """The files and folders that an absolute glob matches, as absolute paths, if known."""
        if glob not in self._expanded:
            self._expanded[glob] = self._expand(glob)
        return self._expanded[glob]

    def _expand(self, glob: str) -> list[str] | None:
        start = folder_at(posixpath.dirname(re.split(r"[*?\[{(\\]", glob)[0]))
        deepest = glob.count("/") if "**" not in glob else None
        paths = {"/".join(path.split("/")[:deepest]) for path in self.files.under(start)}
        # A file is left out early: a glob for projects mostly runs over a whole repository.
        folders = {f for parent in set(map(folder_of, paths)) for f in folders_above(parent)}
        below = sorted((paths | {folder[:-1] for folder in folders}) - {start[:-1]})
        places = (f"{ROOT}/{path}" if path else ROOT for path in below)
        answers = {place: matches(glob, place) for place in places}
        return None if None in answers.values() else [p for p in answers if answers[p]]

    def package_of(self, folder: str) -> str:
        """The absolute folder of the nearest manifest."""
        return absolute(folder_of(next(self.files.above(folder, "package.json"), "")))

    def major(self, package: str, folder: str) -> int | None:
        key = package, self.package_of(folder)
        if key not in self._majors:
            version = versions.oldest(package, folder, self.files)
            self._majors[key] = version[0] if version else None
        return self._majors[key]
