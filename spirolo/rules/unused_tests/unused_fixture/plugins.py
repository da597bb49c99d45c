"""The fixtures that pytest and its well-known plugins offer, and those that they request."""

from __future__ import annotations

from spirolo.model.patterns import lazy_regex

REQUESTED = lazy_regex(
    r"(_?django_|_dj_|anyio_|celery_|use_celery_|default_(worker|redis|rabbitmq|memcached)_|vcr_"
    r"|docker_(compose|setup|cleanup)|splinter_|jp_|pmr_|alembic_|httpserver_|make_httpserver"
    r"|pytestbdd_|faker_(seed|locale|session)|browser_(type|context_args|name|channel)|qapp"
    r"|aiohttp_(client_cls|unused_port)|trio_|nursery$|autojump_clock).*|\w+__\w+"
    r"|event_loop(_policy)?|_asyncio_loop_factory|doctest_namespace|tmp_path(_factory)?"
    r"|tmpdir_factory|monkeypatch|pytestconfig|pytester|transactional_db|live_server|vcr"
    r"|record_mode|default_cassette_name|disable_recording|connect_options|launch_browser"
    r"|(original|lazy)_datadir|(chrome|firefox|edge|safari|remote)_(options|service)"
    r"|session_capabilities|sensitive_url|driver_(args|kwargs|class|path|log)|assert_all_\w+"
    r"|non_mocked_hosts|free_(tcp|udp)_port_factory|snapshot"
)
"""Names that only a plugin would choose. A project's fixture of such a name overrides its."""

REQUESTED_BY = {
    "aiohttp": "loop",
    "base-url": "base_url",
    "datadir": "datadir",
    "django": "db admin_user",
    "flask": "app client",
    "flask-sqlalchemy": "_db _engine _session _transaction mocker",
    "jupyter": "http_server http_server_client http_server_port io_loop",
    "playwright": "base_url browser context device new_context output_path playwright page",
    "recording": "allowed_hosts allow_private_ips",
    "regressions": "datadir",
    "sanic": "loop",
    "selenium": "base_url capabilities driver",
    "splinter": "browser browser_patches browser_pool browser_instance_getter session_tmpdir",
    "tornado": "app base_url http_port http_server https_port https_server io_loop",
    "tornasync": "app http_server http_server_port io_loop",
}
"""Everyday names, by the `pytest-` plugin that requests them."""

OFFERED = lazy_regex(
    r"request|cache|cap(fd|sys|teesys)(binary)?|caplog|record_\w+|recwarn|subtests|testdir|tmpdir"
    r"|(class_|module_|package_|session_)?mocker|benchmark|freezer|time_machine|fs|faker|worker_id"
    r"|testrun_uid|requests_mock|responses|respx_mock|httpx_mock|httpserver|httpbin(_\w+)?"
    r"|unused_(tcp|udp)_port(_factory)?|free_(tcp|udp)_port|aiohttp_\w+|loop|qtbot|snapshot_\w+"
    r"|db|settings|(admin_|async_)?client|(async_)?rf|admin_user|mailoutbox|page|context|browser"
    r"|playwright|base_url|selenium|(shared_)?datadir|\w+_regression|docker_(ip|services)|check"
    r"|snap_compare|socket_(en|dis)abled|no_cover|cov|linecomp|LineMatcher|fp|fake_process"
)
"""Fixtures that request none but those above."""

KNOWN = frozenset(
    {
        *REQUESTED_BY, "asyncio", "bdd", "benchmark", "cases", "cov", "env", "lazy", "mock",
        "order", "randomly", "repeat", "rerunfailures", "timeout", "xdist", "html", "json",
        "httpx", "subtests", "sugar", "split", "socket", "retry", "dotenv", "github", "watch",
    }
)  # fmt: skip
"""Plugins, by the word after `pytest-`, that request no other names than those above."""
