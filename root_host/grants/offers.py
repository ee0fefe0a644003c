"""What an agent may read of a site's tools: only granted ones, in the words that the person saw."""

import asyncio
from collections.abc import Iterable

from root_host.desk.desk import Desk
from root_host.desk.windows import Window
from root_host.grants import store, terms
from root_host.grants.tables import Grant
from shared_domain.codes import Refused
from shared_domain.contracts import Contract
from workflow.signatures import signature
from workflow.validation import parameters


async def granted(desk: Desk, windows: Iterable[Window], may_write: bool) -> list[Grant]:
    providers = {window.provider.id: window.provider for window in windows if not window.provider.trusted}
    if not providers:
        return []
    return [
        grant
        for grant in await asyncio.to_thread(store.grants_of, desk.hub.database, desk.operator.id)
        if grant.provider in providers
        and terms.holds(grant, providers[grant.provider])
        and (may_write or grant.contract["read_only"])
    ]


def line_for(grant: Grant) -> str:
    contract = Contract.model_validate(grant.contract)
    step = terms.as_step(contract, with_schema=True)
    try:
        parameters(step)
        call = signature(grant.provider, step).rpartition(" -> ")[0]
    except Refused:
        call = f"{grant.provider}.{grant.tool}(…)"
    return f"{call[:400]}{' [asks]' * grant.asks}: {contract.description[:160]}"
