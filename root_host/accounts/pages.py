"""The pages for creating the owner, signing in and signing out."""

from threading import BoundedSemaphore

from sqlmodel import Session
from starlette.concurrency import run_in_threadpool
from starlette.requests import Request
from starlette.responses import RedirectResponse, Response
from starlette.routing import Route

from root_host.accounts import challenges, demo, one_time, passkeys, passwords, sign_ins
from root_host.accounts.forms import Email, Name, NewPassword, WorkspaceForm, typed_into
from root_host.accounts.tables import Account, Workspace
from root_host.hub import Hub, hub_of, page
from root_host.links import Blank, has_owner
from shared_domain.codes import Code, Refused
from shared_domain.manifest import DEMO_WORKSPACE

MAX_SIGNING_IN = 16
# Hashes take turns, so a flood of guesses would otherwise hold every thread that serves a page.
_at_the_door = BoundedSemaphore(MAX_SIGNING_IN)


class Owner(NewPassword, WorkspaceForm):
    name: Name
    email: Email


def _no_owner(hub: Hub, session: Session, token: str) -> None:
    hub.sealer.unseal("set-up link", token, Blank)
    if has_owner(session):
        raise Refused("This link has been used: the owner exists.", Code.FORBIDDEN)


def _create_owner(session: Session, _link: None, owner: Owner) -> Account:
    workspace = Workspace(**owner.columns)
    session.add(workspace)
    return one_time.new_account(session, workspace.id, owner.name, owner.email, "admin")


async def enter_demo(request: Request) -> Response:
    hub = hub_of(request)
    try:
        hub.sealer.unseal("demo link", request.query_params.get("token", ""), Blank)
        if not hub.common.demo:
            raise Refused("The demo is not running.", Code.FORBIDDEN)
    except Refused as refusal:
        return one_time.dead_link(request, refusal)
    return await sign_ins.begin(request, demo.OPERATOR) if request.method == "GET" else Response()


def by_password(hub: Hub, typed: dict[str, str]) -> str:
    if not _at_the_door.acquire(blocking=False):
        raise Refused("Too many people are signing in at once. Try again in a moment.", Code.LIMIT_EXCEEDED)
    try:
        account = passwords.verified(
            hub.database, typed.get("email", ""), typed.get("password", ""), "sign-in"
        )
    finally:
        _at_the_door.release()
    if not account or (account.workspace == DEMO_WORKSPACE and not hub.common.demo):
        raise Refused("The email or password is wrong.", Code.AUTH_REQUIRED)
    return account.id


def _by_passkey(hub: Hub, typed: dict[str, str]) -> str:
    challenge = typed.get("challenge", "")
    nonce = challenges.read(hub, challenge, "sign-in")
    account = passkeys.holder(hub, challenge, typed["passkey"])
    challenges.spend(hub, nonce)
    return account


def sign_in_page(
    request: Request, refusal: Refused | None = None, email: str = "", template: str = "accounts/sign_in.html"
) -> Response:
    hub = hub_of(request)
    status = 200 if not refusal else 429 if refusal.fault.code == Code.LIMIT_EXCEEDED else 401
    challenge = challenges.issue(hub, "sign-in")
    data = {"challenge": challenge, "options": passkeys.request_options(hub, challenge)}
    then = request.query_params.get("then", "")
    return page(request, template, status, email=email, error=refusal, then=then, **data)


async def sign_in(request: Request) -> Response:
    if request.method != "POST":
        return sign_in_page(request)
    typed = await typed_into(request)
    try:
        check = _by_passkey if typed.get("passkey") else by_password
        account = await run_in_threadpool(check, hub_of(request), typed)
    except Refused as refusal:
        return sign_in_page(request, refusal, typed.get("email", ""))
    return await sign_ins.begin(request, account, request.query_params.get("then", "/"))


async def sign_out(request: Request) -> Response:
    await sign_ins.end(request)
    response = RedirectResponse("/sign-in", 303)
    sign_ins.set_cookie(hub_of(request), response, "", 0)
    return response


routes = [
    one_time.route("/set-up", "accounts/set_up.html", Owner, _no_owner, _create_owner),
    Route("/demo", enter_demo),
    Route("/sign-in", sign_in, methods=["GET", "POST"]),
    Route("/sign-out", sign_out, methods=["POST"]),
]
