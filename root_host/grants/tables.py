"""The tables of added providers, custom sites, grants and the calls made under them."""

from datetime import datetime
from typing import Any

from sqlalchemy import JSON
from sqlmodel import Field, SQLModel

from root_host.accounts.tables import now
from shared_domain.schemas import Json


class AddedProvider(SQLModel, table=True):
    """Trusted in every workspace, by `rootdesk provider add`."""

    __tablename__ = "added_provider"

    id: str = Field(primary_key=True)
    label: str
    origin: str
    icon: str
    tint: str
    # Locked by the `Vault`. Root signs with the last.
    keys: list[str] = Field(sa_type=JSON)
    created_at: datetime = Field(default_factory=now)


class DisabledTool(SQLModel, table=True):
    __tablename__ = "disabled_tool"

    provider: str = Field(primary_key=True)
    tool: str = Field(primary_key=True)


class Site(SQLModel, table=True):
    """On one person's desktop only."""

    __tablename__ = "custom_site"

    account: str = Field(primary_key=True)
    id: str = Field(primary_key=True)
    workspace: str = Field(index=True)
    label: str
    origin: str
    path: str
    created_at: datetime = Field(default_factory=now)


class Grant(SQLModel, table=True):
    __tablename__ = "tool_grant"

    id: str = Field(primary_key=True)
    workspace: str = Field(index=True)
    account: str = Field(index=True)
    provider: str
    provider_label: str
    origin: str
    tool: str
    fingerprint: str
    # As the person saw it, to show them what has changed since.
    contract: Json = Field(sa_type=JSON)
    # Whether each call needs their leave.
    asks: bool
    assurance: str
    created_at: datetime = Field(default_factory=now)
    expires_at: datetime | None = None
    used_at: datetime | None = None

    @property
    def label(self) -> str:
        return f"{self.tool} in {self.provider_label}"

    @property
    def expired(self) -> bool:
        return self.expires_at is not None and self.expires_at <= now()


class GrantedCall(SQLModel, table=True):
    """What keeps a call from being sent twice, and the site's reply, which the journal must not hold."""

    __tablename__ = "granted_call"

    # Its run's.
    id: str = Field(primary_key=True)
    workspace: str = Field(index=True)
    account: str = Field(index=True)
    # The tool as it was listed when the arguments were checked.
    contract: Json = Field(sa_type=JSON)
    # asking, allowed, sent, ended: only ever in this order.
    state: str
    outcome: Json = Field(default_factory=dict, sa_type=JSON)
    reply: Any = Field(default=None, sa_type=JSON)
    created_at: datetime = Field(default_factory=now, index=True)
