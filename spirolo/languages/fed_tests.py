"""Spots a test that runs other tests as its input."""

import re

_RUNNER_DRIVERS = (
    b"DiscoverRunner", b"TestLoader", b"TextTestRunner", b"pytester", b"testdir", b"pytest.main(",
    b"runMocha", b"new Mocha(", b"startVitest", b"runVitest", b"runJest", b"runCLI(",
)  # fmt: skip
_RUNS_ITSELF = b"pytest.main([__file__"
_QUOTED_PATH = re.compile(rb"""["'`](?:\./)?([\w-]+(?:[./][\w-]+)+)/?["'`]""")


def fed_to_runner(source: bytes) -> tuple[str, ...]:
    """The strings that look like paths or modules, if the file starts a runner."""
    drivers = [driver for driver in _RUNNER_DRIVERS if driver in source]
    if not drivers or (drivers == [b"pytest.main("] and _RUNS_ITSELF in source):
        return ()
    return tuple(sorted({path.decode() for path in _QUOTED_PATH.findall(source)}))
