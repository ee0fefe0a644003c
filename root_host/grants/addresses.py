"""Which addresses may be put on the desktop. An origin ends up in Root's own headers."""

import re
from collections.abc import Mapping
from urllib.parse import urlsplit

from pydantic import HttpUrl, ValidationError

from shared_domain.codes import Code, Refused
from shared_domain.hosting.settings import is_loopback

# What a content security policy can name. Browsers accept more, such as "*" and ";".
_HOST = re.compile(r"[a-z0-9-]+(\.[a-z0-9-]+)*")


def _refuse(message: str) -> Refused:
    return Refused(message, Code.INVALID_INPUT)


def split(text: str) -> tuple[str, str]:
    """The origin as a browser writes it, and the rest. The scheme may be left out."""
    text = text.strip()
    try:
        url = HttpUrl(text if "://" in text else f"https://{text}")
    except ValidationError:
        raise _refuse("That is not a web address. Write it like https://tools.example.com.") from None
    if url.username or url.password:
        raise _refuse("Leave the user name and password out of the address.")
    if not _HOST.fullmatch(url.host or ""):
        raise _refuse("A host name holds only letters, digits, hyphens and dots. For ::1, use a name.")
    if "://" not in text and is_loopback(str(url)):
        return split(f"http://{text}")
    if url.scheme == "http" and not is_loopback(str(url)):
        raise _refuse("An address outside this machine must use https.")
    origin = f"{url.scheme}://{urlsplit(str(url)).netloc}"
    return origin, str(url).removeprefix(origin)


def host_mate(origin: str, apps: Mapping[str, str]) -> str | None:
    """Which of these apps, given by name and origin, is on the same host. Cookies ignore ports."""
    host = urlsplit(origin).hostname
    return next((name for name, other in apps.items() if urlsplit(other).hostname == host), None)


def require_own_host(origin: str, apps: Mapping[str, str]) -> None:
    if mate := host_mate(origin, apps):
        url = urlsplit(origin)
        example = f", such as http://tools.localhost:{url.port or 80}" if is_loopback(origin) else ""
        raise _refuse(
            f"{url.hostname} is the host of {mate}, whose cookies would be sent there whatever the port. "
            f"Use another host name{example}."
        )
