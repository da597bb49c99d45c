"""Spots a test that runs other tests as its input."""

import re

_RUNNER_DRIVERS = (
    b"DiscoverRunner", b"TestLoader", b"TextTestRunner", b"pytester", b"testdir", b"pytest.main(",
    b"runMocha", b"new Mocha(", b"startVitest", b"runVitest", b"runJest", b"runCLI(",
)  # fmt: skip
_QUOTED_PATH = re.compile(rb"""["'`](?:\./)?([\w-]+(?:[./][\w-]+)+)/?["'`]""")


def fed_to_runner(source: bytes) -> tuple[str, ...]:
    if not any(driver in source for driver in _RUNNER_DRIVERS):
        return ()
    return tuple(sorted({path.decode() for path in _QUOTED_PATH.findall(source)}))
