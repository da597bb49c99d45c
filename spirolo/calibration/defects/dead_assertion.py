"""Puts a sound check where it never runs, or where its failure is lost."""

from __future__ import annotations

from spirolo.calibration.defects.planting import Injectors
from spirolo.calibration.defects.templates import template

INJECTORS: Injectors = {
    "python": {
        "after-raise": template(
            "import pytest\ngot, wanted = {a}, {b}\nwith pytest.raises(ValueError):\n"
            '    float("x")\n    EQUAL(got, wanted)'
        ),
        "after-return": template("return\n{check}"),
        "never-called": template("def confirm_it():\n    {check}"),
        "swallowed": template("try:\n    {check}\nexcept Exception as error:\n    print(error)"),
        "turned-into-skip": template(
            'import pytest\ntry:\n    {check}\nexcept Exception:\n    pytest.skip("unavailable")'
        ),
        "only-in-handler": template(
            'try:\n    float({a})\nexcept ValueError as error:\n    EQUAL(str(error), "bad")',
            last=True,
        ),
        "in-thread": template(
            "import threading\ndef confirm_it():\n    {check}\n"
            "thread = threading.Thread(target=confirm_it)\nthread.start()\nthread.join()"
        ),
        "dropped-promise": template("async def confirm_it():\n    {check}\nconfirm_it()"),
    },
    "javascript": {
        "after-raise": template(
            "const got1 = {a}, wanted1 = {b};\nexpect(() => {\n  JSON.parse('');\n"
            "  EQUAL(got1, wanted1)\n}).toThrow();",
            where=".toBe(",
        ),
        "after-return": template("return;\n{check}"),
        "never-called": template("const confirmIt = () => {\n  {check}\n};"),
        "swallowed": template("try {\n  {check}\n} catch (error) {\n  console.log(error);\n}"),
        "turned-into-skip": template(
            "try {\n  {check}\n} catch {\n  test.skip();\n}", where="@playwright/test"
        ),
        "only-in-handler": template(
            'try {\n  JSON.parse({a});\n} catch (error) {\n  EQUAL(error.message, "bad")\n}',
            last=True,
        ),
        "dropped-promise": template(";[1].forEach(async () => {\n  await null;\n  {check}\n});"),
        "unawaited-web-check": template(
            'expect(page.locator("main")).toHaveText({b});', where="@playwright/test"
        ),
    },
}
