"""A suite that a runner's configuration collects, and that CI never starts."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Iterator

from spirolo.model.analysis import Related
from spirolo.model.commands import RunnerCall
from spirolo.model.patterns import lazy_regex
from spirolo.model.rule import Defect, Surveyed, Unsure
from spirolo.model.wording import counted
from spirolo.project.files import folder_of, folders_above
from spirolo.project.survey import Survey
from spirolo.rules.merge_gate.gate_truth import empty_run, left_out, suites, unfollowed, written
from spirolo.rules.merge_gate.gate_truth.fates import Fate
from spirolo.rules.merge_gate.gate_truth.left_out import Suite

# Such tests are not the product's, or need what CI may not have.
_KEPT_OUT_OF_CI = lazy_regex(
    r"""example|sample|demo|template|playground|sandbox|cookbook|tutorial|scaffold|generators?/
    |bench|manual|smoke|legacy|deprecated|archive|experiment|vendor|third.?party|contrib/
    |e2e|end.?to.?end|integ|acceptance|functional|browser|playwright|selenium|visual|storybook
    |stress|fuzz|mutation|stryker|external|network|online|hardware|nightly|skills?/|(^|/)\.\w+/
    |(?<![a-z])(perf\w*|live|real|evals?|evaluations?|docs?|load|slow|gpu|system|old|wip|local|remote
    |scripts?|tools?|int|it)(?![a-z])""",
    re.IGNORECASE | re.VERBOSE,
)
_SAID_TO_BE_LOCAL = lazy_regex(r"manual|by hand|locally|opt-in|\bCI\b", re.IGNORECASE)
_DRIVE_A_BROWSER = ("playwright", "cypress", "testcafe", "wdio")
_RUN_ONLY_THEIR_OWN = ("node:test", "playwright")
_TEST_FOLDER = lazy_regex(r"(^|/)(tests?|__tests__|specs?)/")


def find(survey: Survey, every: list[Fate]) -> Iterator[Surveyed]:
    if not any(fate.gates for fate in every):
        return
    search = _Search(survey, [fate.call for fate in every])
    # The innermost configuration is a file's own.
    calls = sorted(survey.project.selections.by_config, key=lambda call: -len(call.folder))
    unrun = [suite for call in calls for suite in search.unrun_in(call)]
    running = next(fate.trace.step.hops[-1] for fate in every if fate.gates)
    hidden = []
    for suite in unrun:
        if unfollowed.may_run_unit_tests(survey.project, suite.language, suite.paths):
            hidden.append(suite)
        elif sign := left_out.sign_of_purpose(suite, survey.project):
            reason = f"CI never runs the tests {suite.name}, perhaps on purpose: {sign}"
            yield Unsure("ci", suite.place.path, suite.place.line, None, reason)
        else:
            yield _defect(suite, running, survey)
    if hidden:
        first, *others = hidden
        more = f" (and {counted(len(others), 'other suite')})" * bool(others)
        reason = f"only a command that was not followed may run the tests {first.name}{more}"
        yield Unsure("ci", first.place.path, first.place.line, None, reason)
    if search.doubted:
        more = f" (and {len(search.doubted) - 1} more)" * bool(search.doubted[1:])
        reason = f"what a CI command selects is computed, so it may not run this suite{more}"
        yield Unsure("ci", search.doubted[0], 1, None, reason)


class _Search:
    def __init__(self, survey: Survey, in_ci: list[RunnerCall]) -> None:
        self._survey = survey
        self._files = survey.project.files
        self._in_ci = list({repr(call[:5]): call for call in in_ci}.values())
        self._taken: set[str] = set()
        self.doubted: list[str] = []
        """The configurations of which no test is known to run."""

    def unrun_in(self, call: RunnerCall) -> Iterator[Suite]:
        selection = self._survey.project.selections.of(call)
        config = "".join(selection.configs[:1])
        if not config or _KEPT_OUT_OF_CI.search(config) or self._runs_whole(call):
            return
        answers = self._sampled(call)
        left = [
            path
            for path, runs in answers.items()
            if runs is False
            and path not in self._taken
            and not _KEPT_OUT_OF_CI.search(folder_of(path))
        ]
        own = (other for other in self._in_ci if other.folder == call.folder)
        if left and any(empty_run.is_stale(other, self._survey.project) for other in own):
            return  # The filter is the defect, and is reported.
        if any(answers.values()):
            found = list(self._left_out(left, answers, call))
        elif None in answers.values():
            self.doubted.append(config)
            return
        elif left and not _SAID_TO_BE_LOCAL.search(written.opening_comments(config, self._files)):
            name = f"that {call.runner} collects here"
            found = [Suite(left, Related(config, 1, ""), name, [call.folder], call)]
        else:
            found = []
        self._taken.update(left)
        yield from found

    def _sampled(self, call: RunnerCall) -> dict[str, bool | None]:
        """Whether CI runs each file of the call. One that it may run stands for its folder."""
        selection = self._survey.project.selections.of(call)
        answers: dict[str, bool | None] = {}
        entered: set[str] = set()
        for path in suites.files_for(call, self._survey, call.folder):
            runner = self._survey.tests[path][0].runner
            if runner in _RUN_ONLY_THEIR_OWN and runner != call.runner:
                continue
            if folder_of(path) not in entered and selection.selects(path):
                answers[path] = self._is_run(path, call)
                if answers[path] is not False:
                    entered.update(folders_above(path))
        return answers

    def _is_run(self, path: str, plain: RunnerCall) -> bool | None:
        answer = suites.is_selected(path, self._in_ci, self._survey)
        if answer is not None or plain.runner in _DRIVE_A_BROWSER:
            return answer
        # Whatever a browser's runner is given, it cannot run the tests of another runner.
        able = (call for call in self._in_ci if call.runner not in _DRIVE_A_BROWSER)
        is_for_a_browser = re.search("|".join(_DRIVE_A_BROWSER), self._files.text(path))
        return None if is_for_a_browser else suites.is_selected(path, able, self._survey)

    def _runs_whole(self, plain: RunnerCall) -> bool:
        """A shortcut for the usual case: CI makes the same call, with options at most."""
        return any(
            (call.runner, call.folder) == (plain.runner, plain.folder)
            and not plain.arguments
            and all(re.match(r"run$|--cov|--ci$|-[vqx]+$", word) for word in call.arguments)
            for call in self._in_ci
        )

    def _left_out(
        self, left: list[str], answers: dict[str, bool | None], plain: RunnerCall
    ) -> Iterator[Suite]:
        """Test folders that a CI command passes over, since it names others."""
        entered = {f for p, runs in answers.items() if runs is not False for f in folders_above(p)}
        by_folder: dict[str, list[str]] = {}
        for path in left:
            outside = [folder for folder in folders_above(path) if folder not in entered]
            if outside and _TEST_FOLDER.search(path):
                by_folder.setdefault(outside[-1], []).append(path)
        folders = [folder for folder in by_folder if not self._is_named_in_ci(folder)]
        if not folders:
            return
        paths = [path for folder in folders for path in by_folder[folder]]
        running = (path for path, runs in answers.items() if runs)
        nearest = max(running, key=lambda path: len(posixpath.commonprefix([path, paths[0]])))
        selections = self._survey.project.selections
        call = next(call for call in self._in_ci if selections.of(call).selects(nearest))
        if not _SAID_TO_BE_LOCAL.search(written.comments_at(call.hops[-1], self._files)):
            names = ", ".join(f"`{folder}`" for folder in folders[:3]) + ", ..." * bool(folders[3:])
            yield Suite(paths, call.hops[-1], f"in {names}", folders, plain)

    def _is_named_in_ci(self, folder: str) -> bool:
        """Then it is left out on purpose, by an option or in a comment."""
        arguments = (" ".join(call.arguments) for call in self._in_ci)
        homes = {hop.path for call in self._in_ci for hop in call.hops}
        texts = (self._files.text(path) for path in homes if not path.endswith("package.json"))
        return any(left_out.names(text, folder) for text in (*arguments, *texts))


def _defect(suite: Suite, running: Related, survey: Survey) -> Defect:
    place, first = suite.place, suite.paths[0]
    tests = counted(sum(len(survey.tests[path]) for path in suite.paths), "test")
    return Defect(
        "unrun-suite",
        "ci",
        place.path,
        survey.project.files.line_span(place.path, place.line),
        place.label,
        f"CI runs other tests, but never the {tests} {suite.name}",
        "Run them in CI.",
        (
            Related(first, survey.tests[first][0].line, "one of them"),
            running.relabelled("CI runs other tests here"),
        ),
    )
