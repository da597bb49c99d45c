import json
from pathlib import Path

import jsonschema
import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from spirolo.model.errors import UsageError
from spirolo.policy.config import Config
from spirolo.policy.config_file import parse
from spirolo.policy.config_types import json_schema

SCHEMA = Path(__file__).parents[2] / "docs" / "spirolorc.schema.json"
CONFIG = '{\n  "rules": {"dead-skip": "warn"},\n  "exclude": ["café/**"]\n}\n'
SPELLINGS = {
    "plain": CONFIG,
    "bom": "\ufeff" + CONFIG,
    "crlf": ("// Ours\n" + CONFIG).replace("\n", "\r\n"),
    "cr": ("// Ours\n" + CONFIG).replace("\n", "\r"),
    "comments": "/* Zoë's {\n */" + CONFIG.replace(",\n", ', // "rules": [\n') + "// end",
    "trailing-commas": CONFIG.replace("]", ",],").replace('"warn"', '"warn",'),
    "schema-url": CONFIG.replace("{\n", '{"$schema": "https://example.com/s.json",\n'),
}


@pytest.mark.parametrize("text", SPELLINGS.values(), ids=list(SPELLINGS))
def test_every_spelling_means_the_same(sandbox, text):
    sandbox.write("test_a.py", sandbox.SKIPPED)
    sandbox.write("café/test_b.py", sandbox.SKIPPED)
    sandbox.write(".spirolorc.jsonc", text)
    assert sandbox.found() == [("test_a.py", "dead-skip", "warn")]


@pytest.mark.parametrize("text", ["", "\ufeff", " \r\n", "// nothing yet", "/* a\nb */\n", "{}"])
def test_an_empty_config_is_no_config(sandbox, text):
    sandbox.write("test_a.py", sandbox.SKIPPED)
    without = sandbox.report("--all")
    sandbox.write(".spirolorc.jsonc", text)
    assert sandbox.report("--all") == without


CAPPED = "duplicate-test is an Unused tests rule, which takes `warn` at most"
BAD_PATTERN = "is not a valid pattern; write it as in .gitignore"
# Each mistake is on the second line.
MISTAKES = [
    ('{\n"exlude": []}', "unknown key `exlude`; did you mean `exclude`?"),
    ('{"rules": {\n"dead_skip": "warn"}}', "unknown rule `dead_skip`; did you mean `dead-skip`?"),
    ('{"rules": {\n"dead-skip": "warning"}}', "unknown value `warning`; did you mean `warn`?"),
    ('{"rules": {\n"dead-skip": "ERROR"}}', "unknown value `ERROR`; did you mean `error`?"),
    (
        '{"rules": {"dead-skip": {\n"severty": "warn"}}}',
        "unknown key `severty`; did you mean `severity`?",
    ),
    (
        '{"overrides": [{"paths": [], "rules": {}},\n{"path": [], "rules": {}}]}',
        "unknown key `path`; did you mean `paths`?",
    ),
    ('{\n"dead-skip": "warn"}', "the rule `dead-skip` belongs directly under `rules`"),
    ('{"rules": {\n"duplicate-test": "error"}}', CAPPED),
    ('{"rules": {"duplicate-test": {\n"severity": "error"}}}', CAPPED),
    ('{"overrides": [{"paths": ["a"], "rules": {\n"duplicate-test": "error"}}]}', CAPPED),
    ('{\n"exclude": "vendor"}', "`exclude`: expected `array`, got `string`"),
    (
        '{"rules": {\n"dead-skip": 2}}',
        "`rules.dead-skip`: expected `string | object | null`, got `number`;"
        " use one of error, info, off, warn",
    ),
    ('{"overrides": [\n{"rules": {}}]}', "`overrides[0]`: object missing required field `paths`"),
    ('{"rules": {},\n"rules": {}}', "`rules` is given twice"),
    ('{"exclude": ["é",\n"!"]}', f"`!` {BAD_PATTERN}"),
    ('{"overrides": [{"rules": {}, "paths": [\n"a\\\\"]}]}', f"`a\\` {BAD_PATTERN}"),
    (
        '{"exclude": ["日本語日本語"]\n"rules": {}\n\n\n}',
        "not valid JSON: Expected comma or '}', found '\"'",
    ),
    ("{\n“rules”: {}}", "not valid JSON: Expected a key, found '“'"),
    ('{\n"exclude": ["café"]}'.encode("cp1252"), "not UTF-8 text; save the file as UTF-8"),
]


@pytest.mark.parametrize(("text", "message"), MISTAKES)
def test_a_mistake_gives_file_line_and_remedy(sandbox, text, message):
    file = sandbox.write(".spirolorc.jsonc", text)
    result = sandbox.run("check")
    assert (result.exit_code, result.stdout) == (2, "")
    assert result.stderr == f"error: {file}:2: {message}\n"


def test_the_committed_schema_is_current():
    assert SCHEMA.read_text("utf-8") == json_schema(), "run python -m spirolo.policy.config_types"


@pytest.mark.parametrize(
    ("document", "is_valid"),
    [
        ({"rules": {"dead-skip": {"severity": "warn"}, "duplicate-test": "off"}}, True),
        ({"overrides": [{"paths": ["a/**"], "rules": {"dead-skip": "info"}}]}, True),
        ({"rules": {"duplicate-test": "error"}}, False),
        ({"rules": {"dead-skips": "warn"}}, False),
        ({"exclude": "vendor"}, False),
    ],
)
def test_the_schema_and_the_reader_agree(sandbox, document, is_valid):
    validator = jsonschema.Draft202012Validator(json.loads(SCHEMA.read_bytes()))
    sandbox.configure(**document)
    assert validator.is_valid(document) == is_valid
    assert sandbox.run("list").exit_code == (0 if is_valid else 2)


_WORDS = ["rules", "overrides", "exclude", "paths", "severity", "dead-skip", "warn", "[z-a]", "!"]
_STRINGS = st.sampled_from(_WORDS) | st.text(max_size=4)
_DOCUMENTS = st.recursive(
    _STRINGS | st.sampled_from([None, True, 1, 0.5]),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(_STRINGS, inner, max_size=2),
    max_leaves=6,
).map(json.dumps)
_DAMAGED = st.builds(
    lambda text, at, removed, added: text[:at] + added + text[at + removed :],
    st.sampled_from(list(SPELLINGS.values())),
    st.integers(0, 80),
    st.integers(0, 3),
    st.text("{}[],:\"'/*\\\n\0\u2028é", max_size=3),
)


@settings(max_examples=200)
@given(_DOCUMENTS | _DAMAGED)
@example('{"a` - at `$.x": 1}')
@example('{"rules": {"a - at `$.x": 1}}')
@example('{"\\udc00": 1}')
@example('{"exclude": ["\\udc00"]}')
@example('{"rules": {"dead-skip": "\\udc00"}}')
@example("// a\u2028{\n}")
@example("[" * 5000)
def test_any_text_is_a_config_or_a_located_error(text):
    try:
        answer = Config(parse(text, "rc")).digest
    except UsageError as error:
        answer = str(error)
    assert answer.isalnum() or answer.split(":")[1].isdigit()
