import pytest
from in_memory import JS_TEST, analyzed, names, rules_broken, runners

SHARED = 'export function behaves() {\n  it("saves", () => { expect(save()); });\n}\n'


def test_the_ways_to_declare_a_test():
    code = r"""
        describe("outer", () => {
          it("plain", () => {});
          test.skip("it\'s " + "skipped", () => {});
          xit("crossed out", () => {});
          it.todo("to do");
          it.concurrent.each([1, 2])("row %i", () => {});
          test.skipIf(slow)("conditional", () => {});
          (ready ? it : it.skip)("chosen", () => {});
          it("slow", function () {}).timeout(50);
          for (const n of sizes) it(`size ${n}`, () => {});
          context(Cart.name, () => { specify("nested", () => {}); });
          beforeEach("a hook", () => {});
        });
    """
    assert [name.removeprefix("outer > ") for name in names({"a.test.js": code})] == [
        "plain",
        "it's skipped",
        "crossed out",
        "to do",
        "row %i",
        "conditional",
        "chosen",
        "slow",
        "size ${n}",
        "${Cart.name} > nested",
    ]


def test_which_files_are_read():
    read = ["a.test.ts", "b.spec.jsx", "c/__tests__/d.js", "test/e.mjs", "f/test.cjs"]
    unread = ["src/a.js", "dist/a.test.js", "a.test-d.ts", "test/a.d.ts"]
    assert set(runners(dict.fromkeys(read + unread, JS_TEST))) == set(read)


@pytest.mark.parametrize(
    ("opening", "runner"),
    [
        ('import { it } from "vitest";', "vitest"),
        ('import { test as it } from "@jest/globals";', "jest"),
        ('import { test as it } from "@playwright/test";', "playwright"),
        ('import it from "node:test";', "node:test"),
        ('const { it } = require("node:test");', "node:test"),
        ('const { it } = require("mocha");', "mocha"),
        ('vi.mock("./a");', "vitest"),
        ('jest.mock("./a");', "jest"),
        ("", "unknown"),
    ],
)
def test_the_file_names_its_runner(opening, runner):
    assert runners({"a.test.js": opening + JS_TEST}) == {"a.test.js": runner}


@pytest.mark.parametrize(
    ("others", "runner"),
    [
        ({"package.json": {"devDependencies": {"jest": "29"}}}, "jest"),
        ({"package.json": {"scripts": {"test": "react-scripts test"}}}, "jest"),
        ({"package.json": {"scripts": {"old": "jest", "test": "nyc mocha"}}}, "mocha"),
        ({"package.json": {"scripts": {"e2e": "jest", "unit": "mocha 'app/**/*.js'"}}}, "mocha"),
        ({".mocharc.yml": ""}, "mocha"),
        ({"jest.config.js": "", "app/vitest.config.ts": ""}, "vitest"),
    ],
)
def test_the_package_names_the_runner_of_globals(others, runner):
    assert runners({"app/a.test.js": JS_TEST, **others}) == {"app/a.test.js": runner}


@pytest.mark.parametrize(
    "fixtures",
    [
        'import { test as base } from "@playwright/test"; export const check = base.extend({});',
        'export { test as check } from "@playwright/test";',
        'exports.check = require("@playwright/test").test.extend({});',
        'import { mergeTests, test } from "@playwright/test";'
        "export const check = mergeTests(test.extend({}), other);",
    ],
)
def test_playwright_through_a_fixtures_file(fixtures):
    code = """
        import { check } from "./setup";
        check.describe("cart", () => {
          check.skip(isMobile, "no cart there");
          check.beforeEach("log in", async () => {});
          check("opens", async () => { await check.step("a step", async () => {}); });
        });
    """
    (test,) = analyzed({"e2e/setup.ts": fixtures, "e2e/a.spec.ts": code}).all_tests()
    assert (test.name, test.runner) == ("cart > opens", "playwright")


def test_node_test_has_subtests():
    code = """
        import test from "node:test";
        test("outer", async (t) => { await t.test("inner", () => {}); });
    """
    assert names({"a.test.mjs": code}) == ["outer", "outer > inner"]


@pytest.mark.parametrize(
    ("code", "manifest", "runner"),
    [
        ('it("a", () => { cy.visit("/"); });', {}, "cypress"),
        ('import { it } from "bun:test";' + JS_TEST, {}, "bun"),
        ('import test from "ava"; test("a", (t) => {});', {}, "ava"),
        ('Deno.test("a", () => {});', {}, "deno"),
        ('QUnit.test("a", () => {});', {}, "qunit"),
        (JS_TEST, {"devDependencies": {"karma-jasmine": "5"}}, "jasmine"),
        (JS_TEST, {"scripts": {"test": "wdio run wdio.conf.js"}}, "webdriverio"),
        (JS_TEST, {"scripts": {"test": "rstest"}}, "rstest"),
    ],
)
def test_another_runners_file_is_disclosed(code, manifest, runner):
    analysis = analyzed({"a.test.js": code, "package.json": manifest})
    assert analysis.tests == {}
    assert [(file.path, file.reason) for file in analysis.not_tested] == [("a.test.js", runner)]


@pytest.mark.parametrize(
    "wrapper",
    [
        "const maybe = (...args) => { if (old) return it.skip(...args); return it(...args); };",
        "function maybe(title, body) { it(title, body, 500); }",
        "const maybe = old ? it.skip : it;",
    ],
)
def test_a_wrapper_of_it_declares_tests(wrapper):
    use = 'maybe("a", () => {});'
    assert names({"a.test.js": wrapper + use}) == ["a"]
    importer = 'import { maybe } from "./tools";' + use
    assert names({"test/tools.js": "export " + wrapper, "test/a.js": importer}) == ["a"]


@pytest.mark.parametrize(
    "tools",
    ["export function on(event, listener) {}", 'export { afterEach as on } from "mocha";'],
)
def test_another_function_with_a_string_and_a_callback_declares_none(tools):
    code = 'import { on } from "./tools"; on("exit", () => {});' + JS_TEST
    assert names({"test/tools.js": tools, "test/a.js": code}) == ["a"]


def test_a_shared_suite_is_listed_under_each_caller_and_judged_once():
    caller = 'import {{ behaves }} from "./shared"; describe("{}", () => {{ behaves(); }});'
    files = {
        "test/shared.js": SHARED,
        "test/disk.js": caller.format("disk"),
        "test/memory.js": caller.format("memory"),
    }
    assert names(files) == ["disk > saves", "memory > saves"]
    assert rules_broken(files) == ["vacuous-assertion"]


def test_a_shared_suite_with_no_visible_caller_is_listed_where_it_is_written():
    assert names({"test/shared.js": SHARED}) == ["saves"]
