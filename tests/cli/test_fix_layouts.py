"""However a Python finding is laid out, it is left alone or it becomes the code that is meant."""

import ast
import contextlib
import random
import re

HEAD = """import unittest, pytest
from unittest.mock import Mock
async def ready(): return load()
async def confirm(): assert await ready()
class TestShop(unittest.IsolatedAsyncioTestCase):
    async def test_it(self):
        spy = Mock(); notify(spy, "é")
"""
RAISES = 'with pytest.raises(ValueError) as caught:\n    refuse("""\n    # é""")'
# `<a>` may get parentheses, `~` a gap or a line break, and `^` a comma. `!` starts a statement.
FORMS = [
    ("!<spy~.was_called_with(~1^~)>", "spy.assert_called_with(1)"),
    ("!<<spy.has_been_called>(~)>", "spy.assert_called()"),
    ("!<spy.was_called_with(~a for a in b~)>", "spy.assert_called_with(a for a in b)"),
    ("!<<spy>.assert_called_once>", "spy.assert_called_once()"),
    ("!assert <spy~.was_called_with(~a=lambda: 'é'^)>", "spy.assert_called_with(a=lambda: 'é')"),
    ("!assert <spy.was_called>~,~<'é #'~'b'>", "spy.assert_called()"),
    ("!<self.assertTrue(~<spy.was_called(~)>,~<'é'>^~)>", "spy.assert_called()"),
    ("!self.assertTrue(~<spy.was_called()>,~msg=<'a'>^)", "spy.assert_called()"),
    ("!<self~.assertTrue(~<total('é')>~,~<4>^~)>", "self.assertEqual(total('é'), 4)"),
    ("!<self.assertTrue>(a := total(),~<[1]>)", "self.assertEqual(a := total(), [1])"),
    ("!assert <total()>~,~<4>", "assert total() == 4"),
    ("!assert <-total()>,~4", "assert -total() == 4"),
    ("!assert <a if b else total()>,~4", "assert (a if b else total()) == 4"),
    ("!assert (a := total()),~4", "assert (a := total()) == 4"),
    ("!assert <(~<total() == 4>~,~<'é'>^~)>", "assert total() == 4, 'é'"),
    ("!assert (~<a := total()>,~f'{a}'^)", "assert (a := total()), f'{a}'"),
    ("!assert (~<a := b if c else d>,~'a' % b)", "assert (a := b if c else d), 'a' % b"),
    ("!assert (total() == 4,~<a := 'b'>^)", "assert total() == 4, (a := 'b')"),
    ("!assert (~<total() == 4>~,~)", "assert total() == 4"),
    ("!assert (<a is b>,~<b in c>,~<c < d>^), 'a'", "assert a is b and b in c and c < d, 'a'"),
    ("!self.assertTrue(~(~<total() == 4>,~<'é'>^~)^~)", "self.assertTrue(total() == 4, 'é')"),
    ("!<total(~lambda: 'é')~==~4>", "assert total(lambda: 'é') == 4"),
    ("!return <total()~==~4>", "assert total() == 4"),
    ("!<confirm(~)>", "await confirm()"),
    ("!assert <ready(~)>", "assert await ready()"),
    ("!assert <ready()> is not None", "assert await ready() is not None"),
    ("!self.assertTrue(~<ready()>^)", "self.assertTrue(await ready())"),
    (
        RAISES + '\n    # é\n    assert <"""a\n    b""" in str(~caught.value~)>\n\n    assert b',
        RAISES + '\nassert """a\n    b""" in str(caught.value)\nassert b',
    ),
    (
        RAISES + "\n    with patch('a'):\n        a()\n        <self.assertIn(~a,~caught.value^)>",
        RAISES + "\n    with patch('a'):\n        a()\nself.assertIn(a, caught.value)",
    ),
]
WITH_NO_RIGHT_FIX = [
    "assert total(),~<0>",
    "assert total(),~<0x0>",
    "self.assertTrue(total(),~<[~]>^)",
    "self.assertTrue(total(),~msg=<4>^)",
    "assert <not total()>,~4",
    "assert (~*a.b,~'c'^)",
    "assert (total() == 4,~'a'^), 'b'",
    "self.assertTrue(expr=(total() == 4,~'a'^))",
    "self.assertTrue(msg='a',~expr=<spy.was_called()>^)",
    "<total() == 4>,~'a'",
    "a = <spy.was_called()>",
    "return <False>",
    "return <total() == 4>; reset()",
    "any(self.assertTrue(<ready()>) for a in b)",
    "class Inner:\n    <confirm()>",
    RAISES + "; assert caught.value.code == 1",
    RAISES + "; \\\n    assert caught.value.code == 1",
    RAISES + "\n    assert caught.value.code == 1\n\f            assert caught.value.line == 2",
]
FORMS += [(form, None) for form in WITH_NO_RIGHT_FIX]
GAPS = ["", "", "", "", "", "", " ", "\t", "\\\n", " \\\n    ", "\n", "\n    ", "  # é, (\n    "]
NEIGHBOURS = [("", "")] * 5 + [("s = 'é€😀'; ", ""), ("", ";"), ("", "  # é"), ("", " \\\n; s = 1")]
STORED = [("", "utf-8"), ("\ufeff", "utf-8"), ("# coding: gb18030\n", "gb18030")]


def meaning(content):
    return ast.dump(ast.parse(content))


def punctuated(form, chance):
    while inner := re.search(r"<(?! )((?:[^<>]|< )*)>", form):
        depth = chance.choice([0, 0, 0, 1, 2])
        form = form.replace(inner[0], "(~" * depth + inner[1] + "~)" * depth, 1)
    form = re.sub(r"(?<=assert|return) (?=\()", lambda _: chance.choice(["", " "]), form)
    return re.sub(r"\^", lambda _: chance.choice(["", ","]), form)


def sample(form, meant, chance):
    """A valid file, and what it means once it is fixed."""
    before, after = chance.choice(NEIGHBOURS if form.startswith("!") else NEIGHBOURS[:1])
    first_line, encoding = chance.choice(STORED)
    line_end = chance.choice(["\n", "\r\n"])

    def file(body):
        lines = f"{before}{body}{after}\n".split("\n")
        # Some lines that go on a statement are left at the margin.
        lines = [line if re.match(r"[\f)]", line) else " " * 8 + line for line in lines]
        return (first_line + HEAD + "\n".join(lines)).replace("\n", line_end).encode(encoding)

    body = punctuated(form.removeprefix("!"), chance)
    wanted = meaning(file(body.replace("~", " ")))
    while True:  # A line break is not allowed in every gap.
        content = file(re.sub("~", lambda _: chance.choice(GAPS), body))
        with contextlib.suppress(SyntaxError):
            if meaning(content) == wanted:
                return content, meant and file(meant)


def samples(amount):
    chance = random.Random(1)
    return [(form, *sample(form, meant, chance)) for form, meant in FORMS for _ in range(amount)]


def test_a_fix_gives_the_code_that_is_meant_and_a_second_run_finds_nothing(sandbox):
    made = {
        sandbox.write(f"test_{number}.py", content): (form, content, meant)
        for number, (form, content, meant) in enumerate(samples(12))
    }
    assert sandbox.run("fix", "--all", "--write").exit_code == 0
    fixed_forms = set()
    for file, (form, content, meant) in made.items():
        if (now := file.read_bytes()) != content:
            assert meant, now
            assert meaning(now) == meaning(meant), now
            fixed_forms.add(form)
    assert fixed_forms == {form for form, meant in FORMS if meant}
    assert sandbox.run("fix", "--all").stdout == ""
