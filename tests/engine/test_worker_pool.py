import json
import multiprocessing

import pytest

# Runs spirolo under a start method. A spawned worker imports this file too, and gets the same scan.
DRIVER = """
import multiprocessing, os, signal, sys
from spirolo.cli.main import main
from spirolo.engine import scan

real = scan.scan

def scan_in_a_worker(path, *rest):
    parent = multiprocessing.parent_process()
    assert parent, "scanned in the main process"
    if path == os.environ.get("KILLS_WORKER"):
        os.kill(os.getpid(), signal.SIGKILL)
    if path == os.environ.get("KILLS_MAIN"):
        os.kill(parent.pid, signal.SIGKILL)
    return real(path, *rest)

scan.scan = scan_in_a_worker
if __name__ == "__main__":
    multiprocessing.set_start_method(sys.argv.pop(1))
    main()
"""
PATHS = [f"test_{number}.py" for number in range(8)]


@pytest.fixture
def in_workers(sandbox, tmp_path):
    padding = "#" * 50_000  # A small project is scanned without workers.
    for path in PATHS:
        sandbox.write(path, sandbox.VACUOUS + padding)
    driver = tmp_path / "driver.py"
    driver.write_text(DRIVER)

    def run(method):
        arguments = ("check", "--all", "--format=json", "--jobs=2")
        return sandbox.process(*arguments, program=(driver, method))

    return run


@pytest.mark.parametrize("method", multiprocessing.get_all_start_methods())
def test_many_workers_give_the_same_bytes_as_one(sandbox, in_workers, method):
    alone = sandbox.process("check", "--all", "--format=json", "--jobs=1", "--no-cache")
    together = in_workers(method)
    assert (together.stdout, together.stderr) == (alone.stdout, b"")
    assert [finding["path"] for finding in json.loads(together.stdout)["findings"]] == PATHS


def test_a_killed_worker_costs_one_file_for_one_run(sandbox, in_workers, monkeypatch):
    monkeypatch.setenv("KILLS_WORKER", "test_1.py")
    report = json.loads(in_workers("fork").stdout)
    assert [(file["path"], file["reason"]) for file in report["unread"]] == [
        ("test_1.py", "the parser crashed, or ran out of memory")
    ]
    assert [f["path"] for f in report["findings"]] == [p for p in PATHS if p != "test_1.py"]
    assert [path for path, _, _ in sandbox.found("--all")] == PATHS


def test_workers_end_when_the_main_process_is_killed(in_workers, monkeypatch):
    monkeypatch.setenv("KILLS_MAIN", "test_1.py")
    # This returns only once every worker has let go of the output pipes.
    assert in_workers("fork").returncode == -9
