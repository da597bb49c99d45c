"""Runs that are disturbed, or started in a project that would like to be executed."""

import json
import os
import signal
import subprocess
import time

import pytest
from limited import JEST, PATIENCE_SECONDS, finish, paths, report, run, start, workflow

CHECK = ("check", "--all", "--format=json")


@pytest.fixture
def for_workers(sandbox):
    """Large enough to be scanned in workers, and for them to be caught at it."""
    sound = "".join(f"def test_{n}():\n    assert run({n}) == 1\n" for n in range(1500))
    files = {f"test_{n}.py": f"{sandbox.VACUOUS}{sound}{'#' * 100_000}" for n in range(2)}
    for path, text in files.items():
        sandbox.write(path, text)
    return set(files)


def a_worker_of(process):
    """It ignores Ctrl-C once it has started."""
    deadline = time.monotonic() + PATIENCE_SECONDS
    while process.poll() is None and time.monotonic() < deadline:
        listing = subprocess.run(["ps", "-eo", "pid=,ppid=,ignored="], capture_output=True)
        for pid, parent, ignored in map(bytes.split, listing.stdout.splitlines()):
            if int(parent) == process.pid and int(ignored, 16) >> signal.SIGINT - 1 & 1:
                return int(pid)
    pytest.fail("no worker was seen")


def test_a_worker_that_is_killed_from_outside_costs_nothing(sandbox, for_workers):
    process = start(sandbox, *CHECK, "--jobs=2")
    os.kill(a_worker_of(process), signal.SIGKILL)
    made = json.loads(finish(process).stdout)
    assert (paths(made["findings"]), made["unread"]) == (for_workers, [])


@pytest.mark.usefixtures("for_workers")
def test_ctrl_c_ends_the_run_and_its_workers(sandbox):
    process = start(sandbox, *CHECK, "--jobs=2", start_new_session=True)
    a_worker_of(process)
    os.killpg(process.pid, signal.SIGINT)
    done = finish(process)
    assert (done.returncode, done.stdout, done.stderr) == (130, "", "error: interrupted\n")


def test_two_runs_at_once_and_then_a_damaged_cache(sandbox, cache_folder):
    sandbox.write("test_a.py", sandbox.VACUOUS)
    first, second = map(finish, [start(sandbox, *CHECK), start(sandbox, *CHECK)])
    (cache,) = cache_folder.iterdir()
    cache.write_bytes(cache.read_bytes()[:-20] + bytes(20))
    assert first.stdout == second.stdout == run(sandbox, *CHECK).stdout
    assert paths(json.loads(first.stdout)["findings"]) == {"test_a.py"}


def test_a_read_only_checkout_is_only_read(sandbox, monkeypatch):
    sandbox.write("test_a.py", sandbox.VACUOUS)
    sandbox.commit()
    # Permissions do not stop the superuser, so the times of change are compared too.
    monkeypatch.setenv("SPIROLO_CACHE_DIR", str(sandbox.root / "test_a.py/cache"))
    entries = [sandbox.root, *sandbox.root.rglob("*")]
    for entry in entries:
        entry.chmod(0o555)
    before = [entry.stat().st_mtime_ns for entry in entries]
    made = json.loads(run(sandbox, *CHECK).stdout)
    assert json.loads(run(sandbox, *CHECK, "--since=HEAD").stdout)["findings"] == []
    assert [entry.stat().st_mtime_ns for entry in entries] == before
    assert paths(made["findings"]) == {"test_a.py"}
    for entry in entries:
        entry.chmod(0o755)


@pytest.mark.parametrize("method", ["fork", "spawn"])
def test_nothing_in_the_project_is_executed(sandbox, tmp_path, monkeypatch, method):
    ran = tmp_path / "ran"
    python = f"open({str(ran)!r}, 'a').write(__file__)\n"
    modules = "conftest sitecustomize usercustomize git yaml click signal pickle selectors socket"
    modules += " struct threading multiprocessing spirolo"
    files = {f"{name}.py": python for name in modules.split()}
    files |= {f"test_{n}.py": python + sandbox.SOUND + "#" * 150_000 for n in range(2)}
    files |= {
        "jest.config.js": f"require('fs').writeFileSync({str(ran)!r}, 'jest');",
        "a.test.js": "it('a', () => { expect(run()).toBe(1); });",
        "package.json": JEST,
        ".github/workflows/ci.yml": workflow("./git", "jest", "pytest"),
        ".gitattributes": "* filter=own diff=own\n",
        "git": f"#!/bin/sh\necho git $* >> {ran}\n",
    }
    for path, content in files.items():
        sandbox.write(path, content).chmod(0o755)
    sandbox.commit()
    settings = "core.fsmonitor core.pager diff.external diff.own.textconv filter.own.clean"
    for name in f"{settings} filter.own.smudge core.sshCommand gpg.program".split():
        sandbox.git("config", name, str(sandbox.root / "git"))
    site = tmp_path / "site"
    site.mkdir()
    (site / "sitecustomize.py").write_text(
        f"import multiprocessing\nmultiprocessing.set_start_method({method!r})\n"
    )
    monkeypatch.setenv("PYTHONPATH", str(site))
    # Some put the current folder on their path, and a stray colon does it too.
    monkeypatch.setenv("PATH", f".::{os.environ['PATH']}")
    made = report(sandbox, {}, "--since=HEAD", "--jobs=2")
    assert made["unread"] == []
    assert not ran.exists(), ran.read_text()
