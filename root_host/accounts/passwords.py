"""Argon2 passwords, with throttled attempts."""

import hashlib
from datetime import timedelta
from functools import cache
from threading import BoundedSemaphore
from typing import Annotated

from pwdlib import PasswordHash
from pydantic import Field
from sqlmodel import col, delete, func, select

from root_host.accounts.tables import Account, Attempt, now
from shared_domain.codes import Code, Refused
from shared_domain.hosting.database import Database

MAX_ATTEMPTS = 5
WINDOW_MINUTES = 5

NewPassword = Annotated[str, Field(min_length=10, max_length=200)]

_hasher = PasswordHash.recommended()
# Each hash takes 64 MB.
_turns = BoundedSemaphore(2)


def hashed(password: str) -> str:
    with _turns:
        return _hasher.hash(password)


@cache
def _decoy() -> str:
    """Checked for an unknown address, so that it takes as long as a known one."""
    return hashed("no account has this password")


def _count(database: Database, subject: str) -> None:
    """Counted before it is checked, so that attempts made at once cannot pass the limit."""
    with database.write(subject) as session:
        session.exec(delete(Attempt).where(col(Attempt.at) < now() - timedelta(minutes=WINDOW_MINUTES)))
        if session.exec(select(func.count()).where(Attempt.subject == subject)).one() >= MAX_ATTEMPTS:
            message = f"Too many wrong passwords. Try again in {WINDOW_MINUTES} minutes."
            raise Refused(message, Code.LIMIT_EXCEEDED)
        session.add(Attempt(subject=subject))


def verified(database: Database, email: str, password: str, purpose: str) -> Account | None:
    """Each purpose has its own count, so that a stranger at the sign-in page cannot block approvals."""
    email = email.strip().lower()
    subject = hashlib.sha256(f"{purpose} {email}".encode()).hexdigest()
    _count(database, subject)
    with database.read() as session:
        account = session.exec(select(Account).where(Account.email == email)).first()
    stored = account.password_hash if account else _decoy()
    with _turns:
        if not _hasher.verify(password, stored) or not account:
            return None
    with database.write(subject) as session:
        session.exec(delete(Attempt).where(col(Attempt.subject) == subject))
    return account
