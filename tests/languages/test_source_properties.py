"""Properties of any spelling of a file, and of any damage to it."""

import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from one_file import PY, TS, analyzed, form, names

# `~` is a gap inside brackets, `§` a line end, and `«...»` a string.
TEMPLATES = {
    PY: """\
import pytest, unittest§
from .tools import (~load~,~save~)§
@pytest.mark.parametrize(~«n»~,~[~1~,~(~2~,~3~)~]~)§
async def test_rows(~n~,~*~,~shop~)§:
    with pytest.raises(~KeyError~) as caught:§
        await load(~{~«a b»~:~n~}~)§
    try:§
        assert save(~n~)[~0~] == 0.0, «why»§
    except (~OSError~,~KeyError~) as error:§
        pytest.skip(~f"{error}"~)§
class Cart(~unittest.TestCase~):§
    @unittest.skip(~«later»~)§
    def test_total(~self~):§
        for item in (~lambda~:~1~,~None~):§
            self.assertTrue(~item~,~3~)§
""".replace("§:", ":§"),
    TS: """\
import {~load~,~save as keep~} from «./tools»;§
const {~strictEqual~} = require(~«assert»~);§
export const limit = ready ? it : it.skip;§
describe.each(~[~1~,~[~2~,~3~]~]~)(~«rows %s»~,~(~n~) => {§
  it.skip(~«loads»~,~async (~) => {§
    await expect(~load<number>(~{~key~:~«a b»~}~)~).rejects.toThrow(~);§
    try {~strictEqual(~keep(~n~)[~0~]~,~0~);~} catch (~error~) {~}§
  }~);§
  limit(~«totals»~,~function (~) {§
    for (~const item of [~`${n}`~,~null~]~) expect(~item~);§
  }~);§
}~);§
""",
}
COMMENTS = {PY: "# it's (a note\n", TS: "// it's (a note\n"}
DAMAGE = [*"()[]{}<>'\"`\\,.:;=@#*\n\t\0", "", "=>", "await ", "def ", "class ", "${", "\u00e9"]
quick = settings(max_examples=60)


def plain(path):
    return re.sub("[«»]", '"', re.sub("[~§]", "", TEMPLATES[path]))


def respelt(path, random):
    def spell(match):
        if match[0] == "~":
            return random.choice(["", "", " ", "\n", "\n\t  ", " " + COMMENTS[path]])
        if match[0] == "§":
            return random.choice(["", "  ", "\n", "  " + COMMENTS[path]])
        quote = random.choice("'\"")
        return quote + match[1] + quote

    code = re.sub("[~§]|«(.*?)»", spell, TEMPLATES[path])
    code = code.replace("\n", random.choice(["\n", "\r\n"]))
    return code.encode(random.choice(["utf-8", "utf-8-sig"]))


def assert_no_internal_error(path, raw):
    analysis = analyzed(path, raw)
    assert analysis.crashes == []
    for unread in analysis.unread:
        assert "internal error" not in unread.reason


@pytest.mark.parametrize("path", TEMPLATES)
@quick
@given(random=st.randoms(use_true_random=True))
def test_spelling_changes_neither_the_normal_form_nor_the_listing(path, random):
    raw = respelt(path, random)
    assert form(path, raw) == form(path, plain(path))
    listed = names(analyzed(path, raw))
    assert len(listed) == 2
    assert listed == names(analyzed(path, plain(path)))


@pytest.mark.parametrize("path", TEMPLATES)
def test_a_file_may_end_anywhere(path):
    raw = plain(path).encode()
    for length in range(len(raw)):
        assert_no_internal_error(path, raw[:length])


@pytest.mark.parametrize("path", TEMPLATES)
@settings(quick, max_examples=200)
@given(random=st.randoms(use_true_random=True))
def test_mangled_source_gives_no_internal_error(path, random):
    code = plain(path)
    for _ in range(random.randint(1, 4)):
        start = random.randrange(len(code))
        code = code[:start] + random.choice(DAMAGE) + code[start + random.randrange(8) :]
    assert_no_internal_error(path, code.encode())
