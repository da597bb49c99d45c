import json
import os
import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from spirolo.report.text import as_json, plain

AWKWARD = {
    "escape": "\x1b[2J\x1b]0;title\x07\x9b31m",
    "command": "::error::x",
    "command-on-a-new-line": "a\n::error::x\r::error::y\u2028z",
    "legacy-command": "##[error]x ##vso[task.complete]",
    "right-to-left": "a\u202eb",
    "markup": "]]><img src=x>|`a``[b](c)&amp;\uffff",
}
COMMANDS = [
    ["check", "--all"],
    ["check", "--all", "--format=concise"],
    ["check", "--all", "--format=json"],
    *(["check", "--all", f"--format={name}"] for name in ("sarif", "junit", "markdown", "gitlab")),
    ["list"],
    ["list", "--format=json"],
]
ACTIVE = re.compile(r"[\0-\t\v-\x1f\x7f-\x9f\u2028\u202e]|^\s*::\w|##(vso)?\[", re.MULTILINE)


def assert_every_output_is_text(sandbox, mentioning):
    for command in COMMANDS:
        result = sandbox.run(*command)
        printed = (result.stdout_bytes + result.stderr_bytes).decode()
        assert result.exit_code == 0, printed
        assert mentioning in printed
        assert ACTIVE.search(printed) is None


@pytest.mark.parametrize("text", AWKWARD.values(), ids=list(AWKWARD))
def test_a_title_and_its_excerpt(sandbox, text):
    raw = re.sub("[\n\r\u2028]", " ", text)
    source = sandbox.SKIPPED_JS.replace('"off"', f"{json.dumps(text + 'END')} /* {raw} */")
    sandbox.write("a.test.js", source)
    assert_every_output_is_text(sandbox, "END")
    assert [finding["rule"] for finding in sandbox.report("--all")["findings"]] == ["dead-skip"]


@pytest.mark.parametrize(
    "name", [*AWKWARD.values(), os.fsdecode(b"caf\xe9")], ids=[*AWKWARD, "not-utf-8"]
)
def test_a_file_name(sandbox, name):
    paths = [f"{name}/test_a.py", f"{name}_test.py"]
    for path in paths:
        sandbox.write(path, sandbox.VACUOUS)
    sandbox.write(f"{name}/test_unread.py", sandbox.SOUND.encode("utf-16"))
    assert_every_output_is_text(sandbox, "test_unread.py")
    assert [path for path, _, _ in sandbox.found("--all")] == paths


def test_an_error_message(sandbox):
    sandbox.configure(rules={"\x1b[2J\n::error::x": "warn"})
    message = sandbox.run("check").stderr
    assert "unknown rule `\\x1b[2J\\n::error::x`" in message


def test_ordinary_text_is_unchanged():
    text = "größe 日本 😀 a::b #[x] C:\\tmp"
    assert plain(text) == text


@settings(max_examples=100)
@given(st.lists(st.sampled_from([*AWKWARD.values(), *"#[:\\ \udce9"]), max_size=6).map("".join))
def test_any_text_is_made_inert_and_json_loses_nothing(text):
    assert ACTIVE.search(plain(text)) is None
    assert ACTIVE.search(as_json([text])) is None
    assert json.loads(as_json([text])) == [text]
