"""Runs one CI step in thought."""

from __future__ import annotations

import re

from spirolo.model.patterns import lazy_regex
from spirolo.project.ci import powershell
from spirolo.project.ci.jobs import Step
from spirolo.project.commands import builders, leads, options
from spirolo.project.commands.machine import Machine
from spirolo.project.shell.scenario import OK, Command, Scenario, Status

_MAY_RUN_TESTS = lazy_regex(
    r"test|(?<![a-z])[tn]ox|jest|mocha|cypress|playwright|e2e|docker://|dagger|[/-]ci$",
    re.IGNORECASE,
)
_COMMAND_LIKE_INPUTS = ("cmd", "runCmd", "args", "arguments", "script", "target", "targets")
_ONLY_REPORTS = lazy_regex(
    r"report|result|publish|comment|summary|upload|setup|install|cache|attest|latest|coverage"
    r"|dispatch|lint"
)


def is_posix(step: Step) -> bool:
    return not step.scripts or _shell_name(step) not in (
        "pwsh",
        "powershell",
        "cmd",
        "python",
        "node",
    )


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


def run(step: Step, machine: Machine, scenario: Scenario) -> Status:
    machine.scenario = scenario
    command = Command((), step.folder, step.variables, step.hops)
    if not step.scripts:
        action = step.action.partition("@")[0].lower()
        if _may_run_tests(action, step, command, machine):
            scenario.opaque.append(step.hops[-1].relabelled(f"uses {action}"))
        return OK
    program = _shell_name(step)
    if program in ("pwsh", "powershell", "cmd"):
        return powershell.run(step.scripts[0], command, machine, is_cmd=program == "cmd")
    if program in ("python", "node"):
        inline = command.running(program, "-", step.scripts[0].text)
        return machine.outside(inline, may_inspect=True)
    shell = machine.shell(
        command, step.shell if program in ("bash", "sh") else ("bash", "-e", "-o", "pipefail")
    )
    shell.lax_since = step.shell_place
    return shell.run(*step.scripts)
