"""Signs that a test reads its own values back on purpose."""

from __future__ import annotations

import re

from spirolo.model.declarations import Declaration
from spirolo.model.patterns import lazy_regex
from spirolo.model.source import SourceFile
from spirolo.model.statements import Binding
from spirolo.rules import titles
from spirolo.rules.places import word_offsets

_ABOUT_THE_TOOLS = (
    r"(?<!with )(?<!with a )(mock(?!ed)|stub|fake|spy|spies|fixture)|be (mocked|patched)"
    r"|monkeypatch|patch(ing|er|able)|autospec|sanity|smoke|placeholder|dummy|harness"
    r"|infrastructure|test(ing)? (set ?up|env(ironment)?s?\b|util|helper|framework|runner)"
    r"|(jest|vitest|pytest|mocha|chai|sinon|babel)\b|polyfill|shim|transpil"
)
_ABOUT_INTERFACES = r"protocol|interface|abstract|contract|conform"
_WITH_A_SPEC = lazy_regex(rb"spec(_set)?[=(]")
_ABOUT_REPLACING = r"overrid|assign|setter|writable|replace|signature"
_ABOUT_TYPES = (
    r"typ(es?|ed|ings?|escript)\b|interface|compil|assignable|infer|narrow|union|generic|accept"
    r"|allow|export|expos|contract|signature|optional|satisf|conform|implement|compatib"
    r"|(not|\w+n't) (throw|error|fail|complain)|missing|omit|without|requir|permit"
    r"|shape|protocol|includes? .*(field|propert|metadata)"
)
_TYPED = lazy_regex(rb"(?:const|let|var) \w+ ?: ?[\w{\[]|\bas [A-Z]")
_ANNOTATION = lazy_regex(rb"(?:const|let|var) \w+ ?: ?([A-Z]\w*)")
# Python needs no annotation on a local, so one that names a class is there to be checked.
_ANNOTATED_WITH_A_CLASS = lazy_regex(
    rb"^ +\w+: [^=\n]*\b(?!Any|Dict|List|Optional|None)[A-Z][^=\n]* = ", re.MULTILINE
)
_FOR_THE_COMPILER = lazy_regex(
    rb"@ts-expect-error|\bsatisfies [A-Z]|type: ignore|\btype \w+(<.*>)? ="
    rb"|(//|#).*(?i:compile|type[- ]?check|type[- ]level|typescript)"
)
_HEADED_AS_TYPES = lazy_regex(rb"(?i)\s*(?://[^\n]*|/\*(?:[^*]|\*(?!/))*?)\b(?:types|interfaces)\b")
_RUNNER = lazy_regex(r"vitest|vite-plus/test|@jest/globals|chai|node:.*|bun:test")
_MODULE_OF_TYPES = lazy_regex(r"(?i).*(types?|interfaces?)(/[\w-]+|\.d)?(\.[jt]s)?")


def is_about_the_tools(test: Declaration) -> bool:
    """Its subject is a mock helper, a fixture, the runner's set-up or the runtime."""
    return titles.says(test, _ABOUT_THE_TOOLS, with_suites=True)


def is_about_a_spec(test: Declaration, file: SourceFile) -> bool:
    """A mock with a spec, or with a type, shows which members an interface has."""
    sign = _WITH_A_SPEC if file.language == "python" else _ANNOTATION
    has_spec = sign.search(file.source, *test.node.byte_range) is not None
    return has_spec and titles.says(test, _ABOUT_INTERFACES, with_suites=True)


def is_about_replacing(test: Declaration) -> bool:
    """It shows that a member can be replaced."""
    return titles.says(test, _ABOUT_REPLACING)


def is_about_types(test: Declaration, file: SourceFile) -> bool:
    """The type checker is what judges its literal."""
    code = file.source[test.node.start_byte : test.node.end_byte]
    if _FOR_THE_COMPILER.search(code):
        return True
    if file.language == "python":
        return _ANNOTATED_WITH_A_CLASS.search(code) is not None
    if not _TYPED.search(code):
        # The variable may be declared, with its type, in the suite.
        is_typed_outside = _TYPED.search(file.source) is not None
        return is_typed_outside and titles.says(test, r"types?\b", with_suites=True)
    annotations = {name.decode() for name in _ANNOTATION.findall(code)}
    suites = (suite.node for suite in test.lineage() if suite.title in annotations)
    if any(_FOR_THE_COMPILER.search(file.source, *suite.byte_range) for suite in suites):
        return True
    if _HEADED_AS_TYPES.match(file.source):
        return True
    return titles.says(test, _ABOUT_TYPES, with_suites=True) or _imports_only_types(file)


def _imports_only_types(file: SourceFile) -> bool:
    imports = [
        binding
        for binding in (file.module.body.bindings or {}).values()
        if binding.kind == "import" and not _RUNNER.fullmatch(binding.origin or "")
    ]
    return bool(imports) and all(_is_a_type(binding, file) for binding in imports)


def _is_a_type(imported: Binding, file: SourceFile) -> bool:
    if _MODULE_OF_TYPES.fullmatch(imported.origin or ""):
        return True
    start = imported.step.node.end_byte if imported.step else 0
    offsets = word_offsets(file.source, imported.name.encode(), start, len(file.source))
    nodes = (file.root.descendant_for_byte_range(offset, offset + 1) for offset in offsets)
    return not any(n and n.type == "identifier" for n in nodes)
