"""Mocha's configuration and command line."""

from __future__ import annotations

import posixpath
from functools import partial

from spirolo.languages.javascript.config_values import (
    COMPUTED,
    Maybe,
    Place,
    Record,
    as_list,
    assigned,
    or_default,
)
from spirolo.model.commands import RunnerCall
from spirolo.model.maybe import all_of, any_of, negated
from spirolo.project.runners import javascript_config_names as config_names
from spirolo.project.runners import javascript_patterns as patterns
from spirolo.project.runners.javascript_arguments import Syntax, camel_case, parse
from spirolo.project.runners.javascript_configs import Configs
from spirolo.project.runners.javascript_patterns import absolute, is_within, relative
from spirolo.project.runners.javascript_settings import (
    Settings,
    any_pattern,
    unknown_settings,
    with_texts,
)

_LISTS = ("spec", "extension", "file", "ignore", "require")
_SYNTAX = Syntax(
    single=r"config|package|opts|fgrep|grep|reporter|ui|slow|timeout|retries|jobs|project|loader"
    r"|import|experimentalLoader|conditions",
    repeated="|".join(_LISTS) + r"|global|nodeOption|reporterOption|watch(Files|Ignore)",
    aliases={
        "exclude": "ignore", "f": "fgrep", "g": "grep", "globals": "global", "j": "jobs",
        "n": "nodeOption", "R": "reporter", "O": "reporterOption", "r": "require", "s": "slow",
        "reporterOptions": "reporterOption", "t": "timeout", "timeouts": "timeout", "u": "ui",
    },
)  # fmt: skip
_SYNTAX_OF_TS_MOCHA = _SYNTAX._replace(aliases={**_SYNTAX.aliases, "p": "project"})
_EXTENSIONS = ["js", "cjs", "mjs"]


def settings_of(call: RunnerCall, configs: Configs) -> list[Settings]:
    words = [*call.arguments, *call.environment.get("MOCHA_OPTIONS", "").split()]
    given = _from_words(words, _SYNTAX_OF_TS_MOCHA if call.launcher == "ts-mocha" else _SYNTAX)
    if given.is_open:
        return [unknown_settings(call)]
    layers = _layers(call, given, configs)
    paths = [path for path, _ in layers if path in configs.files]
    options = _combined([*(layer for _, layer in layers), given])
    if options.is_open:
        return [unknown_settings(call, next(iter(paths), ""), configs.package_of(call.folder))]
    settings = Settings(call, paths[-1] if paths else "", call.folder, options)
    settings.parents = tuple(paths[:-1])
    folder = absolute(call.folder)
    for key in ("require", "file"):
        settings.set_up_with(options.get(key), folder, configs)
    _add_filters(settings, folder, configs)
    return [settings]


def _from_words(words: list[str], syntax: Syntax = _SYNTAX) -> Record:
    options, specs, is_known = parse(words, syntax)
    if specs:
        options.values["spec"] = [*as_list(options.get("spec")), *specs]
    options.is_open = not is_known
    return options


def _layers(call: RunnerCall, given: Record, configs: Configs) -> list[tuple[str, object]]:
    """The files that Mocha reads, the weakest first."""

    def chosen(key: str, *names: str) -> str | None:
        named = given.get(key)
        if named is None:
            return next(configs.files.above(call.folder, *names), None)
        if isinstance(named, str):
            return relative(absolute(named, absolute(call.folder)))
        return None if named is False else ""

    layers: list[tuple[str, object]] = []
    opts = chosen("opts") or configs.first(call.folder, "test/mocha.opts")
    if opts and (configs.major("mocha", call.folder) or 0) < 8:
        lines = configs.files.lines(opts) if opts in configs.files else []
        words = [w.strip("'\"") for line in lines if line[:1] != "#" for w in line.split()]
        layer = _from_words(words)
        layer.places = dict.fromkeys(layer.values, Place(opts, 1))
        layers.append((opts, layer))
    manifest = chosen("package", "package.json")
    if manifest and (section := configs.in_manifest(manifest, "mocha", call)):
        layers.append((manifest, section))
    if (path := chosen("config", *config_names.MOCHA)) is not None:
        layers.append((path, configs.load(path, call)))
    return layers


def _combined(layers: list[object]) -> Record:
    """Lists add up, and a later layer wins for the rest."""
    options = Record()
    for layer in (assigned(each if isinstance(each, Record) else COMPUTED) for each in layers):
        options.is_open |= layer.is_open
        for spelt, value in layer.values.items():
            key = _SYNTAX.aliases.get(camel_case(spelt), camel_case(spelt))
            if key in ("extension", "file", "require"):
                value = [part for item in as_list(value) for part in _split(item)]
            if key in _LISTS:
                value = [*as_list(options.get(key)), *as_list(value)]
            options.places.pop(key, None)
            options.put(key, value, layer.places.get(spelt))
    return options


def _split(item: object) -> list[object]:
    return [part.strip() for part in item.split(",")] if isinstance(item, str) else [item]


def _add_filters(settings: Settings, folder: str, configs: Configs) -> None:
    options = settings.options
    specs = options.get("spec") or ["./test"]
    extensions = or_default(options.get("extension"), _EXTENSIONS)
    if settings.call.launcher == "ts-mocha":
        extensions = [*as_list(extensions), Maybe("ts")]
    is_recursive = settings.get("recursive").is_on
    first_files = with_texts(options.get("file"), lambda name: absolute(name, folder))

    def has_extension(file: str, stem: str = "") -> bool | None:
        def fits(listed: str) -> bool:
            end = f".{listed.removeprefix('.')}"
            return file == stem + end if stem else file.endswith(end)

        return any_pattern(extensions, fits)

    def takes(file: str, spec: str) -> bool | None:
        place = absolute(spec, folder)
        if configs.is_folder(place):
            if not is_within(file, place) or posixpath.basename(file).startswith("."):
                return False
            is_reached = posixpath.dirname(file) == place or is_recursive
            return all_of([is_reached, has_extension(file)])
        if file == place or not patterns.is_glob(spec):
            return file == place or has_extension(file, place)
        glob = absolute(spec, patterns.escaped(folder))
        return patterns.matches(glob, file, dot=False, groups=False)

    def is_ignored(file: str, glob: str) -> bool | None:
        name = file if glob.startswith("/") else posixpath.relpath(file, folder)
        if glob.startswith("./"):
            # That matches only where the file is spelt so too, which depends on the version.
            return patterns.matches(glob[2:], name, dot=False, groups=False) and None
        return patterns.matches(glob, name, dot=False, groups=False)

    def or_first(answer: bool | None, file: str) -> bool | None:
        return any_of([answer, any_pattern(first_files, file.__eq__)])

    settings.require("spec", lambda file: or_first(any_pattern(specs, partial(takes, file)), file))
    ignored = options.get("ignore")
    settings.require(
        "ignore",
        lambda file: or_first(negated(any_pattern(ignored, partial(is_ignored, file))), file),
    )
