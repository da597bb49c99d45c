"""Runs the `spirolo` command as a user does, with too little memory for a runaway."""

import json
import resource
import signal
import subprocess
import sysconfig
from pathlib import Path

COMMAND = Path(sysconfig.get_path("scripts"), "spirolo")
PATIENCE_SECONDS = 900
JEST = '{"devDependencies": {"jest": "^29"}}'


def start(sandbox, *arguments, **options):
    def cap():
        resource.setrlimit(resource.RLIMIT_AS, (2**31, 2**31))
        signal.signal(signal.SIGINT, signal.SIG_DFL)  # A shell ignores it for background jobs.

    streams = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "errors": "replace"}
    command = [COMMAND, *arguments]
    return subprocess.Popen(command, cwd=sandbox.root, preexec_fn=cap, **streams | options)


def finish(process):
    with process:
        try:
            out, errors = process.communicate(timeout=PATIENCE_SECONDS)
        finally:
            process.kill()
    assert "Traceback" not in errors, errors
    assert "internal error" not in errors, errors
    return subprocess.CompletedProcess(process.args, process.returncode, out, errors)


def run(sandbox, *arguments, **options):
    return finish(start(sandbox, *arguments, **options))


def report(sandbox, files, *arguments):
    """Of these files beside `test_beside.py`, whose one finding must survive them."""
    for path, content in {"test_beside.py": sandbox.VACUOUS, "package.json": JEST, **files}.items():
        sandbox.write(path, content)
    done = run(sandbox, "check", "--all", "--format=json", *arguments)
    assert done.returncode in (0, 1), done.stderr
    made = json.loads(done.stdout)
    assert "test_beside.py" in paths(made["findings"])
    assert [note for note in made["notes"] if "did not finish" in str(note)] == []
    assert "internal error" not in done.stdout
    return made


def paths(entries):
    return {entry["path"] for entry in entries}


def reasons(made):
    return {file["path"]: file["reason"] for file in made["unread"]}


def workflow(*commands, job=""):
    steps = "".join(f"      - run: {json.dumps(command)}\n" for command in commands)
    return f"on: push\njobs:\n  a:\n    runs-on: ubuntu-latest\n    {job}\n    steps:\n{steps}"
