"""Python files under a name that no runner looks for unless it is told to."""

from __future__ import annotations

import posixpath
from collections.abc import Callable, Iterable, Iterator
from fnmatch import fnmatchcase
from functools import cached_property
from typing import TYPE_CHECKING

from spirolo.model.analysis import Related
from spirolo.model.commands import UNKNOWN, RunnerCall
from spirolo.model.patterns import lazy_regex
from spirolo.project.files import Files, folder_of
from spirolo.rules.unused_tests.orphan_test.intent import Intent

if TYPE_CHECKING:
    from spirolo.project.project import Project

_SETS_A_PATTERN = ("-c", "--config-file", "-o", "--override-ini", "-p", "--pattern", "--testrunner")
_CHOOSES_FILES = lazy_regex(
    r"python_files|\bpattern\b *=|--pattern|discover\b.*( -p|\*)|testrunner|loadTestsFrom"
    r"|ls-files(?!.*\*)|git diff.*--name|changed.files|\bgrep -\w*l|(\$\(|`|shell )(ls|rg|fd)\b"
    r"|listdir|iterdir|os\.walk|scandir|pkgutil|readdir|glob\(.\*.\)"
    r"|\bfind (?!.*(-name|-delete|\brm\b))[.\w/$\"-]*test"
    r"|\b(nose(2|tests)|trial|stestr|testr|green|ward|zope-testrunner) "
)
_WILDCARD = lazy_regex(r"(?<![\w./*?-])[\w./?-]*+\*[\w./*?-]*")
_RUNS_TESTS = lazy_regex(r"py\.?test|unittest|manage\.py|django")
_FEEDS_A_RUNNER = lazy_regex(r"\b(py\.?test|unittest|find|for \w+ in) ")
_OTHER_WORK = lazy_regex(r"\s*#|.*\b(rm|ruff|black|isort|flake8|pylint|mypy|pyupgrade|xgettext) ")
_LIES_ELSEWHERE = lazy_regex(r"calls |uses |extends |an outside |job `[^`]*`$")
_PLACEHOLDER = lazy_regex(r"\$\{\{[^{}\n]*\}\}|\$?\{[\w:.-]*\}|\$\(\w+\)|\$\w+|%s")
_TRIGGER_PATHS = lazy_regex(r"(?m)^ *paths(-ignore)?:.*(\n *[-#].*)*")
_MANIFESTS = (".toml", ".cfg", "package.json")


class OddNames:
    """A command that is not fully known runs such a file only if it can come by the file's name."""

    def __init__(self, project: Project, intent: Intent) -> None:
        self._project = project
        self._files = project.files
        self._intent = intent
        self._patterns: dict[Related, list[str]] = {}

    def is_odd(self, path: str) -> bool:
        return has_odd_name(path) and not any(_takes(p, path) for p in self._patterns_for_tests)

    @cached_property
    def _patterns_for_tests(self) -> set[str]:
        """Wherever the project spells one, a command may be given it."""
        lines = (line for text in self._intent.with_wildcards for line in text.split("\n"))
        return {
            pattern
            for line in lines
            if "*" in line and "test" in line
            for pattern in _patterns_in(line)
            if "test" in posixpath.basename(pattern) or _FEEDS_A_RUNNER.search(line)
        }

    def as_far_as_known(self, call: RunnerCall, path: str) -> RunnerCall:
        """The call without what is computed, if that cannot bring the file in."""
        launcher = [Related(call.launcher, 1, "")] if call.launcher in self._files else []
        if self.may_come_by(path, (*call.hops, *launcher)):
            return call
        arguments = known_arguments(call, _SETS_A_PATTERN.__contains__)
        folder = "" if UNKNOWN in call.folder else call.folder
        return call._replace(arguments=arguments, launcher="", folder=folder)

    def may_come_by(self, path: str, steps: Iterable[Related]) -> bool:
        """The code behind the steps lists files or sets a pattern, or lies in another project."""
        for step in steps:
            if _LIES_ELSEWHERE.match(step.label) and step in self._project.launches.opaque:
                return True
            if step not in self._patterns:
                self._patterns[step] = self._patterns_behind(step)
            if any(_takes(pattern, path) for pattern in self._patterns[step]):
                return True
        return False

    def _patterns_behind(self, step: Related) -> list[str]:
        text = "\n".join((step.label, *map(self._commands_in, scripts_of(step, self._files))))
        return ["*"] if _CHOOSES_FILES.search(text) else _patterns_in(text)

    def _commands_in(self, script: str) -> str:
        lines = _TRIGGER_PATHS.sub("", self._files.text(script)).split("\n")
        if script.endswith(_MANIFESTS):
            return "\n".join(filter(_RUNS_TESTS.search, lines))
        return "\n".join(x for x in lines if _RUNS_TESTS.search(x) or not _OTHER_WORK.match(x))


def has_odd_name(path: str) -> bool:
    """By the runners' defaults, whatever patterns the project spells."""
    name = path.rpartition("/")[2]
    return name.endswith(".py") and not name.startswith("test") and not name.endswith("_test.py")


def known_arguments(call: RunnerCall, adds_files: Callable[[str], object]) -> tuple[str, ...]:
    """Without the computed ones, but for the value of an option that may add files."""
    words = zip(("", *call.arguments), call.arguments, strict=False)
    return tuple(word for before, word in words if word != UNKNOWN or adds_files(before))


def scripts_of(step: Related, files: Files) -> Iterator[str]:
    """The file that holds the step, and those that the step names."""
    if not step.path.endswith("package.json"):
        yield step.path
    for word in step.label.split():
        places = (posixpath.normpath(start + word) for start in ("", folder_of(step.path)))
        yield from (place for place in places if place in files)


def _patterns_in(text: str) -> list[str]:
    found = _WILDCARD.findall(_PLACEHOLDER.sub("*", text))
    return [pattern for pattern in found if pattern.endswith(".py") or "test" in pattern]


def _takes(pattern: str, path: str) -> bool:
    """From any folder."""
    folder, name = posixpath.split(pattern)
    inner = folder.replace("**", "").strip("./")
    return fnmatchcase(posixpath.basename(path), name) and fnmatchcase(path, f"*{inner}*")
