"""Runs a test command on an edited view of a checkout, with no network.

The command gets its own network, mount and process namespaces. An overlay takes every write to the
checkout, which stays at its own path, so that whatever was installed from it still works.
"""

from __future__ import annotations

import json
import os
import subprocess
import sys
import tempfile
from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple

from spirolo.model.errors import RunError

_ENTER = Path(__file__).with_name("enter.py")
_NAMESPACES = (
    "--map-root-user",
    "--net",
    "--mount",
    "--pid",
    "--fork",
    "--kill-child",
    "--mount-proc",
)


class Result(NamedTuple):
    is_green: bool
    output: str
    timed_out: bool = False


def run(checkout: Path, command: str, files: Mapping[str, str], seconds: float) -> Result:
    """`files` gives, by path, the texts that stand in for files or join them."""
    with tempfile.TemporaryDirectory(prefix="spirolo-", ignore_cleanup_errors=True) as folder:
        scratch = Path(folder)
        (scratch / "edited").write_text(json.dumps(dict(files)), encoding="utf-8")
        inner = [sys.executable, "-I", str(_ENTER), folder, str(checkout.resolve()), command]
        # Without CI, no runner refuses a focused test before it has run anything.
        environment = {name: value for name, value in os.environ.items() if name != "CI"}
        with (scratch / "output").open("w+", errors="replace") as output:
            try:
                code: int | None = subprocess.run(
                    ["unshare", *_NAMESPACES, *inner],
                    stdin=subprocess.DEVNULL,
                    stdout=output,
                    stderr=output,
                    env=environment,
                    timeout=seconds,
                ).returncode
            except subprocess.TimeoutExpired:
                code = None
            except OSError as error:
                raise RunError(f"probes need Linux and its `unshare`: {error}") from error
            output.seek(0)
            said = output.read()
        if not (scratch / "entered").exists():
            raise RunError(f"probes need user namespaces and overlay mounts: {said.strip()[-300:]}")
        return Result(code == 0, said, timed_out=code is None)
