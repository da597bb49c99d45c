"""Opens a gap in a runner's set-up, and exposes a real test to it.

A configuration of the project loses its guard, or gets its first exposed test. After those sites,
a real test is copied into a new package whose configuration was written without the guard.
"""

from __future__ import annotations

import contextlib
import json
import posixpath
import re
from collections.abc import Callable, Iterator
from itertools import islice
from random import Random
from typing import NamedTuple

from spirolo.calibration.defects.planting import Injectors, InProject, Planting, Tree
from spirolo.calibration.defects.sites import NOT_A_SITE, Subtree, sound_files, text_of
from spirolo.calibration.editing.document import Document, Edit

_CONFIG = {
    "python": re.compile(r"(^|/)(pytest\.ini|pyproject\.toml|tox\.ini|setup\.cfg)$"),
    "javascript": re.compile(r"(^|/)(jest|vitest)\.config\.\w+$"),
}
_NEW_PACKAGES = 2
_BOUNDARY = re.compile(r"(^|/)(package\.json|pyproject\.toml|pytest\.ini)$")
_PYTEST_SECTION = re.compile(r"^\[(tool[.:])?pytest", re.MULTILINE)
_TOOLING = re.compile(r"(^|/)(tox\.ini|noxfile\.py|Makefile)$|^\.github/workflows/")
_STRICT_COMMAND = re.compile(r"--strict-markers|-W ?error|PYTHONWARNINGS")
_BARE_ERROR = r"""(?<=["'])error(?=["'])|(?<=  )error$|(?<=-W)error\b"""
_LEAKS = ('spyOn(Math, "random").mockReturnValue(0.5)', 'spyOn(JSON, "parse").mockReturnValue({})')
_PYTEST_FILES = {
    "pytest.ini": "[pytest]\naddopts = {}\n",
    "tox.ini": "[pytest]\naddopts = {}\n",
    "setup.cfg": "[tool:pytest]\naddopts = {}\n",
    "pyproject.toml": '[tool.pytest.ini_options]\naddopts = "{}"\n',
}
_STARTS_MSW = """import {{ setupServer }} from "msw/node";
const server = setupServer();
beforeAll(() => server.listen({}));
afterAll(() => server.close());
"""
_STRATEGIES = ("", '{ onUnhandledRequest: "warn" }', '{ onUnhandledRequest: "bypass" }')
_RENDERS = r"\brender\(\s*<"


class _Gap(NamedTuple):
    language: str
    guard: str
    """A pattern for the guard, in a configuration or set-up file."""
    weakened: Callable[[str], str]
    exposure: str
    """A pattern for tests that may be exposed already."""
    exposed: Callable[[Document, Random], str | None]
    package: Callable[[str, Random], dict[str, str]]
    """For a test's text, the files of a new package. The configuration comes first."""


def _sites(gap: _Gap) -> InProject:
    def sites(tree: Tree, random: Random) -> Iterator[Planting]:
        configs = [path for path in sorted(tree.paths()) if _is_config(tree, path, gap.language)]
        if gap.language == "python":
            tooling = filter(_TOOLING.search, tree.paths())
            if any(_STRICT_COMMAND.search(text_of(tree, path)) for path in tooling):
                return
        for config in random.sample(configs, min(len(configs), 6)):
            with contextlib.suppress(*NOT_A_SITE):
                yield from _in_place(gap, config, _below(tree, config, configs), random)
        # A run from the top may take the new package's tests too, under its own guard.
        if not any(re.search(gap.guard, text_of(tree, c), re.M) for c in configs if "/" not in c):
            yield from islice(_in_new_package(gap, tree, random), _NEW_PACKAGES)

    return InProject(sites)


def _is_config(tree: Tree, path: str, language: str) -> bool:
    if not _CONFIG[language].search(path):
        return False
    return language != "python" or bool(_PYTEST_SECTION.search(text_of(tree, path)))


def _below(tree: Tree, config: str, configs: list[str]) -> Tree:
    """The files under a configuration, without those of the packages inside it."""
    home = config[: config.rfind("/") + 1]
    under = [path for path in tree.paths() if path.startswith(home)]
    marks = (path for path in under if path in configs or _BOUNDARY.search(path))
    inner = tuple({path[: path.rfind("/") + 1] for path in marks} - {home})
    return Subtree(tree, (path for path in under if not path.startswith(inner)))


def _in_place(gap: _Gap, config: str, below: Tree, random: Random) -> Iterator[Planting]:
    settings = text_of(below, config)
    set_ups = (p for p in below.paths() if re.search(r"setup[^/]*\.[cm]?[jt]sx?$", p, re.I))
    named = [p for p in set_ups if posixpath.splitext(posixpath.basename(p))[0] in settings]
    files = {}
    for path in (config, *named):
        text = text_of(below, path)
        weakened = re.sub(gap.guard, lambda match: gap.weakened(match[0]), text, flags=re.M)
        if weakened != text:
            files[path] = weakened
    tests = (p for p in below.paths() if re.search(r"(test|spec).*\.(py|[cm]?[jt]sx?)$", p))
    if not files and any(re.search(gap.exposure, text_of(below, path)) for path in tests):
        return  # The gap may be open already.
    for path, document in sound_files(below, gap.language, random):
        if exposed := gap.exposed(document, random):
            yield Planting(files | {path: exposed}, config, 1, settings.count("\n") + 1)
            return


def _in_new_package(gap: _Gap, tree: Tree, random: Random) -> Iterator[Planting]:
    for path, document in sound_files(tree, gap.language, random):
        with contextlib.suppress(*NOT_A_SITE):
            if exposed := gap.exposed(document, random):
                package = gap.package(exposed, random)
                package[f"tests/{posixpath.basename(path)}"] = _moved(exposed, path)
                home = f"contrib/addon_{random.randrange(10**6)}"
                files = {f"{home}/{p}": t for p, t in package.items()}
                yield Planting(files, next(iter(files)), 1, 20)


def _moved(test: str, old_path: str) -> str:
    """A script's relative paths still lead to the same files from the new package's tests."""
    if old_path.endswith(".py"):
        return test
    folder = posixpath.dirname(old_path)
    return re.sub(
        r"""(?<=["'])\.\.?(/[^"'\n]*)?(?=["'])""",
        lambda relative: "../../../" + posixpath.normpath(posixpath.join(folder, relative[0])),
        test,
    )


def _marked(document: Document, random: Random) -> str | None:
    if "\nimport pytest\n" not in document.text or not document.tests:
        return None
    mark = f"@pytest.mark.{random.choice(('slow', 'network', 'smoke'))}"
    return document.edited(document.before(random.choice(document.tests), mark))


def _holding(pattern: str) -> Callable[[Document, Random], str | None]:
    return lambda document, _: document.text if re.search(pattern, document.text) else None


def _spying(document: Document, random: Random) -> str | None:
    library = re.search(r"\b(jest|vi)\.\w+\(", document.text)
    if not library or len(document.tests) < 2 or "restoreAllMocks" in document.text:
        return None
    body = document.body_of(random.choice(document.tests[:-1]))
    if body.role != "block" or re.search(_RENDERS, document.text):
        return None
    spy = f"\n{library[1]}.{random.choice(_LEAKS)};"
    return document.edited([Edit(body.start + 1, body.start + 1, spy)])


def _requesting(document: Document, _: Random) -> str | None:
    is_plain = document.tests and not re.search(rf"{_RENDERS}|supertest|nock", document.text)
    return document.text if is_plain and _runner_of(document.text) else None


def _runner_of(test: str) -> str | None:
    if re.search(r"\bvitest\b|\bvi\.", test):
        return "vitest"
    return "jest" if re.search(r"\bjest\b", test) else None


def _pytest_package(options: str) -> Callable[[str, Random], dict[str, str]]:
    def package(_: str, random: Random) -> dict[str, str]:
        name = random.choice(sorted(_PYTEST_FILES))
        return {name: _PYTEST_FILES[name].format(options)}

    return package


def _node_package(option: str, starts_msw: bool = False) -> Callable[[str, Random], dict[str, str]]:
    def package(test: str, random: Random) -> dict[str, str]:
        runner = _runner_of(test) or "jest"
        set_up = 'process.env.TZ = "UTC";\n'
        needs = {runner: "*", "react": "*"}
        if starts_msw:
            set_up, needs = _STARTS_MSW.format(random.choice(_STRATEGIES)), needs | {"msw": "^2"}
        config = (
            f'module.exports = {{ {option}, setupFilesAfterEnv: ["./setup.js"] }};\n'
            if runner == "jest"
            else f"export default {{ test: {{ {option}, "
            'globals: true, setupFiles: "./setup.js" } };'
        )
        return {
            f"{runner}.config.js": config,
            "package.json": json.dumps({"scripts": {"test": runner}, "devDependencies": needs}),
            "setup.js": set_up,
        }

    return package


_GAPS = {
    "lax-markers": _Gap(
        "python",
        rf"--strict(-markers)?(?![\w-])|^strict(_markers)? = true|{_BARE_ERROR}",
        lambda guard: "default" if guard == "error" else "-ra" if guard[0] == "-" else "",
        r"mark\.(?!parametrize|skip|xfail|usefixtures|filterwarnings|asyncio|anyio|django_db)",
        _marked,
        _pytest_package(
            "-W error::RuntimeWarning -W error::pytest.PytestUnraisableExceptionWarning"
        ),
    ),
    "unawaited-coroutines": _Gap(
        "python",
        _BARE_ERROR,
        lambda _: "default",
        r"async def test",
        _holding(r"mark\.(asyncio|anyio)[\s\S]*async def test"),
        _pytest_package("--strict-markers"),
    ),
    "unrestored-spies": _Gap(
        "javascript",
        r"\b(restoreMocks|mockReset): true|\b(restore|reset)AllMocks",
        lambda guard: "clearAllMocks" if "All" in guard else "clearMocks: true",
        r"spyOn\(",
        _spying,
        _node_package("clearMocks: true"),
    ),
    "console-errors": _Gap(
        "javascript",
        r"^.*fail-on-console.*$|^failOnConsole\(.*\);?$",
        lambda _: "",
        r"render|[mM]ount",
        _holding(rf"\A(?![\s\S]*console)[\s\S]*{_RENDERS}"),
        _node_package("restoreMocks: true"),
    ),
    "unhandled-requests": _Gap(
        "javascript",
        r"""onUnhandledRequest: ["']error["']""",
        lambda _: 'onUnhandledRequest: "warn"',
        r"",  # A test alone does not start the server.
        _requesting,
        _node_package("restoreMocks: true", starts_msw=True),
    ),
}

INJECTORS: Injectors = {
    language: {kind: _sites(gap) for kind, gap in _GAPS.items() if gap.language == language}
    for language in _CONFIG
}
