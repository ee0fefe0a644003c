"""Gives an app its place on a PostgreSQL server, out of reach of the other apps."""

from collections.abc import Mapping

import psycopg
from psycopg import sql
from pydantic import Field

from shared_domain.hosting.database import address, libpq
from shared_domain.hosting.settings import BadSettings, FromEnvironment


class Administrator(FromEnvironment):
    admin_database_url: str = Field(repr=False)


def provision(admin_url: str, app_url: str) -> None:
    """Create the role and the database that `app_url` names, if they are missing, and set the password.

    If both URLs name the same database, the app gets a schema in it, named after its role.
    """
    admin, app = address(admin_url), address(app_url)
    if not (app.username and app.password and app.database):
        raise BadSettings("An app's PostgreSQL URL must name a role, its password and a database.")
    if app.username == admin.username:
        raise BadSettings(f"{app.username} is the administrator. Give each app a role of its own.")
    names = {"role": sql.Identifier(app.username), "database": sql.Identifier(app.database)}

    with psycopg.connect(libpq(admin), autocommit=True) as server:

        def run(statement: str, **more: sql.Composable) -> None:
            server.execute(sql.SQL(statement).format(**names, **more))

        if not server.execute("SELECT 1 FROM pg_roles WHERE rolname = %s", [app.username]).fetchone():
            run("CREATE ROLE {role} LOGIN")
            # A hosted server's administrator is no superuser, and gives things only to roles that it is in.
            run("GRANT {role} TO CURRENT_USER")
        # Hashed here, so that the password cannot reach the server's log.
        hashed = server.pgconn.encrypt_password(app.password.encode(), app.username.encode())
        run("ALTER ROLE {role} PASSWORD {hashed}", hashed=sql.Literal(hashed.decode()))

        if app.database == admin.database:
            # Only a database's owner may install it, and in a shared one that is none of the apps.
            run("CREATE EXTENSION IF NOT EXISTS pg_trgm SCHEMA public")
            run("CREATE SCHEMA IF NOT EXISTS AUTHORIZATION {role}")
            return
        query = "SELECT pg_get_userbyid(datdba) FROM pg_database WHERE datname = %s"
        owner = server.execute(query, [app.database]).fetchone()
        if owner is None:
            # Text sorts by code point, as in SQLite.
            run("CREATE DATABASE {database} OWNER {role} TEMPLATE template0 ENCODING 'UTF8' LC_COLLATE 'C'")
        elif owner[0] != app.username:
            raise BadSettings(f"The database {app.database} belongs to {owner[0]}, not to {app.username}.")
        run("REVOKE ALL ON DATABASE {database} FROM PUBLIC")


def provision_all(admin_url: str, urls: Mapping[str, str]) -> None:
    roles = [address(url).username for url in urls.values()]
    if shared := next((role for role in roles if role and roles.count(role) > 1), None):
        raise BadSettings(f"Several apps name the role {shared}. Give each app a role of its own.")
    for app, url in urls.items():
        try:
            provision(admin_url, url)
        except psycopg.Error as error:
            raise BadSettings(f"Could not provision {app}: {error}") from None
