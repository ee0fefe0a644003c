"""What an app must not have once other machines can reach it."""

from sqlalchemy import column, inspect, select, table

from shared_domain.hosting.database import opened
from shared_domain.hosting.settings import BadSettings, Common, Hosted
from shared_domain.manifest import DEMO_WORKSPACE


def holds_demo(url: str) -> bool:
    with opened(url) as database, database.engine.connect() as connection:
        schema = inspect(connection)
        for name in schema.get_table_names():
            keys = [index["column_names"][:1] for index in schema.get_indexes(name)]
            primary = schema.get_pk_constraint(name)["constrained_columns"][:1]
            # Only where an index answers, so that a large database starts as quickly as a small one.
            if primary == ["workspace"] or ["workspace"] in keys:
                rows = table(name, column("workspace"))
                if connection.scalar(select(rows).where(rows.c.workspace == DEMO_WORKSPACE).limit(1)):
                    return True
    return False


def require_fit_for_network(settings: Hosted) -> None:
    common = Common.read()
    for origin in (settings.origin, common.root_origin):
        if not origin.startswith("https:"):
            raise BadSettings(f"Outside loopback every origin must use https, and {origin} does not.")
    if common.demo:
        raise BadSettings("The demo runs only on loopback. Unset ROOTDESK_DEMO.")
    if holds_demo(settings.database_url):
        raise BadSettings(
            "The database holds the demo workspace, which runs only on loopback. Start from an empty "
            "database, or restore a backup into one with --without-demo."
        )
