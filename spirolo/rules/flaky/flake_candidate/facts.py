"""What a look at one test suspects, and what of it is left for the survey."""

from __future__ import annotations

from typing import TYPE_CHECKING, Literal

from msgspec import Struct

from spirolo.model.records import Span

if TYPE_CHECKING:
    from spirolo.model.expressions import Expr

MEASURES_SPEED = r"perf(?:ormance|ormant|\b)|bench|overhead|latency|throughput|re ?do ?s\b|budget"
Effect = Literal["starts-work", "gives-set", "gives-set-order", "gives-listing"]


class Terms(Struct, frozen=True, array_like=True, gc=False):
    """What would clear a suspicion."""

    relief: str
    """A pattern for code that controls the hazard or restores the state."""
    settings: tuple[str, ...] = ()
    """Options of a JavaScript runner that do the same. Dots lead into an object."""
    callees: tuple[str, ...] = ()
    """If given, the origins of functions of which one must have the `effect`."""
    effect: Effect = "starts-work"
    awaited: str = ""
    """The member that a sleep waits for. A callee that sets it itself needs no wait."""
    variable: str = ""
    """The environment variable that is left set. The project's own code may remove it."""
    package: str = ""
    """The package that is patched. A file in `__mocks__` may stand in for it."""


class Suspicion(Struct, frozen=True):
    kind: str
    expr: Expr
    message: str
    help: str
    terms: Terms
    related: tuple[tuple[Expr, str], ...] = ()
    own: tuple[Expr, ...] = ()
    """The code that makes the hazard, in which relief is not looked for."""
    state: str = ""
    """For a leak: a pattern for code that sets the same state anew."""


class Lead(Struct, frozen=True, array_like=True, gc=False):
    """A suspicion that nothing in its own file clears."""

    kind: str
    span: Span
    test: str | None
    """None in the set-up of a class."""
    suite: str
    subject: str
    message: str
    help: str
    related: list[tuple[int, str]]
    terms: Terms
    names: list[str]
    """The words in the code that runs with it. They lead to fixtures and helpers elsewhere."""
    wrappers: list[str]
    """Python: the origins of the decorators and context managers around it."""
    heir: tuple[int, str] | None
    """The line and name of the file's next test, if that meets the leaked state."""
