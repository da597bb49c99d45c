"""What pytest's options, from a configuration and a command together, make fail."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping, Sequence

from msgspec import Struct

from spirolo.project.pytest_config import PytestConfig, option_words
from spirolo.rules.merge_gate.fail_closed_setup.gaps import Guard


class _Warning(Struct, frozen=True):
    categories: tuple[str, ...]
    """Its class and the bases of that."""
    message: str


_OF_PYTEST = ("PytestWarning", "UserWarning")
_UNKNOWN_MARK = _Warning(("PytestUnknownMarkWarning", *_OF_PYTEST), "Unknown pytest.mark.name - is")
_NEVER_AWAITED = _Warning(("RuntimeWarning",), "coroutine 'name' was never awaited")
# As an error, that warning is raised in a finalizer, which pytest reports with a second warning.
_UNRAISABLE = _Warning(
    ("PytestUnraisableExceptionWarning", *_OF_PYTEST),
    "Exception ignored in: <coroutine object name at 0x0>",
)


class Options:
    def __init__(
        self, config: PytestConfig, arguments: Sequence[str], environment: Mapping[str, str]
    ) -> None:
        added = option_words(environment.get("PYTEST_ADDOPTS", ""))
        self._words = [*config.addopts, *added, *arguments]
        overrides = (word.partition("=") for word in self._values("-o", "--override-ini"))
        self._settings = {**config.options, **{key: value for key, _, value in overrides}}
        stated = self._settings.get("filterwarnings") or ()
        self._filters = [
            *environment.get("PYTHONWARNINGS", "").split(","),
            *(stated.split("\n") if isinstance(stated, str) else _texts(stated)),
            *self._values("-W", "--pythonwarnings"),
        ]
        self.plugins = list(self._values("-p", "-p"))

    def rejects_unknown_marks(self) -> Guard:
        stated = self._settings.get("strict_markers", self._settings.get("strict"))
        if str(stated).lower() in ("true", "1", "yes", "on", "y", "t"):
            return True
        is_asked = "--strict-markers" in self._words or "--strict" in self._words
        return is_asked or self._raises(_UNKNOWN_MARK)

    def rejects_unawaited_coroutines(self) -> Guard:
        if "no:unraisableexception" in self.plugins:
            return False
        first, second = self._raises(_NEVER_AWAITED), self._raises(_UNRAISABLE)
        return second if first is True else second and first

    def raises_only_in_finalizer(self) -> bool:
        return self._raises(_NEVER_AWAITED) is True

    def _raises(self, warning: _Warning) -> Guard:
        """The last filter that matches decides."""
        for entry in reversed(self._filters):
            action, message, category, module, *_ = map(str.strip, (*entry.split(":"), "", "", ""))
            name = category.rpartition(".")[2]
            if not action or name not in ("", "Warning", *warning.categories):
                continue
            if not _starts(message, warning.message):
                continue
            is_error = "error".startswith(action)
            if not module:
                return is_error
            if is_error:
                return f"the filter `{entry.strip()}` covers only some modules"
        return False

    def _values(self, short: str, long: str) -> Iterator[str]:
        for word, following in zip(self._words, [*self._words[1:], ""], strict=False):
            if word in (short, long):
                yield following
            elif word.startswith(f"{long}="):
                yield word.partition("=")[2]
            elif word.startswith(short):
                yield word.removeprefix(short)


def _texts(value: object) -> list[str]:
    return list(map(str, value)) if isinstance(value, list) else []


def _starts(pattern: str, message: str) -> bool:
    try:
        return re.match(pattern, message, re.IGNORECASE) is not None
    except (re.error, Warning):
        return False
