"""Tells the product's own source from tests, scripts and the rest, and counts its branches."""

from __future__ import annotations

import re
from collections import Counter

from spirolo.model.patterns import lazy_regex
from spirolo.project import layout
from spirolo.project.files import Files, folder_of

_TEST_CODE = lazy_regex(
    r"(?:^|/)(?:conftest\.py$|__mocks__/|testing/|setup-?tests?\b|(?:jest|vitest|karma)[.-])",
    re.IGNORECASE,
)
_ASIDE = lazy_regex(
    r"(?:^|/)(?:\.[^/]+|_*(?:[\w.]+[-_])*(?:scripts?|examples?|samples?|demos?|docs?|migrations?"
    r"|bench|benchmarks?|generated|playground|sandbox|fixtures?|mocks?|stories|storybook|evals?)_*"
    r"|bin|build|dist|gen|vendor(?:ed)?|third[-_]party|website|cookbook|alembic|hack|tooling"
    r"|(?:examples?|docs?)[-_][\w-]+)/"
    r"|(?:^|/)(?:demo|example|playground|showcase)s?\.\w+$"
    r"|^(?:tools|dev|ci|misc|site)/|^tasks\.py$"
    r"|(?:^|/)(?:setup|noxfile|fabfile|manage|gulpfile|gruntfile|dangerfile)\.\w+$"
    r"|[._-](?:config|conf|stories|story|bench|d|min|bundle|gen|generated|pb2|pb2_grpc)\.[jtmc]\w+$"
    r"|_(?:pb2|pb2_grpc|generated)\.py$|test[-_]?(?:util|helper)|mockServiceWorker\.js$",
    re.IGNORECASE,
)
_PYTHON_TOKEN = lazy_regex(
    r"""\#[^\n]*|\"\"\".*?\"\"\"|'''.*?'''|"(?:[^"\\\n]|\\.)*"|'(?:[^'\\\n]|\\.)*'"""
    r"|\b(if|elif|for|while|except|and|or|case(?= [^\n=]*:\n))\b",
    re.DOTALL,
)
_JAVASCRIPT_TOKEN = lazy_regex(
    r"""//[^\n]*|/\*.*?\*/|`(?:[^`\\]|\\.)*`|"(?:[^"\\\n]|\\.)*"|'(?:[^'\\\n]|\\.)*'"""
    r"|(\b(?:if|for|while|catch)(?= ?\()|\bcase(?= [^\n]*:)|\bextends\b|&&|\|\||\?\?|\s\?\s)",
    re.DOTALL,
)


def is_test_code(path: str) -> bool:
    """By its name or place. That of any runner and language, with its helpers."""
    return layout.may_be_javascript_test(path) or _TEST_CODE.search(path) is not None


def is_source(path: str, files: Files) -> bool:
    return not (is_test_code(path) or _ASIDE.search(path) or layout.is_sample(path, files))


def is_script(path: str, text: str, files: Files) -> bool:
    """It runs by itself, and is part of no package's source."""
    is_packaged = folder_of(path) + "__init__.py" in files or "/src/" in f"/{path}"
    return not is_packaged and runs_by_itself(text)


def runs_by_itself(text: str) -> bool:
    return text.startswith("#!") or "\nif __name__ ==" in text or "require.main ===" in text


def branches(path: str, text: str) -> int:
    """Conditions, loops, cases, handlers and logical operators, outside strings and comments."""
    pattern = _PYTHON_TOKEN if path.endswith(".py") else _JAVASCRIPT_TOKEN
    tokens = Counter(map(str.strip, filter(None, pattern.findall(text))))
    # A conditional type is `A extends B ? C : D`, and no test can run it.
    conditional_types = min(tokens.pop("extends", 0), tokens["?"])
    return tokens.total() - conditional_types
