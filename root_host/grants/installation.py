"""Changes to the providers that the whole installation has. `rootdesk provider` makes them."""

import re
import secrets

from lucide import IconDoesNotExist
from sqlmodel import Session, col, delete, select

from root_host.grants import addresses
from root_host.grants.names import check_id, checked_label
from root_host.grants.tables import AddedProvider, DisabledTool
from root_host.grants.vault import Vault
from root_host.registry import Registered, configured, cookie_holders, installed_providers
from shared_domain.codes import Refused
from shared_domain.contracts import SETTLE
from shared_domain.hosting import templates
from shared_domain.hosting.database import Database
from shared_domain.hosting.settings import Common

TINTS = ("blue", "green", "violet", "orange", "rose", "teal", "slate")

_SCOPE = "providers"


def add(database: Database, id_: str, address: str, label: str, icon: str, tint: str) -> Registered:
    check_id(id_)
    origin, path = addresses.split(address)
    if path != "/":
        raise Refused(f"A provider has a whole origin. Give {origin}, with no path.")
    if tint not in TINTS:
        raise Refused(f"The tints are {', '.join(TINTS)}.")
    try:
        templates.icon(icon)
    except IconDoesNotExist:
        raise Refused(f"Lucide has no icon called {icon}.") from None
    with database.write(_SCOPE) as session:
        others = installed_providers(database)
        if id_ in others:
            raise Refused(f"There is already a provider {id_}, at {others[id_].origin}.")
        addresses.require_own_host(origin, cookie_holders(Common.read().root_origin, others))
        label = checked_label(
            label or id_.replace("_", " ").capitalize(), [each.label for each in others.values()]
        )
        keys = (secrets.token_hex(32),)
        session.add(
            AddedProvider(id=id_, label=label, origin=origin, icon=icon, tint=tint, keys=Vault().lock(keys))
        )
    return Registered(id_, label, origin, icon, tint, keys)


def _unknown(id_: str) -> Refused:
    return Refused(f"There is no provider {id_}. See `rootdesk provider list`.")


def _added(session: Session, id_: str) -> AddedProvider:
    if added := session.get(AddedProvider, id_):
        return added
    if id_ in configured():
        raise Refused(
            f"{id_} was not added by command. It comes from the settings ROOTDESK_PROVIDERS and "
            f"ROOTDESK_{id_.upper()}_KEYS, so change those."
        )
    raise _unknown(id_)


def remove(database: Database, id_: str) -> None:
    with database.write(_SCOPE) as session:
        session.delete(_added(session, id_))
        session.exec(delete(DisabledTool).where(col(DisabledTool.provider) == id_))


def rotate(database: Database, id_: str, finish: bool) -> list[str]:
    """The keys that the provider should now have.

    Root accepts a new key at once but signs with it only at the finish, so the two always share one.
    Keys that cannot be unlocked are replaced in one step.
    """
    with database.write(_SCOPE) as session:
        added, vault = _added(session, id_), Vault()
        keys = vault.unlock(added.keys)
        if finish and len(keys) < 2:
            raise Refused(f"No rotation is under way. Begin one with `rootdesk provider rotate {id_}`.")
        if finish:
            keys = keys[:1]
        elif len(keys) < 2:
            keys = [secrets.token_hex(32), *keys]
        added.keys = vault.lock(keys)
    return keys[::-1]


def relock(database: Database, vault: Vault) -> list[str]:
    """Lock all keys with Root's newest, so that its old one can go. Gives the ids whose keys are lost."""
    lost = []
    with database.write(_SCOPE) as session:
        for added in session.exec(select(AddedProvider)).all():
            # Keys that were stored before there was a vault.
            clear = [key for key in added.keys if re.fullmatch("[0-9a-f]{64}", key)]
            if keys := clear or vault.unlock(added.keys):
                added.keys = vault.lock(keys)
            else:
                lost.append(added.id)
    return lost


def advice_on_lost_key(id_: str) -> str:
    return (
        f"The key of {id_} was stored under a key that Root no longer has. Put that one first in "
        f"ROOTDESK_ROOT_KEYS, or make a new one with `rootdesk provider rotate {id_}`."
    )


def set_disabled(database: Database, tool: str, disabled: bool) -> None:
    provider, _, name = tool.partition(".")
    if not re.fullmatch(r"[\w.-]{1,128}", name, re.ASCII):
        raise Refused("Name a tool as provider.tool, such as notes.delete_note.")
    if name == SETTLE:
        raise Refused(f"{SETTLE} is how Root learns what became of a write, so it cannot be disabled.")
    with database.write(_SCOPE) as session:
        if provider not in installed_providers(database):
            raise _unknown(provider)
        if disabled:
            session.merge(DisabledTool(provider=provider, tool=name))
        elif row := session.get(DisabledTool, (provider, name)):
            session.delete(row)
        else:
            raise Refused(f"{tool} is not disabled.")
