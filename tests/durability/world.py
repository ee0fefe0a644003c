"""Root's real engine and two real providers, with a network, a journal and a clock that a test controls."""

import secrets
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import UTC, datetime
from functools import cache

from sqlalchemy import event, text

from providers.kit import Change, Input, Manifest, Provider, Text, create, insert_many
from shared_domain.contracts import SETTLE
from tests.kit import library
from workflow.engine import Engine, Request
from workflow.plan import Step
from workflow.prepare import Offer, World, prepare
from workflow.run import Progress, Run

annex = Provider(Manifest("annex", "Annex"), library.__name__)
APPS = {"library": library.app, "annex": annex}


class Stored(Input):
    title: Text


@annex.write()
def store_book(form: Stored) -> Change:
    """Put a book into storage."""
    return Change(create(library.Book(title=form.title)))


def steps_of(kind, name, mark):
    """Each write carries a mark of its own, by which its row is found."""
    if kind in ("create", "store"):
        tool = "library.create_book" if kind == "create" else "annex.store_book"
        return [Step(id=name, tool=tool, args={"title": str(mark)})]
    query = "seed one" if kind == "pay" else "seed"
    steps = [
        Step(id=f"{name}s", tool="library.search_books", args={"query": query}),
        Step(id=f"{name}b", tool="library.select_book", args={"from": {"$bind": f"{name}s"}}),
    ]
    pay = {"book": {"$bind": f"{name}b"}, "amount": f"{mark / 100:.2f}"}
    return [*steps, Step(id=name, tool="library.grant_bursary", args=pay)] if kind == "pay" else steps


@cache
def offers():
    return {
        id_: Offer(f"http://{id_}.localhost", {name: tool.contract for name, tool in app.tools.items()})
        for id_, app in APPS.items()
    }


class Crash(Exception):
    pass


@dataclass
class Message:
    engine: Engine
    request: Request
    tool: str
    ticket: str
    # Set on the way back.
    outcome: object = None


class Installation:
    """One operator's desktop. It follows the driver's rule: a write is journalled before it is sent."""

    def __init__(self, served):
        self.now, workspace = 1_800_000_000.0, secrets.token_hex(6)
        self.served = served
        self.windows = {
            id_: each.window("Olu", "operator", workspace=workspace) for id_, each in served.items()
        }
        self.approver = served["library"].window("Ana", "approver", workspace=workspace)
        for each in served.values():
            each.service.database.now = lambda _: datetime.fromtimestamp(self.now, UTC)
        with self.approver.service.context(self.approver.person) as context:
            context.lock()
            library_rows = [{"title": "Seed one"}, {"title": "Seed two"}]
            insert_many(context, library.Book, library_rows)
            context.session.commit()
        self.engine, self.runs, self.marks = Engine(), {}, {}
        self.journal, self.kept_control = {}, set()
        self.network, self.flights = [], {}

    def start(self, kinds):
        run_id, steps, marks = f"r{secrets.token_hex(6)}", [], {}
        for index, kind in enumerate(kinds):
            marks[f"w{index}"] = len(self.runs) * 10 + index + 1
            steps += steps_of(kind, f"w{index}", marks[f"w{index}"])
        run = self.runs[run_id] = Run(run_id, "Agent", prepare("A plan", steps, World(offers())))
        self.marks |= {step.key: marks[step.id] for step in run.steps.values() if step.kind == "write"}
        self.engine.start(run, self.now)
        self.flush()

    def flush(self):
        """Only what the engine says has changed reaches the journal."""
        for step in self.engine.changed:
            entry = self.journal.setdefault(step.run.id, {"steps": {}})
            entry["steps"][step.position] = step.progress.model_dump_json()
            entry["run"] = (step.run.plan, step.run.started_at, step.run.ending)
        self.engine.changed, self.kept_control = set(), set(self.engine.controlled)

    def restart_root(self):
        self.engine, self.flights = Engine(), {}
        self.engine.controlled = set(self.kept_control)
        self.engine.disconnect(self.now)
        for run_id, entry in self.journal.items():
            progress = {at: Progress.model_validate_json(each) for at, each in entry["steps"].items()}
            run = self.runs[run_id] = Run(run_id, "Agent", *entry["run"], progress)
            if run.live:
                self.engine.start(run, self.now)

    def pump(self):
        for request, deadline in list(self.flights.items()):
            if deadline <= self.now:
                del self.flights[request]
                self.engine.lost(request, "it did not answer in time", self.now)
        for request in self.engine.tick(self.now):
            step, calling = request.step, request.action == "call"
            if (arguments := self.engine.sending(request, self.now)) is None:
                continue
            if calling and step.kind == "write":
                self.flush()
            tool = step.contract.name if calling else SETTLE
            ticket = self.windows[step.provider].ticket(tool, arguments, step.key)
            self.network.append(Message(self.engine, request, tool, ticket))
            self.flights[request] = self.now + self.engine.answer_seconds

    def deliver(self, message):
        request = message.request
        if message.outcome is None:
            outcome = self.windows[request.step.provider].send(message.tool, message.ticket)
            self.network.append(Message(message.engine, request, "", "", outcome))
        elif message.engine is self.engine:
            self.flights.pop(request, None)
            self.engine.answered(request, message.outcome, self.now)

    def drain(self):
        self.pump()
        while self.network:
            self.deliver(self.network.pop(0))
            self.pump()

    @contextmanager
    def provider_dying(self, after):
        """A provider keeps nothing in memory, so to die is to stop between two statements."""
        left = iter(range(after))

        def die(*_):
            if next(left, None) is None:
                raise Crash

        hooks = [
            (each.service.database.engine, name, die)
            for each in self.served.values()
            for name in ("before_cursor_execute", "commit")
        ]
        for hook in hooks:
            event.listen(*hook)
        try:
            yield
        except Crash:
            for each in self.served.values():
                each.service.database.engine.dispose()
        for hook in hooks:
            event.remove(*hook)

    def sql(self, provider, statement):
        with self.served[provider].service.database.engine.connect() as connection:
            return connection.execute(text(statement), {"ours": self.approver.person.workspace}).all()

    def operations(self, provider, state):
        """The key of each of the agent's operations in this state, and whether it is a write."""
        where = f"workspace = :ours AND state = '{state}' AND agent IS NOT NULL"
        return self.sql(provider, f"SELECT key, is_write FROM operation WHERE {where} ORDER BY rowid")

    def written(self):
        books = "SELECT CAST(title AS INTEGER) FROM book WHERE workspace = :ours AND title NOT LIKE 'Seed%'"
        paid = "SELECT amount FROM bursary WHERE workspace = :ours"
        return [mark for provider in APPS for (mark,) in self.sql(provider, f"{books} UNION ALL {paid}")]
