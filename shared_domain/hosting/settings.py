"""Settings, all from the environment."""

from typing import Annotated, Any, Literal, Self
from urllib.parse import urlsplit

from pydantic import AfterValidator, BeforeValidator, Field, ValidationError, ValidationInfo, field_validator
from pydantic_settings import BaseSettings, NoDecode, SettingsConfigDict

ROOT = "root"


class BadSettings(Exception):
    """The app cannot start as it is configured. The message says what to change."""


def is_loopback(origin: str) -> bool:
    host = urlsplit(origin).hostname or ""
    return host in ("localhost", "127.0.0.1", "::1") or host.endswith(".localhost")


def checked_origin(text: str) -> str:
    """An origin as browsers write it, since origins are compared as text."""
    url = urlsplit(text.lower())
    if url.scheme not in ("http", "https") or not url.hostname or url.path.strip("/") or url.username:
        raise ValueError(
            "an origin is a scheme, a host and perhaps a port, such as https://cases.example.com"
        )
    if url.scheme == "http" and not is_loopback(text):
        raise ValueError("an origin outside loopback must use https")
    return f"{url.scheme}://{url.netloc.removesuffix(':80' if url.scheme == 'http' else ':443')}"


def _split(value: Any) -> Any:
    return [part.strip() for part in value.split(",") if part.strip()] if isinstance(value, str) else value


Origin = Annotated[str, AfterValidator(checked_origin)]
Words = Annotated[list[str], NoDecode, BeforeValidator(_split)]


class FromEnvironment(BaseSettings):
    model_config = SettingsConfigDict(hide_input_in_errors=True, env_ignore_empty=True)

    @classmethod
    def read(cls, app: str = "") -> Self:
        prefix = f"ROOTDESK_{app.upper()}_" if app else "ROOTDESK_"
        try:
            return cls(_env_prefix=prefix)
        except ValidationError as error:
            problems = (
                f"{prefix}{str(problem['loc'][0]).upper()}: "
                + problem["msg"].removeprefix("Value error, ").replace("Field required", "it must be set")
                for problem in error.errors()
            )
            raise BadSettings("; ".join(problems)) from None


class Common(FromEnvironment):
    """`ROOTDESK_*`: the same for every app."""

    root_origin: Origin
    providers: Words = []
    demo: bool = False
    demo_password: str = Field("", repr=False)
    rows: int = Field(0, ge=0)
    register_tools: bool = True
    answer_seconds: float = Field(15, gt=0)
    person_seconds: float = Field(300, gt=0)

    @field_validator("demo")
    @classmethod
    def _only_on_loopback(cls, demo: bool, given: ValidationInfo) -> bool:
        if demo and not is_loopback(given.data.get("root_origin", "http://localhost")):
            raise ValueError("the demo runs only on loopback")
        return demo


class Process(FromEnvironment):
    """`ROOTDESK_*`, for the server around an app."""

    log_level: Annotated[Literal["debug", "info", "warning", "error"], BeforeValidator(str.lower)] = "info"
    log_format: Annotated[Literal["json", "text"], BeforeValidator(str.lower)] = "json"
    shutdown_seconds: int = Field(10, ge=1)
    metrics_host: str = "127.0.0.1"


class Known(FromEnvironment):
    """`ROOTDESK_<APP>_*`, as far as both that app and Root need it."""

    origin: Origin
    keys: Annotated[list[Annotated[str, Field(min_length=32)]], NoDecode, BeforeValidator(_split)] = Field(
        min_length=1, repr=False
    )


class Hosted(Known):
    """`ROOTDESK_<APP>_*`, for the app itself."""

    database_url: str = Field(repr=False)
    origin_trial: str = ""
    metrics_port: int | None = Field(None, ge=1, le=65535)
