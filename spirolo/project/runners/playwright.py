"""Playwright's configuration and command line."""

from __future__ import annotations

import re
from functools import partial

from spirolo.languages.javascript.config_values import (
    COMPUTED,
    Record,
    as_list,
    assigned,
    or_default,
)
from spirolo.model.commands import RunnerCall
from spirolo.model.maybe import all_of, any_of, negated
from spirolo.project.files import folder_of
from spirolo.project.runners import javascript_config_names as config_names
from spirolo.project.runners import javascript_patterns as patterns
from spirolo.project.runners.javascript_arguments import Arguments, Syntax, parse
from spirolo.project.runners.javascript_configs import Configs
from spirolo.project.runners.javascript_patterns import absolute, folder_at, is_within, relative
from spirolo.project.runners.javascript_settings import (
    Settings,
    any_pattern,
    each_project,
    unknown_settings,
)

_SYNTAX = Syntax(
    single=r"(addR|r)eporter|browser|config|grep(Invert)?|(globalT|t)imeout|workers|lastFailedFile"
    r"|onlyChanged|output|retries|runAgents|shard|testList(Invert)?|trace|tsconfig|ui(Host|Port)"
    r"|updateS(napshots|ourceMethod)|maxFailures|repeatEach",
    greedy="project",
    aliases={"c": "config", "g": "grep", "G": "grepInvert", "j": "workers", "u": "updateSnapshots"},
)
_NARROWING = ("onlyChanged", "lastFailed", "testList", "testListInvert")
_MATCH = "**/*.@(spec|test).?(c|m)[jt]s?(x)"


def settings_of(call: RunnerCall, configs: Configs) -> list[Settings]:
    arguments = parse(call.arguments, _SYNTAX)
    named = arguments.options.get("config") or "."
    if not arguments.is_known or not isinstance(named, str):
        return [unknown_settings(call)]
    place = absolute(named, absolute(call.folder))
    if configs.is_folder(place):
        home = folder_at(place)
        path = configs.first(home, *config_names.PLAYWRIGHT) or ""
    else:
        home, path = folder_of(relative(place)), relative(place)
    loaded = configs.load(path, call) if path else None
    config = assigned(loaded if isinstance(loaded, Record | None) else COMPUTED)
    path = path if path in configs.files else ""

    def read(entry: object) -> list[Settings]:
        options = assigned(config, entry if isinstance(entry, Record) else COMPUTED)
        folder = options.get("testDir") or "."
        if not isinstance(folder, str):
            is_stated = "testDir" in options.values and not options.is_open
            return [unknown_settings(call, path, configs.package_of("" if is_stated else home))]
        settings = Settings(call, path, home, options, options.get("name"))
        _add_filters(settings, absolute(folder, absolute(home)))
        return [settings]

    found = each_project(or_default(config.get("projects"), Record()), read)
    _narrow(found, arguments)
    return found


def _add_filters(settings: Settings, folder: str) -> None:
    wanted = or_default(settings.options.get("testMatch"), [_MATCH])
    ignored = or_default(settings.options.get("testIgnore"), [])
    settings.require("testDir", lambda file: is_within(file, folder))
    settings.require("testMatch", partial(_matches, wanted))
    settings.require("testIgnore", lambda file: negated(_matches(ignored, file)))


def _matches(listed: object, file: str) -> bool | None:
    def fits(glob: str) -> bool | None:
        anywhere = "**/" + glob.removeprefix("**/").lstrip("/")
        return patterns.matches(anywhere, file, groups=False, any_case=True)

    return any_pattern(listed, fits, file)


def _narrow(projects: list[Settings], arguments: Arguments) -> None:
    """A project that a chosen one depends on runs whole."""
    names = arguments.options.get("project")
    chosen = {each: True if names is None else _is_named(each.name, names) for each in projects}
    needed: dict[Settings, bool | None] = dict.fromkeys(projects, False)
    for _ in projects if arguments.options.get("deps") is not False else ():
        for each in projects:
            needed[each] = any_of(
                all_of([any_of([chosen[other], needed[other]]), _needs(other, each)])
                for other in projects
                if other is not each
            )
    for each in projects:
        if names is not None or arguments.words:
            passes = partial(_is_asked_for, chosen[each], needed[each], arguments.words)
            each.require_by_command("the command's arguments leave it out", passes)
        if any(arguments.options.get(key) for key in _NARROWING):
            each.doubt()


def _needs(project: Settings, other: Settings) -> bool | None:
    options = project.options
    names = [*as_list(options.get("dependencies")), *as_list(options.get("teardown"))]
    return _is_named(other.name, names) if names else False


def _is_named(name: object, names: object) -> bool | None:
    if not isinstance(name, str | None):
        return None
    return any_pattern(names, lambda each: patterns.names_project(each, name or ""))


def _is_asked_for(
    is_chosen: bool | None, is_needed: bool | None, words: list[object], file: str
) -> bool | None:
    def fits(word: str) -> bool | None:
        source = re.sub(r"(:\d+){1,2}$", "", word)
        literal = re.fullmatch(r"/(.*)/([gi]*)", source)
        return patterns.finds(
            literal[1] if literal else source, file, literal[2] if literal else "i"
        )

    is_given = any_pattern(words, fits) if words else True
    # Whether a dependency runs depends on there being a test left that needs it.
    return any_of([all_of([is_chosen, is_given]), is_needed])
