"""Names that lead into other files, seen through the findings that depend on them."""

import pytest
from in_memory import files_of, rules_broken

from spirolo.project.javascript_imports import JavaScriptImports

VERIFY = "async function verify(value) { expect(await value).toBe(1); }\n"
EXPORTED = "export " + VERIFY
NAMED = 'import { verify } from "./tools";'


def calling(opening, call="verify(run())"):
    return f'{opening}\nit("a", async () => {{ {call}; }});\n'


def assert_resolves(opening, callee, files):
    dropped = calling(opening, f"{callee}(run())")
    awaited = calling(opening, f"await {callee}(run())")
    assert rules_broken({**files, "test/a.test.ts": dropped}) == ["dead-assertion"]
    assert rules_broken({**files, "test/a.test.ts": awaited}) == []


@pytest.mark.parametrize(
    ("opening", "callee", "tools"),
    [
        (NAMED, "verify", EXPORTED),
        (NAMED, "verify", "export const verify = async (v) => { expect(await v).toBe(1); };"),
        ('import { verify as v } from "./tools.js";', "v", EXPORTED),
        ('import * as tools from "./tools";', "tools.verify", EXPORTED),
        ('import v from "./tools";', "v", "export default " + VERIFY),
        ('import { v } from "./tools";', "v", VERIFY + "export { verify as v };"),
        (NAMED, "verify", 'export { verify } from "./inner";'),
        (NAMED, "verify", 'export * from "./tools"; export * from "./inner";'),
        ('import { all } from "./tools";', "all.verify", 'export * as all from "./inner";'),
        ('const { verify } = require("./tools");', "verify", VERIFY + "module.exports = {verify};"),
        ('const v = require("./tools");', "v", VERIFY + "module.exports = verify;"),
        ('const t = require("./tools");', "t.v", VERIFY + "exports.v = verify;"),
        ('import t from "./tools";', "t.verify", 'module.exports = require("./inner");'),
    ],
)
def test_ways_to_export_and_import(opening, callee, tools):
    assert_resolves(opening, callee, {"test/tools.ts": tools, "test/inner/index.ts": EXPORTED})


def options(**settings):
    return {"compilerOptions": settings}


@pytest.mark.parametrize(
    ("specifier", "others"),
    [
        ("@/tools", {"tsconfig.json": options(paths={"@/*": ["./none/*", "./support/src/*"]})}),
        ("src/tools", {"jsconfig.json": options(baseUrl="support")}),
        ("tools", {"tsconfig.json": '{ // why\n"compilerOptions": {"baseUrl": "support/src",},}'}),
        (
            "~tools",
            {
                "tsconfig.json": {"extends": "./support/base"},
                "support/base.json": options(paths={"~tools": ["src/tools.ts"]}),
            },
        ),
        (
            "@/tools",
            {
                "tsconfig.json": {"extends": ["./base.json"], **options(paths={"@/*": ["src/*"]})},
                "base.json": {"extends": "./tsconfig.json", **options(baseUrl="support")},
            },
        ),
        ("#tools", {"package.json": {"imports": {"#*": "./support/src/*.js"}}}),
        ("@shop/kit", {"support/package.json": {"name": "@shop/kit", "main": "dist/tools.js"}}),
        ("kit", {"support/package.json": {"name": "kit", "exports": "./src/tools.ts"}}),
        ("kit/tools", {"support/package.json": {"name": "kit"}}),
        (
            "kit/x",
            {
                "support/package.json": {
                    "name": "kit",
                    "exports": {"./x": {"import": "./dist/esm/tools.mjs"}},
                }
            },
        ),
    ],
)
def test_ways_to_name_a_module(specifier, others):
    opening = f'import {{ verify }} from "{specifier}";'
    assert_resolves(opening, "verify", {"support/src/tools.ts": EXPORTED, **others})


@pytest.mark.parametrize(
    "tools",
    [
        "export function verify(value) { expect(value).toBe(1); }",
        "export async function verify(value) { await verify(value); }",
        'export { verify } from "./tools";',
        'export * from "a-package";',
    ],
)
def test_what_is_not_an_async_check_is_left_alone(tools):
    assert rules_broken({"test/tools.ts": tools, "test/a.test.ts": calling(NAMED)}) == []


def test_an_imported_promise_is_always_truthy():
    test = calling('import { load } from "./store";', "expect(load()).toBeTruthy()")
    files = {"store.ts": "export async function load() {}", "a.test.ts": test}
    assert rules_broken(files) == ["vacuous-assertion"]


@pytest.mark.parametrize("specifier", ["react", "../../outside", "./style.css", ""])
def test_what_is_no_project_module_resolves_to_nothing(specifier):
    odd = {"extends": 1, **options(paths={"*": None}, baseUrl=[])}
    files = files_of({"tsconfig.json": odd, "package.json": "[]", "style.css": ""})
    assert JavaScriptImports(files).resolve(specifier, "a.test.ts") is None
