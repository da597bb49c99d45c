"""Notes a file's stubs, its requests, and the constants that other files build URLs from."""

from __future__ import annotations

from collections.abc import Iterator

from spirolo.model.patterns import lazy_regex
from spirolo.model.source import SourceFile
from spirolo.rules.weak_tests.handler_drift.addresses import base_of, spelt
from spirolo.rules.weak_tests.handler_drift.facts import CLIENT_SIGNS, STUB_SIGNS, Facts
from spirolo.rules.weak_tests.handler_drift.requests import requests_in
from spirolo.rules.weak_tests.handler_drift.stubs import stubs_in

_CONSTANT = lazy_regex(
    rb"\n(?:export )?(?:const )?(\w+)(?:: \w+)? =\s+"
    rb"(?:f?[\"'`](?:http|/|\$?\{)|axios\.create|httpx\.)"
)


def facts_of(file: SourceFile) -> Facts | None:
    stubs = stubs_in(file) if file.contains(*STUB_SIGNS[file.language]) else []
    if file.options.is_test_file:
        return Facts(stubs, [], {}) if stubs else None
    is_a_client = not stubs and file.contains(*CLIENT_SIGNS[file.language])
    requests = requests_in(file) if is_a_client else []
    constants = dict(_constants(file))
    return Facts(stubs, requests, constants) if stubs or requests or constants else None


def _constants(file: SourceFile) -> Iterator[tuple[str, str]]:
    steps = file.module.body.steps
    for match in _CONSTANT.finditer(b"\n" + file.source) if steps else ():
        binding = file.lookup(match[1].decode(), steps[0])
        if binding and binding.writes == 1 and (value := binding.value):
            yield binding.name, base_of(value) if value.shape == "call" else spelt(value)
