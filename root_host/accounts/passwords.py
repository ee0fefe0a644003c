"""Argon2 passwords, with throttled attempts."""

import hashlib
from datetime import timedelta
from functools import cache
from threading import BoundedSemaphore
from unicodedata import normalize

from pwdlib import PasswordHash
from sqlmodel import col, delete, func, select

from root_host.accounts.forms import MAX_PASSWORD, canonical_email
from root_host.accounts.operators import by_email
from root_host.accounts.tables import Account, Attempt, now
from shared_domain.codes import Code, Refused
from shared_domain.hosting.database import Database

MAX_ATTEMPTS = 5
WINDOW_MINUTES = 5

_hasher = PasswordHash.recommended()
# Each hash takes 64 MB.
_turns = BoundedSemaphore(2)


def _canonical(password: str) -> str:
    """Keyboards differ in how they compose an accented letter."""
    return normalize("NFKC", password)


def hashed(password: str) -> str:
    with _turns:
        return _hasher.hash(_canonical(password))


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
    if not (address := canonical_email(email)) or len(password) > MAX_PASSWORD:
        return None
    subject = hashlib.sha256(f"{purpose} {address}".encode()).hexdigest()
    _count(database, subject)
    with database.read() as session:
        account = by_email(session, email)
    stored = account.password_hash if account else _decoy()
    with _turns:
        if not _hasher.verify(_canonical(password), stored) or not account:
            return None
    with database.write(subject) as session:
        session.exec(delete(Attempt).where(col(Attempt.subject) == subject))
    return account
