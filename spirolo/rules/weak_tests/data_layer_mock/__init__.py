"""data-layer-mock: an integration test replaces the client that it claims to integrate with."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING, Annotated

from msgspec import Meta, Struct

from spirolo.model.rule import Rule, Surveyed

if TYPE_CHECKING:
    from spirolo.model.source import SourceFile
    from spirolo.project.survey import Survey

ID = "data-layer-mock"
KIND = "replaced-client"


class Options(Struct, frozen=True, forbid_unknown_fields=True, rename="camel"):
    modules: Annotated[
        tuple[str, ...],
        Meta(
            description="More clients: packages and dotted Python names, or patterns of "
            "JavaScript files as in .gitignore.",
            extra={"globs": True},
        ),
    ] = ()
    scope: Annotated[
        tuple[str, ...],
        Meta(
            description="More files that hold integration tests, as patterns as in .gitignore.",
            extra={"globs": True},
        ),
    ] = ()


def gather(file: SourceFile) -> object:
    from spirolo.rules.weak_tests.data_layer_mock import gathering

    return gathering.facts_of(file)


def survey(whole: Survey) -> Iterator[Surveyed]:
    if paths := sorted(path for path in whole.running if ID in whole.scans[path].facts):
        from spirolo.rules.weak_tests.data_layer_mock import verdicts

        yield from verdicts.on(whole, paths)


RULE = Rule(
    id=ID,
    family="weak-tests",
    languages=("python", "javascript"),
    own_severity="info",
    summary="An integration test replaces the client that it claims to integrate with.",
    kinds=(KIND,),
    gather=gather,
    survey=survey,
    options=Options,
)
