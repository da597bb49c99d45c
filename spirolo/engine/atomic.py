"""Replaces a user's file whole, or not at all."""

from __future__ import annotations

import contextlib
import os
import shutil
from pathlib import Path

from spirolo.model.errors import RunError


def write(file: Path, content: bytes) -> None:
    draft = file.with_name(f".spirolo-{os.urandom(6).hex()}.draft")
    try:
        file.parent.mkdir(parents=True, exist_ok=True)
        with draft.open("xb") as stream:
            stream.write(content)
            stream.flush()
            os.fsync(stream.fileno())
        with contextlib.suppress(FileNotFoundError):
            shutil.copymode(file, draft)
        draft.replace(file)
    except OSError as error:
        raise RunError(f"cannot write {file}: {error.strerror}") from error
    finally:
        with contextlib.suppress(OSError):
            draft.unlink()
