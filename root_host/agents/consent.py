"""The pages that a person sees when an agent connects by OAuth."""

import json
from urllib.parse import parse_qs, urlencode, urlsplit

from mcp.server.auth.handlers.authorize import AuthorizationHandler
from mcp.server.auth.provider import construct_redirect_uri
from pydantic import ValidationError
from starlette.concurrency import run_in_threadpool
from starlette.datastructures import FormData
from starlette.requests import Request
from starlette.responses import RedirectResponse, Response

from root_host.accounts import proofs
from root_host.accounts.operators import Operator
from root_host.accounts.sign_ins import signed_in
from root_host.agents import clients, oauth, tokens
from root_host.hub import hub_of, page
from shared_domain.codes import Refused, explain
from shared_domain.hosting.web import content_policy


async def authorize(request: Request) -> Response:
    hub = hub_of(request)
    # The SDK looks for a form in anything but a GET.
    response = await AuthorizationHandler(oauth.Provider(hub)).handle(
        Request({**request.scope, "method": "GET"})
    )
    location = response.headers.get("location", "")
    if location.startswith(f"{hub.settings.origin}/oauth/consent?"):
        return response
    # The SDK would send an error on to the client's address, and anyone may register any address.
    query = parse_qs(urlsplit(location).query)
    reason = (
        query["error_description"][-1] if location else json.loads(bytes(response.body))["error_description"]
    )
    return page(request, "agents/refused.html", 400, reason=reason[:300])


def _decide(request: Request, operator: Operator, form: FormData | None) -> Response:
    hub, sealed = hub_of(request), request.query_params.get("request", "")
    asked = hub.sealer.unseal("request", sealed, oauth.Asked)
    providers = hub.registry.of(operator)
    change = proofs.Change("Connect an agent", bound=sealed)
    chosen = tokens.Choices(
        name=asked.name, providers=[id_ for id_, each in providers.items() if each.trusted]
    )

    def answer(**fields: str) -> Response:
        fields |= {"state": asked.params.state} if asked.params.state else {}
        back = construct_redirect_uri(str(asked.params.redirect_uri), iss=hub.settings.origin, **fields)
        return RedirectResponse(back, 303)

    error = None
    if form is not None:
        if "deny" in form:
            return answer(error="access_denied")
        try:
            lists = {name: form.getlist(name) for name in ("providers", "extras")}
            chosen = tokens.Choices.model_validate({**form, **lists})
            terms = chosen.terms(providers)
            proofs.check(hub, operator, proofs.Proof.model_validate(dict(form)), change)
            return answer(code=oauth.allow(hub, operator.id, asked, terms))
        except (Refused, ValidationError) as problem:
            error = explain(problem) if isinstance(problem, ValidationError) else str(problem)
    response = page(
        request,
        "agents/consent.html",
        400 if error else 200,
        operator=operator,
        client=asked.name,
        destination=clients.destination(asked.params.redirect_uri),
        labels={id_: each.label for id_, each in providers.items()},
        extras=tokens.EXTRAS,
        chosen=chosen,
        proof=proofs.fields(hub, operator, change),
        error=error,
    )
    # Browsers hold the redirects that follow a form to form-action too, and those are the client's.
    response.headers["Content-Security-Policy"] = content_policy().replace(" form-action 'self';", "")
    return response


async def consent(request: Request) -> Response:
    if not (operator := await signed_in(request)):
        return RedirectResponse(
            f"/sign-in?{urlencode({'then': f'{request.url.path}?{request.url.query}'})}", 303
        )
    form = await request.form(max_files=0, max_fields=100) if request.method == "POST" else None
    try:
        return await run_in_threadpool(_decide, request, operator, form)
    except Refused as refusal:
        return page(request, "agents/refused.html", 400, reason=str(refusal))
