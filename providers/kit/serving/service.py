"""A running provider: its database, its seals and its views."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import cached_property

from providers.kit.approvals import approving
from providers.kit.declaring.context import Context
from providers.kit.declaring.provider import Provider
from providers.kit.operating import activity
from providers.kit.serving import samples, screens, upkeep, visits
from providers.kit.serving.views import Views
from providers.kit.transfer import jobs as imports
from shared_domain.claims import VISIT_SECONDS, Launch, Parcel
from shared_domain.codes import Code, Refused
from shared_domain.contracts import SETTLE, digest
from shared_domain.hosting.database import MIGRATIONS, Database
from shared_domain.hosting.migrations import migrate
from shared_domain.hosting.search import ensure_index
from shared_domain.schemas import Json
from shared_domain.seals import BadSeal, Sealer

_SETTLE = {
    "name": SETTLE,
    "description": "Reserved for Root: reports or withdraws the step that a ticket names.",
    "inputSchema": {"type": "object"},
}


class Service:
    def __init__(self, app: Provider, database: Database, keys: list[str]) -> None:
        if "undo" not in app.tools:
            if app.approves:
                approving.declare(app)
            activity.declare(app)
        self.app, self.database = app, database
        self.sealer = Sealer(app.id, keys)
        self.views = Views(app, self.sealer)

    def start(self, demo: bool = False, rows: int = 0) -> None:
        migrate(self.database, "providers.kit", self.app.package)
        with self.database.write(MIGRATIONS) as session:
            for entity in self.app.entities.values():
                ensure_index(session.connection(), entity.model)
            # PostgreSQL keeps its own up to date.
            if self.database.is_sqlite:
                upkeep.analyse(session.connection())
        if demo:
            with self.context(samples.SAMPLER) as context:
                samples.load(context, rows)

    @contextmanager
    def context(self, person: Launch) -> Iterator[Context]:
        with self.database.read() as session:
            yield Context(self.app, self.database, session, person)

    @cached_property
    def listing(self) -> list[Json]:
        """The tools as the page registers them. `settle` comes last, so it marks the list complete."""
        declared = [
            {
                "name": tool.name,
                "title": tool.title,
                "description": tool.description,
                "inputSchema": tool.contract.input_schema,
                "annotations": {"readOnlyHint": tool.kind != "write", "untrustedContentHint": True},
            }
            for tool in self.app.tools.values()
            if tool.offered
        ]
        return [*declared, _SETTLE]

    @cached_property
    def edition(self) -> str:
        """Lets an open page notice that a deploy changed the tools."""
        return digest(self.listing)

    def launch(self, token: str) -> str:
        """Trade a launch token for the value of the visit's cookie."""
        person = self.sealer.unseal("launch", token, Launch)
        with self.context(person) as context:
            visits.spend(context)
            upkeep.sweep(context)
            context.session.commit()
            imports.sweep(context)
        return self.sealer.seal("visit", person, VISIT_SECONDS)

    def visitor(self, cookie: str) -> Launch:
        try:
            return self.sealer.unseal("visit", cookie, Launch)
        except BadSeal:
            raise Refused(f"Open {self.app.label} from Root to sign in.", Code.AUTH_REQUIRED) from None

    def show(self, context: Context, shown: screens.Shown) -> Json:
        screen = shown if isinstance(shown, screens.Screen) else screens.at(context, shown)
        return {"view": self.views.render(context, screen)}

    def delivered(self, context: Context, parcel: str) -> list[Json]:
        records = self.sealer.unseal_for(context.person, "delivery", parcel, Parcel).records
        return [record.model_dump(mode="json") for record in records]
