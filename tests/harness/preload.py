"""A pytest plugin. Tests start dozens of apps, so what each would import late is imported once for all."""

import multiprocessing

import root_host.launcher.supervisor  # noqa: F401  It names what `up` preloads, which this extends.

multiprocessing.set_forkserver_preload(
    [
        "root_host.launcher.preload",
        "mcp.server.auth.routes",
        "mcp.server.streamable_http_manager",
        "psycopg",
        "typer",
        "sqlalchemy.dialects.postgresql.psycopg",
        "webauthn",
    ]
)
