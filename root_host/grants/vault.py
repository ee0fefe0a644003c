"""Added providers' keys are stored encrypted under Root's own, so that its database alone forges nothing."""

import hmac
from base64 import urlsafe_b64encode
from collections.abc import Sequence

from cryptography.fernet import Fernet, InvalidToken, MultiFernet

from shared_domain.hosting.settings import ROOT, Known


class Vault:
    """As with seals, Root's last key encrypts and all of them decrypt."""

    def __init__(self, root_keys: Sequence[str] = ()) -> None:
        derived = [
            hmac.digest(key.encode(), b"rootdesk/vault", "sha256")
            for key in reversed(root_keys or Known.read(ROOT).keys)
        ]
        self._cipher = MultiFernet([Fernet(urlsafe_b64encode(each)) for each in derived])

    def lock(self, keys: Sequence[str]) -> list[str]:
        return [self._cipher.encrypt(key.encode()).decode() for key in keys]

    def unlock(self, locked: Sequence[str]) -> list[str]:
        """Nothing if they were locked by a key that Root no longer has."""
        try:
            return [self._cipher.decrypt(each).decode() for each in locked]
        except InvalidToken:
            return []
