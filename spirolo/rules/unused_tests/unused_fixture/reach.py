"""Follows requests to the fixtures that pytest gives for them."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable

from spirolo.rules.unused_tests.unused_fixture.facts import ANY_NAME, Fixture, Requests
from spirolo.rules.unused_tests.unused_fixture.namespaces import Layer
from spirolo.rules.unused_tests.unused_fixture.scopes import Scope

_Layers = tuple[Layer, ...]


class Reach:
    def __init__(self, for_plugins: set[str], is_accounted_for: Callable[[str], bool]) -> None:
        self._for_plugins = for_plugins
        self._is_accounted_for = is_accounted_for
        self._followed: dict[_Layers, set[str]] = {}
        self._doubted: set[tuple[Layer, str]] = set()
        self.used: set[Fixture] = set()
        self.doubts: dict[Fixture, str] = {}
        self.hidden_by: dict[Fixture, Fixture] = {}
        self.seen_by_tests: set[Layer] = set()

    def add(self, scope: Scope) -> None:
        layers = scope.layers
        if scope.has_tests:
            self.seen_by_tests.update(layers)
        if scope.doubt:
            self._doubt(layers, ANY_NAME, scope.doubt)
        pending = [scope.requests]
        if layers not in self._followed:
            self._followed[layers] = set()
            pending.append(Requests(possible=self._for_plugins.union(*(x.autouse for x in layers))))
        followed = self._followed[layers]
        while pending:
            requests = pending.pop()
            for pattern in requests.patterns:
                self._doubt(layers, pattern, "a request for a computed name may mean it")
            fresh = requests.every_name - followed
            followed |= fresh
            for name in sorted(fresh):
                if defining := [layer for layer in layers if name in layer.fixtures]:
                    given = self._given(name, defining, layers)
                    self.used.update(given)
                    pending += [fixture.requests for fixture in given]
                elif name in requests.names and not self._is_accounted_for(name):
                    reason = f"`{name}`, a fixture from outside, may request it"
                    self._doubt(layers, ANY_NAME, reason)
                elif name not in requests.names:
                    followed.remove(name)  # A later request for it may be a sure one.

    def _given(self, name: str, defining: list[Layer], layers: _Layers) -> list[Fixture]:
        """The nearest definition, and those behind it that it asks for."""
        given: list[Fixture] = []
        for index, layer in enumerate(defining):
            alike, behind = layer.fixtures[name], defining[index + 1 :]
            given += alike
            if behind and name in layer.hides and not _leads_to(name, alike, layers):
                self.hidden_by.update((f, alike[0]) for far in behind for f in far.fixtures[name])
                break
        return given

    def _doubt(self, layers: _Layers, pattern: str, reason: str) -> None:
        for layer in layers:
            if (layer, pattern) not in self._doubted:
                self._doubted.add((layer, pattern))
                for name in filter(re.compile(pattern).fullmatch, layer.fixtures):
                    for fixture in layer.fixtures[name]:
                        self.doubts.setdefault(fixture, reason)


def _leads_to(name: str, start: Iterable[Fixture], layers: _Layers) -> bool:
    """An override gets the definition behind it by asking, even through others, for its name."""
    pending, seen = list(start), set[str]()
    while pending:
        fresh = pending.pop().requests.every_name - seen
        if name in fresh:
            return True
        seen |= fresh
        pending += (f for other in fresh for layer in layers for f in layer.fixtures.get(other, ()))
    return False
