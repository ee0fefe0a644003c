"""Members. Each change is checked for its dialog, and again in the transaction that makes it."""

from sqlmodel import Session, col, delete, func, select

from root_host.accounts import demo
from root_host.accounts.operators import Operator
from root_host.accounts.proofs import Change
from root_host.accounts.tables import Account
from root_host.grants import store as grants
from root_host.teams import credentials
from root_host.teams.tables import Invitation, Review
from shared_domain.codes import Code, Refused
from shared_domain.roles import PERMISSIONS, ROLES, allows, require


def role_summary(role: str) -> str:
    *first, last = (PERMISSIONS[each] for each in ROLES[role])
    return f"May {', '.join(first)}{' and ' * bool(first)}{last}."


def of(session: Session, workspace: str) -> list[Account]:
    query = select(Account).where(Account.workspace == workspace)
    return list(session.exec(query.order_by(func.lower(Account.name), col(Account.email))))


def require_admin(session: Session, operator: Operator) -> None:
    """By the database, as another admin may have changed this one's role a moment ago."""
    account = session.get(Account, operator.id)
    require(account.role if account else "removed", "administer")


def find(session: Session, admin: Operator, id_: str) -> Account:
    require_admin(session, admin)
    member = session.get(Account, id_)
    if not member or member.workspace != admin.workspace:
        raise Refused("This workspace has no such member.", Code.NOT_FOUND)
    return member


def preview(session: Session, admin: Operator, id_: str, role: str | None) -> Change:
    """Of giving a member this role or, with none, removing them."""
    member = find(session, admin, id_)
    lines = [("Member", f"{member.name} ({member.email})"), ("Before", member.role.title())]
    if role == member.role:
        raise Refused(f"{member.name} has that role already.", Code.INVALID_INPUT)
    if role:
        lines.append(("After", f"{role.title()}. {role_summary(role)}"))
    elif member.id == demo.OPERATOR:
        raise Refused("The demo needs its sample operator.")
    else:
        lines.append(("After", "No access. Their sign-ins, passkeys, agent tokens and grants end at once."))
        lines.append(("Kept", "Their records and receipts."))
    if not allows(role or "", "administer"):
        others = [each for each in of(session, admin.workspace) if each.id != member.id]
        if not any(allows(each.role, "administer") for each in others):
            raise Refused(f"{member.name} is the last admin. Make someone else an admin first.")
        if sent := sorted(session.exec(select(Invitation.email).where(Invitation.account == member.id))):
            lines.append(("Invitations withdrawn", ", ".join(sent)))
    title, verb = ("Change a role", "Change role") if role else ("Remove a member", "Remove")
    return Change(title, lines, member.id, verb)


def apply(session: Session, admin: Operator, id_: str, role: str | None, approved: Change) -> None:
    if preview(session, admin, id_, role) != approved:
        raise Refused("This member changed meanwhile, so nothing was done.", Code.STALE_PAGE_STATE)
    member = session.get_one(Account, id_)
    if not allows(role or "", "administer"):
        session.exec(delete(Invitation).filter_by(account=id_))
    if role:
        member.role = role
        return
    credentials.end_all(session, id_)
    grants.forget(session, id_)
    session.exec(delete(Review).filter_by(account=id_))
    session.delete(member)
