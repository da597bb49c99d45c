import json
import re
from urllib.parse import unquote
from xml.etree import ElementTree

import pytest
from click.testing import CliRunner
from markdown_it import MarkdownIt

from spirolo.cli.main import main

TITLES = [
    "]]><img src=x onerror=y>&amp;",
    "a | b `c` ``d`` ```",
    "[link](https://example.com) *bold* {0} %0A, @name",
    "a\n::error::x\n```\n# heading \x1b[2J",
]
MARKDOWN = MarkdownIt("commonmark").enable("table")


@pytest.fixture
def project(sandbox):
    sandbox.rate("vacuous-assertion", "proven")
    sandbox.rate("dead-skip", "advisory")
    sandbox.rate("duplicate-test", "proven")
    sandbox.write("test_a.py", sandbox.VACUOUS)
    sandbox.write("test_b.py", sandbox.SKIPPED)
    return sandbox


def printed(project, name, *arguments):
    result = project.run("check", "--format", name, *arguments)
    assert result.exit_code == 1, result.output
    return result.stdout


def many(project, amount, path="test_many.py"):
    tests = (f"def test_{n}():\n    assert (a({n}) == 1, '{'x' * 90}')\n" for n in range(amount))
    project.write(path, "".join(tests))


def test_sarif_has_places_fingerprints_and_a_fix_only_for_a_mechanical_kind(project):
    (run,) = json.loads(printed(project, "sarif"))["runs"]
    fixable, other = run["results"]
    assert [(r["ruleId"], r["level"]) for r in run["results"]] == [
        ("vacuous-assertion", "warning"),
        ("dead-skip", "note"),
    ]
    assert run["tool"]["driver"]["rules"][other["ruleIndex"]]["id"] == "dead-skip"
    assert fixable["partialFingerprints"] == {"spirolo/v1": project.report()["findings"][0]["id"]}
    assert "fixes" not in other
    line = project.VACUOUS.splitlines()[1]
    for edit in reversed(fixable["fixes"][0]["artifactChanges"][0]["replacements"]):
        region, text = edit["deletedRegion"], edit["insertedContent"]["text"]
        line = line[: region["startColumn"] - 1] + text + line[region["endColumn"] - 1 :]
    assert line == '    assert double(1) == 2, "x"'


def test_junit_fails_only_what_gates_and_passes_only_a_pass(project):
    root = ElementTree.fromstring(printed(project, "junit"))
    cases = list(root.iter("testcase"))
    failed = [case.get("classname") for case in cases if case.find("failure") is not None]
    passed = [case.get("name") for case in cases if case.find("system-out") is not None]
    assert (failed, passed) == (["spirolo.vacuous-assertion"], ["duplicate-test (python)"])
    assert (root.get("failures"), root.get("tests")) == ("1", str(len(cases)))
    assert len(list(root.iter("skipped"))) == len(cases) - 2
    assert len(cases) == len(project.report()["rules"]) + 2


def test_gitlab_has_the_fields_of_code_quality(project):
    first, second = json.loads(printed(project, "gitlab"))
    assert first.keys() == {"description", "check_name", "fingerprint", "severity", "location"}
    assert first["location"] == {"path": "test_a.py", "lines": {"begin": 2}}
    assert (first["severity"], second["severity"]) == ("major", "info")
    assert first["fingerprint"] != second["fingerprint"]


def test_markdown_has_outcomes_and_a_diff_only_for_a_mechanical_kind(project):
    text = printed(project, "markdown")
    fences = [(t.info, t.content) for t in MARKDOWN.parse(text) if t.type == "fence"]
    assert fences == [
        ("diff", '-    assert (double(1) == 2, "x")\n+    assert double(1) == 2, "x"\n'),
        ("text", "@pytest.mark.skip\n"),
    ]
    assert "| duplicate-test | python | pass | 2 of 2 |" in text


def test_markdown_fits_a_comment_and_says_what_is_left_out(project):
    many(project, 200)
    text = printed(project, "markdown", "--rule", "vacuous-assertion")
    assert len(text) < 65_536
    assert text.count("```diff") + int(re.search(r"And (\d+) more", text)[1]) == 201


def test_github_gives_ten_a_level_with_the_gating_first_and_counts_the_rest(project):
    many(project, 12, "test_z.py")
    lines = printed(project, "github").splitlines()
    assert [line.split()[0] for line in lines[:11]] == ["::warning"] * 10 + ["::notice"]
    assert len(set(lines)) == len(lines)
    assert lines[11] == "3 more findings left out of the annotations:"


@pytest.mark.parametrize("title", TITLES)
def test_titles_and_file_names_stay_text(project, title):
    name = title.replace("/", "")
    spelled = title.replace("\n", "\\n").replace("\x1b", "\\x1b")
    for file in project.root.iterdir():
        file.unlink()
    project.write(f"{name}.test.js", project.SKIPPED_JS.replace('"off"', json.dumps(title)))
    project.configure(rules={"dead-skip": "warn"})

    tokens = MARKDOWN.parse(printed(project, "markdown"))
    inline = [child for token in tokens for child in token.children or ()]
    assert {t.type for t in inline} <= {"text", "code_inline", "strong_open", "strong_close"}
    assert [t.type for t in tokens].count("heading_open") == 3
    assert "html_block" not in {t.type for t in tokens}
    assert spelled in [t.content for t in inline]

    (failure,) = ElementTree.fromstring(printed(project, "junit")).iter("failure")
    assert spelled in failure.get("message")

    annotation, *rest = printed(project, "github").splitlines()
    properties, message = annotation.removeprefix("::warning ").split("::", 1)
    assert unquote(properties.split(",")[0]) == f"file={spelled.replace('/', '')}.test.js"
    assert spelled in unquote(message)
    assert [line for line in rest if line.lstrip().startswith("::")] == []

    (result,) = json.loads(printed(project, "sarif"))["runs"][0]["results"]
    uri = result["locations"][0]["physicalLocation"]["artifactLocation"]["uri"]
    assert (unquote(uri), re.fullmatch(r"[\w.%-]+", uri)[0]) == (f"{name}.test.js", uri)
    assert spelled in re.sub(r"\\(.)|([{}])\2", r"\1\2", result["message"]["text"])

    assert spelled in json.loads(printed(project, "gitlab"))[0]["description"]


def test_explain_shows_a_finding_with_its_claim_fix_and_row(project):
    finding = project.report()["findings"][0]
    assert f"= id: {finding['id']}" in project.run("check").stdout
    text = project.run("explain", finding["id"].upper()).stdout
    for part in ("--> test_a.py:2:12", "Kind constant-condition: The", "+    assert", "35/35"):
        assert part in text


def test_the_shell_completes_commands_and_rules(project):
    def completions(words):
        environment = {"_SPIROLO_COMPLETE": "bash_complete", "COMP_WORDS": words}
        environment["COMP_CWORD"] = str(words.count(" "))
        return CliRunner().invoke(main, prog_name="spirolo", env=environment).stdout.split()

    assert completions("spirolo ra") == ["plain,ratchet"]
    assert completions("spirolo check --rule dead-") == ["plain,dead-assertion", "plain,dead-skip"]
