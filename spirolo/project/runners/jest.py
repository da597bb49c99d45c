"""Jest's configuration and command line."""

from __future__ import annotations

import posixpath
from functools import partial

from spirolo.languages.javascript.config_values import (
    COMPUTED,
    Maybe,
    OrUnset,
    Record,
    as_list,
    assigned,
    either,
    from_data,
    merged,
    or_default,
    unwrapped,
)
from spirolo.model.commands import RunnerCall
from spirolo.model.maybe import all_of, any_of, negated
from spirolo.model.patterns import lazy_regex
from spirolo.project import formats
from spirolo.project.files import folder_of, folders_above
from spirolo.project.runners import javascript_config_names as config_names
from spirolo.project.runners import javascript_patterns as patterns
from spirolo.project.runners.javascript_arguments import Syntax, parse
from spirolo.project.runners.javascript_configs import Configs
from spirolo.project.runners.javascript_patterns import absolute, folder_at, is_within, relative
from spirolo.project.runners.javascript_settings import (
    Settings,
    any_pattern,
    each_project,
    unknown_settings,
    with_texts,
)

_SYNTAX = Syntax(
    single=r"cacheDirectory|changedSince|collectCoverageFrom|config|coverage(Directory|Threshold"
    r"|Provider)|env|filter|global(Setup|Teardown|s)|haste|max(Workers|Concurrency)|notifyMode"
    r"|moduleNameMapper|outputFile|preset|prettierPath|resolver|rootDir|runner|shard|seed|transform"
    r"|test(Environment(Options)?|FailureExitCode|NamePattern|ResultsProcessor|Runner|Sequencer)"
    r"|(test|openHandles)Timeout|workerIdleMemoryLimit",
    greedy=r"\w+IgnorePatterns|coverageReporters|(ignore|select)Projects|projects|reporters|roots"
    r"|module(Directories|FileExtensions|Paths)|setupFiles(AfterEnv)?|snapshotSerializers"
    r"|test(Match|PathPatterns|Regex)|unmockedModulePathPatterns",
    aliases={
        "c": "config", "w": "maxWorkers", "t": "testNamePattern", "o": "onlyChanged",
        "u": "updateSnapshot", "f": "onlyFailures", "coverage": "collectCoverage",
        "testPathPattern": "testPathPatterns", "env": "testEnvironment",
    },
)  # fmt: skip
# They choose files by what is known only at run time.
_NARROWING = (
    "onlyChanged", "onlyFailures", "changedSince", "lastCommit", "findRelatedTests", "filter",
)  # fmt: skip
_OF_THE_WHOLE_RUN = ("passWithNoTests", "collectCoverage", "coverageThreshold", "bail", "ci")
_GIVEN_AS_JSON = ("coverageThreshold", "moduleNameMapper", "globals", "transform")
_PRESET_NAMES = ("jest-preset.json", "jest-preset.js", "jest-preset.cjs", "jest-preset.mjs")
# They set how files are compiled and what is mocked, and nothing else that is asked about here.
_NEUTRAL_PRESET = lazy_regex(
    r"(ts-jest|jest-preset-angular)(/.*)?|(?P<maps>react-native|@react-native/jest-preset|jest-expo)"
)
_VUE_PRESET = "@vue/cli-plugin-unit-jest"
_EXTENSIONS = ("js", "mjs", "cjs", "jsx", "ts", "tsx", "json", "node")
_MATCH = ("**/__tests__/**/*.{}[jt]s?(x)", "**/?(*.)+(spec|test).{}[jt]s?(x)")
_MATCH_IN_REACT_SCRIPTS = (
    "<rootDir>/src/**/__tests__/**/*.{js,jsx,ts,tsx}",
    "<rootDir>/src/**/*.{spec,test}.{js,jsx,ts,tsx}",
)


def settings_of(call: RunnerCall, configs: Configs) -> list[Settings]:
    return _Run(call, configs).projects()


class _Run:
    def __init__(self, call: RunnerCall, configs: Configs) -> None:
        self._call = call
        self._configs = configs
        self._folder = absolute(call.folder)
        self._options, self._words, self._is_known = parse(call.arguments, _SYNTAX)
        for key in _GIVEN_AS_JSON:
            if key in self._options.values:
                self._options.values[key] = _from_json(self._options.get(key))
        self._major = configs.major("jest", call.folder)
        self._defaults = _defaults(self._major)
        self._constants = {f"jest-config.defaults.{k}": v for k, v in self._defaults.items()}

    def projects(self) -> list[Settings]:
        if not self._is_known:
            return [unknown_settings(self._call)]
        path, config = self._main_config()
        home = absolute(folder_of(path)) if path else self._folder
        main = self._settings(path, config, home)
        listed = main.get("projects").value
        found = [main]
        if listed:
            found = each_project(listed, partial(self._project, main, home))
            for project in found:
                project.parents = (path,)
                for key in _OF_THE_WHOLE_RUN:
                    project.options.put(key, main.options.get(key), main.get(key).place)
        for project in found:
            self._narrow(project, absolute(main.root))
        return found

    def _main_config(self) -> tuple[str, object]:
        named = self._options.get("config")
        if self._call.launcher in ("react-scripts", "craco"):
            return self._of_react_scripts()
        if named is None:
            return self._found_from(self._call.folder)
        if not isinstance(named, str) or named.startswith("{"):
            return "", _from_json(named)
        return self._at(absolute(named, self._folder))

    def _at(self, place: str) -> tuple[str, object]:
        if self._configs.is_folder(place):
            return self._found_from(folder_at(place))
        path = relative(place)
        if posixpath.basename(path) == "package.json":
            return path, self._configs.in_manifest(path, "jest", self._call)
        return (path if path in self._configs.files else ""), self._load(path)

    def _found_from(self, start: str) -> tuple[str, object]:
        for folder in folders_above(start):
            if path := self._configs.first(folder, *config_names.JEST):
                return path, self._load(path)
            if path := self._configs.first(folder, "package.json"):
                config = self._configs.in_manifest(path, "jest", self._call)
                if isinstance(config, str) and config.endswith(("js", "ts", "json")):
                    named = relative(absolute(config, absolute(folder)))
                    return named, self._load(named)
                return path, config
        return "", None

    def _load(self, path: str) -> object:
        return self._configs.load(path, self._call, self._constants)

    def _of_react_scripts(self) -> tuple[str, object]:
        folder, configs = self._call.folder, self._configs
        set_up = configs.resolve("./src/setupTests", folder)
        config = Record(
            {
                "roots": ["<rootDir>/src"],
                "testMatch": list(_MATCH_IN_REACT_SCRIPTS),
                "setupFilesAfterEnv": [absolute(set_up)] if set_up else [],
                "resetMocks": (configs.major("react-scripts", folder) or 4) >= 4,
            }
        )
        path = configs.first(folder, "package.json") or ""
        config.spread(configs.in_manifest(path, "jest", self._call))
        names = (f"craco.config.{end}" for end in ("ts", "js", "cjs"))
        if self._call.launcher == "craco" and (craco := configs.first(folder, *names)):
            own = assigned(assigned(self._load(craco)).get("jest")).get("configure")
            return craco, merged(config, own) if isinstance(own, Record | None) else COMPUTED
        return path, config

    def _project(self, main: Settings, home: str, entry: object) -> list[Settings]:
        if isinstance(entry, Record):
            # Unlike a file's, this root is relative to the working folder.
            entry, stated = assigned(entry), entry.get("rootDir")
            if isinstance(stated, str):
                entry.values["rootDir"] = absolute(stated.replace("<rootDir>", home), self._folder)
            return [self._settings(main.path, entry, home)]
        if not isinstance(entry, str):
            return [unknown_settings(self._call, main.path, self._configs.package_of(main.root))]
        place = absolute(entry.replace("<rootDir>", absolute(main.root)), self._folder)
        places = self._configs.expand(place) if patterns.is_glob(entry) else [place]
        if places is None:
            return self._project(main, home, COMPUTED)
        usable = [
            p for p in places if p.endswith(("js", "ts", ".json")) or self._configs.is_folder(p)
        ]
        return [
            self._settings(path, config, absolute(folder_of(path)))
            for path, config in map(self._at, usable)
        ]

    def _settings(self, path: str, config: object, home: str) -> Settings:
        own = assigned(config if isinstance(config, Record | None) else COMPUTED)
        # What an outside module gives is taken to concern this package alone.
        package = self._configs.package_of(folder_at(home))
        if own.is_open and "rootDir" not in own.values:
            return unknown_settings(self._call, path, package)
        root = self._root(own, home)
        if root is None:
            return unknown_settings(self._call, path)
        options = assigned(self._with_preset(own, root), self._options)
        for key in self._options.values:
            options.places.pop(key, None)
        # A preset is not asked for these.
        for key in ("projects", "rootDir"):
            options.values[key] = or_default(self._options.get(key), own.get(key))
        name = options.get("displayName")
        name = name.get("name") if isinstance(name, Record) else name
        settings = Settings(self._call, path, folder_at(root), options, name)
        for key in ("setupFiles", "setupFilesAfterEnv"):
            settings.set_up_with(options.get(key), root, self._configs)
        self._add_filters(settings, root)
        return settings

    def _root(self, config: Record, home: str) -> str | None:
        if (given := self._options.get("rootDir")) is not None:
            return absolute(given, self._folder) if isinstance(given, str) else None
        stated = config.get("rootDir") or "."
        if not isinstance(stated, str):
            return None
        return absolute(stated.replace("<rootDir>", home), home)

    def _with_preset(self, config: Record, root: str) -> Record:
        name = or_default(self._options.get("preset"), config.get("preset"))
        if name is None:
            return config
        stated = name.value if isinstance(name, OrUnset) else name
        preset = assigned(self._preset(stated, root) if isinstance(stated, str) else COMPUTED)
        if isinstance(name, OrUnset):
            preset = assigned(either(preset, Record()))
        options = assigned(preset, config)
        for key in ("setupFiles", "setupFilesAfterEnv", "modulePathIgnorePatterns"):
            options.values[key] = merged(preset.get(key), config.get(key))
        mappers = preset.get("moduleNameMapper"), config.get("moduleNameMapper")
        if all(mappers):
            options.values["moduleNameMapper"] = assigned(*mappers)
        return options

    def _preset(self, name: str, root: str) -> object:
        if neutral := _NEUTRAL_PRESET.fullmatch(name):
            return Record({"moduleNameMapper": COMPUTED} if neutral["maps"] else {})
        if name.startswith(_VUE_PRESET) and "typescript" not in name:
            globs = ["**/tests/unit/**/*.spec.[jt]s?(x)", "**/__tests__/*.[jt]s?(x)"]
            return Record({"testMatch": globs, "moduleNameMapper": COMPUTED})
        name, importer = name.replace("<rootDir>", root), folder_at(root)
        names = [f"{name}/{file}" for file in _PRESET_NAMES]
        is_path = name.startswith((".", "/"))
        found = (self._configs.resolve(each, importer) for each in (*names, *[name] * is_path))
        return self._load(next(filter(None, found), ""))

    def _add_filters(self, settings: Settings, root: str) -> None:
        options = settings.options

        def setting(key: str, rooted: str = root) -> list[object]:
            value = or_default(options.get(key), self._defaults.get(key))
            return with_texts(value, lambda text: text.replace("<rootDir>", rooted))

        roots = with_texts(setting("roots") or [root], lambda folder: absolute(folder, root))
        if options.is_open and "roots" not in options.values:
            roots = [Maybe(self._configs.package_of(settings.root)), Maybe(root)]
        settings.require("roots", lambda file: any_pattern(roots, partial(is_within, file)))
        expressions = as_list(options.get("testRegex") or None)
        # With both set Jest stops, so a stated `testMatch` means that there is no other.
        if expressions and ("testRegex" in options.values or "testMatch" not in options.values):
            settings.require("testRegex", partial(_finds_any, expressions))
        if options.get("testMatch") or not expressions:
            globs = setting("testMatch", patterns.escaped(root))
            settings.require("testMatch", partial(_matches_in_order, globs))
        extensions = setting("moduleFileExtensions")
        settings.require(
            "moduleFileExtensions",
            lambda file: any_pattern(extensions, file.rpartition(".")[2].__eq__),
        )
        for key in ("testPathIgnorePatterns", "modulePathIgnorePatterns"):
            settings.require(key, partial(_finds_none, setting(key)))

    def _narrow(self, settings: Settings, root: str) -> None:
        options = self._options
        for key, wanted in (("selectProjects", True), ("ignoreProjects", False)):
            if (names := options.get(key)) is not None:
                is_named = _is_named(settings.name, names)
                settings.require(key, partial(_always, is_named if wanted else negated(is_named)))
        if any(options.get(key) for key in _NARROWING):
            settings.doubt()
        wanted_paths = [*self._words, *as_list(options.get("testPathPatterns"))]
        if wanted_paths and not options.get("findRelatedTests"):
            fits = partial(self._fits_argument, root)
            settings.require_by_command(
                "the command's paths leave it out",
                lambda file: any_pattern(wanted_paths, partial(fits, file)),
            )

    def _fits_argument(self, root: str, file: str, word: str) -> bool | None:
        if absolute(word, self._folder) == file:
            return True
        if self._options.get("runTestsByPath"):
            return False
        if (self._major or 0) < 30:
            return patterns.finds(word, file, "i")
        from_root = file.removeprefix(f"{root}/")
        if word.startswith("./"):
            return patterns.finds(f"^{word[2:]}", from_root, "i")
        return any_of(patterns.finds(word, spelling, "i") for spelling in (file, from_root))


def _defaults(major: int | None) -> dict[str, object]:
    def since_30(*items: str) -> list[object]:
        if major is None:
            return list(map(Maybe, items))
        return list(items) if major >= 30 else []

    newer = since_30(*(glob.format("[mc]") for glob in _MATCH))
    return {
        "testMatch": [*(glob.format("") for glob in _MATCH), *newer],
        "moduleFileExtensions": [*_EXTENSIONS, *since_30("mts", "cts")],
        "testPathIgnorePatterns": ["/node_modules/"],
    }


def _from_json(text: object) -> object:
    try:
        return from_data(formats.jsonc(text)) if isinstance(text, str) else COMPUTED
    except ValueError:
        return COMPUTED


def _always(answer: bool | None, _: str) -> bool | None:
    return answer


def _is_named(name: object, names: object) -> bool | None:
    return any_pattern(names, lambda each: each == name) if isinstance(name, str | None) else None


def _finds_any(expressions: list[object], file: str) -> bool | None:
    return any_pattern(expressions, lambda source: patterns.finds(source, file), file)


def _finds_none(expressions: list[object], file: str) -> bool | None:
    return negated(_finds_any(expressions, file))


def _matches_in_order(globs: list[object], file: str) -> bool | None:
    """The last glob that matches decides. Negated ones alone start from every file."""
    kept: bool | None = all(_is_negated(glob) for glob in globs)
    for glob in globs:
        if _is_negated(glob):
            kept = all_of([kept, negated(any_pattern(glob, lambda g: _matches(g[1:], file)))])
        elif isinstance(glob, str | Maybe):
            kept = any_of([kept, any_pattern(glob, lambda g: _matches(g, file))])
        else:
            kept = None
    return kept


def _matches(glob: str, file: str) -> bool | None:
    return patterns.matches(glob.removeprefix("./"), file)


def _is_negated(glob: object) -> bool:
    text = unwrapped(glob)
    return isinstance(text, str) and patterns.is_negated(text)
