"""How to plant each kind of defect: a module a rule, named after it, with its `INJECTORS`."""

from __future__ import annotations

from importlib import import_module
from importlib.util import find_spec

from spirolo.calibration.defects.planting import Injector, Injectors, InProject


def injectors_of(rule: str, language: str) -> dict[str, Injector | InProject]:
    """By kind."""
    name = f"{__name__}.{rule.replace('-', '_')}"
    every: Injectors = import_module(name).INJECTORS if find_spec(name) else {}
    return every.get(language, {})
