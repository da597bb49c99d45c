"""`bash`, `python` and `node`, and the project's own scripts."""

from __future__ import annotations

import re
from typing import TYPE_CHECKING

from spirolo.model.commands import UNKNOWN
from spirolo.model.patterns import lazy_regex
from spirolo.project import layout
from spirolo.project.commands import (
    javascript_scripts,
    leads,
    options,
    package_scripts,
    python_scripts,
    runners,
)
from spirolo.project.shell.interpreter import Shell
from spirolo.project.shell.paths import ROOT, path_at
from spirolo.project.shell.scenario import OK, Command, Status
from spirolo.project.shell.syntax import Script

if TYPE_CHECKING:
    from spirolo.project.commands.machine import Machine

_NODE_OPTIONS = """-r --require --import --loader --experimental-loader -C --conditions --env-file
    --run -e --eval -p --print --test-reporter --test-reporter-destination --test-name-pattern
    --test-concurrency --test-timeout --tsconfig"""
_FLAGS_AND_MODULE = lazy_regex(r"-[bBdEiIOPqsSuv]*m([\w.]*)")
_RUNNERS_OWN_SCRIPT = lazy_regex(r"\bbin/(jest|_?mocha|vitest)(\.m?js)?$")
_TEST_CMDLET = lazy_regex(r"\bTest-(Path|Connection|NetConnection|Json)\b|^\s*#.*", re.MULTILINE)


def shell(command: Command, machine: Machine) -> Status:
    program, *words = command.words
    started = Shell(machine, command, is_bash=options.program_name(program) not in ("sh", "dash"))
    rest = started.set_options(words, None)
    if not rest:
        return machine.outside(command)
    if any(re.fullmatch(r"-\w*c\w*", flag) for flag in words[: len(words) - len(rest)]):
        place = command.hops[-1]
        started.arguments = rest[1:] or [program]
        return started.run(Script.at(place, rest[0]))
    path = path_at(command.folder, rest[0])
    if path not in machine.files:
        return machine.outside(command)
    text = machine.text(path)
    if not machine.scenario.has_failed and not machine.may_lead_to_tests(text):
        return machine.outside(command, may_test=False)
    started.arguments = rest
    return started.run(Script(text, path))


def python(command: Command, machine: Machine) -> Status:
    words = list(command.words[1:])
    if words and (joined := _FLAGS_AND_MODULE.fullmatch(words[0])):
        words[:1] = ["-m", *filter(None, [joined[1]])]
    if "-m" in words and _are_options(words[: words.index("-m")]):
        module, *rest = words[words.index("-m") + 1 :] or [""]
        module = module.lstrip(UNKNOWN) or module  # What is unknown may be a wrapper.
        stems = (f"{root}{module.replace('.', '/')}" for root in ("", "src/", f"{ROOT}/"))
        paths = (path_at(command.folder, s + end) for s in stems for end in (".py", "/__main__.py"))
        own = next((path for path in paths if path in machine.files), None)
        if own is None or machine.knows(module):
            return machine.run(command.running(module, *rest))
        return python_scripts.run(own, command.running(own, *rest), machine)
    given = options.split(words, "-W -X -c")
    rest = [] if given.has("-c") else given.rest
    path = path_at(command.folder, "".join(rest[:1]))
    if rest and machine.knows(options.program_name(rest[0])):
        return machine.run(command.running(*rest))
    if path in machine.files:
        return python_scripts.run(path, command.running(*rest), machine)
    return machine.outside(command)


def _are_options(words: list[str]) -> bool:
    return not options.split([word for word in words if word != UNKNOWN], "-W -X").rest


def node(command: Command, machine: Machine) -> Status:
    given = options.split(command.words[1:], _NODE_OPTIONS)
    if given.has("--test"):
        arguments = tuple(word for word in command.words[1:] if word != "--test")
        return runners.start("node:test", arguments, command, machine)
    if given.has("--run"):
        passed_on = given.rest or given.passed_on
        return package_scripts.run(
            given.last("--run"), passed_on, command, machine, has_hooks=False
        )
    script = "".join(given.rest[:1])
    stem = path_at(command.folder, script)
    paths = (stem + ending for ending in ("", ".js", "/index.js"))
    own = next((path for path in paths if path in machine.files), None)
    if given.has("--check", "-c"):
        return OK
    if given.has("-e", "--eval", "-p", "--print"):
        return machine.outside(command)
    if _RUNNERS_OWN_SCRIPT.search(script):
        return machine.run(command.running(*given.rest))
    if script and own and ".yarn/" not in own:
        return javascript_scripts.run(own, command.running("node", *given.rest), machine)
    if ".yarn/" in script:
        return machine.run(command.running("yarn", *given.rest[1:]))
    if "node_modules" in script or UNKNOWN in script:
        return machine.run(command.running(*given.rest))
    return machine.outside(command)


def powershell(command: Command, machine: Machine) -> Status:
    """Its script files are not followed."""
    paths = (path_at(command.folder, word) for word in command.words)
    texts = (machine.text(path) for path in paths if path in machine.files)
    may_test = any(leads.names_tests(_TEST_CMDLET.sub("", text)) for text in texts)
    return machine.outside(command, may_test=may_test or None, may_inspect=True)


def own_script(path: str, command: Command, machine: Machine) -> Status:
    """A file of the project that is started by its name."""
    first_line = machine.text(path).partition("\n")[0]
    named = options.words_of(first_line[2:]) if first_line.startswith("#!") else ()
    if named and options.program_name(named[0]) == "env":
        named = tuple(word for word in named[1:] if word != "-S")
    if path.endswith((".ps1", ".bat", ".cmd")):
        return powershell(command, machine)
    if path.endswith(".py") or any("python" in word or word == "uv" for word in named):
        return python_scripts.run(path, command, machine)
    if layout.language_of(path) or any(word.endswith("node") for word in named):
        return javascript_scripts.run(path, command, machine)
    if named and not named[0].endswith("sh"):
        return machine.outside(command)
    return shell(
        command.running(*(named or ["bash"]), f"{ROOT}/{path}", *command.words[1:]), machine
    )
