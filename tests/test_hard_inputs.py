"""Files that are huge, deep, circular or no files at all: no crash, no hang and no false pass."""

import json
import os

import pytest
from limited import JEST, paths, reasons, report, run, workflow

CI = ".github/workflows/ci.yml"
DEEP, LONG, MANY = 5_000, 100_000, 20_000
JS_TEST = "it('a', () => { expect(run()).toBe(1); });\n"
MOCHA = '{"scripts": {"test": "mocha"}}'


def nested(opening, core, closing):
    return opening * DEEP + core + closing * DEEP


def chain(joiner, term="a"):
    return joiner.join([term] * LONG)


def conflict(ours, theirs):
    return f"<<<<<<< HEAD\n{ours}\n=======\n{theirs}\n>>>>>>> other\n"


def jest_package(folder, config):
    return {
        f"{folder}/package.json": JEST,
        f"{folder}/jest.config.js": config,
        f"{folder}/{'a' * 60}.test.js": JS_TEST,
    }


def undecided_folders(made, rule):
    return {u["path"].partition("/")[0] for u in made["undecided"] if u["rule"] == rule}


def test_deep_and_long_tests_are_judged_or_named(sandbox):
    judged = {
        "test_deep.py": f"def test_a():\n    assert ({nested('[f(', 'a', ')]')}, 'x')\n",
        "test_long.py": f"def test_a():\n    assert ({chain(' + ')}, 'x')\n",
        "deep.test.js": f"it('a', () => {{ expect({nested('[f(', 'a', ')]')}); }});",
        "long.test.js": f"it('a', () => {{ expect({chain(' + ')}); }});",
    }
    too_much = {
        "test_huge.py": sandbox.SOUND + "#" * 50_000_000,
        "blocks.test.js": f"it('a', () => {{ {nested('if (a) {', 'expect(a);', '}')} }});",
        "suites.test.js": "describe('a', () => {" * 1200 + JS_TEST + "})" * 1200,
        "angles.test.js": f"f({chain('<')} ;; ",
    }
    made = report(sandbox, judged | too_much)
    assert paths(made["findings"]) == {*judged, "test_beside.py"}
    assert reasons(made) == {
        "test_huge.py": "larger than 4 MiB",
        "blocks.test.js": "nested too deeply",
        "suites.test.js": "nested too deeply",
        "angles.test.js": "syntax error at line 1",
    }


def test_deep_long_and_self_multiplying_configs_are_unknown_or_named(sandbox):
    doubling = "".join(f"const a{n + 1} = a{n} + a{n};" for n in range(60))
    aliases = "".join(f"n{n + 1}: &n{n + 1} [*n{n}, *n{n}, *n{n}]\n" for n in range(30))
    unknown = {
        **jest_package("deep", f"module.exports = {{roots: {nested('[', '1', ']')}}}"),
        **jest_package("long", f"module.exports = {{testRegex: {chain('+', '`a`')}}}"),
        **jest_package("doubling", f"const a0 = 'a'; {doubling} exports.testRegex = a60"),
    }
    broken = {
        "json/package.json": nested('{"jest":', "1", "}"),
        "toml/pyproject.toml": f"[tool.pytest.ini_options]\na = {nested('[', '1', ']')}",
        "key/pyproject.toml": f"[tool.pytest.ini_options]\n{chain('.')} = 1",
        "yaml/.mocharc.yml": f"spec: {nested('[', 'a', ']')}",
        "bomb/.mocharc.yml": f"n0: &n0 [a]\n{aliases}spec: *n30",
        "cycle/.mocharc.yml": "spec: &a [*a]",
        ".github/workflows/deep.yml": f"jobs: {nested('[', 'a', ']')}",
    }
    around = {
        "json/a.test.js": JS_TEST,
        **{f"{folder}/test_a.py": sandbox.SOUND for folder in ("toml", "key", "list")},
        **{f"{folder}/package.json": MOCHA for folder in ("yaml", "bomb", "cycle")},
        **{f"{folder}/test/a.js": JS_TEST for folder in ("yaml", "bomb", "cycle")},
        "list/pyproject.toml": f"[tool.pytest.ini_options]\nmarkers = [{chain(',', '1')}]",
        "list/package.json": f'{{"files": [{chain(",", "1")}]}}',
        "list/a.test.js": JS_TEST,
        ".github/workflows/long.yml": workflow("pytest", job=f"needs: [{chain(',')}]"),
    }
    made = report(sandbox, unknown | broken | around)
    assert paths(made["unread"]) == set(broken)
    assert undecided_folders(made, "orphan-test") >= {"deep", "long", "doubling"}
    assert paths(made["findings"]) == {"test_beside.py"}


def test_deep_long_and_self_multiplying_steps_are_undecided(sandbox):
    scripts = {
        "deep": nested("echo $(", "a", ")"),
        "long": chain(" && "),
        "test": f"[[ {chain(' && ')} ]]",
        "doubling": "a=a\n" + "a=$a$a\n" * 60,
        "array": "a=(a)\n" + 'a=("${a[@]}" "${a[@]}")\n' * 60,
        "cycle": "bash cycle.sh",
    }
    files = {f"{name}.sh": f"{script}\npytest\n" for name, script in scripts.items()}
    steps = {f".github/workflows/{name}.yml": workflow(f"bash {name}.sh") for name in scripts}
    conditions = {
        f".github/workflows/if-{name}.yml": workflow("pytest", job=f"if: ${{{{ {code} }}}}")
        for name, code in {"deep": nested("!(", "a", ")"), "long": chain(" && ")}.items()
    }
    made = report(sandbox, files | steps | conditions)
    assert paths(u for u in made["undecided"] if u["rule"] == "gate-truth") == set(steps)
    assert paths(made["findings"]) == {"test_beside.py"}


def test_a_pattern_that_backtracks_without_end_is_unknown(sandbox):
    settings = {
        "regex": {"testRegex": "(a+)+b"},
        "ignored": {"testPathIgnorePatterns": ["(a|aa)+c"]},
        "glob": {"testMatch": [f"**/{'*a' * 20}b"]},
    }
    files = {}
    for folder, setting in settings.items():
        files |= jest_package(folder, f"module.exports = {json.dumps(setting)}")
    files |= jest_package("mapped", "exports.moduleNameMapper = {'(a+)+d': 'b'}")
    files["mapped/b.test.js"] = f"jest.mock('./{'a' * 60}');\n{JS_TEST}"
    made = report(sandbox, files)
    assert undecided_folders(made, "orphan-test") >= set(settings)
    assert paths(made["findings"]) == {"test_beside.py"}


def test_such_a_pattern_in_a_command_is_not_followed(sandbox):
    files = {
        "package.json": json.dumps({"scripts": {"a" * 60: "jest"}}),
        "pytest.ini": f"[pytest]\ntestpaths = . {'**/' * 40}b",
        f"{'a/' * 20}test_a.py": sandbox.SOUND,
        CI: workflow("pnpm run '/(a+)+e/'", "pytest"),
    }
    made = report(sandbox, files)
    assert paths(u for u in made["undecided"] if u["rule"] == "gate-truth") == {CI}


def test_such_a_pattern_in_the_config_is_a_usage_error(sandbox):
    sandbox.write(f"test_{'a' * 60}.py", sandbox.SOUND)
    sandbox.configure(exclude=["*a" * 20 + "b"])
    done = run(sandbox, "check")
    assert done.returncode == 2
    assert "a pattern of the config takes too long" in done.stderr


def test_twenty_thousand_equal_tests(sandbox):
    python = "def test_a{}():\n    assert run(1) == 2\n"
    files = {
        "test_named.py": "".join(map(python.format, range(MANY))),
        "test_same.py": python.format("") * MANY,
        "same.test.js": JS_TEST * MANY,
    }
    made = report(sandbox, files)
    about = [(entry["path"], entry["rule"]) for entry in made["findings"] + made["undecided"]]
    assert about.count(("test_same.py", "orphan-test")) == MANY - 1
    assert about.count(("same.test.js", "duplicate-test")) == MANY - 1
    assert made["unread"] == []


def test_thousands_of_findings_in_one_file_are_accepted_and_fixed(sandbox):
    python = "def test_a{0}():\n    assert (run({0}) == 2, 'x')\n"
    javascript = "it('a {0}', async () => {{ expect(run({0})).resolves.toBe(1); }});\n"
    sandbox.write("package.json", JEST)
    sandbox.write("test_a.py", "".join(map(python.format, range(1500))))
    sandbox.write("a.test.js", "".join(map(javascript.format, range(1500))))
    assert run(sandbox, "ratchet").returncode == 0
    assert len(json.loads((sandbox.root / ".spirolo/baseline.json").read_text())["entries"]) == 3000
    assert "fixed 3,000 findings in 2 files" in run(sandbox, "fix", "--all", "--write").stderr


def test_cycles_of_imports_and_base_classes(sandbox):
    files = {
        "a.py": "from b import *\nfrom b import B, run\nclass A(B): ...\n",
        "b.py": "from a import *\nfrom a import A, run\nclass B(A): ...\n",
        "test_a.py": "from a import A, run\nclass TestA(A, TestA):\n"
        "    def test_a(self):\n        assert (run(), 'x')\n",
        "a.js": "export * from './b'; export { run } from './b';",
        "b.js": "export * from './a'; export { run } from './a';",
        "a.test.js": "import { run } from './a';\nit('a', () => { expect(run()); });",
        "tsconfig.json": '{"extends": "./tsconfig.json"}',
        "jest.config.js": "module.exports = require('./jest.config.js');",
    }
    made = report(sandbox, files)
    assert paths(made["findings"]) == {"test_a.py", "a.test.js", "test_beside.py"}


def test_what_is_no_text_file_is_named(sandbox):
    pipes = ["test_pipe.py", "pytest.ini", "jest.config.js", CI]
    for path in pipes:
        sandbox.write(path, "").unlink()
        os.mkfifo(path)
    links = {"test_loop.py": "test_loop.py", "test_out.py": "../test_out.py"}
    sandbox.write("../test_out.py", sandbox.VACUOUS)
    for path, target in {**links, "loop": ".", "out": ".."}.items():
        os.symlink(target, path)
    no_text = {
        "test_binary.py": bytes(range(256)) * 9,
        "binary.test.ts": bytes(range(256)) * 9,
        "test_wide.py": sandbox.VACUOUS.encode("utf-16"),
        "wide.test.js": JS_TEST.encode("utf-16"),
        ".github/workflows/wide.yml": workflow("pytest").encode("utf-16"),
    }
    made = report(sandbox, no_text | {"a.test.js": JS_TEST})
    assert paths(made["unread"]) == {*pipes, *links, *no_text}
    assert paths(made["findings"]) == {"test_beside.py"}


@pytest.mark.parametrize(
    ("path", "code"),
    [
        (".gitignore", 3),
        ("a/b/.gitignore", 3),
        (".spirolorc.jsonc", 2),
        (".spirolo/baseline.json", 2),
    ],
)
def test_a_pipe_in_place_of_what_steers_the_run_stops_it(sandbox, path, code):
    sandbox.write("test_a.py", sandbox.SOUND)
    sandbox.write(path, "").unlink()
    os.mkfifo(path)
    done = run(sandbox, "check")
    assert done.returncode == code
    assert path in done.stderr
    assert "not a regular file" in done.stderr


def test_names_that_are_not_utf_8(sandbox):
    names = [os.fsdecode(name) for name in (b"test_\xff.py", b"caf\xe9/test_a.py")]
    made = report(sandbox, dict.fromkeys(names, sandbox.VACUOUS))
    assert len(paths(made["findings"] + made["unread"])) == 3
    assert run(sandbox, "ratchet").returncode == 0
    assert json.loads(run(sandbox, "check", "--all", "--format=json").stdout)["findings"] == []


def test_a_merge_conflict_is_never_a_pass(sandbox):
    in_tests = {
        "test_a.py": "def test_a():\n" + conflict("    assert run() == 1", "    assert run() == 2"),
        "a.test.js": "it('a', () => {\n" + conflict("expect(a).toBe(1)", "expect(a)") + "});",
    }
    elsewhere = {
        ".github/workflows/b.yml": workflow("pytest") + conflict("      - run: a", ""),
        "pytest.ini": "[pytest]\n" + conflict("testpaths = a", "testpaths = b"),
        "jest.config.js": "module.exports = {\n" + conflict("roots: ['a'],", "") + "};",
        "Makefile": "a:\n" + conflict("\tpytest", "\tpytest -x"),
        "a.sh": conflict("a", "b") + "pytest\n",
        "b/conftest.py": conflict("import a", "import b"),
    }
    sound = {
        CI: workflow("make", "bash a.sh"),
        "b/pytest.ini": "[pytest]\n",
        "b/test_b.py": f"TEXT = '''\n{conflict('a', 'b')}'''\n{sandbox.SOUND}",
    }
    made = report(sandbox, in_tests | elsewhere | sound)
    assert paths(made["unread"]) == set(elsewhere)
    assert paths(u for u in made["undecided"] if u["rule"] == "dead-skip") == set(in_tests)
    assert "pass" not in {rule["outcome"] for rule in made["rules"]}
