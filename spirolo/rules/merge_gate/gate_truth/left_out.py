"""Signs that a suite is kept out of CI on purpose."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Iterator

from msgspec import Struct

from spirolo.model.analysis import Related
from spirolo.model.commands import RunnerCall
from spirolo.model.patterns import lazy_regex
from spirolo.model.records import Language
from spirolo.project import packages
from spirolo.project.ci.jobs import GITHUB_FOLDER
from spirolo.project.files import Files, folders_above, section
from spirolo.project.project import Project
from spirolo.rules.merge_gate.gate_truth import suites, written

_DESCRIBED_AS_AN_AID = lazy_regex(
    r"""\bdescription"?\s*[=:]\s*["'][^"\n]*\b(bench\w*|eval(s|uation\w*)?|examples?|demos?|samples?
    |internal|deprecated|legacy|prototype|experimental|scripts|playground
    |(dev\w*|build)\ ?tool\w*)\b""",
    re.IGNORECASE | re.VERBOSE,
)
_PYTHON_EXCLUSION = lazy_regex(r"norecursedirs\s*=\s*(\[[^\]]*|.*(\n[ \t]+.*)*)|--ignore\S* ?\S*")
_JAVASCRIPT_EXCLUSION = lazy_regex(r"\b(testPathIgnorePatterns|exclude|ignore)\W+\[[^\]]*")
_BARRED_MEMBER = lazy_regex(r"""["']![^"'\n]+""")
_TEST_COMMANDS = {
    "python": lazy_regex(r"\s*(- )?(run: )?(cd \S+ && )?(\w+ run |python\S* -m )?(pytest|tox)\b"),
    "javascript": lazy_regex(
        r"\s*(- )?(run: )?(cd \S+ && )?(npm|yarn|pnpm|bun|npx) .*(test|jest|mocha)"
    ),
}
_NOT_IN_CI = lazy_regex(
    r"(\bnot|n't|never|\bno|excluded|skipped|disabled|outside)\b[^.\n]{0,40}\bCI\b"
    r"|\bCI\b[^.\n]{0,20}(not|n't|never|skips)\b|tests[^.\n]{0,30}(manually|by hand)",
    re.IGNORECASE,
)
_SENTENCE = 150
_GUIDES = ("README.md", "README.rst", "TESTING.md", "CONTRIBUTING.md", "AGENTS.md", "CLAUDE.md")
_NEEDS_MORE = lazy_regex(
    r"mark\.(integration|e2e|slow|live|network|gpu|manual)|testcontainers|\bselenium\b|puppeteer"
    r"|(?i:skip(if|unless))\W[^\n]*\n?[^\n]*(environ|getenv|process\.env)|\bload_dotenv\("
    r"|(environ\[|getenv\(|environ\.get\()\W\w*(KEY|TOKEN|SECRET)\W+$",
    re.MULTILINE,
)
_SCAFFOLDED = lazy_regex(
    r"(^|/)(App(\.component|\.controller)?|example|HelloWorld)[.-](test|spec)\.", re.I
)
_RUN_ELSEWHERE = lazy_regex(r"\b(the|a|our) nightly|\binternal (CI|build|test runner)", re.I)
_USUAL_CONFIG = lazy_regex(r"((jest|vitest)[.-])?(unit[.-])?(config|jest|vitest)[.-](unit\.)?\w+")


class Suite(Struct, frozen=True):
    paths: list[str]
    place: Related
    """Where the fix goes."""
    name: str
    folders: list[str]
    """Those that hold it and nothing that CI runs, or its configuration's."""
    call: RunnerCall
    """The plainest one that would run it."""

    @property
    def language(self) -> Language:
        return "python" if self.paths[0].endswith(".py") else "javascript"


def sign_of_purpose(suite: Suite, project: Project) -> str | None:
    return next(_signs(suite, project), None)


def names(text: str, folder: str) -> bool:
    name = re.escape(posixpath.basename(folder[:-1]))
    return bool(name) and re.search(rf"(?<![\w-]){name}(?![\w-])", text) is not None


def _signs(suite: Suite, project: Project) -> Iterator[str]:
    files, call = project.files, suite.call
    if call.arguments and not _USUAL_CONFIG.fullmatch(posixpath.basename(call.arguments[-1])):
        yield "they have a configuration for a special purpose"
    if _is_commented_out(suite, project):
        yield "a comment in CI names them or their command"
    if sum(bool(_NEEDS_MORE.search(files.text(p))) for p in suite.paths) * 2 >= len(suite.paths):
        yield "they seem to need credentials or services"
    if len(suite.paths) == 1 and _SCAFFOLDED.search(suite.paths[0]):
        yield "their only file is the one that a scaffold writes"
    conftests = files.above(suite.paths[0], "conftest.py") if suite.language == "python" else ()
    if any(_RUN_ELSEWHERE.search(files.text(path)) for path in conftests):
        yield "their `conftest.py` speaks of a nightly or internal run"
    for folder in suite.folders:
        manifests = (f"{folder}package.json", f"{folder}pyproject.toml") if folder else ()
        if any(_DESCRIBED_AS_AN_AID.search(_text(path, files)) for path in manifests):
            yield "their package is described as an aid to development"
        if folder and _holds_only_scripts(f"{folder}package.json", files):
            yield "their package is private, and is neither built nor imported"
        if names(_barred_from_workspaces(folder, files), folder):
            yield "the workspace excludes their package by name"
        homes = filter(None, folders_above(folder))
        if any(files.has_folder(home + GITHUB_FOLDER) for home in homes):
            yield "their folder has workflows of its own, so another repository may run them"
        if names(_exclusions(suite, project), folder):
            yield "a runner's configuration excludes their folder by name"
        if _is_documented(folder, files):
            yield "a guide speaks of tests that CI does not run"
        if folder != call.folder and any(
            names(" ".join(own.arguments), folder) for own in project.launches.declared
        ):
            yield "the project has a separate command for them"


def _holds_only_scripts(path: str, files: Files) -> bool:
    manifest = packages.manifest(path, files) if path in files else {}
    keys = (*manifest, *section(manifest, "scripts"))
    is_a_product = any(re.match(r"(main|module|exports|bin|build|dev|start)\b", k) for k in keys)
    return manifest.get("private") is True and not is_a_product


def _barred_from_workspaces(folder: str, files: Files) -> str:
    lists = files.above(folder, "pnpm-workspace.yaml", "package.json")
    return " ".join(entry for path in lists for entry in _BARRED_MEMBER.findall(files.text(path)))


def _is_commented_out(suite: Suite, project: Project) -> bool:
    workflows = {job.place.path for job in project.launches.jobs}
    return any(
        _TEST_COMMANDS[suite.language].match(comment)
        or any(_is_about(comment, folder) for folder in suite.folders)
        for path in workflows
        for comment in written.comments_in(project.files.text(path)).split("\n")
    )


def _is_about(comment: str, folder: str) -> bool:
    """It is an item of a list that was taken out, or says why the folder's tests are not run."""
    is_an_item = re.fullmatch(r"\s*- (\w+: )?\S+\s*", comment)
    is_a_reason = re.search(r"(?i)skip|disabl|exclu|broken|flak|todo|manual|not run", comment)
    return bool(is_an_item or is_a_reason) and names(comment, folder)


def _exclusions(suite: Suite, project: Project) -> str:
    """The lists of what to pass over, in the configurations that CI uses above the suite."""
    pattern = _PYTHON_EXCLUSION if suite.language == "python" else _JAVASCRIPT_EXCLUSION
    alike = (call for call in project.launches.in_ci if suites.language_of(call) == suite.language)
    above = (call for call in alike if suite.paths[0].startswith(call.folder))
    configs = {path for call in above for path in project.selections.of(call).configs}
    return " ".join(m[0] for path in configs for m in pattern.finditer(_text(path, project.files)))


def _is_documented(folder: str, files: Files) -> bool:
    """A guide above the folder counts only where it names it."""
    return any(
        home.startswith(folder) or names(_around(remark), folder)
        for home in (f"{folder}tests/", f"{folder}test/", *folders_above(folder))
        for name in _GUIDES
        for paragraph in _text(home + name, files).split("\n\n")
        if "test" in paragraph.lower()
        for remark in _NOT_IN_CI.finditer(paragraph)
    )


def _around(remark: re.Match[str]) -> str:
    return remark.string[max(remark.start() - _SENTENCE, 0) : remark.end() + _SENTENCE]


def _text(path: str, files: Files) -> str:
    return files.text(path) if path in files else ""
