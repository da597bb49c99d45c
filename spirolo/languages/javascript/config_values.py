"""The values of a configuration module, as far as they are known without running it.

Texts, numbers, booleans and lists are Python's. None is `undefined` and `null`.
"""

from __future__ import annotations

from collections.abc import Iterable
from itertools import count
from typing import NamedTuple

from msgspec import Struct

_MAX_VALUES = 50_000
ROOT = "/\u2302"
"""Stands for the project's absolute path. No pattern of a user's matches it by chance."""


class Place(NamedTuple):
    path: str
    line: int


class Unknown(Struct, frozen=True):
    """A computed value. In a list, any number of them."""

    origin: str = ""
    """If it comes from outside the project, its name there, such as `path.join` or `a.b()`."""


COMPUTED = Unknown()


class OrUnset(Unknown, frozen=True):
    """A value that is set only under a condition."""

    value: object = None


class Maybe(Struct, frozen=True):
    """An item that a list holds only under a condition."""

    item: object


class Regex(Struct, frozen=True):
    source: str
    flags: str = ""


class Record:
    """An object. Each key remembers where it was written."""

    def __init__(self, values: dict[str, object] | None = None, *, is_open: bool = False) -> None:
        self.values = values or {}
        self.places: dict[str, Place] = {}
        self.is_open = is_open
        """It may have more keys."""

    def get(self, key: str) -> object:
        return self.values.get(key, COMPUTED if self.is_open else None)

    def put(self, key: str, value: object, place: Place | None) -> None:
        self.values[key] = value
        if place:
            self.places[key] = place

    def spread(self, other: object) -> None:
        if isinstance(other, Unknown) or (isinstance(other, Record) and other.is_open):
            self.forget()
        if isinstance(other, Record):
            self.values |= other.values
            self.places |= {key: at for key, at in other.places.items() if key in other.values}

    def forget(self) -> None:
        self.values = dict.fromkeys(self.values, COMPUTED)
        self.is_open = True


def assigned(*sources: object) -> Record:
    """`{ ...a, ...b }`"""
    record = Record()
    for source in sources:
        record.spread(source)
    return record


def merged(base: object, over: object) -> object:
    """As Vite's `mergeConfig` does it: objects key by key, and lists one after the other."""
    if base is None or over is None:
        return over if base is None else base
    if isinstance(base, list) or isinstance(over, list):
        return [*as_list(base), *as_list(over)]
    if isinstance(over, Unknown):
        return COMPUTED
    if not isinstance(over, Record) or not isinstance(base, Record | Unknown):
        return over
    first, record = assigned(base), assigned(base, over)
    for key in record.values:
        record.values[key] = merged(first.get(key), over.get(key))
    return record


def either(first: object, second: object) -> object:
    """What is known of a value that is one of the two."""
    if first is second or first == second:
        return first
    if isinstance(first, list) and isinstance(second, list):
        return _either_list(first, second)
    if isinstance(first, Record) and isinstance(second, Record):
        record = assigned(second, first)
        for key in record.values:
            record.values[key] = either(first.get(key), second.get(key))
        return record
    if isinstance(first, OrUnset) or isinstance(second, OrUnset):
        values = [v.value if isinstance(v, OrUnset) else v for v in (first, second)]
        stated = [value for value in values if value is not None]
        return OrUnset(value=either(stated[0], stated[-1]))
    if first is None or second is None:
        return OrUnset(value=second if first is None else first)
    return COMPUTED


def _either_list(first: list[object], second: list[object]) -> list[object]:
    """Objects of the same name, as projects have, count as the same item."""
    items, others = [], list(second)
    for item in first:
        twins = [other for other in others if _identity(other) == _identity(item)]
        items.append(either(item, twins[0]) if twins else optional(item))
        if twins:
            others.remove(twins[0])
    return [*items, *map(optional, others)]


def _identity(item: object) -> object:
    name = item.get("name") if isinstance(item, Record) else None
    return (name,) if isinstance(name, str) else item


def or_default(value: object, default: object) -> object:
    if isinstance(value, OrUnset):
        stated = value.value
        return either(as_list(stated) if isinstance(default, list) else stated, default)
    return default if value is None else value


def optional(item: object) -> object:
    return item if isinstance(item, Maybe | Unknown) else Maybe(item)


def unwrapped(item: object) -> object:
    """An item of a list, whether or not the list is sure to hold it."""
    return item.item if isinstance(item, Maybe) else item


def as_list(value: object) -> list[object]:
    if isinstance(value, list):
        return value
    return [] if value is None else [value]


def is_exact(items: Iterable[object]) -> bool:
    return not any(isinstance(item, Maybe | Unknown) for item in items)


def truth(value: object) -> bool | None:
    if isinstance(value, Unknown | Maybe):
        return None
    return isinstance(value, list) or bool(value)


def from_data(data: object) -> object:
    """The value for what a JSON or YAML parser gives. Raises `ValueError` for an alias bomb."""
    counter = count()

    def converted(data: object) -> object:
        if next(counter) > _MAX_VALUES:
            raise ValueError("too many values")
        if isinstance(data, dict):
            return Record({str(key): converted(value) for key, value in data.items()})
        return [converted(item) for item in data] if isinstance(data, list) else data

    return converted(data)
