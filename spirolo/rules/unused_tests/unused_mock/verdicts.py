"""Settles what each file noted against the rest of the project."""

from __future__ import annotations

from collections.abc import Iterator

from spirolo.model.rule import Defect, Seen, Surveyed, Unsure
from spirolo.project.files import folder_of
from spirolo.project.project import Project
from spirolo.project.runners.javascript import settings_for
from spirolo.project.survey import Survey
from spirolo.rules.unused_tests.unused_mock.facts import (
    EarlySpy,
    Facts,
    Idle,
    ModuleMock,
    NamePatch,
    Open,
    language_of,
)
from spirolo.rules.unused_tests.unused_mock.members import Members
from spirolo.rules.unused_tests.unused_mock.modules import Modules
from spirolo.rules.unused_tests.unused_mock.namespaces import Namespaces


def verdicts(survey: Survey) -> Iterator[Surveyed]:
    members, modules, namespaces = Members(survey), Modules(survey), Namespaces(survey)
    for path, facts in survey.each_with_facts("unused-mock", Facts, _files_that_run(survey)):
        yield Seen(language_of(path), path, facts.count)
        running = survey.running.get(path, set())
        leads = [lead for lead in facts.leads if lead.site.test in running or not lead.site.test]
        runner = survey.tests[path][0].runner if path in survey.tests else None
        results: list[Surveyed | None] = []
        for lead in leads:
            if isinstance(lead, Open):
                results.append(lead.site.unsure(path, lead.reason))
            elif isinstance(lead, Idle):
                results.append(members.settle(path, lead))
            elif runner is None:
                continue  # It serves the tests of other files, whose imports and settings count.
            elif isinstance(lead, NamePatch):
                results.append(namespaces.judge(path, lead))
            elif isinstance(lead, EarlySpy):
                results.append(_settle_spy(path, runner, lead, survey.project))
        yield from filter(None, results)
        if runner and (module_mocks := [lead for lead in leads if isinstance(lead, ModuleMock)]):
            yield from modules.judge(path, runner, module_mocks)


def _files_that_run(survey: Survey) -> list[str]:
    one_a_folder = {folder_of(path): path for path in survey.running if path.endswith(".py")}
    above = (survey.project.files.above(path, "conftest.py") for path in one_a_folder.values())
    return sorted(set(survey.running).union(*above))


def _settle_spy(path: str, runner: str, spy: EarlySpy, project: Project) -> Defect | Unsure | None:
    every = (each for each in settings_for(path, project) if each.runner == runner)
    answers = {settings.get("restoreMocks").is_on for settings in every}
    if answers == {True}:
        return spy.idle.defect(path)
    if not answers or False in answers:
        return None
    return spy.site.unsure(path, "whether the runner restores mocks is computed")
