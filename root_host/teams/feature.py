"""Adds this feature to Root."""

from root_host.hub import Hub


def install(hub: Hub) -> None:
    pass
