"""Which providers are on the desktop. Root's configuration and the operator decide this, never a page."""

import secrets
from collections import defaultdict
from dataclasses import dataclass, field, replace

from sqlmodel import col, select

from root_host.accounts.operators import Operator
from root_host.grants.addresses import host_mate
from root_host.grants.tables import AddedProvider, DisabledTool, Site
from root_host.grants.vault import Vault
from root_host.hub import Hub
from shared_domain.hosting.database import Database
from shared_domain.hosting.settings import Common, Known
from shared_domain.manifest import Manifest, installed
from shared_domain.seals import Sealer

# Stands in for keys that cannot be unlocked. No provider has it, while none at all would mean a plain site.
LOST_KEYS = (secrets.token_hex(32),)


@dataclass(frozen=True)
class Registered:
    id: str
    label: str
    origin: str
    icon: str = "app-window"
    tint: str = "slate"
    # Empty for a plain site, which knows nothing of Root and never learns who the operator is.
    keys: tuple[str, ...] = field(default=(), repr=False)
    # Only a trusted provider's tools may be steps of a plan.
    trusted: bool = True
    disabled: frozenset[str] = frozenset()
    path: str = "/"

    @property
    def url(self) -> str:
        return self.origin + self.path

    @property
    def sealer(self) -> Sealer:
        return Sealer(self.id, self.keys)


Providers = dict[str, Registered]


def configured() -> Providers:
    """Those that the environment names."""
    manifests, found = installed(), {}
    for id_ in Common.read().providers:
        known, its = Known.read(id_), manifests.get(id_) or Manifest(id_, id_.capitalize())
        found[id_] = Registered(
            id_, its.label, known.origin, its.icon, its.tint, tuple(known.keys), its.trusted
        )
    return found


def installed_providers(
    database: Database, given: Providers | None = None, vault: Vault | None = None
) -> Providers:
    """Those on everyone's desktop: the configured ones, then those added by command."""
    found, disabled = dict(configured() if given is None else given), defaultdict(set)
    with database.read() as session:
        for row in session.exec(select(AddedProvider).order_by(col(AddedProvider.created_at))):
            keys = tuple((vault or Vault()).unlock(row.keys)) or LOST_KEYS
            found.setdefault(row.id, Registered(row.id, row.label, row.origin, row.icon, row.tint, keys))
        for each in session.exec(select(DisabledTool)):
            disabled[each.provider].add(each.tool)
    return {id_: replace(each, disabled=frozenset(disabled[id_])) for id_, each in found.items()}


def cookie_holders(root_origin: str, providers: Providers) -> dict[str, str]:
    """The name and origin of each app that the operator is signed in to."""
    return {each.label: each.origin for each in providers.values() if each.keys} | {"Root": root_origin}


class Registry:
    """It reads the database, so call it in a thread."""

    def __init__(self, hub: Hub) -> None:
        self._hub, self._configured, self._vault = hub, configured(), Vault(hub.settings.keys)

    def shared(self) -> Providers:
        return installed_providers(self._hub.database, self._configured, self._vault)

    def of(self, operator: Operator) -> Providers:
        found = self.shared()
        holders = cookie_holders(self._hub.settings.origin, found)
        theirs = select(Site).where(Site.account == operator.id).order_by(col(Site.created_at))
        with self._hub.database.read() as session:
            # A provider may have moved in on a site's host since the site was added.
            sites = [site for site in session.exec(theirs) if not host_mate(site.origin, holders)]
        return found | {
            site.id: Registered(site.id, site.label, site.origin, "globe", trusted=False, path=site.path)
            for site in sites
        }
