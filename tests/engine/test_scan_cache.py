import os

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from spirolo.engine import cache, scan


@pytest.fixture(autouse=True)
def _two_files(sandbox):
    sandbox.write("test_a.py", sandbox.VACUOUS)
    sandbox.write("b.test.js", sandbox.SKIPPED_JS)


@pytest.fixture
def check(sandbox, monkeypatch):
    """Runs a check, and gives its report and the files that it parsed."""
    parsed, real = [], scan.scan
    monkeypatch.setattr(scan, "scan", lambda path, *rest: parsed.append(path) or real(path, *rest))

    def run(*arguments):
        parsed.clear()
        return sandbox.report("--all", *arguments), sorted(parsed)

    return run


BOTH = ["b.test.js", "test_a.py"]


def test_an_unchanged_file_is_not_parsed_again(sandbox, check):
    cold, parsed = check()
    assert (len(cold["findings"]), parsed) == (2, BOTH)
    (sandbox.root / "test_a.py").touch()
    assert check() == (cold, [])


def test_an_edit_that_keeps_size_and_time_is_seen(sandbox, check):
    check()
    before = os.stat("test_a.py")
    sandbox.write("test_a.py", sandbox.SOUND.ljust(before.st_size, "\n"))
    os.utime("test_a.py", ns=(before.st_atime_ns, before.st_mtime_ns))
    report, parsed = check()
    assert ([f["path"] for f in report["findings"]], parsed) == (["b.test.js"], ["test_a.py"])


def test_a_narrowed_run_or_a_new_severity_keeps_the_cache(sandbox, check):
    check()
    check("test_a.py")
    sandbox.configure(rules={"dead-skip": "error"})
    report, parsed = check()
    assert ([f["severity"] for f in report["findings"]], parsed) == (["error", "info"], [])


def test_no_cache_neither_writes_nor_reads(check, cache_folder):
    check("--no-cache")
    assert list(cache_folder.iterdir()) == []
    check()
    assert check("--no-cache")[1] == BOTH


def test_another_spirolo_does_not_use_the_cache(check, monkeypatch):
    check()
    monkeypatch.setattr(cache, "code_digest", lambda: bytes(32))
    assert check()[1] == BOTH


@pytest.mark.parametrize("package", ["rules", "calibration"])
def test_the_digest_follows_all_of_the_code(tmp_path, monkeypatch, package):
    """A resumed `corpus inject` relies on it too."""
    monkeypatch.setattr("spirolo.__file__", str(tmp_path / "copy/__init__.py"))
    (tmp_path / "copy" / package).mkdir(parents=True)
    before = cache.code_digest()
    (tmp_path / "copy" / package / "added.py").write_text("changed = True")
    assert cache.code_digest() != before


DAMAGE = {
    "empty": lambda content: b"",
    "cut": lambda content: content[:-9],
    "garbage": lambda content: b"\xc1" * len(content),
    "one-word": lambda content: content.replace(b"test_tuple", b"test_tupel"),
}


@pytest.mark.parametrize("damage", DAMAGE.values(), ids=list(DAMAGE))
def test_a_damaged_cache_is_a_miss_and_is_mended(check, cache_folder, damage):
    cold, _ = check()
    (file,) = cache_folder.iterdir()
    file.write_bytes(damage(file.read_bytes()))
    assert check() == (cold, BOTH)
    assert check() == (cold, [])


def test_a_cache_that_cannot_be_written_is_a_miss(check, cache_folder, monkeypatch):
    cold, _ = check("--no-cache")
    # Permissions would not stop the superuser.
    (cache_folder / "file").touch()
    monkeypatch.setenv("SPIROLO_CACHE_DIR", str(cache_folder / "file" / "below"))
    assert [check(), check()] == [(cold, BOTH)] * 2


def test_an_interrupted_write_keeps_the_old_cache(sandbox, check, monkeypatch):
    def write_half(file, content):
        with file.open("wb") as stream:
            stream.write(content[: len(content) // 2])
        raise OSError

    check()
    sandbox.write("test_c.py", sandbox.SOUND)
    with monkeypatch.context() as patched:
        patched.setattr("pathlib.Path.write_bytes", write_half)
        check()
    assert check()[1] == ["test_c.py"]


def test_old_caches_are_dropped_and_other_files_kept(check, cache_folder):
    for name in ("old.scans", "notes.txt"):
        (cache_folder / name).touch()
        os.utime(cache_folder / name, (0, 0))
    check()
    assert not (cache_folder / "old.scans").exists()
    assert (cache_folder / "notes.txt").exists()


def test_a_tilde_in_the_cache_folder_is_the_home(check, tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.setenv("SPIROLO_CACHE_DIR", "~/kept")
    check()
    assert len(list((tmp_path / "kept").iterdir())) == 1


_DERIVED = "from bases import Base\nclass Cart(Base):\n    def test_a(self): assert (f(), 1)\n"
_VERSIONS = {
    "test_a.py": [_DERIVED, "\n" + _DERIVED, "def check_a(): assert (f(), 1)\n", "def test_(:"],
    "test_b.py": [_DERIVED, "def test_b(): assert f()\n"],
    "bases.py": ["from unittest import TestCase\nclass Base(TestCase): ...\n", "class Base: ...\n"],
    "pytest.ini": ["[pytest]\n", "[pytest]\npython_functions = check_*\n"],
}
_EDITS = [(path, text) for path, texts in _VERSIONS.items() for text in (*texts, None)]


@settings(
    max_examples=15,
    suppress_health_check=[HealthCheck.function_scoped_fixture],  # Each example resets the files.
)
@given(edits=st.lists(st.sampled_from(_EDITS), min_size=1, max_size=4))
def test_after_any_edits_a_cached_run_equals_a_cold_one(sandbox, edits):
    for path, texts in _VERSIONS.items():
        sandbox.write(path, texts[0])
    sandbox.report()
    for path, text in edits:
        file = sandbox.write(path, text or "")
        if text is None:
            file.unlink()
        assert sandbox.report("--all") == sandbox.report("--all", "--no-cache")


def test_a_baseline_and_a_merge_base_parse_no_unchanged_file_again(sandbox, monkeypatch):
    sandbox.commit()
    assert sandbox.run("ratchet").exit_code == 0
    monkeypatch.delattr("spirolo.engine.scan.parse")
    assert len(sandbox.report("--since", "HEAD")["accepted"]) == 2
