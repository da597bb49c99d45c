"""Programs that start the rest of their command line, and end with its status."""

from __future__ import annotations

from typing import TYPE_CHECKING

from msgspec import Struct
from msgspec.structs import replace

from spirolo.model.commands import UNKNOWN
from spirolo.project.commands import builders, options
from spirolo.project.shell.scenario import OK, Command, Status

if TYPE_CHECKING:
    from spirolo.project.commands.machine import Machine


class _Wrapper(Struct, frozen=True):
    valued: str = ""
    """The options that take a value."""
    operands: int = 0
    """Other words before the command."""
    folder_option: str = ""
    has_module_option: bool = False
    """With `-m`, the command is a Python module."""
    runs_python: bool = False


_UV = """--with -w --with-editable --with-requirements --python -p --group --only-group --no-group
    --extra --no-extra --package --project --directory --env-file --from --index --index-url
    --extra-index-url --default-index --resolution --prerelease --python-preference --config-file
    --exclude-newer --upgrade-package -P --reinstall-package --cache-dir --color --constraints"""
_CONTAINER = """-e --env --env-file -v --volume -w --workdir -u --user -p --publish --name --network
    --net --entrypoint --platform --mount --add-host --shm-size --ipc --cap-add -h --hostname -l
    --label --link -m --memory --cpus --tmpfs --gpus --security-opt --pull --log-driver"""
_NYC = """-r --reporter -x --exclude -n --include -i --require -e --extension -o --report-dir
    --reports-dir -t --temp-dir --temp-directory --nycrc-path -c --config --lines --branches
    --functions --statements --src --cwd"""
_COVERAGE = "--source --rcfile --omit --include --data-file --context --concurrency --debug"
_WRAPPERS = {
    "uv run": _Wrapper(_UV, folder_option="--directory", has_module_option=True),
    "uv tool": _Wrapper(_UV),
    "uvx": _Wrapper(_UV),
    "coverage run": _Wrapper(_COVERAGE, has_module_option=True, runs_python=True),
    "pipx run": _Wrapper("--spec --python"),
    "env": _Wrapper("-u -C", folder_option="-C"),
    "timeout": _Wrapper("-k -s --kill-after --signal", operands=1),
    "xvfb-run": _Wrapper("-s --server-args -n --server-num -e --error-file -f"),
    "debugpy": _Wrapper("--listen --connect", has_module_option=True, runs_python=True),
    "sudo": _Wrapper("-u -g"),
    "nice": _Wrapper("-n"),
    "xargs": _Wrapper("-n -I -P -L -d -a"),
    **dict.fromkeys(("nyc", "c8"), _Wrapper(_NYC)),
    **dict.fromkeys(("npx", "pnpx", "bunx", "bun x"), _Wrapper("-p --package -w --workspace")),
    **dict.fromkeys(("dotenv", "env-cmd", "dotenvx run"), _Wrapper("-e -f -v -c --env-file")),
    **dict.fromkeys(
        ("conda run", "mamba run", "micromamba run"), _Wrapper("-n -p --name --prefix")
    ),
    **dict.fromkeys(("pipenv run", "rye run", "pixi run"), _Wrapper("-e --environment")),
    **dict.fromkeys(("time", "command", "nohup", "stdbuf", "corepack", "cross-env"), _Wrapper()),
    **dict.fromkeys(("poetry run", "dbus-run-session", "catchsegv", "xvfb-maybe"), _Wrapper()),
    **dict.fromkeys(("docker run", "docker exec"), _Wrapper(_CONTAINER, operands=1)),
}
_BEFORE_THE_SUBCOMMAND = f"{_UV} -C -f --file --profile --project-name --project-directory"
PROGRAMS = frozenset({"docker-compose", *(words.split()[0] for words in _WRAPPERS)})


def run(command: Command, machine: Machine) -> Status:
    program, *words = command.words
    name = options.program_name(program)
    if name == "docker" and "build" in words[:2]:
        return builders.docker_build(command, machine)
    if name not in _WRAPPERS:
        words = words[1:] if words[:1] == ["compose"] else words
        leading = options.split(words, _BEFORE_THE_SUBCOMMAND)
        command = command.inside(leading.last("--directory", "-C"))
        name = " ".join([name.removesuffix("-compose"), *leading.rest[:1]])
        words = leading.rest[1:]
    wrapper = _WRAPPERS.get(name)
    if name.startswith("docker") and wrapper is None:
        return builders.container(command, machine)
    if wrapper is None or (name == "command" and words[:1] in (["-v"], ["-V"])):
        return machine.outside(command)
    if name == "uv tool" and words[:1] != ["run"]:
        return machine.outside(command, may_test=False)
    if name == "uv tool":
        words = words[1:]
    if name == "coverage run" and "-m" in words:  # Only options come before it.
        words = words[words.index("-m") :] if UNKNOWN in words[: words.index("-m")] else words
    given = options.split(words, wrapper.valued)
    variables, inner = options.assignments((given.rest or given.passed_on)[wrapper.operands :])
    if name == "xargs" and inner:
        slot = given.last("-I")
        inner = [word.replace(slot, UNKNOWN) for word in inner] if slot else [*inner, UNKNOWN]
    elif name.startswith("docker"):
        # Which files the container has, and where, is not known.
        command = replace(command, launcher="docker")
        inner = given.values("--entrypoint") + inner
        variables |= options.assignments([v for v in given.values("-e", "--env") if "=" in v])[0]
    if wrapper.has_module_option and given.has("-m", "--module"):
        inner = ["python", "-m", *inner]
    elif inner and (wrapper.runs_python or inner[0].endswith(".py")):
        inner = ["python", *inner]
    if name.startswith("docker") and (not inner or inner[0].startswith("-")):
        return builders.container(command, machine)
    if not inner or (name in ("nyc", "c8") and inner[0] in ("report", "merge", "check-coverage")):
        return machine.outside(command, may_test=False)
    machine.scenario.others.append(command)
    started = command.inside(given.last(wrapper.folder_option)).setting(variables)
    if name.startswith("docker") and given.has("-d", "--detach"):
        return OK
    return machine.run(started.running(*inner))
