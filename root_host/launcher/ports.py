"""Whether a port is free."""

import errno
import socket

from shared_domain.hosting.settings import BadSettings

LOOPBACK = "127.0.0.1"


def require_free(app: str, port: int, host: str = LOOPBACK) -> None:
    advice = "Choose another --port."
    if port > 65535:
        raise BadSettings(f"{app} would need port {port}, and ports end at 65535. {advice}")
    # A browser tries ::1 first for localhost, so whatever listens there would answer in our place.
    for address in (host, "::1") if host == LOOPBACK else (host,):
        family = socket.AF_INET6 if ":" in address else socket.AF_INET
        try:
            socket.create_server((address, port), family=family).close()
        except OSError as error:
            if error.errno == errno.EADDRINUSE:
                raise BadSettings(f"Port {port}, which {app} needs, is already in use. {advice}") from None
            if address == host:
                raise BadSettings(f"{app} cannot listen on port {port}: {error.strerror}.") from None
