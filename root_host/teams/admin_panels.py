"""The Members and Workspace panels."""

from sqlmodel import Session, delete

from root_host.accounts.forms import Email, WorkspaceForm, time_zones
from root_host.accounts.proofs import Change
from root_host.accounts.tables import Workspace
from root_host.approvals import Proven, guarded, prove
from root_host.desk.desk import Desk
from root_host.desk.handlers import handler
from root_host.panels import Query, dialog, panel
from root_host.teams import invitations, members
from root_host.teams.sessions import read, write
from root_host.teams.tables import INVITATION_LIFETIME, Invitation
from shared_domain.codes import Code, Refused
from shared_domain.roles import ROLES, Role, require
from shared_domain.schemas import Json


class Addressee(Proven):
    email: Email


class NewInvitation(Addressee):
    role: Role


class Member(Proven):
    id: str


class NewRole(Member):
    role: Role


@panel("Members", "users", "teams/members.html", "administer", summary="Invite people, and set their roles")
async def team(desk: Desk, _query: Query) -> Json:
    workspace = desk.operator.workspace
    invited = await read(desk, invitations.of, workspace)
    return {"members": await read(desk, members.of, workspace), "invitations": invited, "roles": ROLES}


@panel("Member", "user", "teams/member.html", "administer", parent="team")
async def member(desk: Desk, query: Query) -> Json:
    found = await read(desk, members.find, desk.operator, query.get("id", ""))
    return {"member": found, "heading": found.name, "roles": ROLES}


@guarded
async def invite(desk: Desk, body: NewInvitation) -> Json:
    admin, days = desk.operator, INVITATION_LIFETIME.days
    require(admin.role, "administer")
    await read(desk, invitations.check, admin.workspace, body.email)
    lines = [
        ("Email", body.email),
        ("Role", f"{body.role.title()}. {members.role_summary(body.role)}"),
        ("Link", f"Works once, within {days} days, for whoever holds it."),
    ]
    await prove(desk, body, Change("Invite a member", lines, verb="Invite"))

    def add(session: Session) -> str:
        members.require_admin(session, admin)
        origin = desk.hub.settings.origin
        return invitations.add(session, origin, admin.workspace, body.email, body.role, admin.id)

    link = await write(desk, add)
    return dialog(desk, "Invitation", "teams/invited.html", link=link, email=body.email, days=days)


@guarded
async def withdraw_invitation(desk: Desk, body: Addressee) -> Json:
    require(desk.operator.role, "administer")
    lines = [("Email", body.email), ("After", "The link stops working.")]
    await prove(desk, body, Change("Withdraw an invitation", lines, verb="Withdraw"))
    gone = delete(Invitation).filter_by(workspace=desk.operator.workspace, email=body.email)
    if not await write(desk, lambda session: session.exec(gone).rowcount):
        raise Refused("That invitation has been used or withdrawn already.", Code.NOT_FOUND)
    return {"notice": "Invitation withdrawn."}


async def _change(desk: Desk, body: Member, role: str | None) -> None:
    change = await read(desk, members.preview, desk.operator, body.id, role)
    await prove(desk, body, change)
    await write(desk, members.apply, desk.operator, body.id, role, change)
    await desk.hub.cluster.publish("access", body.id)


@guarded
async def change_role(desk: Desk, body: NewRole) -> Json:
    await _change(desk, body, body.role)
    return {"notice": "Role changed.", "open": "settings" if body.id == desk.operator.id else "team"}


@guarded
async def remove_member(desk: Desk, body: Member) -> Json:
    await _change(desk, body, None)
    return {"notice": "Member removed.", "open": "team"}


@panel("Workspace", "store", "teams/workspace.html", "administer", summary="Name, time zone and currency")
async def workspace(desk: Desk, _query: Query) -> Json:
    found = await read(desk, lambda session: session.get_one(Workspace, desk.operator.workspace))
    return {"workspace": found, "zones": time_zones(), "typed": {}, "errors": {}}


@handler
async def save_workspace(desk: Desk, body: WorkspaceForm) -> Json:
    def save(session: Session) -> list[str]:
        members.require_admin(session, desk.operator)
        session.get_one(Workspace, desk.operator.workspace).sqlmodel_update(body.columns)
        return [each.id for each in members.of(session, desk.operator.workspace)]

    for each in await write(desk, save):
        await desk.hub.cluster.publish("access", each)
    return {"notice": "Saved."}
