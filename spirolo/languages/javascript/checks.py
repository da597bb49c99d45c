"""Recognises checks: `expect`, chai, `assert`, supertest and Testing Library."""

from __future__ import annotations

from spirolo.languages.javascript import libraries, matchers
from spirolo.languages.javascript.statements import Chain
from spirolo.languages.javascript.values import IN_PLAYWRIGHT
from spirolo.model.checks import TWO_SIDED, Check, Claim
from spirolo.model.expressions import Expr
from spirolo.model.patterns import lazy_regex
from spirolo.model.questions import AllowsVersionBelow, AnyOf, ComesFrom, Needs, Not, RunsUnder
from spirolo.model.runners import RUNNER_MODULES
from spirolo.model.source import SourceFile

_KNOWN_EXPECTS = frozenset({"", "chai", "expect", "storybook/test", *RUNNER_MODULES})
_HAS_ASSERT = _KNOWN_EXPECTS | libraries.ASSERT_MODULES
_EXPECT_STATICS: dict[str, Claim] = {
    **dict.fromkeys(("assertions", "hasAssertions"), "counts"),
    **dict.fromkeys(("fail", "unreachable"), "fail"),
}
_WAITS = frozenset({"waitFor", "waitForElementToBeRemoved"})
_WAIT_LIBRARIES = tuple(
    f"@testing-library/{name}|"
    for name in ["dom", "react", "preact", "vue", "svelte", "angular", "react-native"]
)
_HTTP_VERBS = frozenset({"get", "post", "put", "patch", "delete", "del", "head", "options"})
_CONTINUATIONS = frozenset({"then", "catch", "finally", "notify", "end"})
_JEST_MATCHER = lazy_regex(r"(to|last|nth)[A-Z]")
# Vitest awaits a dropped `.resolves` or `.rejects` itself, or fails the test for it.
_NOT_AWAITED_BY_RUNNER = (
    AnyOf((Not(RunsUnder(("vitest",))), AllowsVersionBelow("vitest", (0, 30)))),
)


def read_checks(file: SourceFile, chains: list[Chain]) -> None:
    roots = {"expect", "assert", "should", "fail", "require", *_renamed_apis(file)}
    imports = file.module.body.bindings or {}
    implicit = {
        "fail",
        "plan",
        *_WAITS,
        *(name for name, binding in imports.items() if _WAITS.intersection(binding.path)),
    }
    for chain in chains:
        if chain.root in roots or chain.has_checking_link:
            check = _assertion(chain.expr)
        elif chain.last in implicit or "By" in chain.last:
            check = _implicit(chain.expr)
        else:
            continue
        if check:
            chain.step.checks = [*chain.step.checks, check]
            chain.step.function.checks.append(check)
            file.checks.append(check)


def _renamed_apis(file: SourceFile) -> set[str]:
    """Local names for `expect`, `assert` or one of its functions."""
    return {
        name
        for function in file.functions
        if function.body.bindings
        for name, binding in function.body.bindings.items()
        if binding.origin in libraries.ASSERT_MODULES
        or binding.path[-1:] in (("expect",), ("assert",))
        or (function.kind == "module" and (value := binding.value) and _names_an_api(value))
    }


def _names_an_api(value: Expr) -> bool:
    if value.shape not in ("name", "member", "call"):
        return False
    module, names = libraries.split(value.origin)
    return module in libraries.ASSERT_MODULES or "expect" in names or "assert" in names


def _assertion(expr: Expr) -> Check | None:
    links = expr.chain()[::-1]
    for index, link in enumerate(links):
        if link.shape == "member" and link.name == "should":
            is_cypress = index + 1 < len(links) and links[index + 1].shape == "call"
            return None if is_cypress else _matched(expr, link.base, links[index + 1 :])
        if link.shape != "call" or link.method == "require":
            continue
        callee = links[index - 1]
        module, names = _api_of(callee)
        follows_request = index > 1 and any(link.method in _HTTP_VERBS for link in links[:index])
        if "expect" in names[-2:] and not follows_request:
            return _expectation(expr, link, links[index + 1 :], module, names[-1])
        if callee.name == "expect" and follows_request:
            return _supertest(expr, links)
        if "assert" in names[1:] and module and module not in _HAS_ASSERT:
            return Check(expr.step, expr, "assert", names[-1], "other")  # Such as `fc.assert`.
        if module in libraries.ASSERT_MODULES or "assert" in names or names[:1] == ["should"]:
            return _assert_call(expr, link, [n for n in names if n not in ("assert", "strict")])
        if module == "" and names == ["fail"]:
            return Check(expr.step, expr, "assert", "fail", "fail")
    return None


def _api_of(callee: Expr) -> tuple[str | None, list[str]]:
    """The callee's module and names. With no origin, its names as they are written."""
    module, names = libraries.split(callee.origin)
    *members, root = callee.chain()
    if members and any(link.shape != "member" for link in members):
        is_a_library = module == "chai" or module in libraries.ASSERT_MODULES
        return (module, [n.removesuffix("()") for n in names]) if is_a_library else (None, [])
    binding = root.binding
    if binding and binding.function:
        return None, []
    written = [link.name for link in (root, *reversed(members))]
    if written == ["assert"] and binding and binding.kind == "value" and module not in _HAS_ASSERT:
        return None, []
    if module and module not in _HAS_ASSERT and written[1:2] == ["assert"]:
        return module, written
    if module is None and binding and binding.kind == "parameter" and binding.path[1:]:
        return None, [*binding.path[1:], *written[1:]]
    if module is None or (written[0] in ("expect", "assert") and written[0] not in names):
        return module, written
    return module, names


def _expectation(
    expr: Expr, call: Expr, tail: list[Expr], module: str | None, entry: str
) -> Check | None:
    if claim := _EXPECT_STATICS.get(entry):
        return Check(expr.step, expr, "expect", entry, claim)
    if entry not in ("expect", "soft", "poll", "element"):
        return None
    args = call.args
    if not args or _is_another_expect(call, tail, module):
        return Check(expr.step, expr, "expect", entry, "other")
    check = _matched(expr, args[0], tail, may_be_chai=not _is_in_jests_style(tail))
    check.message = args[1] if len(args) > 1 else None
    if entry in ("poll", "element"):
        check.claim, check.subject, check.expected = "other", None, None
    is_waiting = entry == "poll" or check.name in matchers.PLAYWRIGHT_WAITS
    if is_waiting and check.promise is None and (needs := _in_playwright(module)) is not None:
        check.style, check.promise = "web", needs
    return check


def _is_in_jests_style(tail: list[Expr]) -> bool:
    for link in tail[:3]:
        if _JEST_MATCHER.match(link.name):
            return True
    return not tail


def _is_another_expect(call: Expr, tail: list[Expr], module: str | None) -> bool:
    """Other libraries name a function `expect` too, and need no matcher after it."""
    if module is not None and module not in _KNOWN_EXPECTS and "expect" in module:
        return True
    if tail or (module and module in _KNOWN_EXPECTS):
        return False
    # `unexpected` takes its matcher as words; a request or a mock has `expect` as a method.
    words = call.args[1].string if len(call.args) > 1 else None
    receiver = call.receiver
    is_made_at_run_time = "()." in (call.base.origin or "")
    return (
        " " in (words or "")
        or is_made_at_run_time
        or (receiver is not None and receiver.name not in ("chai", "expect"))
    )


def _in_playwright(module: str | None) -> Needs | None:
    if module in _KNOWN_EXPECTS:
        return () if RUNNER_MODULES.get(module or "") == "playwright" else None
    return IN_PLAYWRIGHT


def _matched(expr: Expr, subject: Expr, tail: list[Expr], may_be_chai: bool = True) -> Check:
    """The check made of what follows `expect(subject)` or `subject.should`."""
    words: list[str] = []
    call = None
    is_continued = is_computed = False
    for link in tail:
        if is_continued := link.name in _CONTINUATIONS:
            break
        if link.shape == "member":
            words.append(link.name)
        is_computed = is_computed or link.shape == "index"
        call = link if link.shape == "call" else None
    name = words[-1] if words else ""
    is_chai = may_be_chai and words[:1] not in (["resolves"], ["rejects"])
    check = Check(expr.step, expr, "chai" if is_chai else "expect", name, "other", subject)
    if is_computed:
        return check
    if call is None:
        if set(words) <= matchers.CHAI_WORDS | {"resolves", "rejects"}:
            check.flaw = "no-matcher"
        elif _JEST_MATCHER.match(name) or name in matchers.CHAI_METHODS:
            check.flaw = "uncalled"
    if "resolves" in words or "rejects" in words or not matchers.CHAI_PROMISES.isdisjoint(words):
        check.claim = "raises" if any(word.startswith("reject") for word in words) else "other"
        if not is_continued:
            check.promise = () if is_chai else _NOT_AWAITED_BY_RUNNER
    elif not check.flaw and matchers.CHAI_WORDS.issuperset(words[:-1]):
        _read_claim(check, words, call)
    return check


def _read_claim(check: Check, words: list[str], call: Expr | None) -> None:
    table = matchers.CHAI if check.style == "chai" else matchers.JEST
    claim = (matchers.NEGATED if "not" in words else table).get(check.name, "other")
    args = call.args if call and claim in TWO_SIDED else []
    if claim not in TWO_SIDED:
        check.claim = claim
    elif args and claim in ("is not", "!=") and args[0].shape in ("null", "undefined"):
        check.claim = "not-null" if args[0].shape == "null" else "defined"
    elif args:
        check.claim = "==" if claim == "is" and "deep" in words else claim
        check.expected = args[0]
    if check.name in ("true", "false") and "not" not in words and check.subject:
        is_plain = check.subject.shape in ("true", "false", "compare", "or")
        check.claim = ("truthy" if check.name == "true" else "falsy") if is_plain else "other"


def _assert_call(expr: Expr, call: Expr, names: list[str]) -> Check:
    name = names[-1] if names else ""
    claim = matchers.ASSERT.get(name, "other") if "eventually" not in names else "other"
    args = call.args
    check = Check(expr.step, expr, "assert", name, claim, args[0] if args else None)
    if claim in TWO_SIDED:
        check.expected = args[1] if len(args) > 1 else None
    elif claim in ("truthy", "falsy") and len(args) > 1:
        check.message = args[1]
    if call.node == expr.node and (name in matchers.ASYNC_ASSERT or "eventually" in names):
        check.promise = ()
    return check


def _supertest(expr: Expr, links: list[Expr]) -> Check:
    check = Check(expr.step, expr, "supertest", "expect", "other")
    is_sent = any(link.name in _CONTINUATIONS for link in links)
    # A function after the status, or one named like a callback, sends the request too.
    for link in links:
        if link.method == "expect" and link.args:
            last = link.args[-1]
            is_callback = last.shape == "function" and len(link.args) > 1
            is_sent = is_sent or is_callback or last.shape in ("name", "call", "spread")
    check.promise = None if is_sent else ()
    return check


def _implicit(call: Expr) -> Check | None:
    """A check that is not spelled as one: a wait, a query that throws, a call to fail."""
    if call.shape != "call":
        return None
    step, name = call.step, call.method
    if name in ("fail", "plan"):
        binding = call.receiver.binding if call.receiver else None
        if binding is None or binding.kind != "parameter":
            return None
        return Check(step, call, "assert", name, "fail" if name == "fail" else "counts")
    if "By" not in name:
        return _wait(call)
    # A query is a check where nothing takes its result.
    if step.kind not in ("expression", "return") or not step.value:
        return None
    variant = libraries.query_variant(call) if step.value.unawaited().node == call.node else None
    if not variant or variant.startswith("query"):
        return None
    check = Check(step, call, "query", name, "other")
    check.promise = () if variant.startswith("find") else None
    return check


def _wait(call: Expr) -> Check | None:
    origin = call.base.origin
    module, names = libraries.split(origin)
    if origin is None or not names or not call.args or "()" in ".".join(names):
        return None
    check = Check(call.step, call, "wait", names[-1], "other", call.args[0])
    if names[0] in ("vi", "vitest") or origin.startswith(_WAIT_LIBRARIES):
        check.promise = ()
    elif module:
        check.promise = (ComesFrom(origin, _WAIT_LIBRARIES),)
    return check
