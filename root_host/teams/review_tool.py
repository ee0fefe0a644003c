"""The gateway tool with which an agent proposes an access review. Applying and undoing have no tool."""

from pydantic import Field

from root_host.gateway.tools import Call, Input, tool
from root_host.teams import access, review_panel, reviews
from root_host.teams.access import Entry
from root_host.teams.sessions import read, write
from shared_domain.codes import Code, Refused
from shared_domain.schemas import Json
from workflow.plan import size_of
from workflow.report import MAX_REPLY_BYTES


class ReviewInput(Input):
    remove: list[str] | None = Field(None, max_length=reviews.MAX_ENTRIES)
    review_id: str | None = None
    wait_seconds: float = Field(0, ge=0, le=25)


def _listed(entries: list[Entry]) -> Json:
    room, fitting = MAX_REPLY_BYTES - 300, []
    for entry in entries:
        shown = entry.model_dump(mode="json", exclude={"state"}, exclude_none=True) | {"stale": entry.stale}
        if (room := room - size_of(shown) - 1) > 0:
            fitting.append(shown)
    cut = len(entries) - len(fitting)
    return {"entries": fitting, **({"cut": f"{cut} more, all used more recently"} if cut else {})}


@tool("Review access", extra="review_access")
async def review_access(call: Call, form: ReviewInput) -> Json:
    """With no input, list the operator's sign-ins, agent tokens, grants and invitations, longest unused
    first. `remove` takes entries' keys, and proposes removing them: only the operator can apply that, on
    their desktop. Protected entries are refused. `review_id` gives a proposal's status."""
    desk, id_ = call.desk, form.review_id
    if form.remove is not None:
        if id_:
            raise Refused("Give remove or review_id, not both.", Code.INVALID_INPUT)
        proposed = await write(desk, reviews.propose, desk.operator, form.remove, call.caller.agent)
        review_panel.announce(desk, proposed)
        id_ = proposed.id
    if not id_:
        return _listed(await read(desk, access.entries, desk.operator))
    await desk.until(lambda: review_panel.awaited(desk).get("id") != id_, form.wait_seconds)
    review = await read(desk, reviews.find, desk.operator, id_)
    call.changed = review.status == "applied"
    receipt = {"assurance": review.assurance} if review.assurance else {}
    return {"review_id": id_, "status": reviews.status(review), "entries": len(review.entries), **receipt}
