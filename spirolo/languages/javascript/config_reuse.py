"""Lets a module run once for many configurations, none of which sees another's changes."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from functools import partial

from msgspec import Struct

from spirolo.languages.javascript.config_scopes import Closure, Scope
from spirolo.languages.javascript.config_values import COMPUTED, Maybe, OrUnset, Place, Record

_FOLDER = "="
"""Stands for the working folder among the variables. None has this name."""
Exports = dict[str, Callable[[], object]]
"""By path, what gives a module's exports."""


class Environment(Record):
    """`process.env` and the working folder, with a note of what is asked of them."""

    def __init__(self, variables: Mapping[str, object], folder: str) -> None:
        super().__init__(dict(variables), is_open=True)
        self._folder = folder
        self.given = {**variables, _FOLDER: folder}
        self.asked: list[str] = []
        self.is_used_whole = False

    @property
    def values(self) -> dict[str, object]:
        self.is_used_whole = True
        return self._variables

    @values.setter
    def values(self, variables: dict[str, object]) -> None:
        self._variables = variables

    def get(self, key: str) -> object:
        self.asked.append(key)
        return self._variables.get(key, COMPUTED)

    def put(self, key: str, value: object, place: Place | None) -> None:
        self._variables[key] = value
        if place:
            self.places[key] = place

    def folder(self) -> str:
        self.asked.append(_FOLDER)
        return self._folder

    @property
    def is_as_given(self) -> bool:
        return not (self.places or self.is_used_whole)

    def changes(self) -> Record:
        changed = Record({key: self._variables[key] for key in self.places})
        changed.places = dict(self.places)
        return changed


class Kept(Struct, frozen=True):
    """A module and those that it loads, as they are when it has run. Only copies are used."""

    exports: dict[str, object]
    """By path."""
    inputs: dict[str, object]
    """What they ask of the environment, with the answers."""
    changes: Record
    """The variables that they set. Among the values, it stands for the environment."""
    steps: int

    @classmethod
    def of(cls, exports: Exports, environment: Environment, asked: int, steps: int) -> Kept:
        """`asked` is how many questions the environment had had before."""
        changes = environment.changes()
        copier = _Copier(environment, changes)
        changes.values = copier.each(changes.values)
        inputs = {key: environment.given.get(key) for key in environment.asked[asked:]}
        return cls({p: copier.copy(get()) for p, get in exports.items()}, inputs, changes, steps)

    def holds_in(self, environment: Environment) -> bool:
        return all(environment.given.get(key) == value for key, value in self.inputs.items())

    def replay(self, environment: Environment) -> Exports:
        """Does to the environment what a run would. Exports are copied on first use."""
        copier = _Copier(self.changes, environment)
        environment.asked += self.inputs
        for key, value in copier.each(self.changes.values).items():
            environment.put(key, value, self.changes.places[key])
        return {path: partial(copier.copy, value) for path, value in self.exports.items()}


Store = dict[tuple[str, int], list[Kept]]
"""By path, and by the depth of the calls that led there."""


_MAY_CHANGE = frozenset({Record, Environment, list, Closure, Maybe, OrUnset})


class _Copier:
    """Copies values with all that they reach. What they share, their copies share."""

    def __init__(self, old: Record, new: Record) -> None:
        """Wherever the values hold `old`, the copies hold `new`."""
        self._copies: dict[int, object] = {id(old): new}
        self._scopes: dict[Scope, Scope] = {}

    def each(self, values: dict[str, object]) -> dict[str, object]:
        return {k: self.copy(v) if type(v) in _MAY_CHANGE else v for k, v in values.items()}

    def copy(self, value: object) -> object:
        if id(value) in self._copies:
            return self._copies[id(value)]
        # A copy is noted before it is filled, since a value may reach itself.
        match value:
            case Record():
                record = self._copies[id(value)] = Record(is_open=value.is_open)
                record.values, record.places = self.each(value.values), dict(value.places)
                return record
            case list():
                items: list[object] = []
                self._copies[id(value)] = items
                items += map(self.copy, value)
                return items
            case Closure():
                closure = self._copies[id(value)] = Closure(value.node, value.scope)
                closure.scope = self._scope(value.scope)
                return closure
            case Maybe():
                return Maybe(self.copy(value.item))
            case OrUnset():
                return OrUnset(value=self.copy(value.value))
        return value

    def _scope(self, scope: Scope) -> Scope:
        if scope not in self._scopes:
            copy = self._scopes[scope] = Scope(scope.path)
            copy.outer = scope.outer and self._scope(scope.outer)
            copy.names = self.each(scope.names)
        return self._scopes[scope]
