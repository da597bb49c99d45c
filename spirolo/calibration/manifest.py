"""The list of corpus repositories: a tab-separated file with a header line."""

from __future__ import annotations

import csv
import re
from hashlib import sha256
from pathlib import Path
from typing import Annotated, Literal

import msgspec

from spirolo.model.errors import UsageError

Role = Literal["tuning", "sample", "held-out"]


class Repository(msgspec.Struct, frozen=True):
    url: Annotated[str, msgspec.Meta(pattern=r"^[^-].*[^/:]+[/:][\w.-]+/?$")]
    commit: Annotated[str, msgspec.Meta(pattern=r"^[0-9a-f]{40}([0-9a-f]{24})?$")]
    role: Role

    @property
    def name(self) -> str:
        """`owner/name`"""
        return "/".join(re.split(r"[/:]", self.url.rstrip("/").removesuffix(".git"))[-2:])

    @property
    def slug(self) -> str:
        """The name as one file name."""
        return self.name.replace("/", "+")


def read(file: Path) -> list[Repository]:
    try:
        numbered = _rows(file.read_text(encoding="utf-8-sig"))
    except (OSError, UnicodeDecodeError) as error:
        raise UsageError(f"cannot read the manifest {file}: {error}") from error
    rows = csv.DictReader((line for _, line in numbered), delimiter="\t", restkey="", restval="")
    found: dict[str, Repository] = {}
    for (number, _), row in zip(numbered[1:], rows, strict=False):
        cells = {key.strip().lower(): value.strip() for key, value in row.items() if key}
        try:
            repository = msgspec.convert(cells, Repository)
        except msgspec.ValidationError as error:
            problem = f"{error}; the tab-separated columns url, commit and role are required"
            raise UsageError(f"{file}:{number}: {problem}") from error
        if found.setdefault(repository.name.lower(), repository) is not repository:
            raise UsageError(f"{file}:{number}: {repository.name} is listed twice")
    return list(found.values())


def role_of(name: str) -> Role:
    """Three in ten are held out. A hash of the name decides, so that nobody chooses."""
    return "held-out" if sha256(name.lower().encode()).digest()[0] % 10 < 3 else "sample"


def add(file: Path, url: str, commit: str, details: dict[str, str]) -> Repository:
    """Append a repository. `details` fills the manifest's other columns."""
    try:
        named = msgspec.convert({"url": url, "commit": commit, "role": "sample"}, Repository)
    except msgspec.ValidationError as error:
        raise UsageError(f"give a repository's URL and a full commit hash: {error}") from error
    repository = Repository(url, commit, role_of(named.name))
    if file.exists() and any(r.name.lower() == named.name.lower() for r in read(file)):
        raise UsageError(f"{file} already lists {named.name}")
    cells = {**msgspec.structs.asdict(repository), **details}
    text = file.read_text(encoding="utf-8-sig") if file.exists() else ""
    header = next((line for _, line in _rows(text)), None)
    names = [name.strip().lower() for name in header.split("\t")] if header else list(cells)
    lines = [] if header else ["\t".join(names)]
    lines.append("\t".join(" ".join(cells.get(name, "").split()) for name in names))
    file.parent.mkdir(parents=True, exist_ok=True)
    with file.open("a", encoding="utf-8") as stream:
        stream.write(("\n" if text and not text.endswith("\n") else "") + "\n".join(lines) + "\n")
    return repository


def _rows(text: str) -> list[tuple[int, str]]:
    """The lines that are neither blank nor comments, with their numbers."""
    lines = enumerate(text.splitlines(), 1)
    return [(number, line) for number, line in lines if line.strip() and line[0] != "#"]
