"""The `spirolo` command."""

from __future__ import annotations

import atexit
import gc
import os
import sys
from importlib import import_module
from typing import Any, NoReturn

import click

from spirolo import __version__
from spirolo.cli import output
from spirolo.engine.git_safety import drop_relative_path_entries
from spirolo.model.errors import RunError, UsageError

_USAGE_ERROR = 2
_NOT_DONE = 3
_INTERRUPTED = 130
# The module and the name of each. Only the one that runs is imported.
_COMMANDS = {
    "check": ("check", "check"),
    "corpus": ("corpus", "corpus"),
    "explain": ("rules", "explain"),
    "fix": ("fix", "fix"),
    "flake": ("flake", "flake"),
    "init": ("init", "init"),
    "list": ("listing", "list_tests"),
    "ratchet": ("accept", "ratchet"),
    "rule-status": ("rules", "rule_status"),
    "waive": ("accept", "waive"),
}


class _Program(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(_COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        # For an unknown name, click suggests one of those that are loaded.
        for module, name in [_COMMANDS[cmd_name]] if cmd_name in _COMMANDS else _COMMANDS.values():
            self.add_command(getattr(import_module(f"spirolo.cli.{module}"), name))
        return super().get_command(ctx, cmd_name)

    def invoke(self, ctx: click.Context) -> Any:
        """Exit code 1 means findings, so nothing else may end with it."""
        try:
            return super().invoke(ctx)
        except (click.ClickException, click.exceptions.Exit):
            raise
        except UsageError as error:
            _fail(str(error), _USAGE_ERROR)
        except RunError as error:
            _fail(str(error), _NOT_DONE)
        except KeyboardInterrupt:
            _fail("interrupted", _INTERRUPTED)
        except Exception as error:
            if os.environ.get("SPIROLO_DEBUG"):
                import traceback

                traceback.print_exc()
            _fail(f"internal error: {error!r}; set SPIROLO_DEBUG=1 for a traceback", _NOT_DONE)


def _fail(message: str, code: int) -> NoReturn:
    from spirolo.report.text import plain

    output.remark(f"error: {plain(message)}")
    sys.exit(code)


@click.group(cls=_Program, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(__version__, message="spirolo %(version)s")
def main() -> None:
    """Find green tests that prove nothing."""
    drop_relative_path_entries()


def run() -> None:
    """The process is short, and a scan collects after each file: the collector only costs time."""
    if sys.argv[1:2] != ["corpus"]:
        gc.disable()
    atexit.register(gc.freeze)  # Spares a last collection of all that the run made.
    main()
