"""What the text of a project's function shows: work that it leaves running, an unfixed order."""

from __future__ import annotations

import re
from itertools import takewhile

from spirolo.model.patterns import lazy_regex
from spirolo.project.survey import Survey
from spirolo.project.symbols import Found
from spirolo.rules.flaky.flake_candidate.facts import Effect, Terms

_PYTHON_START = lazy_regex(
    r"\b(?:Thread|Timer|Process)\([\s\S]*\.start\(\)|(?:executor|pool)\.submit\(|Popen\("
)
_PYTHON_WAIT = lazy_regex(
    r"""(?<!["'])(?<!path)\.(?:join|wait|result|communicate)\(|\bwith .*(?:Executor|Popen)"""
)
_RETURN = lazy_regex(r"^([ \t]+)return (.*(?:\n\1[ \t)\]}].*)*)", re.MULTILINE)
_COMMENT = lazy_regex(r"""("[^"\n]*"|'[^'\n]*')|#.*""")
_BREAK = lazy_regex(r"[ \t]*\n\s*")
_BREAK_AT_A_BRACKET = lazy_regex(r"(?<=[(\[{])\n|,?\n(?=[)\]}])")
_ARGUMENTS = r"\((?:[^()]|\([^()]*\))*\)"
_SET = rf"(?:(?:frozen)?set{_ARGUMENTS}(?: [-|&^] set{_ARGUMENTS})*|\{{[^:*{{}}]+\}})"
_LISTING = rf"(?:os\.listdir|glob\.glob|[\w.]+\.iterdir){_ARGUMENTS}"
_RESULTS: dict[Effect, tuple[str, ...]] = {
    "gives-set": (_SET,),
    "gives-set-order": (rf"(?:list|tuple)\({_SET}\)",),
    "gives-listing": (
        _LISTING,
        rf"list\({_LISTING}\)",
        rf"\[.+ for \w+ in {_LISTING}(?: if .+)?\]",
    ),
}
_NODE_IMPORT = lazy_regex(
    r"""(?:import|const|let|var)\s([^;'"]*?)(?:from|=\s*require\()\s*"""
    r"""["'](?:node:)?(?:fs|fs/promises|child_process|worker_threads)["']"""
)


def has_effect(terms: Terms, origin: str, path: str, survey: Survey) -> bool | None:
    """None if its code is not found."""
    effect = terms.effect
    if effect == "starts-work":
        return _starts_work(origin, terms.awaited, path, survey)
    module, names = survey.symbols.first_hop(origin, path) or ("", [])
    text = survey.project.files.text(module) if len(names) == 1 else ""
    start = text.find(f"\ndef {names[0]}(") if text else -1
    if start < 0:
        return False
    code = _definition_at(text, text.count("\n", 0, start + 1) + 1)
    results = [_on_one_line(result) for _, result in _RETURN.findall(code)]
    return len(results) == 1 and any(re.fullmatch(form, results[0]) for form in _RESULTS[effect])


def _on_one_line(code: str) -> str:
    """As it stood before a formatter wrapped it, and without comments."""
    line = _BREAK.sub("\n", _COMMENT.sub(r"\1", code).strip())
    return _BREAK_AT_A_BRACKET.sub("", line).replace("\n", " ")


def _starts_work(origin: str, awaited: str, path: str, survey: Survey) -> bool | None:
    symbol = survey.symbols.resolve(origin, path)
    if not isinstance(symbol, Found):
        is_project_code = symbol is None or survey.symbols.first_hop(origin, path)
        return None if is_project_code else False
    definition = symbol.definition
    if definition.kind == "class":
        definition = (definition.members or {}).get("__init__", definition)
    if definition.kind != "function":
        return False
    text = survey.project.files.text(symbol.path)
    line = definition.line or _line_of(symbol.name.rpartition(".")[2], text)
    if line is None:
        return None
    code = _definition_at(text, line)
    if path.endswith(".py"):
        at_once = re.split(r"\n\s+(?:async )?def ", code)[0]
        if awaited and re.search(rf"\.{re.escape(awaited)} = (?!None|False|0\b|\[\]|\{{)", at_once):
            return False
        return bool(_PYTHON_START.search(code)) and not _PYTHON_WAIT.search(code)
    imported = {name for names in _NODE_IMPORT.findall(text) for name in re.findall(r"\w+", names)}
    calls = re.findall(r"(?<![\w.])(\w+)((?:\.\w+)*)\(", code)
    return any(
        name in imported and not re.search("Sync|Stream|watch", name + members)
        for name, members in calls
    )


def _line_of(name: str, text: str) -> int | None:
    """Where JavaScript defines the function or method, if only one place does."""
    name = re.escape(name)
    header = rf"function {name}\b|\b{name} = (?:async|function|\()|^[\w \t]* {name}\(.*\{{$"
    lines = [at for at, row in enumerate(text.split("\n"), 1) if re.search(header, row)]
    return lines[0] if len(lines) == 1 else None


def _definition_at(text: str, line: int) -> str:
    """The line, and those that are indented under it or close its brackets."""
    first, *rest = text.split("\n")[line - 1 :] or [""]
    indent = first[: len(first) - len(first.lstrip())]
    inner = tuple(indent + start for start in " \t)")
    return "\n".join([first, *takewhile(lambda row: not row or row.startswith(inner), rest)])
