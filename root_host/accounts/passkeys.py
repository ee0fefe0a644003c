"""Passkeys. An authenticator signs the hash of a sealed challenge, and so all that it is about."""

import hashlib
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from urllib.parse import urlsplit

import webauthn
from sqlmodel import col, select
from webauthn.helpers import (
    base64url_to_bytes,
    bytes_to_base64url,
    parse_authentication_credential_json,
    structs,
)
from webauthn.helpers.exceptions import WebAuthnException

from root_host.accounts.operators import Operator
from root_host.accounts.tables import Passkey, now
from root_host.hub import Hub
from shared_domain.codes import Code, Refused

_VERIFIED = structs.UserVerificationRequirement.REQUIRED


def _host(hub: Hub) -> str:
    return urlsplit(hub.settings.origin).hostname or ""


def _signed(challenge: str) -> bytes:
    return hashlib.sha256(challenge.encode()).digest()


def _descriptors(passkeys: Sequence[Passkey]) -> list[structs.PublicKeyCredentialDescriptor]:
    return [structs.PublicKeyCredentialDescriptor(base64url_to_bytes(each.id)) for each in passkeys]


@contextmanager
def _checking() -> Iterator[None]:
    try:
        yield
    except (WebAuthnException, ValueError):
        raise Refused("That passkey was not accepted.", Code.FORBIDDEN) from None


def of(hub: Hub, account: str) -> Sequence[Passkey]:
    with hub.database.read() as session:
        query = select(Passkey).where(Passkey.account == account).order_by(col(Passkey.created_at))
        return session.exec(query).all()


def creation_options(hub: Hub, operator: Operator, challenge: str) -> str:
    options = webauthn.generate_registration_options(
        rp_id=_host(hub),
        rp_name="Root",
        user_id=operator.id.encode(),
        user_name=operator.email,
        user_display_name=operator.name,
        challenge=_signed(challenge),
        exclude_credentials=_descriptors(of(hub, operator.id)),
        authenticator_selection=structs.AuthenticatorSelectionCriteria(
            resident_key=structs.ResidentKeyRequirement.REQUIRED, user_verification=_VERIFIED
        ),
    )
    return webauthn.options_to_json(options)


def enrol(hub: Hub, account: str, name: str, challenge: str, answer: str) -> None:
    with _checking():
        made = webauthn.verify_registration_response(
            credential=answer,
            expected_challenge=_signed(challenge),
            expected_rp_id=_host(hub),
            expected_origin=hub.settings.origin,
            require_user_verification=True,
        )
    id_, key = bytes_to_base64url(made.credential_id), bytes_to_base64url(made.credential_public_key)
    with hub.database.write("passkeys") as session:
        if session.get(Passkey, id_):
            raise Refused("That passkey has been added already.", Code.INVALID_INPUT)
        session.add(Passkey(id=id_, account=account, name=name, public_key=key, sign_count=made.sign_count))


def request_options(hub: Hub, challenge: str, among: Sequence[Passkey] = ()) -> str:
    options = webauthn.generate_authentication_options(
        rp_id=_host(hub),
        challenge=_signed(challenge),
        allow_credentials=_descriptors(among),
        user_verification=_VERIFIED,
    )
    return webauthn.options_to_json(options)


def holder(hub: Hub, challenge: str, answer: str) -> str:
    """The account whose passkey signed this challenge."""
    with _checking(), hub.database.write("passkeys") as session:
        credential = parse_authentication_credential_json(answer)
        if not (passkey := session.get(Passkey, bytes_to_base64url(credential.raw_id))):
            raise Refused("Root does not know that passkey. Use your password.", Code.FORBIDDEN)
        verified = webauthn.verify_authentication_response(
            credential=credential,
            expected_challenge=_signed(challenge),
            expected_rp_id=_host(hub),
            expected_origin=hub.settings.origin,
            credential_public_key=base64url_to_bytes(passkey.public_key),
            credential_current_sign_count=passkey.sign_count,
            require_user_verification=True,
        )
        passkey.sign_count, passkey.used_at = verified.new_sign_count, now()
        return passkey.account
