"""Spots a test that runs other tests as its input."""

from spirolo.model.patterns import lazy_regex
from spirolo.model.source import SourceFile

_JAVASCRIPT_DRIVERS = (
    b"runMocha", b"runVitest", b"runJest", b"runCLI(", b"new Mocha(", b"startVitest",
)  # fmt: skip
_QUOTED_PATH = lazy_regex(rb"""["'`](?:\./)?([\w-]+(?:[./][\w-]+)+)/?["'`]""")


def fed_to_runner(file: SourceFile) -> tuple[str, ...]:
    """The strings that look like paths or modules, if the file starts a runner."""
    if not _starts_a_runner(file):
        return ()
    return tuple(sorted({path.decode() for path in _QUOTED_PATH.findall(file.source)}))


def _starts_a_runner(file: SourceFile) -> bool:
    if file.language == "javascript":
        return file.contains(*_JAVASCRIPT_DRIVERS)
    # A word that several share comes first, so that an ordinary file is searched less often.
    if file.contains(b"Runner") and file.contains(b"DiscoverRunner", b"TextTestRunner"):
        return True
    return file.contains(b"TestLoader") or (file.contains(b"pytest") and _starts_pytest(file))


def _starts_pytest(file: SourceFile) -> bool:
    return file.contains(b"pytester", b"testdir") or (
        file.contains(b"pytest.main(") and not file.contains(b"pytest.main([__file__")
    )
