"""The settings that only Root has."""

from pydantic import Field

from shared_domain.hosting.settings import Hosted


class RootSettings(Hosted):
    """`ROOTDESK_ROOT_*`."""

    calls_per_minute: int = Field(600, gt=0)
    open_runs: int = Field(20, gt=0)
