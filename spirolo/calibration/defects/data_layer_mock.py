"""Replaces, in a real integration test, a database or HTTP client that the project depends on."""

from __future__ import annotations

import contextlib
import re
from collections.abc import Iterator
from random import Random

from spirolo.calibration.defects.planting import Injectors, InProject, Planting, Tree, planted
from spirolo.calibration.defects.sites import NOT_A_SITE, Subtree, sound_files, text_of
from spirolo.calibration.editing.document import Document, Edit

_MANIFEST = re.compile(r"(^|/)(package\.json|pyproject\.toml|setup\.py|requirements[^/]*\.txt)$")
_INTEGRATION = re.compile(r"(^|/)integration(_tests)?/|\.integration\.")
# By the name of the dependency, what a test would replace.
_CLIENTS = {
    "python": {
        "psycopg2": "psycopg2.connect",
        "psycopg": "psycopg.connect",
        "asyncpg": "asyncpg.connect",
        "sqlalchemy": "sqlalchemy.create_engine",
        "pymongo": "pymongo.MongoClient",
        "redis": "redis.Redis",
        "requests": "requests.Session",
        "httpx": "httpx.Client",
    },
    "javascript": {
        name: name
        for name in ("pg", "mysql2", "mongodb", "knex", "@prisma/client", "ioredis", "axios")
    },
}


def _replacing(language: str) -> InProject:
    def sites(tree: Tree, random: Random) -> Iterator[Planting]:
        integration_tests = Subtree(tree, filter(_INTEGRATION.search, tree.paths()))
        for path, document in sound_files(integration_tests, language, random):
            with contextlib.suppress(*NOT_A_SITE):
                clients = _clients(tree, path, language)
                if clients and (edit := _mocked(document, random.choice(clients), random)):
                    yield planted(path, document, edit)

    return InProject(sites, is_local=True)


def _clients(tree: Tree, path: str, language: str) -> list[str]:
    manifests = filter(_MANIFEST.search, tree.paths())
    above = (each for each in manifests if path.startswith(each[: each.rfind("/") + 1]))
    needs = "\n".join(text_of(tree, each) for each in above).lower()
    return [
        client
        for name, client in _CLIENTS[language].items()
        if re.search(rf"""(^|["']){name}(-binary)?(?![\w-])""", needs, re.MULTILINE)
    ]


def _mocked(document: Document, client: str, random: Random) -> Edit | None:
    if not document.tests or client in document.text:
        return None
    if document.is_python:
        body = document.body_of(random.choice(document.tests))
        indent = document.indent_at(body.children[0].start)
        start, end = body.children[0].start, body.children[-1].end
        inner = document.text[start:end].replace("\n", "\n    ")
        opening = f'from unittest import mock\n{indent}with mock.patch("{client}"):'
        return Edit(start, end, f"{opening}\n{indent}    {inner}")
    library = "vi" if "vitest" in document.text else "jest" if "jest" in document.text else None
    top = next(each for each in document.root.children if each.end >= document.tests[0].end)
    return top.prefixed(f'{library}.mock("{client}");\n') if library else None


INJECTORS: Injectors = {
    language: {"replaced-client": _replacing(language)} for language in _CLIENTS
}
