"""Patches and fake clocks that a test installs and never takes away."""

from __future__ import annotations

import re
from collections.abc import Iterator

from msgspec.structs import replace

from spirolo.model.expressions import Expr
from spirolo.model.patterns import lazy_regex
from spirolo.model.source import SourceFile, once_a_file
from spirolo.model.statements import Step
from spirolo.rules.flaky.flake_candidate.facts import Suspicion, Terms
from spirolo.rules.flaky.flake_candidate.leaks import is_change, is_used_afterwards
from spirolo.rules.flaky.flake_candidate.tracing import (
    api,
    assignment,
    called,
    is_unconditional,
    steps_with,
)
from spirolo.rules.flow import statement_call
from spirolo.rules.mocking import (
    TIMER_FUNCTION,
    Mock,
    fakes_every_call,
    mock_made_by,
    mocks_in,
    module_stem,
    unconfigured,
)

_SET_UPS = frozenset({"setUp", "asyncSetUp", "setUpClass", "setup_method", "setup_class"})
_FREEZERS = frozenset({"freezegun.freeze_time", "time_machine.travel"})
_FAKE_CLOCKS = lazy_regex(
    r"(?:^|\.)(?:(?:jest|vi|sinon)\.useFakeTimers|vi\.setSystemTime)$"
    r"|^test\.mock\.timers\.enable$|^mockdate\.set$|^@sinonjs/fake-timers\.install$"
)
_REAL_CLOCK = r"use(?:Real|Fake)Timers|\.(?:restore|uninstall|reset)\b"
_RESTORES_ALL = r"(?:restore|reset)AllMocks|resetModules|isolateModules"
_RESETTING = ("restoreMocks", "resetMocks", "mockReset", "resetModules")
_SETS_A_MEMBER = lazy_regex(rb"(?:[\w$]+|\([\w$. ]+\))\.[\w$.]+\s*=")
_OF_THE_CLOCK = lazy_regex(rf"\b(?:{TIMER_FUNCTION}|(?:Date|performance)\.now)$")
_PER_REQUEST = lazy_regex(r"(?:flask|quart)\.(?:g|request|session|current_app)\b")
_OUTPUT = lazy_regex(r"\b(?:console|log|logging)\b|process\.std(?:out|err)|[lL]ogger\b")


def suspicions(file: SourceFile) -> Iterator[Suspicion]:
    if file.language == "python":
        found = [_started(step) for step in steps_with(file, b".start()")]
    else:
        words = (b"FakeTimers", b"setSystemTime", b"timers.enable", b"Date.set(", b"stubGlobal(")
        found = [_installed(step) for step in steps_with(file, *words) if is_change(step)]
    for mock in mocks_in(file):
        if mock.kind == "bare":
            found.append(_assigned(mock))
        elif mock.kind != "module" and file.language != "python":
            found.append(_spied(mock))
    return filter(None, found)


def _acting_call(step: Step) -> Expr | None:
    sides = assignment(step)
    return sides[1] if sides else statement_call(step) if step.kind == "expression" else None


def _started(step: Step) -> Suspicion | None:
    function = step.function
    is_set_up = function.name in _SET_UPS and is_unconditional(step)
    call = _acting_call(step) if is_set_up or is_change(step) else None
    patcher = call.receiver if call and call.method == "start" else None
    if call is None or patcher is None:
        return None
    own, relief = [call], "stopall"
    if patcher.shape != "call":
        made = (s for earlier in reversed(step.earlier) if (s := assignment(earlier)))
        sides = next((s for s in made if s[0].text == patcher.text), None)
        if sides is None:
            return None
        # Whatever else is done with the patcher may stop it.
        name = re.escape(patcher.text.rpartition(".")[2])
        relief += rf"|\b{name}\b(?!\s*=[^=]|\.start\()"
        patcher = sides[1]
        own.append(patcher)
    help = "Use it in a `with` block, or register its `stop` as a clean-up."
    message = f"`{patcher.brief}` is started and never stopped"
    if called(patcher) in _FREEZERS:
        return Suspicion("leaked-clock", call, message, help, Terms(relief), own=tuple(own))
    mock = mock_made_by(patcher)
    if mock is None or not mock.needs_starting:
        return None
    if owner := mock.owner:
        if not _is_shared(owner):
            return None
    elif not mock.target:
        return None
    if mock.member:
        relief += rf"""|(?<!self)["'.]{re.escape(mock.member)}(?:["']|\s*=[^=])"""
    return Suspicion("leaked-patch", call, message, help, Terms(relief), own=tuple(own))


def _installed(step: Step) -> Suspicion | None:
    call = _acting_call(step)
    if call is None or not is_used_afterwards(step):
        return None
    for link in call.chain():
        name = called(link)
        if _FAKE_CLOCKS.search(name):
            return Suspicion(
                "leaked-clock",
                link,
                f"`{link.brief}` installs a fake clock and nothing brings the real one back",
                "Restore the real clock in `afterEach`.",
                Terms(_REAL_CLOCK, ("fakeTimers.enableGlobally", "timers")),
                own=(call,),
                state=rf"{_REAL_CLOCK}|{link.method}|advanceTimers|run\w+Timers",
            )
        if name.endswith("vi.stubGlobal") and link.args and (key := link.args[0].string):
            terms = Terms(f"unstubAllGlobals|{_replacing(key)}", ("unstubGlobals",))
            return _left(link, key, terms, "Call `vi.unstubAllGlobals()` in `afterEach`.")
    return None


def _assigned(mock: Mock) -> Suspicion | None:
    """`module.name = Mock()`"""
    step = mock.call.step
    if not _SETS_A_MEMBER.match(step.function.file.source, step.node.start_byte):
        return None
    target, value = assignment(step) or (None, None)
    if target is None or value is None or target.shape != "member" or step.value is None:
        return None
    if unconfigured(value).node != mock.call.node or not _is_shared(target.base):
        return None
    if not is_change(step) or target.name in ("return_value", "side_effect"):
        return None
    saved = rf"[=:]\s*{re.escape(target.text)}\b(?![.(])"
    name = re.escape(target.text)
    seen_gone = rf"\b{name} is None|assertIsNone\({name}[,)]"
    owner = rf"{_replacing_owner(target.base)}|reload\(|resetModules"
    terms = Terms(f"{_replacing(target.name)}|{saved}|{seen_gone}|{owner}")
    help = "Replace it with a patch or spy that is undone after the test."
    return _left(
        step.value, target.text, _unless_mocked(target.base, terms), help, member=target.name
    )


def _spied(mock: Mock) -> Suspicion | None:
    step, owner, member = mock.call.step, mock.owner, mock.member
    whole = _acting_call(step)
    if not (owner and member and whole) or unconfigured(whole).node != mock.call.node:
        return None
    is_stub = mock.library == "sinon" and mock.kind == "patch"
    if not (is_stub or any(map(fakes_every_call, whole.chain()))):
        return None
    if not _is_shared(owner) or not is_change(step):
        return None
    if (step.node.text or b"").startswith(b"using "):
        return None
    if is_stub:
        relief = r"[rR]estore\b|sinon-test|sinonTest"
    else:
        handle = rf"|\b{re.escape(mock.handle)}\s*[,\]]" if mock.handle else ""
        relief = rf"{_RESTORES_ALL}|mockRes(?:tore|et)\b|{_replacing(member)}{handle}"
    terms = Terms(f"{relief}|{_replacing_owner(owner)}", () if is_stub else _RESETTING)
    help = "Restore it in `afterEach`, or have the runner restore mocks."
    return _left(
        whole, f"{owner.brief}.{member}", _unless_mocked(owner, terms), help, member=member
    )


def _unless_mocked(owner: Expr, terms: Terms) -> Terms:
    """A set-up file or a manual mock may have replaced the owner's whole module."""
    module = (owner.origin or "").rpartition("|")[0]
    if not module:
        return terms
    name = re.escape(module_stem(module).rpartition("/")[2])
    mocked = rf"""\.(?:mock|doMock|setMock)\(\s*["'](?:[^"']*[/:])?{name}(?:\.\w+)?["']"""
    return Terms(f"{terms.relief}|{mocked}", terms.settings, package=module.removeprefix("node:"))


def _replacing(member: str) -> str:
    """A pattern for code that gives the member another value."""
    name = re.escape(member)
    return rf"""["'.]{name}["']\s*[,)\]]|\.{name}\s*=[^=]|\bdel(?:ete)? .*\.{name}\b"""


def _replacing_owner(owner: Expr) -> str:
    """A pattern for code that replaces an object on the way to a member, and so the member too."""
    names = "|".join(re.escape(link.name) for link in owner.chain())
    return rf"""(?<!require\()["'.](?:{names})["']\s*[,)]|\.(?:{names})\s*=[^=]"""


def _left(expr: Expr, target: str, terms: Terms, help: str, member: str = "") -> Suspicion:
    if _OF_THE_CLOCK.search(target):  # A stand-in on a fake clock goes with that clock.
        terms = replace(terms, relief=f"{terms.relief}|{_REAL_CLOCK}")
    message = f"the test puts a stand-in at `{target}` and nothing takes it away"
    state = rf"{terms.relief}|\b{re.escape(member or target)}\b"
    return Suspicion("leaked-patch", expr, message, help, terms, own=(expr,), state=state)


def _is_shared(owner: Expr) -> bool:
    """It is a global or comes from an import, and is neither a mock nor a mere outlet."""
    *members, root = owner.chain()
    if root.shape != "name" or any(link.shape != "member" for link in members):
        return False
    file, binding = root.step.function.file, root.binding
    if _OUTPUT.search(owner.text) or root.name == "this":
        return False
    if file.language == "python":
        return (
            binding is not None and binding.kind == "import" and not _PER_REQUEST.match(api(owner))
        )
    if binding is None:
        return root.name not in ("document", "self") or not members
    module, _, path = (owner.origin or "@|").rpartition("|")
    if module in ("", "@") or "()" in path or not (binding.step and api(owner)):
        return False
    is_loaded_once = binding.step.function.kind == "module"
    return is_loaded_once and module_stem(module) not in _mocked_stems(file)


@once_a_file
def _mocked_stems(file: SourceFile) -> set[str]:
    return {module_stem(mock.target or "") for mock in mocks_in(file) if mock.kind == "module"}
