"""Runs CI steps inside the sandbox, among stubs, and prints what became of each as JSON.

Steps delete and write anywhere, so all but the checkout and a new `/tmp` is made read-only first.
"""

import contextlib
import ctypes
import json
import os
import shlex
import shutil
import signal
import struct
import subprocess
import sys
from pathlib import Path
from typing import Any

_HOME = Path("/tmp/spirolo-ci")
_PYTHON = os.path.realpath(sys.executable)  # Now, since a virtual environment may lie in /tmp.
_STEP_SECONDS = 40
_MOUNT_SETATTR, _HERE, _RECURSIVE, _READ_ONLY, _BIND = 442, -100, 0x8000, 1, 0x1000
_REAL = """
    [ awk base64 basename bash cat chmod cmp comm cp cut dash date diff dirname echo egrep env expr
    false find grep head id jq ln ls make mkdir mktemp mv nproc paste printenv printf pwd readlink
    realpath rm rmdir sed seq sh sort stat tail tee test touch tr true uname uniq wc which xargs
"""


def _confine() -> None:
    libc, checkout = ctypes.CDLL(None, use_errno=True), os.getcwd()

    def check(result: int) -> None:
        if result:
            sys.exit(f"the steps cannot be confined: {os.strerror(ctypes.get_errno())}")

    def change(path: bytes, flags: int, on: int, off: int) -> None:
        wanted = struct.pack("4Q", on, off, 0, 0)
        check(libc.syscall(_MOUNT_SETATTR, _HERE, path, flags, wanted, ctypes.c_size_t(32)))

    change(b"/", _RECURSIVE, _READ_ONLY, 0)
    change(b".", 0, 0, _READ_ONLY)
    check(libc.mount(b"tmpfs", b"/tmp", b"tmpfs", 0, None))
    os.makedirs(checkout, exist_ok=True)  # It may have been under /tmp.
    check(libc.mount(b".", os.fsencode(checkout), None, _BIND, None))
    os.chdir(checkout)


def _install(plan: dict[str, Any]) -> None:
    (_HOME / "bin").mkdir(parents=True)
    stub = _HOME / "stub"
    stub.write_text(f"#!{_PYTHON} -IS\n{plan['stub']}")
    stub.chmod(0o755)
    real = {name: shutil.which(name) for name in _REAL.split()}
    for name in {*plan["commands"], *real}:
        path = Path(name) if "/" in name else _HOME / "bin" / name
        with contextlib.suppress(OSError):
            path.parent.mkdir(parents=True, exist_ok=True)
            path.symlink_to(os.devnull if path.name == "activate" else real.get(name) or stub)


def _run(step: dict[str, Any], exported: dict[str, str], shared: dict[str, str]) -> dict[str, Any]:
    files = {name: _HOME / name for name in ("ENV", "OUTPUT", "PATH", "STEP_SUMMARY")}
    script, log, output = _HOME / "step.sh", _HOME / "log", _HOME / "output"
    for file in (*files.values(), log):
        file.write_text("")
    script.write_text(step["script"])
    environment = {
        **{f"GITHUB_{name}": str(file) for name, file in files.items()},
        **dict.fromkeys(("GITHUB_WORKSPACE", "CI_PROJECT_DIR", "SPIROLO_ROOT"), os.getcwd()),
        **dict.fromkeys(("HOME", "RUNNER_TEMP"), "/tmp"),
        **dict.fromkeys(("CI", "GITHUB_ACTIONS"), "true"),
        "RUNNER_OS": "Linux",
        "GITHUB_EVENT_NAME": "pull_request",
        **exported,
        **step["environment"],
        **shared,
        "PATH": str(_HOME / "bin"),
    }
    words = shlex.split(step["shell"].replace("{0}", str(script)))
    status = None
    with output.open("w") as sink, contextlib.suppress(OSError, subprocess.TimeoutExpired):
        shell = subprocess.Popen(
            words,
            cwd=step["folder"] or None,
            env=environment,
            stdout=sink,
            stderr=sink,
            start_new_session=True,
        )
        try:
            status = shell.wait(_STEP_SECONDS)
            if "&" in step["script"].replace("&&", "").replace(">&", ""):
                subprocess.run(["sleep", "0.5"])  # What it left running has yet to be recorded.
        finally:
            with contextlib.suppress(ProcessLookupError):
                os.killpg(shell.pid, signal.SIGKILL)
    lines = files["ENV"].read_text().splitlines()
    exported.update(line.partition("=")[::2] for line in lines if "=" in line[1:])
    calls = [json.loads(line) for line in log.read_text().splitlines()]
    return {"status": status, "calls": calls, "output": output.read_text(errors="replace")[-600:]}


def main(plan: dict[str, Any]) -> None:
    _confine()
    _install(plan)
    shared = {
        "SPIROLO_HOME": str(_HOME),
        "SPIROLO_NODE": shutil.which("node") or "",
        **plan["environment"],
    }
    exported: dict[str, dict[str, str]] = {}
    runs = [_run(step, exported.setdefault(step["job"], {}), shared) for step in plan["steps"]]
    sys.stdout.write(json.dumps(runs))


if __name__ == "__main__":
    main(json.loads(Path(sys.argv[1]).read_bytes()))
