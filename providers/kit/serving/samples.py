"""Loads a provider's sample data into the demo workspace, once."""

from sqlmodel import Field, SQLModel

from providers.kit.declaring.context import Context
from providers.kit.serving import upkeep
from shared_domain.claims import Launch
from shared_domain.manifest import DEMO_WORKSPACE

SAMPLER = Launch(
    workspace=DEMO_WORKSPACE,
    operator="",
    nonce="",
    sign_in="",
    name="",
    role="admin",
    locale="en",
    time_zone="UTC",
    currency="USD",
)


class Sampled(SQLModel, table=True):
    workspace: str = Field(primary_key=True)
    extra_rows: int = 0


def load(context: Context, extra_rows: int) -> None:
    app, session = context.app, context.session
    context.lock()
    sampled = session.get(Sampled, DEMO_WORKSPACE)
    if sampled is None:
        session.add(sampled := Sampled(workspace=DEMO_WORKSPACE))
        if app.seeder:
            app.seeder(context)
    if app.filler and extra_rows > sampled.extra_rows:
        app.filler(context, range(-extra_rows, -sampled.extra_rows))
        sampled.extra_rows = extra_rows
        upkeep.analyse(session.connection())
    session.commit()
