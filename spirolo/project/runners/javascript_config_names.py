"""The names that the JavaScript runners' configuration files go by."""

from __future__ import annotations

from spirolo.model.patterns import lazy_regex

# Each in the order in which the runner looks for them.
JEST = tuple(f"jest.config.{end}" for end in ("js", "ts", "mjs", "mts", "cjs", "cts", "json"))
VITE_ENDS = ("ts", "mts", "cts", "js", "mjs", "cjs")
VITEST = tuple(f"{tool}.config.{end}" for tool in ("vitest", "vite") for end in VITE_ENDS)
VITEST_WORKSPACE = tuple(
    f"vitest.{word}.{end}" for word in ("workspace", "projects") for end in (*VITE_ENDS, "json")
)
PLAYWRIGHT = tuple(f"playwright.config.{end}" for end in ("ts", "js", "mts", "mjs", "cts", "cjs"))
MOCHA = tuple(f".mocharc.{end}" for end in ("cjs", "js", "mjs", "yaml", "yml", "jsonc", "json"))

RUNNER_BY_DEFAULT_NAME = {
    **dict.fromkeys(JEST, "jest"),
    **dict.fromkeys((*VITEST, *VITEST_WORKSPACE), "vitest"),
    **dict.fromkeys(PLAYWRIGHT, "playwright"),
    **dict.fromkeys(MOCHA, "mocha"),
}
_OTHER_CONFIG = lazy_regex(
    # These plugins of Jest name their own settings after it.
    r"(?!jest-(?:puppeteer|playwright|(?:mongo|dynamo)db|dynalite)[.-]config)"
    r"(?:[\w-]+\.)?(?P<runner>jest|vitest|playwright)(?:[.-][\w.-]+)?[.-]config(?:[.-][\w.-]+)?"
    r"\.(?:[cm]?[jt]s|json)|(?P<json>jest)[.-][\w.-]+\.json|\.(?P<rc>mocha)rc[.-][\w.-]+"
)
_NO_CONFIG = lazy_regex(r"\.(d|test|spec)\.\w+$(?<!config\.test\.ts)|\.(md|map|snap)$")


def runner_by_other_name(name: str) -> str | None:
    """For a file such as `jest.e2e.config.js`, which its runner reads only if it is told to."""
    if name == "package.json" or name in RUNNER_BY_DEFAULT_NAME:
        return None
    found = _OTHER_CONFIG.fullmatch(name)
    if not found or _NO_CONFIG.search(name):
        return None
    return found["runner"] or found["json"] or found["rc"]
