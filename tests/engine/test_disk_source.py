import os
import subprocess
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from spirolo.engine.disk import DiskSource
from spirolo.project.files import MAX_FILE_BYTES

UNREADABLE = {
    "larger than 4 MiB": lambda file: file.write_bytes(b"#" * (MAX_FILE_BYTES + 1)),
    "not a regular file": os.mkfifo,
    "a link that leads out of the project": lambda file: file.symlink_to("../outside.py"),
    "No such file or directory": lambda file: file.symlink_to("gone.py"),
    "Too many levels of symbolic links": lambda file: file.symlink_to(file.name),
    "saved as UTF-16": lambda file: file.write_text("def test_a(): ...", "utf-16"),
    "not valid Python text": lambda file: file.write_bytes(b"def test_a(): '\xe9'"),
}


@pytest.fixture(autouse=True)
def _one_readable_file(sandbox):
    sandbox.write("test_a.py", sandbox.VACUOUS)


@pytest.fixture(params=["in a repository", "in a plain folder"])
def _either_way(sandbox, request):
    if "repository" in request.param:
        sandbox.git("init")


@pytest.mark.parametrize(("reason", "make"), UNREADABLE.items(), ids=list(UNREADABLE))
@pytest.mark.usefixtures("_either_way")
def test_an_unreadable_file_is_named_and_costs_no_other(sandbox, reason, make):
    sandbox.write("../outside.py", sandbox.VACUOUS)
    make(sandbox.root / "test_bad.py")
    assert sandbox.found("--all") == [("test_a.py", "vacuous-assertion", "info")]
    assert f"unread test_bad.py: {reason}" in sandbox.run("check").stdout


@pytest.mark.usefixtures("_either_way")
def test_a_folder_that_cannot_be_opened_is_named(sandbox, monkeypatch):
    # Permissions would not stop the superuser. A path that is too long does.
    for name in ("deep", *["d" * 250] * 17):
        Path(name).mkdir()
        monkeypatch.chdir(name)
    monkeypatch.chdir(sandbox.root)
    report = sandbox.report()
    assert [(file["path"][:6], file["reason"]) for file in report["unread"]] == [
        ("deep/d", "the folder cannot be opened")
    ]
    assert report["tests"] == 1
    sandbox.configure(exclude=["deep/"])
    assert sandbox.report()["unread"] == []


@pytest.mark.usefixtures("_either_way")
def test_links_to_files_are_read_and_links_to_folders_are_not_followed(sandbox):
    (sandbox.root / "test_link.py").symlink_to("test_a.py")
    (sandbox.root / "loop").symlink_to(".")
    assert sandbox.listed() == ["test_a.py", "test_link.py"]
    assert sandbox.listed("test_link.py") == ["test_link.py"]


@pytest.mark.usefixtures("_either_way")
def test_a_folder_named_like_a_test_file_is_a_folder(sandbox):
    sandbox.write("test_dir.py/test_b.py", sandbox.SOUND)
    assert sandbox.listed() == ["test_a.py", "test_dir.py/test_b.py"]
    assert sandbox.report()["unread"] == []


@pytest.mark.parametrize(
    "ignored", ["build/\n", "build/\r\n", "*\n!*/\n!*.py\nbuild/\n", ".*\nbuild"]
)
@pytest.mark.usefixtures("_either_way")
def test_ignored_installed_and_nested_code_is_left_out(sandbox, ignored):
    sandbox.write(".gitignore", ignored)
    for folder in ("build", "web/node_modules/x", "env/lib/site-packages", ".tox", "nested"):
        sandbox.write(f"{folder}/test_b.py", sandbox.SOUND)
    sandbox.git("init", "nested")
    assert sandbox.listed() == ["test_a.py"]


@pytest.mark.parametrize("ignored", ["build\n", ".*\nbuild\n"])
def test_an_ignored_file_is_read_if_it_is_tracked(sandbox, ignored):
    for name in ("kept", "deleted"):
        sandbox.write(f"app/build/test_{name}.py", sandbox.SOUND)
    sandbox.commit()
    sandbox.write(".gitignore", ignored)
    sandbox.write("app/.gitignore", ignored)
    sandbox.write("app/build/test_untracked.py", sandbox.SOUND)
    (sandbox.root / "app/build/test_deleted.py").unlink()
    assert sandbox.listed() == ["app/build/test_kept.py", "test_a.py"]
    assert sandbox.listed("--root", "app") == ["build/test_kept.py"]


def test_git_need_not_be_installed(sandbox, monkeypatch):
    sandbox.commit()
    monkeypatch.setenv("PATH", "")
    assert sandbox.listed() == ["test_a.py"]


def test_the_repositorys_git_config_runs_no_command(sandbox):
    sandbox.commit()
    sandbox.git("config", "core.fsmonitor", "touch ran; false")
    assert sandbox.listed() == ["test_a.py"]
    assert not (sandbox.root / "ran").exists()
    sandbox.git("ls-files", "--cached", "--ignored", "--exclude-standard")
    assert (sandbox.root / "ran").exists()


def test_the_walk_does_not_enter_ignored_folders_installed_packages_or_git(sandbox, monkeypatch):
    sandbox.write(".gitignore", "!*/\nbuild\n")
    sandbox.write("web/node_modules/a/index.js", "")
    sandbox.write("build/a/index.js", "")
    sandbox.commit()
    entered, scandir = [], os.scandir
    monkeypatch.setattr(os, "scandir", lambda at: entered.append(Path(at).name) or scandir(at))
    assert sorted(DiskSource(sandbox.root).paths()) == [".gitignore", "test_a.py"]
    monkeypatch.setenv("PATH", "")
    assert sorted(DiskSource(sandbox.root).paths()) == [".gitignore", "test_a.py"]
    assert entered == ["shop", "web"] * 2


def test_a_root_that_a_repository_around_it_ignores_is_read(sandbox):
    sandbox.write(".gitignore", "copy\n")
    sandbox.write("copy/test_b.py", sandbox.SOUND)
    sandbox.commit()
    assert sandbox.listed("--root", "copy") == ["test_b.py"]


@pytest.mark.parametrize("ignored", ["copy/", "*"])
def test_an_ignored_root_is_read_whole_though_a_file_in_it_is_tracked(sandbox, ignored):
    sandbox.write("copy/test_b.py", sandbox.SOUND)
    sandbox.commit()
    sandbox.write(".gitignore", ignored)
    sandbox.write("copy/test_c.py", sandbox.SOUND)
    assert sandbox.listed("--root", "copy") == ["test_b.py", "test_c.py"]


@pytest.mark.parametrize("root", ["lib", "lib/unit"])
def test_a_root_that_git_takes_for_an_absent_submodule_is_read(sandbox, root):
    sandbox.commit()
    sandbox.git("update-index", "--add", "--cacheinfo", f"160000,{'1' * 40},lib")
    sandbox.write(f"{root}/test_b.py", sandbox.SOUND)
    assert sandbox.listed("--root", root) == ["test_b.py"]


def test_a_work_tree_that_is_configured_elsewhere_hides_nothing(sandbox):
    sandbox.commit()
    sandbox.git("config", "core.worktree", str(sandbox.write("../other/a.txt", "").parent))
    sandbox.write("test_b.py", sandbox.SOUND)
    assert sandbox.listed("--root", ".") == ["test_a.py", "test_b.py"]


def test_a_change_of_case_that_git_overlooks_hides_nothing(sandbox):
    sandbox.write("unit/test_b.py", sandbox.SOUND)
    sandbox.commit()
    sandbox.git("config", "core.ignorecase", "true")
    (sandbox.root / "unit").rename(sandbox.root / "Unit")
    assert sandbox.listed() == ["Unit/test_b.py", "test_a.py"]


def test_a_tracked_folder_that_became_a_link_is_not_read_twice(sandbox):
    sandbox.write("old/test_b.py", sandbox.SOUND)
    sandbox.commit()
    (sandbox.root / "old").symlink_to((sandbox.root / "old").rename(sandbox.root / "unit"))
    assert sandbox.listed() == ["test_a.py", "unit/test_b.py"]


def test_the_users_own_ignore_file_hides_nothing(sandbox):
    sandbox.commit()
    sandbox.git("config", "core.excludesFile", str(sandbox.write("../mine", "test_b.py\n")))
    sandbox.write("test_b.py", sandbox.SOUND)
    assert sandbox.listed() == ["test_a.py", "test_b.py"]


def test_a_tracked_folder_that_became_a_link_is_not_followed_out(sandbox):
    sandbox.write("unit/test_b.py", sandbox.SOUND)
    sandbox.commit()
    (sandbox.root / "unit").symlink_to((sandbox.root / "unit").rename(sandbox.root / "../out"))
    assert sandbox.listed() == ["test_a.py"]


def test_a_pipe_for_an_ignore_file_is_an_error_in_a_repository_too(sandbox, monkeypatch):
    sandbox.write("a/b.py", "")
    sandbox.commit()
    os.mkfifo("a/.gitignore")
    monkeypatch.setattr("spirolo.engine.walk._GIT_PATIENCE_SECONDS", 0.2)
    assert "a/.gitignore is not a regular file" in sandbox.run("check").stderr


_PATHS = st.lists(st.sampled_from(["a", "b", "c.d"]), max_size=3).map("/".join)
_PATTERNS = ["a", "/a", "b/", "*.py", "!*.py", "!b", "*", "!*/", "a/b", "**/c.d", "a/**", "t.py"]


@settings(max_examples=40)
@given(folders=st.dictionaries(_PATHS, st.lists(st.sampled_from(_PATTERNS), max_size=3)))
def test_the_walk_lists_the_same_with_and_without_git(tmp_path_factory, folders):
    root = tmp_path_factory.mktemp("walked")
    for folder, patterns in folders.items():
        (root / folder).mkdir(parents=True, exist_ok=True)
        (root / folder / "t.py").touch()
        if patterns:
            (root / folder / ".gitignore").write_text("\n".join(patterns))
    without = sorted(DiskSource(root).paths())
    subprocess.run(["git", "init"], cwd=root, check=True, capture_output=True)
    assert sorted(DiskSource(root).paths()) == without
