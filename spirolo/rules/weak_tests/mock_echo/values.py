"""What is known about a value while a test is followed."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from typing import Literal

from msgspec import Struct

from spirolo.model.expressions import Expr

ValueKind = Literal["scalar", "record", "list", "mock", "function", "computed", "foreign"]
"""`computed` is worked out from the test's own values. `foreign` may come from the project."""
Action = Literal["return", "throw", "run"]


class NotAnEchoError(Exception):
    """The test runs or checks something that it did not put in itself."""


class Outcome(Struct, frozen=True):
    """What a mock is told to do when it is called."""

    action: Action
    value: Value


class Value:
    """A foreign value is also a mock once the test gives it an outcome."""

    __slots__ = (
        "always", "calls", "is_exposed", "is_stored", "kind", "maker", "members", "once",
        "replaced", "source", "stands_in", "text",
    )  # fmt: skip

    def __init__(
        self,
        kind: ValueKind,
        source: Expr | None = None,
        members: dict[str, Value] | None = None,
        text: str | None = None,
    ) -> None:
        self.kind = kind
        self.source = source
        self.members = members or {}
        self.text = text  # A scalar as a key, where that is known.
        self.maker: Value | None = None  # The foreign class that it is an instance of.
        self.replaced: dict[str, Value] = {}  # The members that a patch hides.
        self.is_stored = False  # The test has put it into a literal or a mock.
        self.is_exposed = False  # Code outside the test can reach this mock.
        self.stands_in = False  # It replaces something that has a name outside the test.
        self.once: list[Outcome] = []
        self.always: Outcome | None = None
        self.calls: list[Value] = []

    @property
    def is_data(self) -> bool:
        return self.kind in ("record", "list")

    @property
    def is_own(self) -> bool:
        """The test wrote all of it."""
        return all(part.kind not in ("computed", "foreign") for part in self.contents())

    @property
    def is_foreign(self) -> bool:
        """Some of it may come from the project."""
        return any(part.kind == "foreign" for part in self.contents())

    def contents(self, *, of_mocks: bool = False) -> Iterator[Value]:
        """Itself and all that it holds."""
        seen, pending = {self}, [self]
        while pending:
            value = pending.pop()
            inner = list(value.members.values()) if value.is_data or of_mocks else []
            if of_mocks:
                inner += [outcome.value for outcome in (*value.once, value.always) if outcome]
            pending += (part for part in inner if part not in seen)
            seen.update(inner)
            yield value

    def store(self, key: str, value: Value) -> None:
        value.is_stored = True
        self.members[key] = value

    def hand_over(self) -> None:
        """Project code gets it, and may change it or anything in it."""
        for part in list(self.contents(of_mocks=True)):
            if part.kind == "function":
                raise NotAnEchoError
            if part.kind != "scalar":
                part.kind, part.members, part.once, part.always = "foreign", {}, [], None


def collection(kind: ValueKind, source: Expr | None, items: Iterable[tuple[str, Value]]) -> Value:
    made = Value(kind, source)
    for key, item in items:
        made.store(key, item)
    return made


def listed(items: Iterable[Value], source: Expr | None = None) -> Value:
    return collection("list", source, ((str(index), item) for index, item in enumerate(items)))


def derived(kind: ValueKind, values: list[Value]) -> Value:
    """It may hold its operands, so whoever gets it gets them."""
    return Value(kind, members={f"<{index}>": value for index, value in enumerate(values)})


def computed_from(values: list[Value]) -> Value:
    """An operator or a builtin would run the methods of a foreign operand."""
    if any(value.is_foreign for value in values):
        raise NotAnEchoError
    return derived("computed", values)


def are_same(one: Value, other: Value, depth: int = 8) -> bool:
    """They are equal whatever the project does."""
    if one is other:
        return True
    if one.kind != other.kind or not depth:
        return False
    if one.is_data:
        return one.members.keys() == other.members.keys() and all(
            are_same(item, other.members[key], depth - 1) for key, item in one.members.items()
        )
    return one.kind == "scalar" and one.text is not None and one.text == other.text
