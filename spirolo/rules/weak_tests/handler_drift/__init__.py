"""handler-drift: an HTTP stub matches no request that the code can make."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING, Annotated

from msgspec import Meta, Struct

from spirolo.model.rule import Rule, Surveyed

if TYPE_CHECKING:
    from spirolo.model.source import SourceFile
    from spirolo.project.survey import Survey

ID = "handler-drift"
KIND = "near-miss"


class Options(Struct, frozen=True, forbid_unknown_fields=True, rename="camel"):
    url_sources: Annotated[
        tuple[str, ...],
        Meta(
            description="Files whose every URL or path the code may request, such as a table of "
            "endpoints or an OpenAPI document, as patterns as in .gitignore.",
            extra={"globs": True},
        ),
    ] = ()


def gather(file: SourceFile) -> object:
    from spirolo.rules.weak_tests.handler_drift import gathering

    return gathering.facts_of(file)


def survey(whole: Survey) -> Iterator[Surveyed]:
    from spirolo.rules.weak_tests.handler_drift.stub_files import stub_calls

    for language, calls in stub_calls(whole).items():
        from spirolo.rules.weak_tests.handler_drift import verdicts

        yield from verdicts.on(whole, language, calls)


RULE = Rule(
    id=ID,
    family="weak-tests",
    languages=("python", "javascript"),
    own_severity="info",
    summary="An HTTP stub matches no request that the code can make.",
    kinds=(KIND,),
    gather=gather,
    survey=survey,
    subject="stub",
    options=Options,
)
