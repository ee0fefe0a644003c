import psycopg
import pytest

from root_host.upkeep.provision import provision
from shared_domain.hosting.database import address, libpq
from shared_domain.hosting.settings import BadSettings


def connect(url, **changes):
    return psycopg.connect(libpq(address(url).set(**changes)), autocommit=True)


def test_an_app_cannot_enter_the_database_of_another(postgres):
    ours, theirs = (postgres.new_url(own_database=True) for _ in range(2))
    with connect(ours) as connection:
        connection.execute("CREATE EXTENSION pg_trgm")
    with pytest.raises(psycopg.OperationalError, match="permission denied for database"):
        connect(ours, database=address(theirs).database)


def test_an_app_cannot_read_the_schema_of_another(postgres):
    ours, theirs = postgres.new_url(), postgres.new_url()
    with connect(theirs) as connection:
        connection.execute("CREATE EXTENSION IF NOT EXISTS pg_trgm; CREATE TABLE notes (body text)")
        connection.execute("CREATE INDEX ON notes USING gin (body gin_trgm_ops)")
    with connect(ours) as connection, pytest.raises(psycopg.errors.InsufficientPrivilege):
        connection.execute(f"SELECT * FROM {address(theirs).username}.notes")


def test_an_administrator_who_is_no_superuser_can_provision_and_change_a_password(postgres):
    with connect(postgres.admin_url) as connection:
        connection.execute("CREATE ROLE hosted LOGIN CREATEROLE CREATEDB PASSWORD 'hosted'")
    admin = postgres.url("hosted", "hosted", "postgres")
    for password in ("first", "it%27s+a%20%25s%40cret"):
        provision(admin, postgres.url("tenant", password, "tenant"))
        connect(postgres.url("tenant", password, "tenant")).close()
    with pytest.raises(BadSettings, match="belongs to tenant"):
        provision(admin, postgres.url("second", "second", "tenant"))
