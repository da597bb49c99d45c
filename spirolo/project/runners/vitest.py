"""Vitest's configuration and command line."""

from __future__ import annotations

import posixpath
import re
from functools import lru_cache, partial

from spirolo.languages.javascript.config_values import (
    COMPUTED,
    ROOT,
    Maybe,
    Record,
    Unknown,
    as_list,
    assigned,
    either,
    merged,
    or_default,
    unwrapped,
)
from spirolo.model.commands import RunnerCall
from spirolo.model.maybe import all_of, any_of, negated
from spirolo.model.patterns import lazy_regex
from spirolo.project import packages
from spirolo.project.files import folder_of, folders_above
from spirolo.project.runners import javascript_config_names as config_names
from spirolo.project.runners import javascript_patterns as patterns
from spirolo.project.runners.javascript_arguments import Syntax, parse
from spirolo.project.runners.javascript_configs import Configs
from spirolo.project.runners.javascript_patterns import absolute, folder_at, is_within, relative
from spirolo.project.runners.javascript_settings import (
    Setting,
    Settings,
    any_pattern,
    each_project,
    unknown_settings,
    with_texts,
)

_SYNTAX = Syntax(
    single=r"root|config|workspace|testNamePattern|dir|mode|browser|pool|environment|shard|changed"
    r"|(max|min)Workers|vmMemoryLimit|\w+Timeout|bail|retry(\.\w+)?|slowTestThreshold|api(\.\w+)?"
    r"|maxConcurrency|attachmentsDir|configLoader|mergeReports|outputFile(\..+)?|inspect(Brk)?"
    r"|coverage\.(provider|reportsDirectory|customProviderModule|watermarks\.\w+|htmlDir"
    r"|thresholds\.(lines|functions|branches|statements)|processingConcurrency)|browser\.(name"
    r"|provider|trace)|sequence\.(seed|hooks|setupFiles)|typecheck\.(checker|tsconfig)"
    r"|poolOptions\.\w+\.(max|min)\w+|diff\.\w+|expect\.poll\.\w+",
    repeated=r"project|exclude|reporter|execArgv|tagsFilter|coverage\.(include|exclude|reporter)",
    aliases={"r": "root", "c": "config", "t": "testNamePattern", "u": "update", "w": "watch"},
)
_INCLUDE = "**/*.{test,spec}.?(c|m)[jt]s?(x)"
_INCLUDE_FOR_TYPES = "**/*.{test,spec}-d.?(c|m)[jt]s?(x)"
_INCLUDE_FOR_BENCHMARKS = "**/*.{bench,benchmark}.?(c|m)[jt]s?(x)"
_EXCLUDE = ("**/node_modules/**", "**/.git/**")
_EXCLUDE_BEFORE_4 = (
    "**/dist/**",
    "**/cypress/**",
    "**/.{idea,cache,output,temp}/**",
    "**/{karma,rollup,webpack,vite,vitest,jest,ava,babel,nyc,cypress,tsup,build,eslint,prettier}"
    ".config.*",
)
_OF_THE_WHOLE_RUN = ("coverage", "passWithNoTests", "resolveSnapshotPath", "onConsoleLog")
_PASSED_TO_PROJECTS = ("globals", "allowOnly", "update", "testNamePattern", "retry", "bail")
_CHOOSES_FILES = lazy_regex(r"storybook|angular|nuxt", re.IGNORECASE)


def settings_of(call: RunnerCall, configs: Configs) -> list[Settings]:
    return _Run(call, configs).projects()


class _Run:
    def __init__(self, call: RunnerCall, configs: Configs) -> None:
        self._call = call
        self._configs = configs
        self._folder = absolute(call.folder)
        self._options, self._words, self._is_known = parse(call.arguments, _SYNTAX)
        is_command = self._words[:1] in (["run"], ["watch"], ["dev"], ["related"], ["bench"])
        self._command = self._words.pop(0) if is_command else "run"
        for key in ("coverage", "typecheck", "browser"):
            if isinstance(given := self._options.get(key), bool | str):
                self._options.values[key] = Record({"enabled": bool(given)})
        major = configs.major("vitest", call.folder)
        if major is None and _uses_vite_plus(call.folder, configs):
            major = 4
        self._is_before_4, self._is_from_5 = (major or 0) < 4, (major or 0) >= 5
        older = _EXCLUDE_BEFORE_4 if self._is_before_4 else ()
        self._exclude = [*_EXCLUDE, *(map(Maybe, older) if major is None else older)]

    def projects(self) -> list[Settings]:
        start, named = self._options.get("root") or ".", self._options.get("config")
        if not (self._is_known and isinstance(start, str) and isinstance(named, str | None)):
            return [unknown_settings(self._call)]
        root = absolute(start, self._folder)
        path = relative(absolute(named, root)) if named else self._found_from(folder_at(root))
        config = self._load(path) if path else Record()
        path = path if path in self._configs.files else ""
        own = assigned(self._options)
        for key in ("exclude", "root", "config", "project"):
            own.values.pop(key, None)
        main = self._settings(path, merged(config, Record({"test": own})), root, is_main=True)
        source, listed = self._listed(main)
        found = [main]
        if listed is not None and main.vite.is_known:
            found = self._projects_of(main, source, listed)
        for project in found:
            self._narrow(project)
        return found

    def _found_from(self, start: str) -> str:
        folders = [start] if self._is_from_5 else folders_above(start)
        return next(filter(None, map(self._config_in, folders)), "")

    def _config_in(self, folder: str) -> str:
        return self._configs.first(folder, *config_names.VITEST) or ""

    def _load(self, path: str) -> object:
        mode = self._options.get("mode") or ("benchmark" if self._command == "bench" else "test")
        environment = Record({"mode": mode, "command": "serve"}, is_open=True)
        constants = {
            "vite.configDefaults.include": [_INCLUDE],
            "vite.defaultInclude": [_INCLUDE],
            "vite.configDefaults.exclude": self._exclude,
            "vite.defaultExclude": self._exclude,
        }
        call = self._call._replace(environment={"VITEST": "true", **self._call.environment})
        return self._configs.load(path, call, constants, [environment])

    def _listed(self, main: Settings) -> tuple[str, object]:
        """The projects, and the file that lists them."""
        listed = or_default(main.options.get("projects"), main.options.get("workspace"))
        if isinstance(listed, str):
            source = relative(absolute(listed, absolute(main.root)))
        elif listed is None and self._is_before_4:
            home = folder_of(main.path) if main.path else main.root
            source = self._configs.first(home, *config_names.VITEST_WORKSPACE) or ""
        else:
            return main.path, listed
        return source, self._load(source) if source else None

    def _projects_of(self, main: Settings, source: str, listed: object) -> list[Settings]:
        root = absolute(main.root)
        left_out = with_texts(listed, lambda text: text[1:] if text[:1] == "!" else None)
        globs = [absolute(glob, root) for glob in left_out if isinstance(glob, str)]
        found = each_project(listed, partial(self._project, main, globs))
        for project in found:
            project.parents = (main.path, source, *project.parents)
            for key in _OF_THE_WHOLE_RUN:
                project.options.put(key, main.options.get(key), main.get(key).place)
            for key in self._options.values.keys() & _PASSED_TO_PROJECTS:
                project.options.values[key] = self._options.get(key)
        return found

    def _project(self, main: Settings, left_out: list[str], entry: object) -> list[Settings]:
        root = absolute(main.root)
        if isinstance(entry, Record):
            return [self._inline(main, entry)]
        if not isinstance(entry, str):
            return [unknown_settings(self._call, main.path, self._configs.package_of(main.root))]
        if entry.startswith("!"):
            return []
        place = absolute(entry.replace("<rootDir>", root), root)
        places = self._configs.expand(place) if patterns.is_glob(entry) else [place]
        if places is None:
            return self._project(main, left_out, COMPUTED)
        found = []
        for each in places:
            if any(patterns.matches(glob, each) for glob in left_out):
                continue
            if self._configs.is_folder(each):
                home, path = each, self._config_in(folder_at(each))
            elif each.endswith(config_names.VITE_ENDS):
                home, path = posixpath.dirname(each), relative(each)
            else:
                continue
            config = self._load(path) if path else Record()
            if self._is_from_5 and isinstance(config, Record) and config.get("root"):
                config = merged(Record({"test": Record({"root": config.get("root")})}), config)
            project = self._settings(path, config, home)
            project.name = or_default(project.name, self._package_name(home))
            # From Vitest 5 on, a project may list projects of its own.
            if self._is_from_5 and path != main.path and project.options.get("projects"):
                project = unknown_settings(self._call, path, home)
            found.append(project)
        return found

    def _inline(self, main: Settings, entry: Record) -> Settings:
        root, extends = absolute(main.root), entry.get("extends")
        lender = relative(absolute(extends, root)) if isinstance(extends, str) else main.path
        inherits = bool(extends) or (extends is None and self._is_from_5)
        config: object = entry
        if inherits and lender:
            config = merged(self._load(lender), entry)
            if isinstance(extends, Unknown):
                config = either(config, entry)
        stated = entry.get("root") or "."
        if not isinstance(stated, str):
            return unknown_settings(self._call, main.path, root if entry.is_open else ROOT)
        place = entry.places.get("test")
        project = self._settings(place.path if place else main.path, config, absolute(stated, root))
        project.parents = (lender,)
        return project

    def _package_name(self, home: str) -> object:
        manifest = self._configs.first(folder_at(home), "package.json")
        name = manifest and packages.manifest(manifest, self._configs.files).get("name")
        return name or posixpath.basename(home)

    def _settings(self, path: str, config: object, root: str, is_main: bool = False) -> Settings:
        vite = assigned(config if isinstance(config, Record) else COMPUTED)
        options = assigned(vite.get("test"))
        # What an outside module gives is taken to concern this package alone.
        if options.is_open and not options.values.keys() & {"root", "dir"}:
            return unknown_settings(self._call, path, self._configs.package_of(folder_at(root)))
        stated = options.get("root")
        if is_main and not self._options.get("root"):
            stated = stated or vite.values.get("root")
        if not isinstance(stated, str | None):
            return unknown_settings(self._call, path)
        if stated:
            root = absolute(stated, root if self._is_from_5 and not is_main else self._folder)
        name = options.get("name")
        name = name.get("label") if isinstance(name, Record) else name
        settings = Settings(self._call, path, folder_at(root), options, name)
        settings.vite = Setting(vite)
        settings.set_up_with(options.get("setupFiles"), root, self._configs)
        self._add_filters(settings, is_main)
        return settings

    def _base(self, settings: Settings) -> str | None:
        """The absolute folder that the globs start from."""
        folder = settings.options.get("dir")
        if not isinstance(folder, str | None):
            return None
        return absolute(folder, self._folder) if folder else absolute(settings.root)

    def _add_filters(self, settings: Settings, is_main: bool) -> None:
        options, base = settings.options, self._base(settings)
        if base is None or _has_plugin_that_chooses_files(settings.vite.get("plugins").value):
            within = ROOT if base is None else self._configs.package_of(settings.root)
            settings.filters += unknown_settings(self._call, settings.path, within).filters
            return
        include = or_default(options.get("include"), [_INCLUDE])
        exclude = as_list(or_default(options.get("exclude"), self._exclude))
        if self._command == "bench":
            include = or_default(
                settings.get("benchmark", "include").value, _INCLUDE_FOR_BENCHMARKS
            )
        included = _Globs(include, base)
        excluded = _Globs([*exclude, *included.negations], base)
        in_source = _Globs(options.get("includeSource"), base)
        types = settings.get("typecheck")
        for_types = _Globs(or_default(types.get("include").value, _INCLUDE_FOR_TYPES), base)
        not_for_types = _Globs(or_default(types.get("exclude").value, self._exclude), base)
        checks_types = types.get("enabled").is_on
        runs = negated(all_of([checks_types, types.get("only").is_on]))
        unwanted = _Globs(self._options.get("exclude"), base)

        def is_type_test(file: str) -> bool | None:
            if checks_types is False:
                return False
            return all_of([checks_types, for_types.take(file), not_for_types.spare(file)])

        def is_included(file: str) -> bool | None:
            by_name = included.take(file)
            if by_name is not True and (may_hold := in_source.take(file)) is not False:
                holds = "import.meta.vitest" in self._configs.files.text(relative(file))
                by_name = any_of([by_name, holds and may_hold])
            return any_of([all_of([runs, by_name]), is_type_test(file)])

        if not included.may_leave_base():
            key = "dir" if options.get("dir") else "root"
            settings.require(key, lambda file: is_within(file, base))
        settings.require("include", is_included)
        settings.require("exclude", lambda file: any_of([excluded.spare(file), is_type_test(file)]))
        if self._options.get("exclude"):
            # Only some versions pass the option on to projects.
            spares = unwanted.spare if is_main else lambda file: unwanted.spare(file) or None
            settings.require_by_command("`--exclude` leaves it out", spares)

    def _narrow(self, settings: Settings) -> None:
        if names := self._options.get("project"):
            is_wanted = _is_wanted(settings, names)
            settings.require_by_command("`--project` leaves it out", lambda _: is_wanted)
        if self._command == "related" or self._options.get("changed"):
            settings.doubt()
        elif self._words and (base := self._base(settings)):
            fits = partial(self._fits_arguments, base)
            settings.require_by_command("the command's paths leave it out", fits)

    def _fits_arguments(self, base: str, file: str) -> bool | None:
        is_inside = file.startswith(f"{base}/")
        name = (file[len(base) + 1 :] if is_inside else posixpath.relpath(file, base)).lower()

        def fits(word: str) -> bool:
            as_given, from_base = _spellings(word, self._folder, base)
            return as_given in name or from_base in name

        return any_pattern(self._words, fits)


@lru_cache(4096)  # Asked for each file.
def _spellings(argument: str, folder: str, base: str) -> tuple[str, str]:
    word = re.sub(r":\d+$", "", argument)
    from_base = posixpath.relpath(absolute(word, folder), base)
    from_base = "" if from_base == "." else from_base + "/" * word.endswith("/")
    return word.lower(), from_base.lower()


class _Globs:
    """As tinyglobby reads them."""

    def __init__(self, globs: object, base: str) -> None:
        self._start = patterns.escaped(base)
        self.negations = with_texts(globs, lambda g: g[1:] if patterns.is_negated(g) else None)
        wanted = with_texts(globs, lambda g: None if patterns.is_negated(g) else g)
        self._globs = with_texts(wanted, lambda glob: absolute(glob, self._start))

    def take(self, file: str) -> bool | None:
        return any_pattern(self._globs, lambda glob: patterns.matches(glob, file))

    def spare(self, file: str) -> bool | None:
        """A glob that matches a folder leaves out all that is in it."""
        return negated(any_pattern(self._globs, lambda g: patterns.matches(g + "{,/**}", file)))

    def may_leave_base(self) -> bool:
        """A computed glob is taken to stay under the folder."""
        globs = map(unwrapped, self._globs)
        return any(isinstance(glob, str) and not is_within(glob, self._start) for glob in globs)


def _is_wanted(settings: Settings, names: object) -> bool | None:
    own = settings.name
    if not isinstance(own, str | None):
        return None

    def fits(name: str) -> bool | None:
        if (is_match := patterns.names_project(name.removeprefix("!"), own or "")) is None:
            return None
        # Each browser is a project too, with a name of its own.
        if not is_match and not settings.get("browser").is_unset:
            return None if not own or own in name or settings.get("browser", "instances") else False
        return is_match != name.startswith("!")

    return any_pattern(names, fits)


def _has_plugin_that_chooses_files(plugins: object) -> bool:
    items = map(unwrapped, as_list(plugins))
    return any(isinstance(item, Unknown) and _CHOOSES_FILES.search(item.origin) for item in items)


def _uses_vite_plus(folder: str, configs: Configs) -> bool:
    manifests = configs.files.above(folder, "package.json")
    return any("vite-plus" in packages.dependencies(each, configs.files) for each in manifests)
