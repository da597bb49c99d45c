"""Globs and regular expressions, as the JavaScript runners read them.

Python's glob libraries lack picomatch's plain groups, as in `*.(spec|test).js`.
"""

from __future__ import annotations

import posixpath
import re
import warnings
from functools import lru_cache

from spirolo.languages.javascript.config_values import ROOT
from spirolo.model.patterns import lazy_regex
from spirolo.project import backtracking

_MAGIC = lazy_regex(r"[*?\[{(]")
_GROUP_ENDS = {"@": "", "?": "?", "*": "*", "+": "+"}
_MAX_ALTERNATIVES = 512
_BRACES = lazy_regex(r"\{([^{}]*,[^{}]*)\}")
_RANGE = lazy_regex(r"\{\w+\.\.\w+")
_CLASS = lazy_regex(r"\[([!^]?)(\]?[^\]/]+)\]")


def absolute(path: str, start: str = ROOT) -> str:
    return posixpath.normpath(posixpath.join(start, path))


def relative(path: str) -> str:
    """A path outside the project stays absolute."""
    return "" if path == ROOT else path.removeprefix(f"{ROOT}/")


def folder_at(path: str) -> str:
    """The project's name for an absolute folder, with its closing slash."""
    return "" if path == ROOT else f"{relative(path)}/"


def is_within(path: str, folder: str) -> bool:
    return path == folder or path.startswith(f"{folder.rstrip('/')}/")


def is_glob(text: str) -> bool:
    return _MAGIC.search(text) is not None


def is_negated(glob: str) -> bool:
    return glob.startswith("!") and not glob.startswith("!(")


def escaped(path: str) -> str:
    return re.sub(r"[*?\[\]{}()!|]", r"\\\g<0>", path)


def finds(source: str, text: str, flags: str = "") -> bool | None:
    """None if the expression cannot be read, or runs away."""
    pattern = regex(source, "i" in flags)
    return pattern and backtracking.fits(pattern.search, text)


@lru_cache(maxsize=65_536)  # The calls that share a configuration ask the same.
def matches(
    glob: str, path: str, *, dot: bool = True, groups: bool = True, any_case: bool = False
) -> bool | None:
    """Without `groups`, plain parentheses are text, as in minimatch. None if it cannot be read."""
    pattern = _glob(glob, dot, groups, any_case)
    return pattern and backtracking.fits(pattern.fullmatch, path)


def names_project(pattern: str, name: str) -> bool | None:
    """As `--project` does: in any case, and with `*` for any text."""
    return finds(r"\A{}\Z".format(re.escape(pattern).replace(r"\*", ".*")), name, "i")


@lru_cache(maxsize=4096)
def regex(source: str, any_case: bool) -> re.Pattern[str] | None:
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        try:
            return re.compile(re.sub(r"\(\?<(?=\w)", "(?P<", source), re.I if any_case else 0)
        except (re.error, RecursionError, OverflowError):
            return None


@lru_cache(maxsize=4096)
def _glob(glob: str, dot: bool, groups: bool, any_case: bool) -> re.Pattern[str] | None:
    if _RANGE.search(glob) or "[[:" in glob:
        return None
    try:
        sources = [_translated(each, dot, groups) for each in _alternatives(glob)]
    except (ValueError, RecursionError):
        return None
    return regex("|".join(sources), any_case)


def _alternatives(glob: str) -> list[str]:
    pending = [glob]
    done: list[str] = []
    while pending:
        if len(pending) + len(done) > _MAX_ALTERNATIVES:
            raise ValueError(glob)
        each = pending.pop()
        if found := _BRACES.search(each):
            before, after = each[: found.start()], each[found.end() :]
            pending += [before + part + after for part in found[1].split(",")]
        else:
            done.append(each)
    return done


def _translated(glob: str, dot: bool, groups: bool) -> str:
    visible = "" if dot else r"(?!\.)"
    source, at = "", 0
    while at < len(glob):
        rest, starts_name = glob[at:], at == 0 or glob[at - 1] == "/"
        if starts_name and rest.startswith("**/"):
            part, length = f"(?:{visible}[^/]*/)*", 3
        elif rest == "/**":
            # picomatch lets it match the folder itself, unless that ends in a star.
            repeats = "*" if groups and glob[at - 1 : at] != "*" else "+"
            part, length = f"(?:/{visible}[^/]*){repeats}", 3
        elif starts_name and rest == "**":
            part, length = f"{visible}[^/]*(?:/{visible}[^/]*)*", 2
        else:
            part, length = _token(rest, groups)
            if starts_name and rest[0] in "*?[!":
                part = visible + part
        source, at = source + part, at + length
    return source


def _token(rest: str, groups: bool) -> tuple[str, int]:
    """The expression for the start of a glob, and how many characters that takes."""
    first = rest[0]
    is_extended = first in "@?*+!" and rest[1:2] == "("
    if is_extended or (groups and first == "("):
        options, end = _group(rest, is_extended + 1)
        group = "(?:{})".format("|".join(_translated(each, True, groups) for each in options))
        if first == "!":
            return f"(?!{group}{_translated(rest[end:], True, groups)}$)[^/]*?", end
        # After a plain group, picomatch takes these as a regular expression does.
        if first == "(" and rest[end : end + 1] in ("?", "+") and rest[end + 1 : end + 2] != "(":
            return group + rest[end], end + 1
        return group + _GROUP_ENDS.get(first, ""), end
    if first == "*":
        stars = len(rest) - len(rest.lstrip("*"))
        return "[^/]*", stars - (stars > 1 and rest[stars : stars + 1] == "(")
    if found := _CLASS.match(rest):
        members = found[2].replace("[", r"\[")
        chosen = f"[^/{members}]" if found[1] else f"[{members}]"
        # picomatch also takes `[id]` as a name.
        return (f"(?:{chosen}|{re.escape(found[0])})" if groups else chosen), found.end()
    if first == "\\" and rest[1:]:
        return re.escape(rest[1]), 2
    return "[^/]" if first == "?" else re.escape(first), 1


def _group(text: str, start: int) -> tuple[list[str], int]:
    options, depth = [""], 0
    for at, character in enumerate(text[start:], start):
        if depth == 0 and character == ")":
            return options, at + 1
        depth += {"(": 1, ")": -1}.get(character, 0)
        if depth == 0 and character == "|":
            options.append("")
        else:
            options[-1] += character
    raise ValueError(text)
