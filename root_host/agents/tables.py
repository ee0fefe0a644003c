"""The tables of agent tokens, and of the OAuth clients that ask for them."""

from datetime import datetime

from sqlalchemy import JSON
from sqlmodel import Field, SQLModel

from root_host.accounts.tables import new_id, now


class AgentToken(SQLModel, table=True):
    """One agent's access to one operator's gateway. Revoking it deletes the row."""

    __tablename__ = "agent_token"

    id: str = Field(default_factory=new_id, primary_key=True)
    account: str = Field(index=True)
    name: str
    secret_hash: str = Field(unique=True)
    # None for every provider, those added later included.
    providers: list[str] | None = Field(default=None, sa_type=JSON)
    read_only: bool = False
    extras: list[str] = Field(default_factory=list, sa_type=JSON)
    created_at: datetime = Field(default_factory=now)
    expires_at: datetime
    used_at: datetime | None = None
    # Only for a token given by OAuth, whose secret is short-lived and is renewed until `expires_at`.
    client: str | None = None
    secret_expires_at: datetime | None = None
    refresh_hash: str | None = None


class OAuthClient(SQLModel, table=True):
    __tablename__ = "oauth_client"

    id: str = Field(primary_key=True)
    # As JSON. Anyone may register, so neither this nor the client secret in it gives any access.
    registration: str
    # Whether an operator has ever let it in.
    approved: bool = False
    created_at: datetime = Field(default_factory=now)
