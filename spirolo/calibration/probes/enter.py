"""The first process in a probe's namespaces: sets them up, then runs the command."""

import fcntl
import json
import os
import socket
import struct
import subprocess
import sys
import zlib
from pathlib import Path

_SET_INTERFACE_FLAGS = 0x8914
_UP_LOOPBACK_RUNNING = 0x1 | 0x8 | 0x40


def enter(scratch: Path, checkout: str, command: str) -> int:
    with socket.socket() as handle:
        fcntl.ioctl(
            handle, _SET_INTERFACE_FLAGS, struct.pack("16sH22x", b"lo", _UP_LOOPBACK_RUNNING)
        )
    # Short relative names, because a comma or colon in a path would split the mount's options.
    os.chdir(scratch)
    os.symlink(checkout, "lower")
    os.mkdir("upper")
    os.mkdir("work")
    layers = "lowerdir=lower,upperdir=upper,workdir=work,userxattr"
    subprocess.run(["mount", "-t", "overlay", "overlay", "-o", layers, checkout], check=True)
    for path, text in json.loads(Path("edited").read_bytes()).items():
        target = Path(checkout, path)
        if not target.resolve().is_relative_to(checkout):
            sys.exit(f"{path} leads out of the checkout")
        target.parent.mkdir(parents=True, exist_ok=True)
        target.write_text(text, encoding="utf-8")
        # Python takes cached bytecode for any file of the same size and second.
        os.utime(target, (stamp := 10**9 + zlib.crc32(text.encode()) % 10**8, stamp))
    Path("entered").touch()
    return subprocess.run(command, shell=True, cwd=checkout).returncode


if __name__ == "__main__":
    sys.exit(enter(Path(sys.argv[1]), *sys.argv[2:]))
