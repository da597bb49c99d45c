"""The probes of dead-assertion, on shapes where a careless edit would give the wrong verdict."""

import pytest
from probing import (
    RAISES,
    assert_tells_apart,
    in_javascript,
    in_python,
    needs_node,
)

pytestmark = needs_node

RULE = "dead-assertion"
HANDLER = "except ValueError as error:\n    «assert str(error) == '1'»"
CATCH = " catch (error) { «assert.equal(error.message, '1')»; }"
ON_REJECTION = ".catch((error) => { «assert.equal(error.message, '1')»; })"
REFUSED = "const refused = (async () => refuse(1))();\n"
PYTHON = {
    "a block that takes any error": (
        "after-raise",
        "with self.assertRaises(Exception):\n    refuse(1)\n    «assert double(1) == 3»",
        "with self.assertRaises(Exception):\n    double(1)\n    «assert double(1) == 3»",
    ),
    "a check that is reached": (
        "after-raise",
        None,
        RAISES + "    double(1)\n    «assert refuse(1)»",
    ),
    "a failure inside the attempt": (
        "only-in-handler",
        f"try:\n    double(1)\n    refuse(1)\n{HANDLER}",
        f"try:\n    refuse(1)\n    self.fail('no error')\n{HANDLER}",
    ),
    "an attempt that returns": (
        "swallowed",
        "seen = []\ndef look():\n    try:\n        «assert seen.append(1) is None»\n"
        "        return\n    except Exception:\n        pass\nlook()\nseen.pop()",
        None,
    ),
    "a flag that the failure leaves unset": (
        "swallowed",
        None,
        "ok = False\ntry:\n    «assert double(1) == 2»\n    ok = True\n"
        "except Exception:\n    pass\nassert ok",
    ),
    "a worker whose check does the work": (
        "in-thread",
        "spy = Spy()\ndef work():\n    «assert spy() is None»\n"
        "thread = threading.Thread(target=work)\nthread.start()\nthread.join()\n"
        "assert spy.called_once",
        None,
    ),
    "a gathered helper that does the work": (
        "dropped-promise",
        "import asyncio\nspy = Spy()\nasync def check():\n    assert spy() is None\n"
        "async def main():\n    await asyncio.gather(«check()», return_exceptions=True)\n"
        "asyncio.run(main())\nassert spy.called_once",
        None,
    ),
}
JAVASCRIPT = {
    "a callback that may throw anything": (
        "after-raise",
        "assert.throws(() => { refuse(1); «assert.equal(1, 2)»; });",
        "assert.throws(() => { double(1); «assert.equal(1, 2)»; });",
    ),
    "a failure inside the attempt": (
        "only-in-handler",
        "try { double(1); refuse(1); }" + CATCH,
        "try { refuse(1); assert.fail('no error'); }" + CATCH,
    ),
    "a promise that is made earlier": (
        "only-in-handler",
        f"{REFUSED}await refused{ON_REJECTION};",
        f"{REFUSED}await refused.then(() => assert.fail('no error')){ON_REJECTION};",
    ),
    "a check that does the work": (
        "dropped-promise",
        "let calls = 0;\n«assert.rejects(async () => refuse(++calls))»;\nassert.equal(calls, 1);",
        None,
    ),
    "a check dropped in an awaited callback": (
        "dropped-promise",
        "await later().then(() => { «assert.rejects(async () => refuse(1))»; });",
        "await later().then(() => «assert.rejects(async () => refuse(1))»);",
    ),
    "settled promises": (
        "dropped-promise",
        "await Promise.allSettled([«assert.rejects(async () => refuse(1))»]);",
        "const [one] = await Promise.allSettled([«assert.rejects(async () => refuse(1))»]);\n"
        "assert.equal(one.status, 'fulfilled');",
    ),
    "a web check": ("unawaited-web-check", "«later()»;", "await «later()»;"),
}


@pytest.mark.parametrize(("kind", "true", "false"), PYTHON.values(), ids=PYTHON)
def test_python_probe(tmp_path, kind, true, false):
    assert_tells_apart(lambda body: in_python(tmp_path, RULE, kind, body), true, false)


@pytest.mark.parametrize(("kind", "true", "false"), JAVASCRIPT.values(), ids=JAVASCRIPT)
def test_javascript_probe(tmp_path, kind, true, false):
    assert_tells_apart(lambda body: in_javascript(tmp_path, RULE, kind, body), true, false)


def test_a_check_of_any_library_fails_its_callback(tmp_path):
    chain = "later().then((n) => { «expect2(n)»; });"
    head = "const expect2 = (n) => assert.ok(n);\n"
    assert_tells_apart(
        lambda body: in_javascript(tmp_path, RULE, "dropped-promise", body, related="later()"),
        head + chain,
        f"{head}await {chain}",
    )


def test_a_slow_run_does_not_refute_a_dropped_promise(tmp_path):
    body = (
        "«assert.rejects(async () => refuse(1))»;\nawait new Promise((r) => setTimeout(r, 1200));"
    )
    found, log = in_javascript(tmp_path, RULE, "dropped-promise", body)
    assert found == "inconclusive", log
