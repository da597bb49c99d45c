"""What a JavaScript file exposes a suite to, and what it guards against."""

from __future__ import annotations

import re
from collections.abc import Iterator
from functools import cache, partial
from typing import TYPE_CHECKING, Literal

from msgspec import Struct

from spirolo.model.patterns import lazy_regex
from spirolo.rules.merge_gate.fail_closed_setup.gaps import in_code
from spirolo.rules.mocking import MODULE_ENDING, TIMER_FUNCTION, fakes_every_call, module_stem

if TYPE_CHECKING:
    from spirolo.model.declarations import Declaration
    from spirolo.model.expressions import Expr
    from spirolo.model.source import SourceFile

_SPY = lazy_regex(rb"s(?:pyOn|tub)\(")
_UNDOES_SOME = (b"mockRestore", b"restore(", b"resetModules", b"isolateModules", b"using ")
_RESTORES = lazy_regex(rb"restoreAllMocks|(?:sinon|[sS]andbox)\.restore\b")
_RESETS = lazy_regex(rb"resetAllMocks")
_OF_THE_CLOCK = lazy_regex(f"{TIMER_FUNCTION}|now")
_ROOT_HOOK = lazy_regex(rb"^(?:after|before)Each\(", re.MULTILINE)
_UI_LIBRARIES = (b"@testing-library/", b"@vue/test-utils", b"vitest-browser-", b"enzyme")
# Each starts with a fixed word, which makes the search quick.
_RENDERS_JSX = (lazy_regex(rb"render(?!To)\w*\(\s*<[A-Z>]"), lazy_regex(rb"mount\w*\(\s*<[A-Z>]"))
_RENDERS = tuple(map(lazy_regex, (rb"render\(", rb"mount\(", rb"shallowMount\(")))
_TAKES_CONSOLE = lazy_regex(
    rb"""console(?:(?:\.error|\[[^\]]+\])?\s*=[^=]|(?: as \w+)?,\s*(?:["'`]error|\w|\{)"""
    rb"""|["'],|\.error\)?\.(?:mock|not|to))"""
)
_IMPORTS = lazy_regex(rb"""import ([^;"']*)["']([^"'\n]+)""")
_OF_A_SERVER = lazy_regex(rb"[sS]erver|[mM]sw|MSW")
_FAILS = lazy_regex(
    rb"\bthrow\b|\b(?:expect(?!\.getState|\.extend)|assert|fail)\b|exitCode|process\.exit|\breject\("
)
_GUARD_LIBRARY = lazy_regex(
    rb"fail-?on-?console|console-fail-test|jest-console|(?:throw|fail)\w*Console", re.IGNORECASE
)
_LISTENS = lazy_regex(rb"listen\(")
_SERVER_NAME = lazy_regex(r"server|msw|mock|api", re.IGNORECASE)
_STRATEGY = lazy_regex(r"onUnhandled(?:Request|Frame)\b\s*:?\s*(.*)", re.DOTALL)
_LETS_THROUGH = lazy_regex(r"""["'`](warn|bypass)["'`]""")
_REJECTS = lazy_regex(r"""^["'`]error|\bthrow\b|(?<!console)\.error\(""")
_ONLY_LOGS = lazy_regex(r"\(?[\w\s,]*\)?\s*(=>)?\s*\{\s*(console\.\w+\([^;]*?\);?\s*)?\}[\s,]*\}$")
_CATCHES_EVERY_REQUEST = lazy_regex(
    rb"""request:unhandled|disableNetConnect|(?:http|rest)\.\w+\(\s*(?:["'`]\*+["'`]|/\.[*+]/)"""
)

Strategy = Literal["passes", "rejects", "unknown"]


class Facts(Struct, frozen=True, array_like=True):
    leaked_spy: tuple[str, int] | None = None
    """What a test replaces and leaves so for a later one, and the line."""
    render: int | None = None
    """The line of the first call that renders."""
    listen: tuple[Strategy, int] | None = None
    """What a server, if it is MSW's, does with a request that it has no handler for."""
    server_module: str = ""
    """The first import that is named as a server, or as a helper that starts one."""
    restores: bool = False
    resets: bool = False
    has_root_hook: bool = False
    """Known only for a file that restores or guards."""
    guards_console: bool | None = False
    """None if it takes the console over, and has a way to fail that may be for something else."""
    guards_network: bool = False


def gather(file: SourceFile) -> Facts | None:
    restores = file.contains(b"restore") and any(in_code(_RESTORES, file))
    resets = file.contains(b"resetAllMocks") and any(in_code(_RESETS, file))
    guards_console = _guards_console(file)
    facts = Facts(
        next(_leaked_spies(file), None) if file.tests else None,
        _first_render(file) if file.tests else None,
        _weakest_listen(file) if file.contains(b".listen(") else None,
        _server_module(file) if file.tests and file.contains(b"erver", b"sw", b"SW") else "",
        restores,
        resets or (bool(file.tests) and file.contains(b"mockReset(")),
        (restores or guards_console is not False) and _ROOT_HOOK.search(file.source) is not None,
        guards_console,
        file.contains(b"msw", b"nock", b"request:unhandled")
        and _CATCHES_EVERY_REQUEST.search(file.source) is not None,
    )
    return None if facts == Facts() else facts


def _leaked_spies(file: SourceFile) -> Iterator[tuple[str, int]]:
    if not file.contains(b"spyOn(", b"sinon.stub(") or file.contains(b"estoreAllMocks"):
        return
    undoes_some = file.contains(*_UNDOES_SOME)
    tests = {file.test_at(node) for _, node in in_code(_SPY, file)}
    tests &= set(file.unskipped_tests)
    last_heir = cache(partial(_last_heir, file))
    for step, test in (*file.steps_in_tests["expression"], *file.steps_in_tests["assign"]):
        node = step.node
        if test not in tests or step.function is not test.function:
            continue
        if not _SPY.search(file.source, node.start_byte, node.end_byte):
            continue
        # In a `try` the spy may fail, and a function that is given it may restore it.
        for expr in () if step.is_inside("try") else step.expressions():
            is_given = expr.node.parent is not None and expr.node.parent.type == "arguments"
            spy = None if is_given else _replacing_spy(expr)
            if spy and undoes_some and not _is_out_of_reach(spy, file):
                continue
            if (
                spy
                and _outlives(spy.args[0], file)
                and file.test_positions[test] < last_heir(spy.args[1].string or "")
            ):
                yield f"{spy.args[0].brief}.{spy.args[1].string}", node.start_point[0] + 1


def _replacing_spy(call: Expr) -> Expr | None:
    """A spy that only watches does a later test little harm."""
    is_sinons = call.method == "stub"
    spy = call if is_sinons else call.receiver if fakes_every_call(call) else None
    owner = spy and spy.receiver
    if not spy or not owner or len(spy.args) < 2 or not spy.args[1].string:
        return None
    is_spy = (owner.name, spy.method) in (("jest", "spyOn"), ("vi", "spyOn"), ("sinon", "stub"))
    return spy if is_spy else None


def _is_out_of_reach(spy: Expr, file: SourceFile) -> bool:
    """It is on a global, no variable keeps it, and nothing else in the file names its method."""
    if spy.method != "spyOn" or spy.step.kind != "expression" or spy.args[0].chain()[-1].binding:
        return False
    method = re.escape(spy.args[1].string or "").encode()
    return file.count(re.compile(rb"\b%s\b" % method)) == 1


def replacing(member: str) -> str:
    """A pattern for code that gives a member of this name another value."""
    name = re.escape(member)
    return rf"""\.{name}\s*=[^=>]|,\s*["'`]{name}["'`]\s*[,)]"""


def _outlives(target: Expr, file: SourceFile) -> bool:
    """It is a global, or belongs to a module that is not mocked as a whole."""
    links = target.chain()
    if links[-1].shape != "name" or any(link.shape not in ("name", "member") for link in links):
        return False
    if any(file.count(re.compile(replacing(link.name).encode())) for link in links[:-1]):
        return False
    binding = links[-1].binding
    if binding is None:
        name = re.escape(links[-1].name).encode()
        return not file.count(re.compile(rb"\b%s\s*=[^=]|stubGlobal\(\s*.%s\b" % (name, name)))
    module = (links[-1].origin or "").rpartition("|")[0]
    if module in ("", "@") or "(" in (links[-1].origin or "") or binding.writes > 1:
        return False
    stem = (re.escape(module_stem(module)) + MODULE_ENDING).encode()
    return not file.count(re.compile(rb"""[mM]ock\w*\([^,)]*["'`:]%s["'`]""" % stem))


def _last_heir(file: SourceFile, name: str) -> int:
    """The position of the last test that does not set the method. -1 if other code sets it."""
    if _OF_THE_CLOCK.fullmatch(name) and file.contains(b"useFakeTimers"):
        return -1  # A spy on a fake clock goes with that clock.
    method = re.escape(name).encode()
    if file.count(re.compile(rb"\.%s(?: as \w+\))?\s*=[^=>]" % method)):
        return -1
    setting: set[Declaration | None] = set()
    for match in re.finditer(rb"""["'`]%s["'`]\s*[,):]""" % method, file.source):
        node = file.root.descendant_for_byte_range(*match.span())
        setting.add(node and file.test_at(node))
    heirs = (test for test in reversed(file.unskipped_tests) if test not in setting)
    return -1 if None in setting else next(map(file.test_positions.__getitem__, heirs), -1)


def _first_render(file: SourceFile) -> int | None:
    if not file.contains(b"render", b"ount("):
        return None
    for each in (*_RENDERS_JSX, *(_RENDERS if file.contains(*_UI_LIBRARIES) else ())):
        for match, node in in_code(each, file):
            if node.type == "identifier" and node.start_byte == match.start():
                return node.start_point[0] + 1
    return None


def _guards_console(file: SourceFile) -> bool | None:
    """It takes `console.error` over and has a way to fail, or uses a library that does."""
    if not file.contains(b"onsole"):
        return False
    if file.tests:
        return file.contains(b"fail-on-console") or _TAKES_CONSOLE.search(file.source) is not None
    code = file.code(0, len(file.source))
    if _GUARD_LIBRARY.search(code):
        return True
    if not (_TAKES_CONSOLE.search(code) and _FAILS.search(code)):
        return False
    # A function that only some tests call is no guard for the rest.
    statements = [
        file.code(node.start_byte, node.end_byte)
        for node in file.root.children
        if node.type == "expression_statement"
    ]
    failing = [statement for statement in statements if _FAILS.search(statement)]
    return any(_TAKES_CONSOLE.search(s) or s.startswith(b"afterEach") for s in failing) or None


def _server_module(file: SourceFile) -> str:
    imports = _IMPORTS.finditer(file.source, 0, file.tests[0].node.start_byte)
    return next((found[2].decode() for found in imports if _OF_A_SERVER.search(found[0])), "")


def _weakest_listen(file: SourceFile) -> tuple[Strategy, int] | None:
    found: dict[Strategy, int] = {}
    for match, name in in_code(_LISTENS, file):
        callee = name.parent
        given = callee and callee.parent and callee.parent.child_by_field_name("arguments")
        if not callee or not given or not _SERVER_NAME.search(file.text(callee)):
            continue
        options = file.code(given.start_byte + 1, given.end_byte - 1).decode().strip(" \n,")
        if strategy := _strategy(options, file.contains(b"msw")):
            found.setdefault(strategy, file.line_of(match.start()))
    order: tuple[Strategy, ...] = ("passes", "unknown", "rejects")
    return next(((strategy, found[strategy]) for strategy in order if strategy in found), None)


def _strategy(options: str, names_msw: bool) -> Strategy | None:
    """None for the arguments of another kind of server."""
    stated = _STRATEGY.search(options)
    if stated is None:
        if options in ("", "{}"):
            return "passes"
        return "unknown" if names_msw and re.match(r"\{\s*\.\.\.|\w*[oO]pt\w*$", options) else None
    if _LETS_THROUGH.match(stated[1]) or _ONLY_LOGS.match(stated[1]):
        return "passes"
    return "rejects" if _REJECTS.search(stated[1]) else "unknown"
