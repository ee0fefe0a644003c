"""Signed messages. A seal proves who wrote it and for what; it hides nothing."""

import hashlib
import time
from collections.abc import Sequence
from typing import TypeVar

from itsdangerous import BadData, Signer, base64_decode, base64_encode
from pydantic import BaseModel, ValidationError

from shared_domain.claims import Addressed
from shared_domain.codes import Code, Refused, explain

CLOCK_SKEW = 30

Claims = TypeVar("Claims", bound=BaseModel)
Personal = TypeVar("Personal", bound=Addressed)


class BadSeal(Refused):
    def __init__(self, message: str) -> None:
        super().__init__(message, Code.TICKET_INVALID)


class Sealer:
    """Seals for one app. The last key signs; all of them verify, so that keys can rotate."""

    def __init__(self, app: str, keys: Sequence[str]) -> None:
        self.app = app
        self.keys = keys

    def _signer(self, purpose: str) -> Signer:
        salt = f"rootdesk/{self.app}/{purpose}"
        return Signer(self.keys, salt, key_derivation="hmac", digest_method=hashlib.sha256)

    def seal(self, purpose: str, claims: BaseModel, seconds: float = 30) -> str:
        body = b"%d.%s" % (time.time() + seconds, base64_encode(claims.model_dump_json(exclude_none=True)))
        return self._signer(purpose).sign(body).decode()

    def unseal(self, purpose: str, token: str, model: type[Claims]) -> Claims:
        try:
            expires, _, body = self._signer(purpose).unsign(token).partition(b".")
        except (BadData, UnicodeError):
            raise BadSeal(f"The {purpose} is altered, or was not made for {self.app}.") from None
        if time.time() > int(expires) + CLOCK_SKEW:
            raise BadSeal(f"The {purpose} has expired.")
        try:
            return model.model_validate_json(base64_decode(body))
        except ValidationError as error:
            raise BadSeal(f"The {purpose} is malformed: {explain(error)}") from None

    def unseal_for(self, person: Addressed, purpose: str, token: str, model: type[Personal]) -> Personal:
        claims = self.unseal(purpose, token, model)
        if (claims.workspace, claims.operator) != (person.workspace, person.operator):
            raise BadSeal(f"The {purpose} was made for someone else.")
        return claims
