"""What a report needs besides the judgement."""

from __future__ import annotations

from collections.abc import Callable
from typing import NamedTuple

from spirolo.model.analysis import Finding
from spirolo.model.fix import Fix


class Context(NamedTuple):
    line_of: Callable[[str, int], str]
    """The text of a line of a file."""
    fix_of: Callable[[Finding], Fix | None]
    is_changed: Callable[[str, int], bool]
    """Whether a line differs from the merge base. With none, every line does."""
    command: str
    """It repeats this run."""
