import json
import os
import subprocess
import sys

import pytest
from click.testing import CliRunner
from hypothesis import settings

from spirolo.cli.main import main
from spirolo.rules.catalog import RULES
from spirolo.trust import status
from spirolo.trust.status import Cases, Injected, Row, StatusTable

settings.register_profile("seeded", derandomize=True, database=None, deadline=None)
settings.load_profile("seeded")

_ROWS = {
    "proven": {
        "verdict": "PASS",
        "true": 35,
        "interval": (0.9011, 1.0),
        "cases": Cases(5, 5, 4, 4),
        "injected": Injected(100, 90),
    },
    "advisory": {"verdict": "INSUFFICIENT", "true": 16, "false": 4, "interval": (0.584, 0.9193)},
    "experimental": {"verdict": "INSUFFICIENT", "true": 11, "false": 4},
    "hidden": {"verdict": "DROPPED"},
}


class Sandbox:
    """A project in a temporary folder, and ways to run spirolo in it."""

    SOUND = "def test_sound():\n    assert double(2) == 4\n"
    VACUOUS = 'def test_tuple():\n    assert (double(1) == 2, "x")\n'
    SKIPPED = "import pytest\n\n@pytest.mark.skip\ndef test_off():\n    assert double(3) == 6\n"
    SKIPPED_JS = 'it.skip("off", () => {\n  expect(double(3)).toBe(6);\n});\n'

    def __init__(self, root):
        self.root = root
        self.table = StatusTable(
            tuple(Row(r.id, name, family=r.family) for r in RULES.values() for name in r.languages)
        )
        root.mkdir(parents=True)

    def write(self, path, content):
        file = self.root / path
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_bytes(content if isinstance(content, bytes) else content.encode())
        return file

    def configure(self, folder=".", **settings):
        return self.write(f"{folder}/.spirolorc.jsonc", json.dumps(settings))

    def rate(self, rule, tier, languages=("python", "javascript")):
        """Give a rule rows of this tier. The built-in table is never used, because it changes."""
        rated = {(rule, language) for language in languages}
        self.table = StatusTable(
            tuple(
                Row(row.rule, row.language, family=row.family, **_ROWS[tier])
                if (row.rule, row.language) in rated
                else row
                for row in self.table.rows
            )
        )

    def run(self, *arguments):
        return CliRunner().invoke(main, list(map(str, arguments)), catch_exceptions=False)

    def report(self, *arguments):
        result = self.run("check", "--format", "json", *arguments)
        assert result.exit_code in (0, 1), result.output
        return json.loads(result.stdout)

    def found(self, *arguments):
        findings = self.report(*arguments)["findings"]
        return [(f["path"], f["rule"], f["severity"]) for f in findings]

    def listed(self, *arguments):
        result = self.run("list", "--format", "json", *arguments)
        assert result.exit_code == 0, result.output
        return [test["path"] for test in json.loads(result.stdout)["tests"]]

    def process(self, *arguments, program=("-m", "spirolo"), **options):
        """A real process, for what depends on pipes, terminals or workers."""
        streams = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
        command = [sys.executable, *program, *arguments]
        return subprocess.run(command, cwd=self.root, timeout=120, **streams | options)

    def git(self, *arguments):
        command = ["git", "-c", "user.name=T", "-c", "user.email=t@example.com", *arguments]
        done = subprocess.run(command, cwd=self.root, check=True, capture_output=True, text=True)
        return done.stdout.strip()

    def commit(self):
        self.git("init")
        self.git("add", "--all")
        self.git("commit", "-m", "Change")
        return self.git("rev-parse", "HEAD")


@pytest.hookimpl(wrapper=True, tryfirst=True)
def pytest_runtest_makereport(item):
    """A guarantee whose test is skipped, or is expected to fail, proves nothing."""
    report = yield
    if report.skipped:
        page = (item.config.rootpath / "docs/guarantees.md").read_text(encoding="utf-8")
        if f"`{item.nodeid.partition('[')[0]}`" in page:
            report.outcome, report.longrepr = "failed", "docs/guarantees.md names this test"
            vars(report).pop("wasxfail", None)
    return report


@pytest.fixture(autouse=True)
def cache_folder(tmp_path_factory, monkeypatch):
    folder = tmp_path_factory.mktemp("cache")
    monkeypatch.setenv("SPIROLO_CACHE_DIR", str(folder))
    return folder


@pytest.fixture
def sandbox(tmp_path, monkeypatch):
    # Inside a git hook, these would point git at the developer's own repository.
    for name in [name for name in os.environ if name.startswith("GIT_")]:
        monkeypatch.delenv(name)
    monkeypatch.setenv("GIT_CONFIG_GLOBAL", os.devnull)
    monkeypatch.setenv("GIT_CONFIG_NOSYSTEM", "1")
    made = Sandbox(tmp_path.resolve() / "acme" / "shop")
    monkeypatch.chdir(made.root)
    monkeypatch.setattr(status, "built_in", lambda: made.table)
    return made
