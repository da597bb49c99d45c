import os

import pytest

from spirolo import __version__


def ids(sandbox):
    return [finding["id"] for finding in sandbox.report("--all")["findings"]]


def test_the_promised_fields(sandbox):
    sandbox.write("tests/test_a.py", sandbox.VACUOUS)
    sandbox.write("tests/test_b.py", sandbox.SOUND.encode("utf-16"))
    sandbox.rate("vacuous-assertion", "proven")
    report = sandbox.report()
    assert (report["schema"], report["version"], report["tests"]) == (1, __version__, 1)
    assert (report["undecided"], report["notes"]) == ([], [])
    assert [(file["path"], file["reason"]) for file in report["unread"]] == [
        ("tests/test_b.py", "saved as UTF-16; save it as UTF-8")
    ]
    (finding,) = report["findings"]
    assert len(finding.pop("id")) == 16
    assert "tuple" in finding.pop("message")
    assert "parentheses" in finding.pop("help")
    assert finding == {
        "rule": "vacuous-assertion",
        "kind": "constant-condition",
        "language": "python",
        "tier": "proven",
        "severity": "warn",
        "path": "tests/test_a.py",
        "line": 2,
        "column": 12,
        "end_line": 2,
        "end_column": 33,
        "test": "test_tuple",
        "related": [],
    }
    assert report["rules"][0] == {
        "rule": "vacuous-assertion",
        "language": "python",
        "tier": "proven",
        "outcome": "deviation",
        "judged": 1,
        "applicable": 1,
        "reason": "1 file unread",
    }


def test_related_places(sandbox):
    sandbox.write("test_a.py", sandbox.SOUND + sandbox.SOUND.replace("sound", "negative"))
    (finding,) = sandbox.report("--all")["findings"]
    assert finding["related"] == [{"path": "test_a.py", "line": 1, "label": "the same body"}]


def test_each_digest_follows_its_own_input(sandbox):
    def digests():
        report = sandbox.report()
        return report["config_digest"], report["status_digest"]

    sandbox.write("test_a.py", sandbox.SOUND)
    config, table = digests()
    sandbox.configure(rules={"dead-skip": "warn"})
    new_config, same_table = digests()
    sandbox.rate("dead-skip", "proven")
    same_config, new_table = digests()
    assert config != new_config == same_config
    assert table == same_table != new_table


@pytest.mark.parametrize(
    ("path", "source", "place"),
    [
        ("test_a.py", 'def test_a():\n    é = "日本😀"; assert (f(é), "x")\n', (2, 23, 34)),
        ("test_a.py", '\ufeffdef test_a(): assert (f(), "x")\r\n', (1, 22, 32)),
        ("a.test.js", '\ufeff/* é😀 */ it.skip("a", () => { expect(f()).toBe(1) })', (1, 10, 17)),
    ],
)
def test_columns_count_characters(sandbox, path, source, place):
    sandbox.write(path, source)
    (finding,) = sandbox.report("--all")["findings"]
    assert (finding["line"], finding["column"], finding["end_column"]) == place


def test_the_same_input_gives_the_same_bytes(sandbox):
    for name in "abcde":
        sandbox.write(f"{name}/test_{name}.py", sandbox.VACUOUS + sandbox.SKIPPED)
        sandbox.write(f"{name}/{name}.test.js", sandbox.SKIPPED_JS)

    def printed(seed):
        environment = os.environ | {"PYTHONHASHSEED": seed}
        return sandbox.process("check", "--all", "--format=json", env=environment).stdout

    first = printed("1")
    sandbox.root = sandbox.root.rename(sandbox.root.with_name("moved"))
    assert printed("2") == first
    assert first.count(b'"id"') == 15


@pytest.mark.parametrize(
    "edited",
    [
        '# Moved\n\n\ndef test_tuple():\n\n    assert (double(1) == 2, "x")\n',
        "def test_tuple():\r\n\tassert (\r\n\t\tdouble( 1 )==2,  # why\r\n\t\t'x',\r\n\t)\r\n",
        'def test_new():\n    assert f()\ndef test_tuple():\n    assert (double(1) == 2, "x")\n',
    ],
    ids=["moved", "reformatted", "another-test"],
)
def test_an_id_is_stable(sandbox, edited):
    sandbox.write("test_a.py", sandbox.VACUOUS)
    (before,) = ids(sandbox)
    sandbox.write("test_a.py", edited)
    assert ids(sandbox) == [before]


def test_a_javascript_id_is_stable(sandbox):
    sandbox.write("a.test.js", sandbox.SKIPPED_JS)
    (before,) = ids(sandbox)
    sandbox.write(
        "a.test.js", "// Moved\n\nit\n  .skip('off', () => { expect(double(3)).toBe(6) })"
    )
    assert ids(sandbox) == [before]


def test_equal_defects_have_different_ids(sandbox):
    for path in ("test_a.py", "test_b.py"):
        sandbox.write(path, sandbox.VACUOUS + sandbox.VACUOUS.partition("\n")[2])
    assert len(set(ids(sandbox))) == 4


def test_ids_are_those_that_the_ledger_was_keyed_by(sandbox):
    sandbox.write("package.json", '{"devDependencies": {"jest": "29"}}')
    sandbox.write("a.test.js", 'it("doubles", () => {\n  expect(double(1));\n});\n')
    sandbox.write("test_a.py", sandbox.VACUOUS)
    assert ids(sandbox) == ["764476e20634a0c4", "86b4e185d1f871b9"]
