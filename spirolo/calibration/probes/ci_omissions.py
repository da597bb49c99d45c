"""Run every CI step among stubs: no recorded call applies the threshold, or selects the tests."""

from __future__ import annotations

import posixpath
import re
import shlex
from collections.abc import Iterator
from pathlib import Path

from spirolo.calibration.probes.bench import UnsettledError, Verdict
from spirolo.calibration.probes.ci_run import Call, Pipeline, Run
from spirolo.calibration.probes.ci_steps import UNKNOWN, Step

_ABOUT_TESTS = re.compile(r"(?<![a-z])(py|vi)?test|jest|mocha|\b[tn]ox\b|coverage")
_STARTS_TESTS = re.compile(
    r"(?m)^(?!\s*(#|echo)|.*\b(install|add|sync)\b).*"
    r"(\b(pytest|vitest|jest|mocha|tox|nox)(\s|$)|\b(npm|pnpm|yarn|make|run) .*\btest)"
)
_PYTHON_RUNNERS = ("pytest", "py.test", "unittest", "manage", "django", "django-admin", "nose2")
_PYTHON_TOOLS = (*_PYTHON_RUNNERS, "tox", "nox", "hatch", "python", "python3")
_PYTHON_SETTINGS = (".toml", ".cfg", ".ini", ".coveragerc")
_PYTHON_TEST = re.compile(r"(^|/)(test_\w*|\w*_test|tests)\.py$")
_JAVASCRIPT_TEST = re.compile(r"(\.(test|spec)|(^|/)(__tests__|test)/.*)\.[cm]?[jt]sx?$")
_LISTING = {
    "jest": ("--listTests",),
    "vitest": ("list", "--filesOnly"),
    "pytest": ("--collect-only", "-q"),
}
_CHANGES_NOTHING = re.compile(r"run$|--(run|ci|silent|verbose|cov\S*|reporters?=.*)$|-[vqx]+$")
_MEASURES = re.compile(r"(?i)--(collect-?)?cov|^(nyc|c8|stryker)\b|^coverage (?!run|erase|combine)")
_MEASURES_ALWAYS = re.compile(
    r"(?m)^\s*(?![\s#/])(.*\b(collectCoverage|enabled)\W*:(?!\s*false)|.*--cov(?![\w-]))"
)


def threshold(pipeline: Pipeline) -> Verdict:
    path = pipeline.bench.pointer.path
    home, is_python = _folder(path), path.endswith(_PYTHON_SETTINGS)
    calls = [
        call
        for call in _recorded(pipeline, is_python, r"(?<!code)cov(?!eralls)|stryker")
        if (call.words[0] in (*_PYTHON_TOOLS, "coverage")) == is_python
        and (call.role == "runner" or call.words[0] in ("coverage", "nyc", "c8"))
        and _may_reach(call, home)
    ]
    if not any(call.role == "runner" for call in calls):
        return Verdict("inconclusive", "no runner was called for the threshold's folder")
    measuring = [call for call in calls if _MEASURES.search(" ".join(call.words))]
    for call in measuring:
        asks = {"--cov", "--coverage"} & set(call.words)
        if asks and _is_plain_run(call, path) and not re.search("fail-under|thresh", call.key):
            return Verdict("refuted", f"CI runs `{' '.join(call.words)}` in that folder")
    folders = {home, *(call.folder for call in calls)}
    settings = [
        other
        for other in pipeline.paths
        if _folder(other) in folders
        and (
            other.endswith(_PYTHON_SETTINGS) if is_python else re.search(r"(jest|vite)\S*\.", other)
        )
    ]
    texts = map(pipeline.bench.text, {path, *settings})
    if measuring or any(map(_MEASURES_ALWAYS.search, texts)):
        return Verdict("inconclusive", "a call or a setting measures coverage, and may apply it")
    control = _control(pipeline, home, "pytest --cov" if is_python else "npx jest --coverage")
    if not any(_MEASURES.search(call.key) and _may_reach(call, home) for call in control):
        return Verdict("inconclusive", "a step that applies it was not recorded either")
    return _confirmed(pipeline, f"none of {len(calls)} calls for that folder measures coverage")


def suite(pipeline: Pipeline) -> Verdict:
    path, named = pipeline.bench.pointer.path, pipeline.given("tests")
    if not named and not re.search(r"config|\.mocharc|pytest|pyproject|setup\.cfg", path):
        return Verdict("inconclusive", "the suite has to be named with `tests=`")
    under = [p for p in pipeline.paths if any(_is_in(p, n) for n in named or [_folder(path)])]
    is_python = any(p.endswith(".py") for p in under) if named else path.endswith(_PYTHON_SETTINGS)
    test_file = _PYTHON_TEST if is_python else _JAVASCRIPT_TEST
    tests = [p for p in under if p in named or test_file.search(p)]
    if not tests:
        return Verdict("inconclusive", "the probe found no test file of the suite")
    every = [call for call in _recorded(pipeline, is_python) if call.role == "runner"]
    if not every:
        return Verdict("inconclusive", "no step called a runner")
    for call in every:
        reached = [test for test in tests if _may_select(call, test, pipeline.bench.checkout)]
        if not reached or (call.words[0] in _PYTHON_RUNNERS) != is_python:
            continue
        if _is_plain_run(call, path):
            return Verdict("refuted", f"CI runs {call.words[0]} with this configuration")
        listed = _listed(pipeline, call)
        if not listed or any(posixpath.relpath(test, call.folder) in listed for test in reached):
            return Verdict("inconclusive", f"`{call.key[:100]}` may select {reached[0]}")
    control = _control(pipeline, _folder(tests[0]), "pytest" if is_python else "npx jest")
    if not any(_may_select(call, tests[0], pipeline.bench.checkout) for call in control):
        return Verdict("inconclusive", "a step that runs them was not recorded either")
    detail = f"none of {len(every)} runner calls selects any of {len(tests)} test files"
    return _confirmed(pipeline, detail)


def empty_run(pipeline: Pipeline) -> Verdict:
    """Make the call again with the real runner: it passes, and says that it found no tests."""
    pointer = pipeline.bench.pointer
    written = pipeline.bench.text(pointer.path).split("\n")[pointer.line - 1]
    steps = [step for step in _distinct(pipeline) if step.script]
    for call in dict.fromkeys(call for run in pipeline.run(steps) for call in run.tests):
        filters = [word for word in call.words[1:] if word != "run" and word[:1] != "-"]
        if call.words[0] in ("jest", "vitest") and any(word in written for word in filters):
            result = pipeline.bench.execute(_with_real_runner(pipeline, call, call.words[1:]), {})
            is_empty = result.is_green and re.search("No test(s| files) found", result.output)
            if is_empty and _listed(pipeline, call, ()):
                return Verdict(
                    "confirmed", "the call passed with no test, and a plain one has some"
                )
    return Verdict("inconclusive", "no call of that line was seen to pass with no test")


def _distinct(pipeline: Pipeline) -> list[Step]:
    """The legs of a matrix are often alike."""
    steps = (step for step in pipeline.steps if not pipeline.is_given("skip", step))
    return list({(s.place, s.script, s.folder, _variables_used(s)): s for s in steps}.values())


def _variables_used(step: Step) -> str:
    is_about_tests = _ABOUT_TESTS.search(step.script)
    return str([v for k, v in step.environment.items() if is_about_tests or k in step.script])


def _recorded(pipeline: Pipeline, is_python: bool, actions: str = "(?!)") -> list[Call]:
    """The calls of all steps. None may have left a test command unseen."""
    every = _distinct(pipeline)
    # PowerShell is not here, and its simple commands read the same in bash.
    steps = [
        step._replace(shell="bash -e {0}") if step.shell in ("pwsh", "powershell", "cmd") else step
        for step in every
        if step.script
    ]
    runs = pipeline.run(steps)
    unseen = [
        step.place
        for step in every
        if re.search(f"{_ABOUT_TESTS.pattern}|{actions}", step.uses)
        and not re.search(r"report(er)?@|result|upload|codecov", step.uses)
    ]
    unseen += [s.place for s, run in zip(steps, runs, strict=True) if _hides(s, run, is_python)]
    if unseen:
        places = ", ".join(list(dict.fromkeys(unseen))[:6])
        raise UnsettledError("inconclusive", f"these may run tests that were not seen: {places}")
    return list(dict.fromkeys(call for run in runs for call in run.calls))


def _hides(step: Step, run: Run, is_python: bool) -> bool:
    """The step may run tests that its recorded calls do not show."""
    for call in run.tests:
        is_foreign = not is_python and call.words[0] in (*_PYTHON_RUNNERS, "tox", "nox")
        is_vague = any(UNKNOWN in word and "=" not in word for word in call.words)
        if not is_foreign and (call.role == "unfollowed" or is_vague):
            return True
    if any(call.words[0] == UNKNOWN for call in run.calls):
        return True
    written = len(_STARTS_TESTS.findall(step.script))
    was_cut_short = run.status != 0 and bool(written or run.tests or "test" in step.folder)
    # Stubs print nothing, so a branch or a loop may have passed a command by.
    return was_cut_short or len(run.tests) < written


def _control(pipeline: Pipeline, folder: str, script: str) -> list[Call]:
    said = pipeline.bench.last_output
    (run,) = pipeline.run([Step("control", range(1), "", script, "sh -e {0}", folder)])
    pipeline.bench.last_output = said
    return run.tests


def _confirmed(pipeline: Pipeline, detail: str) -> Verdict:
    skipped = ", ".join(pipeline.given("skip"))
    return Verdict("confirmed", detail + f"; ruled out by reading: {skipped}" * bool(skipped))


def _folder(path: str) -> str:
    return posixpath.dirname(path) or "."


def _is_in(path: str, folder: str) -> bool:
    return folder == "." or f"{path}/".startswith(f"{folder.rstrip('/')}/")


def _places(call: Call) -> Iterator[str]:
    """What its arguments would be as paths, up to any wildcard."""
    for word in call.words[1:]:
        if (path := re.split(r"::|[*?{]", word.rpartition("=")[2])[0]) and path[0] != "-":
            yield posixpath.normpath(posixpath.join(call.folder, path))


def _may_reach(call: Call, path: str) -> bool:
    leaving = [place for place in _places(call) if not _is_in(place, call.folder)]
    if any(posixpath.isabs(place) or "config" in place for place in leaving):
        return True
    return any(_is_in(path, p) or _is_in(p, path) for p in (call.folder, *leaving))


def _may_select(call: Call, test: str, checkout: Path) -> bool:
    """Only for pytest is a path more than a filter, and only one that no option takes."""
    operands = [
        place
        for before, word in zip(call.words, call.words[1:], strict=False)
        if word[:1] != "-" and (before[:1] != "-" or "=" in before or re.match("-[vqxs]+$", before))
        if (checkout / (place := posixpath.normpath(f"{call.folder}/{word}"))).exists()
    ]
    if call.words[0] == "pytest" and operands:
        return any(_is_in(test, place) for place in _places(call))
    return _may_reach(call, test)


def _is_plain_run(call: Call, config: str) -> bool:
    """The runner is called where the configuration is, and reads it with nothing to narrow it."""
    own = r"pytest\.ini" if call.words[0] == "pytest" else rf"{call.words[0]}\.config\.\w+"
    return (
        not call.is_guessed
        and call.folder == _folder(config)
        and re.fullmatch(own, posixpath.basename(config)) is not None
        and all(map(_CHANGES_NOTHING.match, call.words[1:]))
    )


def _with_real_runner(pipeline: Pipeline, call: Call, arguments: tuple[str, ...]) -> str:
    folders = [*pipeline.given("runners"), "node_modules/.bin", "$OLDPWD/node_modules/.bin"]
    command = shlex.join((call.words[0], *arguments))
    return f'cd {shlex.quote(call.folder)} && CI=true PATH="{":".join(folders)}:$PATH" {command}'


def _listed(pipeline: Pipeline, call: Call, arguments: tuple[str, ...] | None = None) -> str:
    """The files that the real runner takes for the call, or nothing if it cannot tell."""
    if call.words[0] not in _LISTING:
        return ""
    own = call.words[1:] if arguments is None else arguments
    kept = (word for word in own if not _CHANGES_NOTHING.match(word))
    said = pipeline.bench.last_output
    result = pipeline.bench.execute(
        _with_real_runner(pipeline, call, (*_LISTING[call.words[0]], *kept)), {}
    )
    pipeline.bench.last_output = f"{said}\n{result.output[-2000:]}"
    return result.output if result.is_green and re.search(r"\.(py|\w?[jt]s)", result.output) else ""
