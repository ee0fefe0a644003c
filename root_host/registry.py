"""Which providers are on the desktop. Only Root's configuration decides this, never a page."""

from dataclasses import dataclass, field

from root_host.accounts.operators import Operator
from root_host.hub import Hub
from shared_domain.hosting.settings import Known
from shared_domain.manifest import Manifest, installed
from shared_domain.seals import Sealer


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

    @property
    def sealer(self) -> Sealer:
        return Sealer(self.id, self.keys)


class Registry:
    def __init__(self, hub: Hub) -> None:
        manifests = installed()
        self._configured: dict[str, Registered] = {}
        for id_ in hub.common.providers:
            known, manifest = Known.read(id_), manifests.get(id_) or Manifest(id_, id_.capitalize())
            self._configured[id_] = Registered(
                id_, manifest.label, known.origin, manifest.icon, manifest.tint, tuple(known.keys)
            )

    def of(self, operator: Operator) -> dict[str, Registered]:
        """May read the database, so call it in a thread."""
        return self._configured
