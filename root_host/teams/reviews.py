"""An access review: proposed as one preview, applied whole or not at all, and undone by the person."""

from collections.abc import Mapping
from datetime import timedelta

from sqlmodel import Session, col, delete, select, update

from root_host.accounts.operators import Operator
from root_host.accounts.proofs import Change
from root_host.accounts.tables import now
from root_host.teams import access
from root_host.teams.access import KINDS, Entry, Row
from root_host.teams.tables import Invitation, Review
from shared_domain.codes import Code, Refused

MAX_ENTRIES = 500
OPEN_FOR = timedelta(days=1)
KEPT_FOR = timedelta(days=30)

_PROTECTED = {"current": "the current sign-in", "locked": "locked"}


def status(review: Review) -> str:
    return (
        "expired" if review.status == "proposed" and review.created_at < now() - OPEN_FOR else review.status
    )


def entries(review: Review) -> list[Entry]:
    return [Entry.model_validate(each) for each in review.entries]


def recent(session: Session, operator: Operator) -> list[Review]:
    query = select(Review).where(
        Review.account == operator.id,
        Review.created_at > now() - KEPT_FOR,
        col(Review.status).in_(["proposed", "applied", "undone"]),
    )
    return list(session.exec(query.order_by(col(Review.created_at).desc()).limit(20)))


def find(session: Session, operator: Operator, id_: str) -> Review:
    review = session.get(Review, id_)
    if not review or review.account != operator.id or review.created_at <= now() - KEPT_FOR:
        raise Refused("There is no such review.", Code.NOT_FOUND, "Check the review_id.")
    return review


def propose(session: Session, operator: Operator, keys: list[str], agent: str = "") -> Review:
    """A person's proposal replaces their last, and an agent's the last that an agent made."""
    if not keys:
        raise Refused("Choose at least one entry to remove.", Code.INVALID_INPUT)
    present, chosen = access.of(session, operator), []
    for key in dict.fromkeys(keys):
        if key not in present:
            raise Refused(f"There is no entry {key[:40]} now.", Code.NOT_FOUND, "List the entries again.")
        entry, _ = present[key]
        if entry.protected:
            raise Refused(f"{entry.label} is {_PROTECTED[entry.protected]}, so a review cannot remove it.")
        chosen.append(entry.model_dump(mode="json"))
    session.exec(delete(Review).where(col(Review.created_at) < now() - KEPT_FOR))
    same_side = col(Review.agent) != "" if agent else col(Review.agent) == ""
    earlier = update(Review).filter_by(account=operator.id, status="proposed").where(same_side)
    session.exec(earlier.values(status="replaced", decided_at=now()))
    session.add(
        review := Review(workspace=operator.workspace, account=operator.id, agent=agent, entries=chosen)
    )
    return review


def _open(session: Session, operator: Operator, id_: str) -> Review:
    review = find(session, operator, id_)
    if status(review) != "proposed":
        raise Refused(f"This review is {status(review)}, and no longer open.", Code.STALE_PAGE_STATE)
    return review


def reject(session: Session, operator: Operator, id_: str) -> None:
    review = _open(session, operator, id_)
    review.status, review.decided_at = "rejected", now()


def _unchanged(session: Session, operator: Operator, review: Review) -> dict[str, Row]:
    """The rows to remove. If any differs from the preview, that ends the review."""
    present = access.of(session, operator)
    for entry in entries(review):
        if entry.key not in present or present[entry.key][0] != entry:
            review.status, review.decided_at = "stale", now()
            session.commit()
            message = f"{entry.label} was used, locked or removed since the preview, so nothing was removed."
            raise Refused(message, Code.STALE_PAGE_STATE)
    return {entry.key: present[entry.key][1] for entry in entries(review)}


def applying(session: Session, operator: Operator, id_: str) -> Change:
    review = _open(session, operator, id_)
    _unchanged(session, operator, review)
    kinds = [(entry, KINDS[entry.kind]) for entry in entries(review)]
    lines = [(entry.label, f"{kind.before} → {kind.after}. {kind.consequence}") for entry, kind in kinds]
    return Change("Remove this access", lines, review.id, "Remove")


def apply(session: Session, operator: Operator, id_: str, assurance: str) -> None:
    review = _open(session, operator, id_)
    rows = _unchanged(session, operator, review)
    review.removed = {key: row.model_dump(mode="json") for key, row in rows.items()}
    review.status, review.assurance, review.decided_at = "applied", assurance, now()
    for row in rows.values():
        session.delete(row)


def _restorable(
    session: Session, operator: Operator, origins: Mapping[str, str], review: Review
) -> tuple[Change, list[Row]]:
    if review.status != "applied" or not review.removed:
        raise Refused("This review cannot be undone.", Code.STALE_PAGE_STATE)
    lines, rows = [], []
    for entry in entries(review):
        kind = KINDS[entry.kind]
        row = kind.table.model_validate(review.removed[entry.key])
        if why := access.obstacle(session, operator, origins, row):
            lines.append((entry.label, f"Stays removed: {why}."))
        else:
            lines.append((entry.label, f"{kind.after} → {kind.before}."))
            rows.append(row)
    if not rows:
        raise Refused(f"Nothing can be restored. {lines[0][0]}: {lines[0][1]}", Code.STALE_PAGE_STATE)
    return Change("Restore this access", lines, review.id, "Restore"), rows


def undoing(session: Session, operator: Operator, origins: Mapping[str, str], id_: str) -> Change:
    return _restorable(session, operator, origins, find(session, operator, id_))[0]


def undo(
    session: Session, operator: Operator, origins: Mapping[str, str], id_: str, approved: Change
) -> None:
    review = find(session, operator, id_)
    change, rows = _restorable(session, operator, origins, review)
    if change != approved:
        raise Refused("Something changed meanwhile, so nothing was restored.", Code.STALE_PAGE_STATE)
    for row in rows:
        # Whoever sent it may no longer be an admin.
        if isinstance(row, Invitation):
            row.account = operator.id
        session.add(row)
    review.status, review.removed, review.decided_at = "undone", {}, now()
