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


def fingerprint(secret: str) -> str:
    return hashlib.sha256(secret.encode()).hexdigest()


def _cookie(hub: Hub) -> str:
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
    id_ = fingerprint(connection.cookies.get(_cookie(hub), ""))
    return (await run_in_threadpool(current, hub, [id_])).get(id_)


def begin(request: Request, account: Account, then: str = "/") -> Response:
    """Sign this browser in, and send it to `then` if that is a path of Root's own."""
    hub, secret = hub_of(request), secrets.token_urlsafe(32)
    language = re.match(r"[A-Za-z0-9-]{2,20}", request.headers.get("accept-language", ""))
    browser = request.headers.get("user-agent", "")[:300]
    with hub.database.write("sign-ins") as session:
        session.exec(delete(SignIn).where(col(SignIn.created_at) < now() - LIFETIME))
        locale = language[0] if language else "en"
        session.add(SignIn(id=fingerprint(secret), account=account.id, browser=browser, locale=locale))
    origin = hub.settings.origin
    response = RedirectResponse(origin + (then if then.startswith("/") else "/"), 303)
    seconds, secure = int(LIFETIME.total_seconds()), origin.startswith("https:")
    response.set_cookie(_cookie(hub), secret, seconds, httponly=True, secure=secure)
    return response


def end(hub: Hub, sign_in: str) -> None:
    with hub.database.write("sign-ins") as session:
        session.exec(delete(SignIn).where(col(SignIn.id) == sign_in))
