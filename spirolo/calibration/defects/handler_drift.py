"""Gives one of a project's own HTTP stubs another method or prefix."""

from __future__ import annotations

import contextlib
import re
from collections.abc import Iterator
from random import Random

from spirolo.calibration.defects.planting import Injectors, InProject, Planting, Tree
from spirolo.calibration.defects.sites import NOT_A_SITE, by_lot, text_of

_METHOD = r"(?P<method>(?i:get|post|put|patch|delete))"
_URL = r"""\s*(?:url=)?f?["'`](?:https?://[^/"'`]+|\$?\{[\w.]+\})?(?P<path>/)"""
_PYTHON = (
    rf"\b(?:responses|rsps|respx|respx_mock)\."
    rf"(?:add\(\s*(?:method=)?responses\.)?{_METHOD}[(,]{_URL}"
)
_JAVASCRIPT = rf"(?:\bhttp|\brest|\bnock\([^()]*\)\s*)\.{_METHOD}\({_URL}"
_FILES_TRIED = 1500


def _drifted(suffix: str, library: str, stub: str) -> InProject:
    def sites(tree: Tree, random: Random) -> Iterator[Planting]:
        for path in by_lot(tree, rf"(test|spec|mock).*{suffix}$", random, _FILES_TRIED):
            with contextlib.suppress(*NOT_A_SITE):
                text = text_of(tree, path)
                if re.search(library, text) and (stubs := list(re.finditer(stub, text))):
                    chosen = random.choice(stubs)
                    first, last = (text.count("\n", 0, at) + 1 for at in chosen.span())
                    yield Planting({path: _changed(chosen, random)}, path, first, last)

    return InProject(sites, is_local=True)


def _changed(stub: re.Match[str], random: Random) -> str:
    method = stub["method"]
    other = "put" if method.lower() == "post" else "post"
    group, text = random.choice(
        [("method", other.upper() if method.isupper() else other), ("path", "/v9/")]
    )
    return stub.string[: stub.start(group)] + text + stub.string[stub.end(group) :]


INJECTORS: Injectors = {
    "python": {"near-miss": _drifted(r"\.py", "responses|respx", _PYTHON)},
    "javascript": {"near-miss": _drifted(r"\.[cm]?[jt]sx?", r"""["'](msw|nock)""", _JAVASCRIPT)},
}
