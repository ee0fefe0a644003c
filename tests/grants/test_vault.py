"""The keys of added providers: in Root's database and backups, and as Root's own key changes."""

import os
import zipfile
from contextlib import ExitStack
from unittest import mock

import pytest
from typer.testing import CliRunner

from root_host.app import create_hub
from root_host.cli import app
from root_host.registry import LOST_KEYS

OLD, NEW = "o" * 32, "n" * 32


@pytest.fixture(autouse=True)
def installation(tmp_path):
    settings = {
        "ROOTDESK_ROOT_ORIGIN": "http://localhost:1",
        "ROOTDESK_ROOT_KEYS": OLD,
        "ROOTDESK_ROOT_DATABASE_URL": f"sqlite:///{tmp_path}/root.sqlite",
    }
    with mock.patch.dict(os.environ, settings):
        yield


def rootdesk(*words):
    result = CliRunner().invoke(app, list(map(str, words)))
    assert result.exit_code == 0, result.output
    return result


def printed_keys(*words):
    return tuple(rootdesk("provider", *words).stdout.rpartition("_KEYS=")[2].strip().split(","))


@pytest.fixture
def started():
    """Gives the registry of a Root process that starts with these keys."""
    with ExitStack() as exits:

        def start(*root_keys):
            os.environ["ROOTDESK_ROOT_KEYS"] = ",".join(root_keys)
            hub = create_hub()
            exits.callback(hub.database.engine.dispose)
            return hub.registry

        yield start


def test_the_keys_are_unreadable_without_roots_and_survive_its_change(started, tmp_path):
    node = started(OLD)
    keys = printed_keys("add", "rooms", "http://rooms.localhost:2")
    rootdesk("backup", tmp_path / "backup.zip")
    stored = [file.read_bytes() for file in tmp_path.glob("root.sqlite*")]
    with zipfile.ZipFile(tmp_path / "backup.zip") as archive:
        stored.append(archive.read("root.sqlite"))
    assert sum(b"rooms.localhost" in each for each in stored) >= 2
    assert not any(keys[0].encode() in each for each in stored)

    for root_keys in [(NEW, OLD), (OLD, NEW), (NEW,)]:
        not_restarted, node = node, started(*root_keys)
        assert not_restarted.shared()["rooms"].keys == node.shared()["rooms"].keys == keys

    rootdesk("restore", tmp_path / "backup.zip", "--yes")
    assert started(NEW).shared()["rooms"].keys == LOST_KEYS
    assert "provider rotate rooms" in rootdesk("provider", "list").stderr
    assert started(OLD, NEW).shared()["rooms"].keys == keys


def test_a_lost_key_is_replaced_in_one_step(database_url, started):
    os.environ["ROOTDESK_ROOT_DATABASE_URL"] = database_url
    started(OLD)
    lost = printed_keys("add", "rooms", "http://rooms.localhost:2")
    node = started(NEW)
    assert printed_keys("rotate", "rooms") == node.shared()["rooms"].keys != lost
    assert not rootdesk("provider", "list").stderr
