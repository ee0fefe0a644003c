"""Sign-ins to Root, and the cookie that carries one."""

import hashlib
import re
import secrets
from collections.abc import Collection
from datetime import timedelta
from urllib.parse import urlsplit

from sqlmodel import col, delete, select, update
from starlette.concurrency import run_in_threadpool
from starlette.requests import HTTPConnection, Request
from starlette.responses import RedirectResponse, Response

from root_host.accounts.operators import Operator, operator_of
from root_host.accounts.tables import Account, SignIn, Workspace, now
from root_host.hub import Hub, hub_of
from shared_domain.manifest import DEMO_WORKSPACE

LIFETIME = timedelta(days=14)
_NOTED_EVERY = timedelta(minutes=10)
# Each also names those after it, so the first match counts.
_BROWSERS = {"Edg": "Edge", "OPR/": "Opera", "Firefox/": "Firefox", "Chrome/": "Chrome", "Safari/": "Safari"}
_SYSTEMS = {"iPhone": "iPhone", "iPad": "iPad", "Android": "Android", "CrOS": "ChromeOS"}
_SYSTEMS |= {"Windows": "Windows", "Mac": "macOS", "Linux": "Linux"}


def fingerprint(secret: str) -> str:
    return hashlib.sha256(secret.encode()).hexdigest()


def cookie_name(hub: Hub) -> str:
    url = urlsplit(hub.settings.origin)
    # Cookies ignore ports, so two installations on one host would overwrite each other's.
    return f"{'__Host-' * (url.scheme == 'https')}root{url.port or ''}"


def current(hub: Hub, ids: Collection[str]) -> dict[str, Operator]:
    """Those of these sign-ins that still hold, with each person's role as it is now."""
    query = select(SignIn, Account, Workspace).where(
        col(SignIn.id).in_(ids),
        SignIn.created_at > now() - LIFETIME,
        SignIn.account == Account.id,
        Account.workspace == Workspace.id,
    )
    with hub.database.read() as session:
        rows = [row for row in session.exec(query) if hub.common.demo or row[2].id != DEMO_WORKSPACE]
    if stale := [sign_in.id for sign_in, _, _ in rows if sign_in.used_at < now() - _NOTED_EVERY]:
        with hub.database.write("sign-ins") as session:
            session.exec(update(SignIn).where(col(SignIn.id).in_(stale)).values(used_at=now()))
    return {each.id: operator_of(account, space, each.locale, each.id) for each, account, space in rows}


async def signed_in(connection: HTTPConnection) -> Operator | None:
    hub = hub_of(connection)
    id_ = fingerprint(connection.cookies.get(cookie_name(hub), ""))
    return (await run_in_threadpool(current, hub, [id_])).get(id_)


def set_cookie(hub: Hub, response: Response, secret: str, seconds: float) -> None:
    secure = hub.settings.origin.startswith("https:")
    response.set_cookie(cookie_name(hub), secret, int(seconds), httponly=True, secure=secure)


def browser_name(user_agent: str) -> str:
    """Enough for a person to tell their own devices apart."""
    browser, system = (
        next((name for mark, name in marks.items() if mark in user_agent), "")
        for marks in (_BROWSERS, _SYSTEMS)
    )
    return (browser or "A browser") + (system and f" on {system}")


def _add(request: Request, account: str) -> str:
    secret = secrets.token_urlsafe(32)
    language = re.match(r"[A-Za-z0-9-]{2,20}", request.headers.get("accept-language", ""))
    browser = browser_name(request.headers.get("user-agent", ""))
    with hub_of(request).database.write("sign-ins") as session:
        session.exec(delete(SignIn).where(col(SignIn.created_at) < now() - LIFETIME))
        locale = language[0] if language else "en"
        session.add(SignIn(id=fingerprint(secret), account=account, browser=browser, locale=locale))
    return secret


async def begin(request: Request, account: str, then: str = "/") -> Response:
    """Sign this browser in, and send it to `then` if that is a path of Root's own."""
    hub = hub_of(request)
    response = RedirectResponse(hub.settings.origin + (then if then.startswith("/") else "/"), 303)
    present = await signed_in(request)
    # Ending the same person's sign-in would stop the runs of their open desktop.
    if not present or present.id != account:
        await end(request)
        set_cookie(hub, response, await run_in_threadpool(_add, request, account), LIFETIME.total_seconds())
    return response


def _delete(hub: Hub, sign_in: str) -> None:
    with hub.database.write("sign-ins") as session:
        session.exec(delete(SignIn).where(col(SignIn.id) == sign_in))


async def end(request: Request) -> None:
    """Sign this browser out."""
    if operator := await signed_in(request):
        await run_in_threadpool(_delete, hub_of(request), operator.sign_in)
        await hub_of(request).cluster.publish("access", operator.id)
