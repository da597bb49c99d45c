import importlib
import pkgutil
import re

import pytest

import spirolo
from spirolo.model.patterns import lazy_regex


def test_a_pattern_is_compiled_only_when_it_is_used():
    broken = lazy_regex("(")
    assert lazy_regex("a+", re.IGNORECASE).findall("aA b") == ["aA"]
    with pytest.raises(re.error):
        broken.search("")


def test_every_deferred_pattern_compiles():
    modules = pkgutil.walk_packages(spirolo.__path__, "spirolo.")
    values = (v for module in modules for v in vars(importlib.import_module(module.name)).values())
    groups = [value.groups for value in values if type(value) is type(lazy_regex(""))]
    assert len(groups) > 100
