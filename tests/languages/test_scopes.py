import pytest
from one_file import JS, PY, analyzed, names, parsed


def probed_origin(path, code):
    """The origin of the argument of the file's one `probe(...)`."""
    steps = (step for function in parsed(path, code).functions for step in function.steps)
    (call,) = (e for step in steps for e in step.expressions() if e.method == "probe")
    return call.args[0].origin


@pytest.mark.parametrize(
    ("code", "origin"),
    [
        ("import a.b\nprobe(a.b.c)", "a.b.c"),
        ("import a.b as x\nprobe(x.c)", "a.b.c"),
        ("from ..a import b as x\nprobe(x)", "..a.b"),
        ("from a import b\nx = b.c\nprobe(x())", "a.b.c()"),
        ("probe(len)", "builtins.len"),
        ("def len(): ...\nprobe(len)", "@.len"),
        ("from a import x\ndef f():\n    from b import x\n    probe(x)", "b.x"),
        ("from a import x\nclass C:\n    x = 1\n    def f(self):\n        probe(x)", "a.x"),
        ("class C:\n    def f(self):\n        probe(self.g)", "@.C.g"),
        ("from a import x\ndef f(x):\n    probe(x)", None),
        ("from a import x\ndef f():\n    probe(x)\n    x = 1", None),
        ("from a import x\ndef f():\n    for x in y:\n        probe(x)", None),
        ("from a import x\ndef f():\n    with y as (x, z):\n        probe(x)", None),
        ("from a import x\ndef f():\n    if x := y:\n        probe(x)", None),
        ("import a\nx = a.b\nx = a.c\nprobe(x)", None),
        ("import a\nx = a.b\ndef f():\n    global x\n    x = 1\nprobe(x)", None),
    ],
)
def test_python_names(code, origin):
    assert probed_origin(PY, code) == origin


@pytest.mark.parametrize(
    ("code", "origin"),
    [
        ("probe(x.y)", "|x.y"),
        ("import { b as x } from 'a'; probe(x)", "a|b"),
        ("import x from 'a'; probe(x)", "a|default"),
        ("import * as x from 'a'; probe(x.b())", "a|b()"),
        ("const { b: { c: x } } = require('a'); probe(x)", "a|b.c"),
        ("const { x } = await import('a'); probe(x)", "a|x"),
        ("probe(x); function x() {}", "@|x"),
        ("import { x } from 'a'; { const x = 1; } probe(x)", "a|x"),
        ("let x; before(() => { x = require('a'); }); probe(x)", "a|"),
        ("import { x } from 'a'; f((x) => { probe(x); })", None),
        ("import { x } from 'a'; f(({ y: [x] }) => { probe(x); })", None),
        ("import { x } from 'a'; f(() => { { var x = 1; } probe(x); })", None),
        ("import { x } from 'a'; for (const x of y) probe(x)", None),
        ("import { x } from 'a'; try { f(); } catch (x) { probe(x); }", None),
        ("let x = require('a'); f(() => { x = 1; }); probe(x)", None),
    ],
)
def test_javascript_names(code, origin):
    assert probed_origin(JS, code) == origin


def test_a_shadowed_it_declares_nothing():
    code = """
        steps.forEach((it) => { it("a step", () => {}); });
        describe("suite", () => {
          const test = makeProbe();
          test("a probe", () => {});
          it("a test", () => {});
        });
    """
    assert names(analyzed(JS, code)) == ["suite > a test"]
