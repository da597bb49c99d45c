import os

import pytest

from spirolo.engine.analyze import analyze
from spirolo.engine.disk import DiskSource
from spirolo.engine.git_tree import GitTreeSource
from spirolo.model.errors import RunError, UnreadableError
from spirolo.project.files import MAX_FILE_BYTES


def analysis_of(repository, commit):
    with GitTreeSource(repository, commit) as source:
        return analyze(source)


@pytest.fixture
def commit(sandbox):
    sandbox.write("test_a.py", sandbox.SKIPPED)
    sandbox.write("test_b.py", sandbox.VACUOUS)
    return sandbox.commit()


def assert_only_the_first_file_is_missing(analysis):
    assert [(file.path, file.reason) for file in analysis.unread] == [
        ("test_a.py", "its content is missing from this clone")
    ]
    assert [finding.path for finding in analysis.findings] == ["test_b.py"]


def test_a_commit_gives_the_same_analysis_as_its_work_tree(sandbox):
    for folder in ("tests", "größe\tx", os.fsdecode(b"caf\xe9"), "node_modules"):
        sandbox.write(f"{folder}/test_a.py", sandbox.VACUOUS)
    sandbox.write("web/a.test.js", sandbox.SKIPPED_JS.replace("\n", "\r\n")).chmod(0o755)
    sandbox.write("test_large.py", "#" * (MAX_FILE_BYTES + 1))
    (sandbox.root / "web/test_link.py").symlink_to("../tests/test_a.py")
    (sandbox.root / "test_out.py").symlink_to("../outside.py")
    from_git = analysis_of(sandbox.root, sandbox.commit())
    assert from_git == analyze(DiskSource(sandbox.root))
    assert (len(from_git.findings), len(from_git.unread)) == (5, 2)


def test_later_changes_are_not_seen(sandbox, commit):
    sandbox.write("test_b.py", sandbox.SOUND)
    assert len(analysis_of(sandbox.root, sandbox.commit()).findings) == 1
    assert len(analysis_of(sandbox.root, commit).findings) == 2


def test_a_missing_blob_is_named(sandbox, commit):
    blob = sandbox.git("rev-parse", "HEAD:test_a.py")
    (sandbox.root / ".git/objects" / blob[:2] / blob[2:]).unlink()
    assert_only_the_first_file_is_missing(analysis_of(sandbox.root, commit))


def test_a_partial_clone_fetches_nothing(sandbox, commit):
    clone = sandbox.root.with_name("partial.git")
    sandbox.git("config", "uploadpack.allowFilter", "true")
    limit = f"--filter=blob:limit={len(sandbox.SKIPPED)}"
    sandbox.git("clone", "--bare", limit, sandbox.root.as_uri(), clone)
    assert_only_the_first_file_is_missing(analysis_of(clone, commit))


def test_an_unknown_commit_is_an_error(sandbox, commit):
    with pytest.raises(RunError, match="cannot read commit 0000"):
        analysis_of(sandbox.root, "0" * len(commit))


def test_a_folder_inside_a_repository_is_not_taken_for_it(sandbox, commit):
    with pytest.raises(RunError, match="cannot read commit"):
        analysis_of(sandbox.write("plain/file", "").parent, commit)


def test_the_files_behind_a_large_one_are_read_whole(sandbox):
    sandbox.write("large.py", b"#" * 9_000_000)
    sandbox.write("empty.py", b"")
    sandbox.write("small.py", b"a\n")
    with GitTreeSource(sandbox.root, sandbox.commit()) as source:
        with pytest.raises(UnreadableError, match="larger than"):
            source.read("large.py")
        assert [source.read("empty.py"), source.read("small.py")] == [b"", b"a\n"]
