"""Failures that are reported to the user without a traceback."""


class UsageError(Exception):
    """The command line or a configuration file is wrong. Exit code 2."""


class RunError(Exception):
    """The run could not be done. Exit code 3."""


class UnreadableError(Exception):
    """One file cannot be read. It is named in the report, and the run goes on."""
