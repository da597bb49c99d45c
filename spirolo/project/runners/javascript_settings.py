"""The resolved settings of a JavaScript runner, and the files that they select."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING, NamedTuple

from msgspec import Struct

from spirolo.languages.javascript.config_values import (
    COMPUTED,
    ROOT,
    Maybe,
    Place,
    Record,
    Regex,
    Unknown,
    as_list,
    is_exact,
    truth,
    unwrapped,
)
from spirolo.model.analysis import Related
from spirolo.model.commands import RunnerCall
from spirolo.model.maybe import all_of, any_of
from spirolo.project.runners.javascript_patterns import absolute, finds, is_within, relative

if TYPE_CHECKING:
    from spirolo.project.runners.javascript_configs import Configs


class Setting(NamedTuple):
    value: object
    """One of the values in `config_values`. None if it is not set."""
    place: Place | None = None
    """None if no file sets it."""

    @property
    def is_known(self) -> bool:
        """An object may still have unknown keys or values."""
        return is_exact(as_list(self.value))

    @property
    def is_unset(self) -> bool:
        return self.value is None

    @property
    def is_on(self) -> bool | None:
        return truth(self.value)

    @property
    def texts(self) -> list[str] | None:
        """A text, or a list of them. Empty if it is not set, and None if any is unknown."""
        items = as_list(self.value)
        return list(map(str, items)) if all(isinstance(item, str) for item in items) else None

    @property
    def code(self) -> str:
        """Of a function. Empty for anything else."""
        node = getattr(self.value, "node", None)
        return "" if node is None else str(node.text.decode())

    def get(self, *keys: str) -> Setting:
        if not keys or self.value is None:
            return self
        if isinstance(self.value, Record):
            inner = Setting(self.value.get(keys[0]), self.value.places.get(keys[0]))
            return inner.get(*keys[1:])
        return Setting(COMPUTED if isinstance(self.value, Unknown) else None, self.place)


class Filter(Struct, frozen=True):
    passes: Callable[[str], bool | None]
    """Takes an absolute path."""
    cause: Related


class SetUpFile(NamedTuple):
    name: str
    """As the configuration spells it. Empty if it is computed."""
    path: str | None
    """None if it is no file of the project."""


class Settings(Struct, eq=False):
    """Those of one configuration, or of one project in it, with the command line applied."""

    call: RunnerCall
    path: str
    """The configuration file. Empty if there is none."""
    root: str
    """The folder that the runner takes as the root, with its closing slash."""
    options: Record
    """By the runner's own names, without its defaults. For Vitest, what is under `test`."""
    name: object = None
    filters: list[Filter] = []
    set_up_files: list[SetUpFile] = []
    """What is loaded before each test file."""
    vite: Setting = Setting(None)
    """For Vitest, the whole configuration, with `resolve` and `plugins`."""
    parents: tuple[str, ...] = ()
    """The files that list or lend to this project."""
    _answers: dict[str, bool | None] = {}

    @property
    def runner(self) -> str:
        return self.call.runner

    def get(self, *keys: str) -> Setting:
        return Setting(self.options).get(*keys)

    def locate(self, name: str) -> str:
        """The project's path for one that a setting gives, from the root or with `<rootDir>`."""
        root = absolute(self.root)
        return relative(absolute(name.replace("<rootDir>", root), root))

    def selects(self, path: str) -> bool | None:
        if path not in self._answers:
            place = f"{ROOT}/{path}"
            self._answers[path] = all_of(each.passes(place) for each in self.filters)
        return self._answers[path]

    def require(self, key: str, passes: Callable[[str], bool | None]) -> None:
        """Adds a filter that the option, or its default, stands behind."""
        setting = self.get(*key.split("."))
        if setting.place:
            self.filters.append(Filter(passes, Related(*setting.place, f"`{key}` leaves it out")))
        elif setting.is_unset:
            cause = Related(self._home, 1, f"the default `{key}` leaves it out")
            self.filters.append(Filter(passes, cause))
        else:
            self.require_by_command(f"`{key}` leaves it out", passes)

    def require_by_command(self, label: str, passes: Callable[[str], bool | None]) -> None:
        hop = self.call.hops[-1] if self.call.hops else Related(self._home, 1, "")
        self.filters.append(Filter(passes, hop.relabelled(label)))

    def doubt(self) -> None:
        """Of the files that pass the other filters, the call may run any or none."""
        self.require_by_command("", lambda _: None)

    @property
    def _home(self) -> str:
        return self.path or f"{self.root}package.json"

    def set_up_with(self, names: object, start: str, configs: Configs) -> None:
        """`start` is the absolute folder that the names are relative to."""
        for name in map(unwrapped, as_list(names)):
            if not isinstance(name, str):
                self.set_up_files.append(SetUpFile("", None))
                continue
            local = configs.resolve(absolute(name.replace("<rootDir>", start), start), "")
            self.set_up_files.append(SetUpFile(name, local or configs.resolve(name, self.root)))


class Projects(Struct, frozen=True):
    """What one call selects."""

    settings: list[Settings]

    @property
    def configs(self) -> tuple[str, ...]:
        paths = (path for each in self.settings for path in (*each.parents, each.path))
        return tuple(dict.fromkeys(filter(None, paths)))

    def selects(self, path: str) -> bool | None:
        return any_of(each.selects(path) for each in self.settings)

    def cause(self, path: str) -> Related | None:
        """That of the project which comes nearest to taking the file."""
        place, failures = absolute(path), []
        for settings in self.settings:
            failed = (at for at, f in enumerate(settings.filters) if f.passes(place) is False)
            if (at := next(failed, None)) is None:
                return None
            failures.append((at, settings.filters[at].cause))
        return max(failures, key=lambda failure: failure[0])[1] if failures else None


def unknown_settings(call: RunnerCall, path: str = "", within: str = ROOT) -> Settings:
    """Those that may select any file in an absolute folder."""
    settings = Settings(call, path, call.folder, Record(is_open=True), COMPUTED)
    settings.set_up_files.append(SetUpFile("", None))
    settings.vite = Setting(COMPUTED)
    label = "it lies outside the package"
    settings.require_by_command(label, lambda file: None if is_within(file, within) else False)
    return settings


def any_pattern(
    patterns: object, fits: Callable[[str], bool | None], path: str = ""
) -> bool | None:
    """Whether one of a setting's items fits. A regular expression is tried on `path`."""
    found: bool | None = False
    for item in as_list(patterns):
        if isinstance(item, str):
            answer = fits(item)
        elif isinstance(item, Maybe):
            answer = False if any_pattern([item.item], fits, path) is False else None
        else:
            answer = finds(item.source, path, item.flags) if isinstance(item, Regex) else None
        if answer:
            return True
        if answer is None:
            found = None
    return found


def with_texts(patterns: object, change: Callable[[str], str | None]) -> list[object]:
    """A setting's items with each text changed, or dropped for None."""
    items: list[object] = []
    for item in as_list(patterns):
        if isinstance(item, Maybe):
            items += map(Maybe, with_texts(item.item, change))
        elif (changed := change(item) if isinstance(item, str) else item) is not None:
            items.append(changed)
    return items


def each_project(entries: object, read: Callable[[object], list[Settings]]) -> list[Settings]:
    found: list[Settings] = []
    for entry in as_list(entries):
        if isinstance(entry, Maybe):
            for settings in read(entry.item):
                settings.doubt()
                found.append(settings)
        elif truth(entry) is not False:
            found += read(entry)
    return found
