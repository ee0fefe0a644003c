"""Pages behind a one-time link, where a person chooses a password. Only the form's POST uses the link up."""

from collections.abc import Callable
from typing import TypeVar

from pydantic import ValidationError
from sqlmodel import Session
from starlette.concurrency import run_in_threadpool
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route

from root_host.accounts import passwords, sign_ins
from root_host.accounts.forms import NewPassword, time_zones, typed_into
from root_host.accounts.operators import by_email
from root_host.accounts.tables import Account
from root_host.hub import Hub, hub_of, page
from shared_domain.codes import Code, Refused

Found = TypeVar("Found")
Form = TypeVar("Form", bound=NewPassword)


def dead_link(request: Request, refusal: Refused) -> Response:
    return page(request, "accounts/dead_link.html", 403, reason=refusal.fault.message)


def new_account(session: Session, workspace: str, name: str, email: str, role: str) -> Account:
    if by_email(session, email):
        message = f"{email} already has an account, and an address belongs to one workspace. Use another."
        raise Refused(message, Code.INVALID_INPUT)
    return Account(workspace=workspace, name=name, email=email, role=role, password_hash="")


def route(
    path: str,
    template: str,
    model: type[Form],
    find: Callable[[Hub, Session, str], Found],
    use: Callable[[Session, Found, Form], Account],
) -> Route:
    """`find` says what a token stands for, or refuses. `use` uses it up, and says whose password it is."""

    def serve(request: Request, typed: dict[str, str] | None) -> Account | Response:
        hub, token = hub_of(request), request.query_params.get("token", "")
        with hub.database.read() as session:
            found = find(hub, session, token)
        errors: dict[int | str, str] = {}
        try:
            if typed is not None:
                form = model.model_validate(typed)
                password_hash = passwords.hashed(form.password)
                with hub.database.write("accounts") as session:
                    account = use(session, find(hub, session, token), form)
                    account.password_hash = password_hash
                    session.add(account)
                return account
        except ValidationError as error:
            errors = {each["loc"][0]: each["msg"] for each in error.errors()}
        except Refused as refusal:
            if refusal.fault.code != Code.INVALID_INPUT:
                raise
            errors = {"email": refusal.fault.message}
        data = {"link": found, "typed": typed or {}, "errors": errors, "zones": time_zones()}
        return page(request, template, 400 if errors else 200, **data)

    async def endpoint(request: Request) -> Response:
        typed = await typed_into(request) if request.method == "POST" else None
        try:
            served = await run_in_threadpool(serve, request, typed)
        except Refused as refusal:
            return dead_link(request, refusal)
        if isinstance(served, Response):
            return served
        await hub_of(request).cluster.publish("access", served.id)
        return await sign_ins.begin(request, served.id)

    return Route(path, endpoint, methods=["GET", "POST"], name=path)
