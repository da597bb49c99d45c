"""Splits pytest's command line into options and the places to collect."""

from __future__ import annotations

from collections.abc import Iterable

from msgspec import Struct

# Those of pytest and of common plugins. `--cov` takes the next word if that is no option.
_WITH_VALUE = frozenset(
    """-c -k -m -n -o -p -r -W --assert --basetemp --browser --cache-show --capture --color
    --confcutdir --config-file --cov --cov-config --cov-context --cov-fail-under --cov-report --dc
    --debug --deselect --dist --doctest-glob --ds --durations --durations-min --group --html
    --ignore --ignore-glob --import-mode --junit-prefix --junit-xml --junitxml --log-cli-level
    --log-file --log-level --maxfail --maxprocesses --numprocesses --override-ini
    --pythonwarnings --reruns --reruns-delay --rootdir --show-capture --splits --tb --timeout
    --verbosity""".split()  # noqa: SIM905
)
_WITHOUT_VALUE = frozenset(
    """--benchmark-disable --benchmark-enable --benchmark-only --benchmark-skip --cache-clear --co
    --codspeed --collect-only --continue-on-collection-errors --cov-append --cov-branch
    --create-db --disable-pytest-warnings --disable-warnings --doctest-modules --exitfirst
    --failed-first --ff --forked --full-trace --last-failed --lf --no-cov --no-cov-on-fail
    --no-header --no-migrations --no-summary --noconftest --nomigrations --pdb --pyargs --quiet
    --reuse-db --runxfail --showlocals --strict --strict-config --strict-markers
    --verbose""".split()  # noqa: SIM905
)


class Argument(Struct, frozen=True):
    option: str
    """Empty for a place to collect."""
    value: str = ""
    may_be_place: bool = False
    """The word follows an option of some plugin, which may or may not take it."""


def parse(words: Iterable[str]) -> list[Argument]:
    found: list[Argument] = []
    waiting = ""
    for word in words:
        if not word.startswith("-"):
            if waiting:
                found[-1] = Argument(waiting, word, waiting not in _WITH_VALUE)
            else:
                found.append(Argument("", word))
            waiting = ""
        elif word.startswith("--"):
            option, equals, value = word.partition("=")
            found.append(Argument(option, value))
            waiting = "" if equals or option in _WITHOUT_VALUE or word == "--" else option
        else:
            waiting = ""
            for at, letter in enumerate(word[1:], 2):
                if f"-{letter}" in _WITH_VALUE:
                    found.append(Argument(f"-{letter}", word[at:].removeprefix("=")))
                    waiting = "" if word[at:] else f"-{letter}"
                    break
                found.append(Argument(f"-{letter}"))
    return found
