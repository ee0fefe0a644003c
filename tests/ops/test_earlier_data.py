"""Data that was stored before a change opens after it."""

from sqlalchemy import text
from sqlmodel import select

from providers.kit.erasure.untold import UntoldErasure
from root_host.app import migrate_root
from root_host.grants.installation import relock
from root_host.grants.tables import AddedProvider
from root_host.grants.vault import Vault
from shared_domain.hosting.database import MIGRATIONS, opened
from shared_domain.hosting.migrations import migrate, upgrade


def test_the_kits_first_tables_are_brought_up_to_date(database_url):
    with opened(database_url) as database:
        with database.write(MIGRATIONS) as session:
            upgrade(session.connection(), "providers.kit", "e425b5d83a4b")
            session.execute(text("INSERT INTO pulse (workspace, beat) VALUES ('shop', 7)"))
        migrate(database, "providers.kit")
        with database.read() as session:
            assert session.scalar(text("SELECT beat FROM pulse")) == 7
            assert session.exec(select(UntoldErasure)).all() == []


def test_a_key_that_was_stored_in_clear_is_kept_and_encrypted(tmp_path):
    key, vault = "ab" * 32, Vault(["k" * 32])
    with opened(f"sqlite:///{tmp_path / 'root.sqlite'}") as database:
        migrate_root(database)
        with database.write("providers") as session:
            where = {"origin": "https://rooms.example.com", "icon": "box", "tint": "blue"}
            session.add(AddedProvider(id="rooms", label="Rooms", keys=[key], **where))
        assert relock(database, vault) == []
        with database.read() as session:
            stored = session.get(AddedProvider, "rooms").keys
    assert (key in stored, vault.unlock(stored)) == (False, [key])
