"""Spots a test that runs other tests as its input."""

from spirolo.model.patterns import lazy_regex
from spirolo.model.records import Language

# By a word that they share, so that an ordinary file is searched only a few times.
_PYTHON_DRIVERS = {
    b"Runner": (b"DiscoverRunner", b"TextTestRunner"),
    b"TestLoader": (b"TestLoader",),
    b"pytest": (b"pytester", b"testdir", b"pytest.main("),
}
_JAVASCRIPT_DRIVERS = lazy_regex(rb"run(?:Mocha|Vitest|Jest|CLI\()|new Mocha\(|startVitest")
_RUNS_ITSELF = b"pytest.main([__file__"
_QUOTED_PATH = lazy_regex(rb"""["'`](?:\./)?([\w-]+(?:[./][\w-]+)+)/?["'`]""")


def fed_to_runner(source: bytes, language: Language) -> tuple[str, ...]:
    """The strings that look like paths or modules, if the file starts a runner."""
    if language == "javascript":
        drivers = _JAVASCRIPT_DRIVERS.findall(source)
    else:
        drivers = [
            d for hint, own in _PYTHON_DRIVERS.items() if hint in source for d in own if d in source
        ]
    if not drivers or (drivers == [b"pytest.main("] and _RUNS_ITSELF in source):
        return ()
    return tuple(sorted({path.decode() for path in _QUOTED_PATH.findall(source)}))
