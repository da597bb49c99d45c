"""Signs that a test is about rendering nothing at all."""

from __future__ import annotations

import re

from spirolo.model.declarations import Declaration
from spirolo.model.expressions import Expr
from spirolo.model.patterns import lazy_regex
from spirolo.rules import titles

_NOTHING = (
    r"nothing|anything|null\b|undefined\b|empty (fragment|component|dom|div|render|output)"
    r"|(renders?|returns?|is|be) empty|unmount|crash|(not|n't|without) (throw|error|fail|break)"
    r"|gracefully|(not|never|doesn't|don't|won't) (be |auto\w* )?"
    r"(render|show|display|appear|mount|open)\w*"
    r"( (it|itself|at all))?( (when|if|for|on|in|by|with|without|while|until|unless|before|after"
    r"|initially|outside)\b|$)|(hides?|hidden|closed|invisible|not visible)"
    r"( itself)?( (when|if|for|on|in|by|while|until|unless|initially)\b|$)"
    r"|^(should )?((stay|keep|remain|get)s? (out of (the way|sight)|quiet|silent|away)"
    r"|(disappear|vanish|go away|goes away)(s|es)?\b)"
)
_DENIAL = lazy_regex(
    r"\b(no|not|\w+n't|cannot|never|non|without|only|unless|until|before|zero|0|off|out)\b"
    r"|\b(hid|clos|dismiss|remov|omit|skip|suppress|empty|absen|disappear|disabl|defer|delay|laz"
    r"|exclud|block|prevent|gone|invisible|clear|collaps|missing|handle|ignor|nothing|null|none"
    r"|undefined|fals|drop|wait|invalid|unknown|un\w+ed|redirect|den[yi]|initial|(does|do|is)nt)"
)
_SHOWS = lazy_regex(r"(should )?(render|show|display)s? ")
_VAGUE = lazy_regex(r"correct|proper|expected|appropriate|success|fine|^(should )?\w+ \w+$")
_THE_WHOLE = lazy_regex(
    r"\b(component|children|child|content|modal|dialog|drawer|popover|popup|tooltip|overlay)s?\b"
)
_CONDITION = lazy_regex(r" (when|if|for|while|until|unless|with|without|on|in|after|before) .*")
_SWITCHED_OFF = lazy_regex(
    rb"\b(is)?(open(ed)?|visible|show(n)?|active|enabled|mounted)\s*(=\s*\{|:)\s*false", re.I
)
_REMARK = lazy_regex(r"\b(nothing|null|not render at all|early return|returns? early)\b")
_MATCHES_ANYTHING = lazy_regex(r"""/\^?(\.|\\[wS])[+*]?\$?/\w*|["'`](\*|div)["'`]""")
_A_COMPONENT = lazy_regex(r"<?[A-Z]\w+ ?(/?>|component)?")
_PARTS_OF_ANY_NAME = frozenset({"provider", "wrapper", "component", "container", "test", "mock"})


def is_about_nothing(test: Declaration, absent: Expr) -> bool:
    file = absent.step.function.file
    if titles.says(test, _NOTHING) or _SWITCHED_OFF.search(file.source, *test.node.byte_range):
        return True
    if any(map(_REMARK.search, titles.comments_in(file, test.node))):
        return True
    return len(absent.args) == 1 and _MATCHES_ANYTHING.fullmatch(absent.args[0].text) is not None


def is_about_the_whole(test: Declaration, components: list[Expr], absent: Expr) -> bool:
    """What is absent is the component itself, and not a part of it."""
    if only_affirms(test.title):
        return False
    if _THE_WHOLE.search(_said_absent(test.title)):
        return True
    suites = (suite.title for suite in test.lineage() if _A_COMPONENT.fullmatch(suite.title))
    names = [*(component.text for component in components), *suites]
    looked_for = titles.words(absent.args[0].text).split() if absent.args else []
    return any(
        says_it_is_absent(test.title, name) or (looked_for and _name(name) == looked_for)
        for name in names
    )


def only_affirms(title: str) -> bool:
    """It is an English sentence in which nothing is said to be absent, whatever it names."""
    words = titles.words(title)
    is_english = title.isascii() or all(char.isascii() for char in title if char.isalpha())
    return is_english and words.count(" ") > 1 and _DENIAL.search(words) is None


def promises_output(title: str) -> bool:
    """What its condition denies does not count, if the main clause names what is shown."""
    main = _said_absent(title)
    names_output = title.isascii() and only_affirms(main) and not _VAGUE.search(main)
    return (only_affirms(title) or names_output) and _SHOWS.match(titles.words(title)) is not None


def says_it_is_absent(title: str, component: str) -> bool:
    noun = "".join(_name(component)[-1:]).removesuffix("s")
    return bool(noun) and f" {noun}" in f" {_said_absent(title)}"


def _said_absent(title: str) -> str:
    return _CONDITION.sub("", titles.words(title))


def _name(component: str) -> list[str]:
    """The last word says what it is: a `CookieBanner` is a banner."""
    return [word for word in titles.words(component).split() if word not in _PARTS_OF_ANY_NAME]
