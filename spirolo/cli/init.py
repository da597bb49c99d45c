"""`spirolo init`"""

from __future__ import annotations

from pathlib import Path

import click

from spirolo.cli import options, output
from spirolo.model.errors import RunError, UsageError


@click.command(short_help="Write a commented .spirolorc.jsonc.")
@options.root
def init(root: Path | None) -> None:
    """Write a commented .spirolorc.jsonc in the root. Never overwrites one."""
    from spirolo.cli.analysis import analyzed
    from spirolo.cli.workspace import Workspace, root_for
    from spirolo.policy.config import CONFIG_NAME, Config
    from spirolo.policy.starter import starter_config
    from spirolo.report.text import plain
    from spirolo.trust import status

    root = root.resolve() if root else root_for(Path.cwd().resolve())
    file = root / CONFIG_NAME
    if file.exists() or file.is_symlink():
        raise UsageError(f"{file} already exists, and was left as it is")
    tests = analyzed(Workspace(root, ("",), Config()), surveying=()).tests
    stack = {
        language: sorted({test.runner for test in tests[language]}) for language in sorted(tests)
    }
    try:
        with file.open("x", encoding="utf-8") as stream:
            stream.write(starter_config(stack, status.built_in()))
    except OSError as error:
        raise RunError(f"cannot write {file}: {error.strerror}") from error
    output.remark(plain(f"wrote {file}"))
