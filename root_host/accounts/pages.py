"""The pages for creating the owner, signing in and signing out."""

from typing import Annotated
from zoneinfo import available_timezones

from babel.numbers import is_currency
from pydantic import AfterValidator, BaseModel, EmailStr, StringConstraints, ValidationError
from starlette.concurrency import run_in_threadpool
from starlette.requests import Request
from starlette.responses import RedirectResponse, Response
from starlette.routing import Route

from root_host.accounts import demo, passwords, sign_ins
from root_host.accounts.tables import Account, Workspace
from root_host.hub import hub_of, page
from root_host.links import Blank, has_owner
from shared_domain.codes import Code, Refused
from shared_domain.manifest import DEMO_WORKSPACE


def _time_zone(name: str) -> str:
    if name not in available_timezones():
        raise ValueError("Choose a time zone from the list")
    return name


def _currency(code: str) -> str:
    if not is_currency(code.upper()):
        raise ValueError("Write a three-letter currency code, such as USD or EUR")
    return code.upper()


Name = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=80)]


class Owner(BaseModel):
    name: Name
    email: Annotated[EmailStr, AfterValidator(str.lower)]
    password: passwords.NewPassword
    workspace: Name
    time_zone: Annotated[str, AfterValidator(_time_zone)]
    currency: Annotated[str, AfterValidator(_currency)]


async def _typed(request: Request) -> dict[str, str]:
    async with request.form(max_files=0, max_fields=20) as form:
        return {name: str(value) for name, value in form.items()}


def _dead_link(request: Request, refusal: Refused) -> Response:
    return page(request, "accounts/dead_link.html", 403, reason=refusal.fault.message)


def _create_owner(request: Request, typed: dict[str, str] | None) -> Response:
    hub = hub_of(request)
    hub.sealer.unseal("set-up link", request.query_params.get("token", ""), Blank)
    with hub.database.write("accounts") as session:
        if has_owner(session):
            raise Refused("This link has been used: the owner exists.", Code.FORBIDDEN)
        zones = sorted(available_timezones())
        if typed is None:
            return page(request, "accounts/set_up.html", typed={}, errors={}, zones=zones)
        try:
            owner = Owner.model_validate(typed)
        except ValidationError as error:
            errors = {each["loc"][0]: each["msg"].removeprefix("Value error, ") for each in error.errors()}
            return page(request, "accounts/set_up.html", 400, typed=typed, errors=errors, zones=zones)
        workspace = Workspace(name=owner.workspace, time_zone=owner.time_zone, currency=owner.currency)
        person = {"name": owner.name, "email": owner.email, "password_hash": passwords.hashed(owner.password)}
        account = Account(workspace=workspace.id, role="admin", **person)
        session.add_all([workspace, account])
    return sign_ins.begin(request, account)


async def set_up(request: Request) -> Response:
    typed = await _typed(request) if request.method == "POST" else None
    try:
        return await run_in_threadpool(_create_owner, request, typed)
    except Refused as refusal:
        return _dead_link(request, refusal)


def enter_demo(request: Request) -> Response:
    hub = hub_of(request)
    try:
        hub.sealer.unseal("demo link", request.query_params.get("token", ""), Blank)
        with hub.database.read() as session:
            account = session.get(Account, demo.OPERATOR)
        if not account or not hub.common.demo:
            raise Refused("The demo is not running.", Code.FORBIDDEN)
    except Refused as refusal:
        return _dead_link(request, refusal)
    return sign_ins.begin(request, account)


def _try_password(request: Request, typed: dict[str, str]) -> Response:
    hub, email = hub_of(request), typed.get("email", "")
    try:
        account = passwords.verified(hub.database, email, typed.get("password", ""), "sign-in")
    except Refused as refusal:
        return page(request, "accounts/sign_in.html", 429, email=email, error=refusal.fault.message)
    if account and (hub.common.demo or account.workspace != DEMO_WORKSPACE):
        return sign_ins.begin(request, account, request.query_params.get("then", "/"))
    return page(request, "accounts/sign_in.html", 401, email=email, error="The email or password is wrong.")


async def sign_in(request: Request) -> Response:
    if request.method != "POST":
        return page(request, "accounts/sign_in.html", email="", error=None)
    return await run_in_threadpool(_try_password, request, await _typed(request))


async def sign_out(request: Request) -> Response:
    hub = hub_of(request)
    if operator := await sign_ins.signed_in(request):
        await run_in_threadpool(sign_ins.end, hub, operator.sign_in)
        await hub.cluster.publish("access", operator.id)
    return RedirectResponse("/sign-in", 303)


routes = [
    Route("/set-up", set_up, methods=["GET", "POST"]),
    Route("/demo", enter_demo),
    Route("/sign-in", sign_in, methods=["GET", "POST"]),
    Route("/sign-out", sign_out, methods=["POST"]),
]
