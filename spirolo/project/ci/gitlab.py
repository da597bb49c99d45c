"""Reads `.gitlab-ci.yml` into jobs, with its local includes, `extends` and `!reference`."""

from __future__ import annotations

import re
from collections.abc import Iterator
from fnmatch import fnmatchcase
from itertools import islice
from typing import Any

from spirolo.model.analysis import Related
from spirolo.model.commands import UNKNOWN
from spirolo.model.patterns import lazy_regex
from spirolo.project.ci import yaml_tree
from spirolo.project.ci.jobs import GITLAB_FILE, Job, Leg, Pipelines, Step, Tolerance
from spirolo.project.ci.yaml_tree import Reference, Table, Text
from spirolo.project.files import Files
from spirolo.project.shell.paths import ROOT
from spirolo.project.shell.syntax import Script

_NOT_JOBS = frozenset({
    "default", "include", "stages", "variables", "workflow", "image", "services", "cache",
    "before_script", "after_script", "spec",
})  # fmt: skip
_VARIABLE = lazy_regex(r"\$\{?(\w+)\}?|\$\[\[.*?\]\]")
_INPUT = lazy_regex(r"\$\[\[.*?\]\]")
_OCCASIONAL = lazy_regex(r"schedule|manual|\bweb\b")
_ONLY_SHIPS = lazy_regex(r"deploy|publish|release", re.IGNORECASE)
_DEPTH_LIMIT = 10
_ITEM_LIMIT = 2000

_Entry = tuple[str, Table]
"""A mapping that has a key, and the file that it is written in."""


def read(files: Files) -> Pipelines:
    found = Pipelines([], [])
    _Reader(files, found).jobs()
    return found


class _Reader:
    def __init__(self, files: Files, found: Pipelines) -> None:
        self._files = files
        self._found = found
        self._documents: dict[str, Table] = {}  # The first one wins.
        self._include(GITLAB_FILE)

    def jobs(self) -> None:
        names = {n: None for document in self._documents.values() for n in document}
        for name in (n for n in names if n not in _NOT_JOBS and not n.startswith(".")):
            path, document = next(entry for entry in self._documents.items() if name in entry[1])
            place = Related(path, document.line_of(name), f"job `{name}`")
            layers = self._layers(name, place)
            if any("trigger" in table for _, table in layers) and not _ONLY_SHIPS.search(name):
                self._found.opaque.append(place)
            self._found.jobs.append(self._job(name, place, layers))

    def _include(self, path: str) -> None:
        document = self._documents[path] = yaml_tree.document(path, self._files)
        written = document.get("include", [])
        for entry in reversed(written if isinstance(written, list) else [written]):
            local = entry.text("local") if isinstance(entry, Table) else entry
            pattern = local.lstrip("/") if isinstance(local, str) else ""
            paths = [p for p in self._files.paths if fnmatchcase(p, pattern)] if pattern else []
            if not paths and not (isinstance(entry, Table) and "template" in entry):
                self._found.opaque.append(
                    Related(path, document.line_of("include"), "an outside include")
                )
            for included in paths:
                if included not in self._documents:
                    self._include(included)

    def _layers(self, name: str, place: Related) -> list[_Entry]:
        """A job's own mappings, then those that it extends. The first that has a key wins."""
        layers: list[_Entry] = []
        pending, seen = [name], set()
        while pending:
            if (current := pending.pop()) in seen:
                continue
            seen.add(current)
            own = [(p, d.table(current)) for p, d in self._documents.items() if current in d]
            if not own and not any("script" in table for _, table in layers):
                self._found.opaque.append(place.relabelled(f"extends `{current}`"))
            layers += own
            pending += (base for _, table in own for base in table.texts("extends"))
        return layers

    def _job(self, name: str, place: Related, layers: list[_Entry]) -> Job:
        documents = list(self._documents.items())
        defaults = [*((path, d.table("default")) for path, d in documents), *documents]
        variables = {"CI": "true", "GITLAB_CI": "true", "CI_PROJECT_DIR": ROOT}
        for _, table in reversed([*layers, *documents]):
            own = table.table("variables")
            for key in own:
                value = own.text(key) or own.table(key).text("value")
                variables[key] = _VARIABLE.sub(lambda m: variables.get(m[1], UNKNOWN), value)
        for entry in _first(layers, "parallel")[1].table("parallel").listed("matrix"):
            variables |= dict.fromkeys(entry if isinstance(entry, Table) else (), UNKNOWN)
        scripts = [
            *self._scripts([*layers, *defaults], "before_script"),
            *self._scripts(layers, "script"),
        ]
        step = Step((place,), title=name, scripts=tuple(scripts), variables=variables)
        leg = Leg(lambda results: [step], "", self._tolerance(layers))
        trigger = "schedule" if self._is_occasional(layers) else "push"
        return Job(place, name, name, GITLAB_FILE, "", frozenset({trigger}), [leg])

    def _tolerance(self, layers: list[_Entry]) -> Tolerance | None:
        """A rule's own `allow_failure` stands above the job's."""
        job = _first(layers, "allow_failure")
        rules = [rule if "allow_failure" in rule[1] else job for rule in self._rules(layers)]
        tolerant = [entry for entry in rules or [job] if _allows_failure(entry[1])]
        if not tolerant:
            return None
        path, table = tolerant[0]
        place = Related(path, table.line_of("allow_failure"), "allow_failure")
        return Tolerance(place, len(tolerant) < len(rules))

    def _rules(self, layers: list[_Entry]) -> list[_Entry]:
        """Those that let the job run."""
        path, table = _first(layers, "rules")
        return [
            (home, rule)
            for home, rule in self._flattened(table.listed("rules"), path)
            if isinstance(rule, Table) and rule.text("when") != "never"
        ]

    def _is_occasional(self, layers: list[_Entry]) -> bool:
        """It waits for a person or a schedule."""
        if _first(layers, "when")[1].text("when") == "manual":
            return True
        conditions = [f"{rule.text('if')} {rule.text('when')}" for _, rule in self._rules(layers)]
        conditions += _first(layers, "only")[1].texts("only")
        return bool(conditions) and all(map(_OCCASIONAL.search, conditions))

    def _scripts(self, layers: list[_Entry], key: str) -> Iterator[Script]:
        path, table = _first(layers, key)
        for home, text in self._flattened(table.get(key, []), path):
            if isinstance(text, Text):
                yield Script(_INPUT.sub(UNKNOWN, text), home, text.line, text.keeps_lines)

    def _flattened(self, value: Any, path: str) -> Iterator[tuple[str, Any]]:
        """Lists in lists, and references, as one list. Each item comes with its file."""
        everything = islice(self._nested(value, path, 0), _ITEM_LIMIT)
        return ((home, item) for home, item in everything if not isinstance(item, list))

    def _nested(self, value: Any, path: str, depth: int) -> Iterator[tuple[str, Any]]:
        yield path, value
        if depth > _DEPTH_LIMIT or not isinstance(value, list):
            return
        if (
            isinstance(value, Reference)
            and all(isinstance(key, str) for key in value)
            and value[1:]
        ):
            path, table = _first(self._layers(value[0], Related(path, 1, "")), value[1])
            value = [table.get(value[1])]
        for item in value:
            yield from self._nested(item, path, depth + 1)


def _allows_failure(table: Table) -> bool:
    """Runners end with 1 when a test fails."""
    codes = table.table("allow_failure").listed("exit_codes")
    return table.text("allow_failure").lower() == "true" or "1" in codes


def _first(layers: list[_Entry], key: str) -> _Entry:
    return next((entry for entry in layers if key in entry[1]), (GITLAB_FILE, Table()))
