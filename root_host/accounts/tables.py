"""The tables of workspaces, accounts and sign-ins."""

import secrets
from datetime import UTC, datetime

from sqlmodel import BigInteger, Field, SQLModel

import shared_domain.hosting.database  # noqa: F401  Its naming convention must precede every table.


def new_id() -> str:
    return secrets.token_hex(8)


def now() -> datetime:
    return datetime.now(UTC)


class Workspace(SQLModel, table=True):
    id: str = Field(default_factory=new_id, primary_key=True)
    name: str
    time_zone: str = "UTC"
    currency: str = "USD"


class Account(SQLModel, table=True):
    id: str = Field(default_factory=new_id, primary_key=True)
    workspace: str = Field(index=True)
    name: str
    email: str = Field(unique=True)
    role: str
    password_hash: str
    created_at: datetime = Field(default_factory=now)


class SignIn(SQLModel, table=True):
    __tablename__ = "sign_in"

    # The hash of the cookie's value.
    id: str = Field(primary_key=True)
    account: str = Field(index=True)
    browser: str
    locale: str
    created_at: datetime = Field(default_factory=now)
    used_at: datetime = Field(default_factory=now)


class Attempt(SQLModel, table=True):
    """A password that was tried and was not, or not yet, found right."""

    id: str = Field(default_factory=new_id, primary_key=True)
    subject: str = Field(index=True)
    at: datetime = Field(default_factory=now, index=True)


class Passkey(SQLModel, table=True):
    # The credential's id, in base64url.
    id: str = Field(primary_key=True)
    account: str = Field(index=True)
    name: str
    public_key: str
    sign_count: int = Field(sa_type=BigInteger)
    created_at: datetime = Field(default_factory=now)
    used_at: datetime | None = None


class Identity(SQLModel, table=True):
    """Who an account is at an OpenID Connect provider."""

    issuer: str = Field(primary_key=True)
    subject: str = Field(primary_key=True)
    account: str = Field(index=True)
    created_at: datetime = Field(default_factory=now)


class Spent(SQLModel, table=True):
    """A challenge that has been answered."""

    id: str = Field(primary_key=True)
    at: datetime = Field(default_factory=now, index=True)
