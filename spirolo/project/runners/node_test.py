"""The command line of Node's own test runner."""

from __future__ import annotations

from functools import partial

from spirolo.languages.javascript.config_values import as_list
from spirolo.model.commands import RunnerCall
from spirolo.model.maybe import all_of
from spirolo.model.patterns import lazy_regex
from spirolo.project.runners import javascript_patterns as patterns
from spirolo.project.runners.javascript_arguments import Syntax, parse
from spirolo.project.runners.javascript_configs import Configs
from spirolo.project.runners.javascript_patterns import absolute, is_within
from spirolo.project.runners.javascript_settings import Settings, any_pattern, unknown_settings

_SYNTAX = Syntax(
    single=r"test(Concurrency|Shard|Timeout|Isolation|GlobalSetup|RerunFailures|(Name|Skip)Pattern"
    r"|Reporter(Destination)?|Coverage\w+)|experimental(TestIsolation|Loader|ConfigFile)|loader"
    r"|envFile(IfExists)?|conditions|tsconfig|disableWarning|unhandledRejections|watchPath"
    r"|reporter|concurrency|timeout",
    repeated="import|require|pattern|ignore",
    aliases={"r": "require", "C": "conditions"},
)
_SYNTAX_OF_BORP = _SYNTAX._replace(
    single=rf"{_SYNTAX.single}|lines|functions|statements|branches|coverageExclude|postCompile|X|P",
    aliases={"p": "pattern", "i": "ignore", "r": "reporter", "c": "concurrency", "t": "timeout"},
)
_NAMED_AS_TEST = lazy_regex(r"(^|/)(test/.*|test|test-[^/]+|[^/]+[._-]test)\.[cm]?(?P<kind>[jt])s$")


def settings_of(call: RunnerCall, configs: Configs) -> list[Settings]:
    is_borp = call.launcher == "borp"
    options, words, is_known = parse(call.arguments, _SYNTAX_OF_BORP if is_borp else _SYNTAX)
    folder = absolute(call.folder)
    words += as_list(options.get("pattern"))
    if not is_known or (is_borp and (not words or options.get("ignore"))):
        return [unknown_settings(call, within=configs.package_of("" if words else call.folder))]
    # Otherwise it depends on the version of Node.
    reads_types = call.launcher == "tsx" or bool(options.get("experimentalStripTypes")) or None

    def is_found(file: str, start: str) -> bool | None:
        named = _NAMED_AS_TEST.search(file.removeprefix(f"{folder}/"))
        if not named or not is_within(file, start):
            return False
        return named["kind"] == "j" or reads_types

    def takes(file: str, word: str) -> bool | None:
        place = absolute(word, folder)
        if patterns.is_glob(word) and file != place:
            glob = absolute(word, patterns.escaped(folder))
            return patterns.matches(glob, file, dot=False, groups=False)
        # Node 20 searches a folder, and later versions fail on it.
        return file == place or (is_within(file, place) and all_of([is_found(file, place), None]))

    settings = Settings(call, "", call.folder, options)
    for key in ("require", "import"):
        settings.set_up_with(options.get(key), folder, configs)
    if words:
        label = "the command's paths leave it out"
        settings.require_by_command(label, lambda file: any_pattern(words, partial(takes, file)))
    else:
        label = "the default patterns of `node --test` leave it out"
        settings.require_by_command(label, lambda file: is_found(file, folder))
    return [settings]
