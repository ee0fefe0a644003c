"""What Root knows of one window. All of it was reported by the desktop's tab."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Any

from pydantic import BaseModel, Field, TypeAdapter, ValidationError

from root_host.registry import Registered
from shared_domain.claims import Selection
from shared_domain.codes import Code, Refused, explain
from shared_domain.contracts import SETTLE, Contract

MAX_TOOLS = 256

_CONTRACTS = TypeAdapter(list[Contract])


class Listing(BaseModel):
    """A document's tools. The tab gives a new revision whenever their text differs."""

    revision: str
    transport: str
    tools: str = Field(max_length=2_000_000)


@lru_cache(maxsize=64)
def _contracts(text: str) -> Mapping[str, Contract]:
    """Shared by every desktop that sees the same tools, fingerprints included."""
    contracts = {each.name: each for each in _CONTRACTS.validate_json(text) if each.name != SETTLE}
    if len(contracts) > MAX_TOOLS:
        raise Refused(f"It offers {len(contracts)} tools; the limit is {MAX_TOOLS}.", Code.LIMIT_EXCEEDED)
    return contracts


@dataclass(eq=False)
class Window:
    provider: Registered
    selection: Selection | None = None
    # Why the window shows no app, as the person reads it.
    problem: str = ""
    revision: str | None = None
    transport: str | None = None
    tools: Mapping[str, Contract] = field(default_factory=dict)

    def take(self, raw: Any) -> None:
        try:
            listing = Listing.model_validate(raw)
            self.tools = _contracts(listing.tools)
        except ValidationError as error:
            message = f"{self.provider.id} lists a malformed tool: {explain(error)}"
            raise Refused(message, Code.INVALID_OUTPUT) from None
        self.revision, self.transport = listing.revision, listing.transport

    @property
    def allowed(self) -> dict[str, Contract]:
        """The tools that a plan may use."""
        provider = self.provider
        return {
            name: each
            for name, each in self.tools.items()
            if provider.trusted and name not in provider.disabled
        }
