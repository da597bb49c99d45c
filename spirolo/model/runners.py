"""Facts about test runners that both the scan and the linker use."""

from fnmatch import fnmatchcase

RUNNER_MODULES = {
    "vitest": "vitest",
    "vite-plus/test": "vitest",
    "@jest/globals": "jest",
    "@playwright/test": "playwright",
    "playwright/test": "playwright",
    "@playwright/experimental-ct-react": "playwright",
    "@playwright/experimental-ct-vue": "playwright",
    "node:test": "node:test",
    "mocha": "mocha",
    "bun:test": "bun",
    "ava": "ava",
    "tstyche": "tstyche",
    "tape": "tape",
    "tap": "tap",
    "uvu": "uvu",
    "qunit": "qunit",
    "@japa/runner": "japa",
    "@std/testing/bdd": "deno",
    "@wdio/globals": "webdriverio",
    "testcafe": "testcafe",
    "detox": "detox",
}
PYTEST_PLUGINS = r"pytest_plugins\b[^=\n]*=\s*([\[(][^\])]*|.*)"
"""Its group holds the modules that a file names as plugins."""
SUPPORTED_RUNNERS = frozenset({"jest", "vitest", "playwright", "mocha", "node:test"})


def matches_pytest_name(name: str, patterns: tuple[str, ...]) -> bool:
    """pytest's test for `python_functions` and `python_classes`: a prefix, or a glob."""
    return name.startswith(patterns) or any(
        fnmatchcase(name, pattern) for pattern in patterns if not pattern.isidentifier()
    )
