"""What a Python test file exposes a suite to."""

from __future__ import annotations

from typing import TYPE_CHECKING

from msgspec import Struct

from spirolo.model.patterns import comments_last, lazy_regex
from spirolo.rules.merge_gate.fail_closed_setup.gaps import in_code

if TYPE_CHECKING:
    from spirolo.model.source import SourceFile

# Those of pytest itself and of well-known plugins.
_NOT_ITS_OWN = (
    "parametrize|skip|skipif|xfail|usefixtures|filterwarnings|tryfirst|trylast|asyncio|anyio|trio"
    "|django_db|urls|ignore_template_errors|timeout|flaky|benchmark|vcr|default_cassette|respx"
    "|block_network|freeze_time|time_machine|order|run|dependency|depends|repeat|xdist_group|forked"
    "|no_cover|httpx_mock|(?:en|dis)able_socket|allow_hosts|limit_memory|limit_leaks|thread_unsafe"
    "|parallel_threads|gen_test|mpl_image_compare|celery|requests_mock|datafiles|env"
    "|remote_data|internet_off|array_compare|openfiles_ignore"
    "|qt_log_ignore|qt_no_exception_capture|no_qt_log|skip_browser|only_browser|browser_context_args"
    "|random_order|asyncio_cooperative|mypy_testing|sphinx|nondestructive"
)
_OWN_MARK = lazy_regex(rb"mark\.(?!(?:%s)\b)([a-zA-Z]\w*)" % _NOT_ITS_OWN.encode())
_OWN_FILTER = lazy_regex(r"""pytestmark\b[^=]*=[^=]*filterwarnings\(\s*["']error""")


class Facts(Struct, frozen=True, array_like=True):
    mark: tuple[str, int] | None
    """The first mark that is the project's own, and its line."""
    async_test: tuple[str, int] | None


def gather(file: SourceFile) -> Facts | None:
    if not file.tests:
        return None
    if file.contains(b"filterwarnings") and _OWN_FILTER.search(comments_last(file.source.decode())):
        return None
    mark = awaiting = None
    for match, node in in_code(_OWN_MARK, file):
        before = file.source[max(0, match.start() - 7) : match.start()]
        is_pytests = before == b"pytest." or (before.endswith(b"@") and file.contains(b"pytest"))
        if is_pytests and file.text(node) == "mark":
            mark = match[1].decode(), file.line_of(match.start())
            break
    if file.contains(b"async def"):
        tests = (test for test in file.tests if test.function and test.function.is_async)
        if test := next(tests, None):
            awaiting = test.name, file.line_of(test.title_node.start_byte)
    return Facts(mark, awaiting) if mark or awaiting else None
