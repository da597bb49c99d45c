import json
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from in_memory import source

from spirolo.model.commands import UNKNOWN, RunnerCall
from spirolo.project.project import Project
from spirolo.project.runners import javascript
from spirolo.project.runners.javascript_patterns import escaped, matches

TREE = [
    "a.test.js", "b.spec.ts", "c.test.mjs", "src/d.test.js", "src/__tests__/e.js",
    "src/.hid/f.test.js", "dist/g.test.js", "test/h.js", "test/deep/i.js", "test/deep/j.spec.js",
    "pkg/one/k.test.js", "pkg/one/src/l.test.js", "pkg/two/m.spec.js",
]  # fmt: skip
# What each runner itself lists in that tree, by the first letters of the files' names.
LISTINGS = [
    pytest.param(row, version, id=f"{row['runner']} {version}: {row['name']}")
    for row in map(
        json.loads, Path(__file__).with_name("javascript_listings.jsonl").read_text().splitlines()
    )
    for version in row["versions"]
]


def project_of(files):
    return Project(source({"package.json": {}, **dict.fromkeys(TREE, ""), **files}))


def answers(files, runner="jest", arguments="", **call):
    """A letter for each selected file, and a capital for each that may be."""
    selection = project_of(files).selections.of(RunnerCall(runner, (*arguments.split(),), **call))
    found = {path.rpartition("/")[2][0]: selection.selects(path) for path in TREE}
    return "".join(c if sure else c.upper() for c, sure in found.items() if sure is not False)


@pytest.mark.parametrize(("row", "version"), LISTINGS)
def test_selects_what_the_runner_lists(row, version):
    manifest = json.loads(row["files"].get("package.json", "{}"))
    manifest["devDependencies"] = {row["runner"]: f"^{version}"}
    files = {**row["files"], "package.json": manifest}
    assert answers(files, row["runner"], row["arguments"], folder=row["folder"]) == row["listed"]


@pytest.mark.parametrize(
    ("code", "expected"),
    [
        ('const d = "src"; module.exports = { roots: [`<rootDir>/${d}`] }', "def"),
        ('module.exports = { ...require("./base"), roots: ["test"] }', "h"),
        ('import b from "./base.js"; export default { ...b } satisfies Config', "h"),
        ('export default async () => ({ roots: [require("path").join(__dirname, "src")] })', "def"),
        ('function f({ d = "src" } = {}) { return { roots: [d] } }; module.exports = f()', "def"),
        ('module.exports = { roots: ["one", "two"].map((d) => "pkg/" + d) }', "klm"),
        ('const c = { roots: ["src"] }; c.roots.push("dist"); module.exports = c', "defg"),
        ('const r = ["src"]; if (process.env.A) r.push("dist"); exports.roots = r', "defG"),
        ('exports.roots = process.env.A ? ["src"] : ["src", "dist"]', "defG"),
        ('exports.roots = process.env.SET === "1" ? ["src"] : ["dist"]', "def"),
        ('const r = []; for (const d of ["src"]) r.push(d); exports.roots = r', "def"),
        ('module.exports = { roots: ["src"], ...(x && { bail: 1 }) }', "def"),
        ('module.exports = { roots: ["src"], ...(x && { testMatch: ["**/e.js"] }) }', "DEF"),
        ('module.exports = { roots: ["src"], testMatch: find() }', "DEF"),
        ('module.exports = { roots: ["src"], preset: "outside" }', "DEF"),
        ('module.exports = { roots: ["src"], preset: "ts-jest" }', "def"),
        ('module.exports = require("next/jest")({})({ roots: ["src"] })', "def"),
        ('exports.roots = ["src"]; if (esm) exports.preset = "ts-jest"', "def"),
        ('module.exports = wrap({ roots: ["src"] })', "ABCDEFGHIJKLM"),
        ('const c = { roots: ["src"] }; change(c); module.exports = c', "ABCDEFGHIJKLM"),
        ("const f = () => f(); module.exports = f()", "ABCDEFGHIJKLM"),
        ("module.exports = {", "ABCDEFGHIJKLM"),
    ],
)
def test_a_computed_value_is_unknown_and_the_rest_is_followed(code, expected):
    files = {"jest.config.ts": code, "base.js": 'exports.testMatch = ["<rootDir>/test/*"]'}
    assert answers(files, environment={"SET": "1"}) == expected


SHARED = """
    const hidden = ["src"]
    exports.roots = ["src"]
    exports.same = exports.roots
    exports.add = (root) => hidden.push(root)
    exports.get = () => hidden
    exports.env = process.env
    process.env.ROOT = "src"
"""


@pytest.mark.parametrize(
    ("change", "roots", "changed"),
    [
        ('shared.same.push("dist")', "shared.roots", ["src", "dist"]),
        ('shared.roots = ["dist"]', "shared.roots", ["dist"]),
        ('shared.add("dist")', "shared.get()", ["src", "dist"]),
        ('shared.env.ROOT = "dist"', "[process.env.ROOT]", ["dist"]),
        ('require("./changer")', "shared.roots", ["src", "dist"]),
        ('shared.roots.push("dist")', 'require("./reader").roots', ["src", "dist"]),
    ],
)
def test_no_config_sees_what_another_does_to_a_shared_module(change, roots, changed):
    changes = {"a.js": change, "b.js": "", "c.js": change, "d.js": ""}
    project = project_of(
        {
            "shared.js": SHARED,
            "changer.js": 'require("./shared").roots.push("dist")',
            "reader.js": 'exports.roots = [...require("./shared").roots]',
            **{
                name: f'const shared = require("./shared"); {code}; exports.roots = {roots}'
                for name, code in changes.items()
            },
        }
    )
    calls = [RunnerCall("jest", ("-c", name)) for name in changes]
    found = [javascript.settings_of(call, project)[0].get("roots").value for call in calls]
    assert found == [changed, ["src"], changed, ["src"]]


@pytest.mark.parametrize(
    "root", ["process.env.A", "({ ...process.env }).A", "path.basename(path.resolve())"]
)
def test_a_shared_module_follows_each_call_s_variables_and_folder(root):
    project = project_of(
        {
            "jest.config.js": 'module.exports = require("./base")',
            "base.js": f'const path = require("path"); exports.roots = [{root}]',
        }
    )
    folders = ["src", "dist", "src"]
    calls = [RunnerCall("jest", ("-c", "../jest.config.js"), f"{f}/", {"A": f}) for f in folders]
    found = [javascript.settings_of(call, project)[0].get("roots").value for call in calls]
    assert found == [[folder] for folder in folders]


def test_vite_merges_lists_and_knows_its_defaults():
    files = {
        "package.json": {"devDependencies": {"vitest": "^3"}},
        "shared.ts": 'export const shared = { test: { exclude: ["pkg"] } }',
        "vitest.config.ts": """
            import { configDefaults, defineConfig, mergeConfig } from "vitest/config"
            import { shared } from "./shared"
            const exclude = [...configDefaults.exclude, "src/**"]
            export default mergeConfig(shared, defineConfig({ test: { exclude } }))
        """,
    }
    assert answers(files, "vitest") == "abcj"


@pytest.mark.parametrize(
    "call",
    [{"launcher": "scripts/run.js"}, {"runner": "ava"}, {"arguments": UNKNOWN}],
    ids=["launcher", "runner", "argument"],
)
def test_what_is_not_understood_may_select_anything(call):
    assert answers({}, **call) == "ABCDEFGHIJKLM"


def test_react_scripts_looks_in_src():
    assert answers({}, launcher="react-scripts") == "def"


def test_settings_and_causes_name_the_file_and_line_of_a_key():
    project = project_of(
        {
            "base.json": '{\n"restoreMocks": true,\n"testPathIgnorePatterns": ["dist"]\n}',
            "jest.config.js": """module.exports = {
                ...require("./base.json"),
                setupFiles: ["<rootDir>/test/h", "outside"],
            }""",
        }
    )
    (found,) = javascript.settings_for("a.test.js", project)
    assert found.get("restoreMocks") == (True, ("base.json", 2))
    assert found.get("resetMocks").is_unset
    assert [file.path for file in found.set_up_files] == ["test/h.js", None]
    cause = project.selections.of(found.call).cause("dist/g.test.js")
    assert (cause.path, cause.line) == ("base.json", 3)


def test_plain_calls_leave_out_a_base_that_others_build_on():
    files = {
        "jest.base.config.js": "module.exports = {}",
        "jest.e2e.config.js": "module.exports = {}",
        "pkg/one/jest.config.js": 'module.exports = require("../../jest.base.config")',
        "pkg/two/vite.config.js": "export default { plugins: [] }",
    }
    assert [call[:3] for call in javascript.plain_calls(project_of(files))] == [
        ("jest", (), "pkg/one/"),
        ("jest", ("--config", "jest.e2e.config.js"), ""),
    ]


@settings(max_examples=100)
@given(st.text("ab.*?[]()!|+@/", min_size=1, max_size=12))
def test_an_escaped_path_matches_itself(path):
    assert matches(escaped(path), path) is True


PIECES = [
    "module.exports =", "export default", "{", "}", "[", "]", "(", ")", ",", "...", "a", ":", "=>",
    '"src"', '"**/("', "roots", "projects", "test", "include", "null", "1", "require", "?", ".",
    "{ projects: [{}, 1, 'pkg/*'] }", "{ test: { projects: ['.', { extends: true }] } }",
]  # fmt: skip


@settings(max_examples=150)
@given(st.lists(st.sampled_from(PIECES), max_size=8))
def test_any_config_gives_an_answer(pieces):
    code = " ".join(["module.exports =", *pieces])
    names = ("jest.config.js", "vitest.config.js", "playwright.config.js", ".mocharc.js")
    for runner in ("jest", "vitest", "playwright", "mocha"):
        assert set(answers(dict.fromkeys(names, code), runner).lower()) <= set("abcdefghijklm")
