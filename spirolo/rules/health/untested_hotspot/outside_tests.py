"""Finds a test that runs the product from outside, where no import shows what it reaches."""

from __future__ import annotations

from spirolo.model.patterns import lazy_regex
from spirolo.project.layout import JAVASCRIPT_SUFFIXES
from spirolo.project.survey import Survey
from spirolo.rules.health.untested_hotspot.links import OPENING, Read, holds

_CODE = (".py", *JAVASCRIPT_SUFFIXES)
_END_TO_END = lazy_regex(
    r"(?:e2e|end[-_]to[-_]end|cypress/|\.maestro/).*\.(?:py|[cm]?[jt]sx?|sh|ya?ml)$"
    r"|(?:playwright|cypress|wdio|nightwatch|codecept)[\w.-]*\.conf(?:ig)?\.|\.(?:feature|robot)$"
    r"|\.storybook/(?:vitest|test-runner)|postman_collection"
)
_DRIVERS = ("selenium", "playwright", "puppeteer", "webdriverio", "splinter", "testcafe", "detox")
_IMPORTS_A_DRIVER = lazy_regex(rf"""(?:from|import|require\()\s*['"]?@?(?:{"|".join(_DRIVERS)})""")
_SIGNS_OF_A_START = (
    "process", "Process", "exec", "spawn", "system(", "pexpect", "runpy", "tdio", "pytester",
    "script_runner", "testcontainers", "compose", "unstable_dev", "iniflare", "next/dist",
    "createBuilder",
)  # fmt: skip
_STARTERS = (
    "from subprocess import", "os.system(", "pexpect", "runpy", "stdio_client(", "pytester",
    "script_runner", "promisify(exec", "execa", "tinyexec", "StdioClientTransport(",
    "testcontainers", "docker-compose", "docker compose", "unstable_dev", "miniflare", "Miniflare",
    "next/dist/server", "createBuilder(",
)  # fmt: skip
_NOT_OF_GIT = rf"(?:Sync|Async)?(?!{OPENING}.git\b)\("
_OF_A_MODULE = r"\.(?:spawn|exec|fork)\w*\("
# Each alternative opens with a literal, which makes the search fast.
_STARTS = lazy_regex(
    rf"subprocess\.(?:run|Popen|call|check_\w+)(?!{OPENING}\[(?:\s*#.*\n)*\s*.git\b)\("
    r"|create_subprocess_\w+\("
    rf"|spawn(?<![.\w]spawn){_NOT_OF_GIT}|exec(?<![.\w]exec)(?:File)?{_NOT_OF_GIT}"
    rf"|fork(?<![.\w]fork){_NOT_OF_GIT}"
    rf"|child_?[pP]rocess{_OF_A_MODULE}|cp{_OF_A_MODULE}|pty{_OF_A_MODULE}"
)
_CALLS_A_SERVER = lazy_regex(r"(?:localhost|127\.0\.0\.1):\d")
_AGAINST_A_SERVER = lazy_regex(r"integration|smoke|acceptance|functional|system|live")


def end_to_end_suite(survey: Survey) -> str:
    """One of its files, told by names alone."""
    browsing = (path for path, tests in survey.tests.items() if tests[0].runner == "playwright")
    return next(browsing, "") or next(filter(_END_TO_END.search, survey.project.files.paths), "")


def browser_driver(test_code: list[str], read: Read) -> str:
    code = (path for path in test_code if path.endswith(_CODE))
    return next((path for path in code if _drives_a_browser(read(path))), "")


def _drives_a_browser(text: str) -> bool:
    return holds(text, *_DRIVERS) and _IMPORTS_A_DRIVER.search(text) is not None


def program_starter(test_code: list[str], read: Read) -> str:
    return next((path for path in test_code if _starts_a_program(path, read)), "")


def _starts_a_program(path: str, read: Read) -> bool:
    if not path.endswith(_CODE):
        return path.endswith((".sh", ".bats", ".ps1", ".t", ".hurl"))
    text = read(path)
    if _AGAINST_A_SERVER.search(path) and _CALLS_A_SERVER.search(text):
        return True
    may_start = holds(text, *_SIGNS_OF_A_START)
    return may_start and (holds(text, *_STARTERS) or _STARTS.search(text) is not None)
