"""Keeps a scanned repository from running commands through git."""

import os

SAFE_GIT_ENVIRONMENT = {
    "GIT_CONFIG_COUNT": "1",
    "GIT_CONFIG_KEY_0": "core.fsmonitor",
    "GIT_CONFIG_VALUE_0": "false",
    # A partial clone would fetch a missing object through a command that its configuration names.
    "GIT_ALLOW_PROTOCOL": "none",
    "GIT_NO_LAZY_FETCH": "1",
    "GIT_OPTIONAL_LOCKS": "0",
}


def drop_relative_path_entries() -> None:
    """With `.` or an empty entry on the path, `git` would be the project's own program."""
    folders = filter(os.path.isabs, os.get_exec_path())
    os.environ["PATH"] = os.pathsep.join(folders) or os.devnull
    if os.name == "nt":  # Windows looks in the current folder first.
        os.environ["NODEFAULTCURRENTDIRECTORYINEXEPATH"] = "1"
