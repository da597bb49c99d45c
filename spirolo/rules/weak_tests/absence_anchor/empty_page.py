"""Runs a test, its hooks and its helpers in thought against a page where nothing renders."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator

from spirolo.model.declarations import Declaration
from spirolo.model.expressions import Expr
from spirolo.model.patterns import lazy_regex
from spirolo.model.statements import Function, Step
from spirolo.rules import flow
from spirolo.rules.weak_tests.absence_anchor import absences

_RENDERS = lazy_regex(r"(shallow)?(render|mount)(?!Hook|To(String|Static))\w*|\w+Render\w*", re.I)
_NEEDS_AN_ELEMENT = lazy_regex(
    r"(get|find|query)(All)?By[A-Z]\w+|querySelector(All)?|getElements?By\w+|within"
    r"|waitForElement\w*|waitForSelector|(find|get)(All)?Components?|findAll"
    r"|click|dblclick|fill|hover|trigger|setValue|check|selectOption|press"
)
_EVENTS = frozenset({"fireEvent", "userEvent", "user"})
_HARMLESS = lazy_regex(
    r"act|waitFor|rerender|unmount|cleanup|debug|log|setProps|set(Timeout|Immediate)|resolve|r"
    r"|\$?nextTick|flush\w*|tick|sleep|delay|wait|(advance|run)\w*Timers?\w*|use(Real|Fake)Timers"
    r"|(clear|reset|restore)AllMocks|fn|mock[A-Z]\w+|goto|reload|waitFor(Timeout|LoadState)"
)
_HARMLESS_ON_A_PAGE = lazy_regex(r"route|setViewportSize|addInitScript|emulateMedia|context")
_HOOKS_BEFORE = frozenset({"before", "beforeAll", "beforeEach"})
_HOOKS_AFTER = frozenset({"after", "afterAll", "afterEach"})
_NOT_HELPERS = lazy_regex(r"\||(@testing-library/[\w/-]+|vitest|@jest/globals|react|vue)\|")
_PLAIN_FIXTURES = frozenset({"page", "context", "baseURL", "browserName", "isMobile"})
_MARKUP = lazy_regex(r"""["'`]\s*<[a-z]\w*[\s/>]""")
_TAG = lazy_regex(rb"<([A-Z][\w.]*)")


class Run:
    """What happens on the empty page, as far as one file tells."""

    def __init__(self, absent: Iterable[Expr] = ()) -> None:
        self.is_anchored = False
        self.renders = False
        self.unknown: str | None = None  # The first call whose outcome cannot be told.
        self.helpers: list[str] = []  # The origins of the imported functions that it calls.
        self.components: list[Expr] = []
        self._absent = {query.node for query in absent}
        self._entered: set[Function] = set()
        self._unfolded: set[Function] = set()  # The components that this file defines.

    def test(self, test: Declaration, body: Function) -> None:
        suites = [suite.function for suite in test.lineage() if not suite.is_test]
        for hook in _hooks(reversed(suites), _HOOKS_BEFORE):
            self.function(hook)
        self.function(body)
        if "page" in (names := body.body.bindings or {}):
            fixtures = (name for name, binding in names.items() if binding.kind == "parameter")
            self._doubt(next((name for name in fixtures if name not in _PLAIN_FIXTURES), None))
            self._doubt(None if test.declarer.startswith("@playwright/") else "page")
        for hook in _hooks(suites, _HOOKS_AFTER):
            self.is_anchored |= any(check.is_real for check in hook.all_checks())

    def function(self, function: Function) -> None:
        if function in self._entered:
            return
        self._entered.add(function)
        for step in function.steps:
            if self.is_anchored:
                return
            self._step(step)

    def _doubt(self, code: str | None) -> None:
        self.unknown = self.unknown or code

    def _step(self, step: Step) -> None:
        own = set()
        for check in step.checks:
            if absences.needs_judging(check):
                query = absences.query_of(check)
                self.is_anchored |= query is None or query.node not in self._absent
                own |= {link.node for link in check.expr.chain()} if check.expr else set()
        self.is_anchored |= step.kind == "raise" and self.renders
        had_rendered = self.renders
        for value in step.values:
            for expr in value.walk():
                if expr.shape == "call" and expr.node not in own and expr.node not in self._absent:
                    self._call(expr, had_rendered and not step.checks)
                elif expr.shape == "index" and had_rendered and not step.checks:
                    self._doubt(expr.base.brief)
                elif expr.shape == "new" and _is_given_the_page(expr):
                    self._doubt(expr.brief)

    def _call(self, call: Expr, has_rendered: bool) -> None:
        name = flow.imported_name(call)
        if helper := call.base.function:
            self._note_components(call)
            self.function(helper)
        elif _needs_an_element(call):
            self.is_anchored = True
            return
        elif _RENDERS.fullmatch(name) or name in ("goto", "rerender"):
            self.renders = True
            self._note_components(call)
            self._note_helper(call)
            # Where the page is fixed markup, the query is what is tested.
            self.is_anchored |= len(call.args) == 1 and bool(_MARKUP.match(call.args[0].text))
        elif _is_on_the_page(call) and not _is_harmless_on_a_page(name):
            self._doubt(call.base.brief)
        else:
            self._note_helper(call)
            is_harmless = _HARMLESS.fullmatch(name) or _is_lazy(call)
            if (has_rendered and not is_harmless) or _is_given_the_page(call):
                self._doubt(call.base.brief)
        if name in ("act", "waitFor", "step", "then", "forEach") or helper:
            for callback in filter(None, (arg.function for arg in call.args)):
                self.function(callback)

    def _note_helper(self, call: Expr) -> None:
        origin = call.base.origin
        if origin and not _NOT_HELPERS.match(origin):
            self.helpers.append(origin)
        elif origin is None and _RENDERS.fullmatch(call.method):
            self._doubt(call.base.brief)

    def _note_components(self, call: Expr) -> None:
        for arg in call.args[:1]:
            given = arg.resolved()
            pending = [given.base if given.shape == "call" else given, *_tags(given)]
            while pending:
                named = pending.pop()
                if (local := named.function) and local not in self._unfolded:
                    self._unfolded.add(local)
                    pending += (tag for s in local.steps for v in s.values for tag in _tags(v))
                elif named.name[:1].isupper():
                    self.components.append(named)


def _hooks(suites: Iterable[Function | None], names: frozenset[str]) -> Iterator[Function]:
    calls = (call for suite in suites if suite for call in _hook_calls(suite))
    return filter(None, (arg.function for c in calls if c.method in names for arg in c.args))


@flow.once_a_function
def _hook_calls(suite: Function) -> list[Expr]:
    """Those that may declare a hook."""
    source = suite.file.source
    openings = ((s, source[s.node.start_byte : s.node.start_byte + 16]) for s in suite.steps)
    steps = (step for step, text in openings if b"before" in text or b"after" in text)
    return list(flow.statement_calls(steps))


def _tags(value: Expr) -> Iterator[Expr]:
    """The components that JSX names."""
    file = value.step.function.file
    for match in _TAG.finditer(file.source, value.node.start_byte, value.node.end_byte):
        if node := file.root.named_descendant_for_byte_range(*match.span(1)):
            yield file.expression(node, value.step)


def _needs_an_element(call: Expr) -> bool:
    if _is_lazy(call):
        return False
    if call.chain()[-1].name in _EVENTS:
        return call.method != "setup"
    is_on_a_wrapper = call.method in ("find", "get") and "wrapper" in call.base.text.lower()
    return is_on_a_wrapper or _NEEDS_AN_ELEMENT.fullmatch(call.method) is not None


def _is_lazy(call: Expr) -> bool:
    """Making a locator looks nothing up."""
    return bool(absences.LOCATOR.fullmatch(call.method)) and call.chain()[-1].name == "page"


def _is_given_the_page(call: Expr) -> bool:
    return any(arg.name == "page" for arg in call.args)


def _is_on_the_page(call: Expr) -> bool:
    return call.receiver is not None and call.chain()[-1].name == "page" and not _is_lazy(call)


def _is_harmless_on_a_page(name: str) -> bool:
    return bool(_HARMLESS_ON_A_PAGE.fullmatch(name)) or (
        name != "waitFor" and bool(_HARMLESS.fullmatch(name))
    )
