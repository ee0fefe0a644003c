"""docs/teams.md says what the code does."""

from pathlib import Path

from root_host.accounts import challenges, forms, pages, passwords, sign_ins
from root_host.teams import access, account_panel, credentials, invitations, reviews
from root_host.teams.tables import INVITATION_LIFETIME
from shared_domain.roles import PERMISSIONS, ROLES, allows

MANUAL = (Path(__file__).parents[2] / "docs" / "teams.md").read_text(encoding="utf-8")


def test_the_table_of_roles():
    section = MANUAL.partition("## Roles")[2].partition("\n## ")[0]
    table = [line.strip("| ").split(" | ") for line in section.splitlines() if line.startswith("| ")]
    assert table == [
        ["Role", *(each.capitalize() for each in PERMISSIONS.values())],
        *([role, *("yes" if allows(role, each) else "no" for each in PERMISSIONS)] for role in ROLES),
    ]


def test_the_limits():
    stated = [
        f"within {INVITATION_LIFETIME.days} days",
        f"at most {invitations.MAX_OPEN} open invitations",
        f"within {credentials.RESET_HOURS} hours",
        f"sign-in lasts {sign_ins.LIFETIME.days} days",
        f"{forms.MIN_PASSWORD} to {forms.MAX_PASSWORD} characters",
        f"After {passwords.MAX_ATTEMPTS} wrong ones in {passwords.WINDOW_MINUTES} minutes",
        f"at most {pages.MAX_SIGNING_IN} sign-ins",
        f"up to {account_panel.MAX_PASSKEYS}.",
        f"within {challenges.SECONDS // 60} minutes",
        f"unused for {access.STALE_AFTER.days} days",
        f"works for {reviews.KEPT_FOR.days} days",
        f"up to {reviews.MAX_ENTRIES} keys",
    ]
    assert [each for each in stated if each not in " ".join(MANUAL.split())] == []
