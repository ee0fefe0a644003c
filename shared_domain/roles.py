"""The one table of who may do what. Root and every provider's server read it."""

from typing import Literal

from shared_domain.codes import Code, Refused

Role = Literal["viewer", "operator", "approver", "admin"]
Permission = Literal["read", "write", "approve", "administer"]

ROLES: dict[str, tuple[Permission, ...]] = {
    "viewer": ("read",),
    "operator": ("read", "write"),
    "approver": ("read", "write", "approve"),
    "admin": ("read", "write", "approve", "administer"),
}

PERMISSIONS: dict[Permission, str] = {
    "read": "see records",
    "write": "change records",
    "approve": "approve requests",
    "administer": "change the workspace's settings",
}


def allows(role: str, permission: Permission) -> bool:
    """A role that is not in the table may do nothing."""
    return permission in ROLES.get(role, ())


def require(role: str, permission: Permission) -> None:
    if not allows(role, permission):
        raise Refused(f"The {role} role may not {PERMISSIONS[permission]}.", Code.FORBIDDEN)
