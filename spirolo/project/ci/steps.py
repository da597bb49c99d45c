"""Simulates one CI step."""

from __future__ import annotations

import re

from spirolo.model.patterns import lazy_regex
from spirolo.project.ci.jobs import STRICT_BASH, Step
from spirolo.project.commands import builders, leads, options
from spirolo.project.commands.machine import Machine
from spirolo.project.shell.scenario import OK, Command, Scenario, Status

_WINDOWS_SHELLS = ("pwsh", "powershell", "cmd")
_INTERPRETERS = ("python", "node")
_MAY_RUN_TESTS = lazy_regex(
    r"test|(?<![a-z])[tn]ox|jest|mocha|cypress|playwright|e2e|docker://|dagger|[/-]ci$",
    re.IGNORECASE,
)
_COMMAND_LIKE_INPUTS = ("cmd", "runCmd", "args", "arguments", "script", "target", "targets")
_ONLY_REPORTS = lazy_regex(
    r"report|result|publish|comment|summary|upload|setup|install|cache|attest|latest|coverage"
    r"|dispatch|lint"
)


def may_matter(step: Step, machine: Machine) -> bool:
    """An action does, and a script whose text may lead to tests."""
    if not step.scripts:
        return True
    is_posix = _shell_name(step) not in (*_WINDOWS_SHELLS, *_INTERPRETERS)
    may_lead = machine.may_lead_to_tests if is_posix else leads.has_hint
    return any(may_lead(script.text) for script in step.scripts)


def run(step: Step, machine: Machine, scenario: Scenario) -> Status:
    machine.scenario = scenario
    command = Command((), step.folder, step.variables, step.hops)
    if not step.scripts:
        action = step.action.partition("@")[0].lower()
        if _may_run_tests(action, step, command, machine):
            scenario.opaque.append(step.hops[-1].relabelled(f"uses {action}"))
        return OK
    program = _shell_name(step)
    if program in _WINDOWS_SHELLS:
        from spirolo.project.ci import powershell

        return powershell.run(step.scripts[0], command, machine, is_cmd=program == "cmd")
    if program in _INTERPRETERS:
        inline = command.running(program, "-", step.scripts[0].text)
        return machine.outside(inline, may_inspect=True)
    shell = machine.shell(command, step.shell if program in ("bash", "sh") else STRICT_BASH)
    shell.lax_since = step.shell_place
    return shell.run(*step.scripts)


def _may_run_tests(action: str, step: Step, command: Command, machine: Machine) -> bool:
    if action.endswith("build-push-action"):
        named = step.inputs.get("file") or f"{step.inputs.get('context', '.')}/Dockerfile"
        return builders.image_runs_tests(named, "", machine)
    if action.endswith(("pre-commit/action", "prek-action")):
        return builders.hooks_run_tests(machine)
    if action.endswith("cibuildwheel"):
        return builders.wheels_are_tested(command, machine)
    commands = (value for name, value in step.inputs.items() if name in _COMMAND_LIKE_INPUTS)
    if action.endswith("jest-coverage-report-action"):
        return "coverage-file" not in step.inputs
    if "github-script" not in action and any(map(leads.names_tests, commands)):
        return True
    return bool(_MAY_RUN_TESTS.search(action)) and not _ONLY_REPORTS.search(action)


def _shell_name(step: Step) -> str:
    return options.program_name("".join(step.shell[:1]))
