"""Fuzzes one of the project's own readers with atheris, seeded from the rules' cases.

Usage: python tests/fuzz.py READER [libFuzzer's options]
"""

import re
import sys
import tempfile
from importlib import import_module
from pathlib import Path
from pkgutil import walk_packages

import atheris

with atheris.instrument_imports(include=["spirolo"]):
    from spirolo import project as readers
    from spirolo.model.commands import UNKNOWN, RunnerCall
    from spirolo.project import snapshots
    from spirolo.project.ci import expressions
    from spirolo.project.project import Project
    from spirolo.project.runners import javascript
    from spirolo.project.shell.scenario import Scenario, explore

    # What is imported only on first use would go without coverage.
    import_module("spirolo.languages.javascript.config_modules")
    for module in walk_packages(readers.__path__, "spirolo.project."):
        import_module(module.name)

from spirolo.calibration import cases

CONTEXT = {"matrix": {"os": ["a"], "n": "1"}, "env": expressions.Partial(), "needs": UNKNOWN}


def project_of(files):
    return Project(cases.MemorySource({"package.json": b"{}", "src/a.test.js": b"", **files}))


def read_config(raw):
    runner = next((name for name in ("vitest", "playwright") if name.encode() in raw), "jest")
    project = project_of({f"{runner}.config.js": raw})
    javascript.selection(RunnerCall(runner), project).selects("src/a.test.js")


def read_expression(raw):
    text = raw.decode(errors="replace")
    expressions.holds(text, CONTEXT)
    expressions.render("${{" + text + "}}", CONTEXT)


def read_snapshots(raw):
    files = project_of({"__snapshots__/a.js.snap": raw, "__snapshots__/a.ambr": raw}).files
    list(snapshots.stores(files))
    for path in ("a.js", "a.py"):
        snapshots.stored_for(path, "a", files)


def follower(command, path):
    workflow = b"on: push\njobs: {a: {runs-on: ubuntu, steps: [{run: %s}]}}" % command

    def follow(raw):
        launches = project_of({".github/workflows/ci.yml": workflow, path: raw}).launches
        for trace in launches.traces:
            list(explore(launches.runner_of(trace.step), Scenario(fails=lambda call: True)))

    return follow


# Each with the cases' files that seed it, and the part of them that does.
WHOLE = r"(?s).+"
READERS = {
    "config": (read_config, r"\.config\.[cm]?[jt]s$", WHOLE),
    "shell": (follower(b"bash a.sh", "a.sh"), r"\.(sh|yml)$", r"(?s)\A#!.+|(?<=run: )[^\n]+"),
    "expression": (read_expression, r"\.yml$", r"(?<=\$\{\{).*?(?=\}\})|(?<=if: ).+"),
    "snapshot": (read_snapshots, r"\.(snap|ambr)$", WHOLE),
    "make": (follower(b"make; make test", "Makefile"), r"Makefile$", WHOLE),
    "tox": (follower(b"tox", "tox.ini"), r"tox\.ini$", WHOLE),
}


def main(name, *options):
    read, paths, part = READERS[name]
    seeds = {
        seed
        for case in cases.load(Path(__file__).parent.parent / "rules")
        for path, text in case.files.items()
        if re.search(paths, path)
        for seed in re.findall(part, text)
    }
    folder = Path(tempfile.mkdtemp(prefix=f"fuzz-{name}-"))
    for number, seed in enumerate(sorted(seeds)):
        (folder / str(number)).write_text(seed, encoding="utf-8")
    defaults = [
        "-max_total_time=120",
        "-timeout=25",
        "-len_control=0",
        f"-artifact_prefix={folder}-",
    ]
    atheris.Setup([__file__, str(folder), *defaults, *options], read)
    atheris.Fuzz()


if __name__ == "__main__":
    main(*sys.argv[1:])
