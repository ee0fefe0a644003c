"""What people type about themselves and their workspace."""

from functools import cache
from typing import Annotated
from zoneinfo import available_timezones

from babel.numbers import is_currency
from email_validator import EmailNotValidError, validate_email
from pydantic import AfterValidator, BaseModel
from pydantic_core import PydanticCustomError
from starlette.requests import Request

MAX_NAME = 80
MIN_PASSWORD, MAX_PASSWORD = 10, 200


def _wrong(advice: str) -> PydanticCustomError:
    return PydanticCustomError("invalid", "{advice}", {"advice": advice})


@cache
def time_zones() -> list[str]:
    return sorted(available_timezones() - {"localtime", "Factory"})


def _name(text: str) -> str:
    name = " ".join(text.split())
    if not 0 < len(name) <= MAX_NAME or min(name) < " ":
        raise _wrong(f"Write a name of 1 to {MAX_NAME} characters")
    return name


def canonical_email(text: str) -> str | None:
    """In ASCII, as some browsers send an accented domain. Root sends no mail, so a test domain will do."""
    try:
        found = validate_email(text.strip()[:300], check_deliverability=False, test_environment=True)
    except EmailNotValidError:
        return None
    return found.ascii_email and found.ascii_email.lower()


def _email(text: str) -> str:
    if not (email := canonical_email(text)):
        raise _wrong("Write an address such as name@example.com, with no accents before the @")
    return email


def _password(text: str) -> str:
    if not MIN_PASSWORD <= len(text) <= MAX_PASSWORD:
        raise _wrong(f"Use {MIN_PASSWORD} to {MAX_PASSWORD} characters")
    return text


def _time_zone(text: str) -> str:
    for zone in time_zones():
        if zone.lower() == text.strip().lower():
            return zone
    raise _wrong("Name a time zone such as Europe/Paris")


def _currency(text: str) -> str:
    if not is_currency(code := text.strip().upper()):
        raise _wrong("Write a three-letter currency code, such as USD or EUR")
    return code


Name = Annotated[str, AfterValidator(_name)]
Email = Annotated[str, AfterValidator(_email)]


class NewPassword(BaseModel):
    password: Annotated[str, AfterValidator(_password)]


class WorkspaceForm(BaseModel):
    workspace: Name
    time_zone: Annotated[str, AfterValidator(_time_zone)]
    currency: Annotated[str, AfterValidator(_currency)]

    @property
    def columns(self) -> dict[str, str]:
        return {"name": self.workspace, "time_zone": self.time_zone, "currency": self.currency}


async def typed_into(request: Request) -> dict[str, str]:
    async with request.form(max_files=0, max_fields=20) as form:
        return {name: str(value) for name, value in form.items()}
