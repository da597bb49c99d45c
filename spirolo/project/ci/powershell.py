"""Runs a PowerShell step, which ends with the status of its last outside program."""

from __future__ import annotations

import re

from spirolo.model.analysis import Related
from spirolo.model.patterns import lazy_regex
from spirolo.project.commands.machine import Machine
from spirolo.project.shell.scenario import OK, Command, Loss, Status
from spirolo.project.shell.syntax import Script

_LOOKS_AT_THE_STATUS = lazy_regex(
    r"LASTEXITCODE|\$\?|PSNativeCommand|\b(if|try|throw|exit)\b", re.I
)
# These are no outside programs, so they leave `$LASTEXITCODE` as it is.
_OWN_COMMAND = lazy_regex(
    r"""[#$\[(){}"'@<] | [A-Z][a-z]+-[A-Z]\w*
    | (echo|ls|dir|cat|type|rm|del|cp|mv|mkdir|sleep|pwd|popd|write-\w+)\b
    | (if|else|elseif|for|foreach|while|try|catch|finally|switch|function|param)\b
    | (exit|throw|return|break|continue)\b""",
    re.VERBOSE,
)
# `if (...) { npm test }` and `$output = npm test` run their command all the same.
_AROUND_THE_COMMAND = lazy_regex(
    r"^\s*\}?\s*(if|else|elseif|for|foreach|while|try|catch|finally)\b[^{]*\{|\s\}\s*$|^\s*\$\w+\s*="
)
_NOT_THE_COMMAND = lazy_regex(r"`\n|\|.*|^\s*call ")
_CHANGES_FOLDER = lazy_regex(r"(?:cd|pushd|Set-Location|Push-Location)\s+['\"]?([^\s'\"]+)", re.I)
_LINE = lazy_regex(r"(?:[^\n`;]|`.)+", re.DOTALL)


def run(script: Script, command: Command, machine: Machine, *, is_cmd: bool) -> Status:
    """A script that looks at the status is taken to pass it on, and so is any in `cmd`."""
    keeps_failure = is_cmd or _LOOKS_AT_THE_STATUS.search(script.text) is not None
    status, latest = OK, command.hops[-1]
    for match in _LINE.finditer(script.text):
        statement = _AROUND_THE_COMMAND.sub("", match[0])
        text = _NOT_THE_COMMAND.sub(" ", statement.replace("||", "&&")).strip()
        if folder := _CHANGES_FOLDER.match(text):
            command = command.inside(folder[1])
        elif text and not _OWN_COMMAND.match(text):
            text = text.removeprefix("&").lstrip()
            line = script.line + script.text.count("\n", 0, match.start()) * script.keeps_lines
            machine.scenario.drop(status, Loss("powershell", latest, text))
            as_bash = text.replace("\\", "/").replace("$env:", "$")
            status = machine.run_script(
                Script(as_bash, script.path, line, keeps_lines=False), command
            )
            latest = Related(script.path, line, text)
            if status.code and keeps_failure:
                break
    return status
