"""Contracts, plans and outcomes of a small made-up shop, and a desk that plays the driver's part."""

from hypothesis import settings
from hypothesis import strategies as st

from shared_domain.contracts import Contract
from shared_domain.outcomes import Outcome
from workflow.engine import Engine
from workflow.plan import Step
from workflow.prepare import Offer, World, prepare
from workflow.run import Progress, Run

QUICK = settings(max_examples=100, derandomize=True, deadline=None, database=None)
JSON = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text(max_size=8),
    lambda inner: (
        st.lists(inner, max_size=3)
        | st.dictionaries(st.sampled_from(["$bind", "$ref", "type", "id", "x"]), inner, max_size=3)
    ),
    max_leaves=6,
)

CUSTOMER, PRODUCT, CASE = "customers.customer", "catalog.product", "cases.case"
TEXT = {"type": "string", "maxLength": 200}
MONEY = {"type": ["string", "number"], "format": "decimal"}
WHEN = "2027-01-01T09:00:00Z"


def tool(name, kind, gives, outputs=None, output_schema=None, **arguments):
    """An argument is a record type or a schema. A trailing underscore makes it optional."""
    named = {name.rstrip("_"): value for name, value in arguments.items()}
    takes = {name: value for name, value in named.items() if isinstance(value, str)}
    shape = {"kind": kind, "takes": takes, "gives": gives, "outputs": outputs or {}}
    schema = {
        "type": "object",
        "properties": {name: {"type": "object"} if name in takes else value for name, value in named.items()},
        "required": [name for name in arguments if not name.endswith("_")],
        "x-root": shape | {"output_schema": output_schema or {}},
    }
    return Contract(name=name, description="A tool.", input_schema=schema)


def offer(provider, *tools):
    return Offer(f"http://{provider}.localhost", {each.name: each for each in tools})


def basics(entity, **outputs):
    noun, search = entity.partition(".")[2], f"search<{entity}>"
    outputs |= {"name": "string"}
    fields = {"type": "object", "properties": {"name": {"type": "string"}}, "required": ["name"]}
    return [
        tool(f"search_{noun}s", "search", search, query_=TEXT),
        tool(f"select_{noun}", "select", entity, outputs, fields, **{"from": search}),
        tool(f"select_{noun}s", "select", f"{entity}[]", outputs, fields, **{"from": search}),
        tool(f"open_{noun}", "open", entity, outputs, fields, **{noun: entity}),
    ]


OFFERS = {
    "customers": offer(
        "customers",
        *basics(CUSTOMER),
        tool("add_note", "write", CUSTOMER, customer=CUSTOMER, text=TEXT),
        tool("purge", "write", "object"),
    ),
    "catalog": offer(
        "catalog",
        *basics(PRODUCT),
        tool("quote", "read", "object", {"price": "string", "days": "integer", "late": "boolean"}),
        tool("archive", "write", "object", products_=f"{PRODUCT}[]", why_={"type": "object"}),
    ),
    "cases": offer(
        "cases",
        *basics(CASE, customer=CUSTOMER, product=PRODUCT),
        tool(
            "create_case",
            "write",
            CASE,
            customer=CUSTOMER,
            product_=PRODUCT,
            subject=TEXT,
            priority_={"type": "string", "enum": ["low", "high"]},
        ),
        tool("credit", "write", "object", amount=MONEY),
    ),
}


def to(name):
    return {"$bind": name}


def step(id, tool, **args):
    return Step(id=id, tool=tool, args=args)


def pick(id, entity, query="ada", plural=""):
    provider, noun = entity.split(".")
    return [
        step(f"{id}s", f"{provider}.search_{noun}s", query=query),
        step(id, f"{provider}.select_{noun}{plural}", **{"from": to(f"{id}s")}),
    ]


WHO, WHAT = pick("who", CUSTOMER), pick("what", PRODUCT, "silent mouse")
CREATE = step("case", "cases.create_case", customer=to("who"), product=to("what"), subject="Stopped charging")
REFERENCE = [*WHO, *WHAT, CREATE]
CREDIT = step("credit", "cases.credit", amount="10.00")
PURGE = step("purge", "customers.purge")
QUOTE = step("quote", "catalog.quote")


def frozen(steps, offers=OFFERS, **world):
    return prepare("A plan", steps, World(offers, **world))


def snapshot(entity, id="1", version=1, **fields):
    return {
        "provider": entity.partition(".")[0],
        "entity": entity,
        "id": id,
        "version": version,
        "label": "Ada Lovelace",
        "fields": {"name": "Ada Lovelace"} | fields,
        "taken_at": WHEN,
    }


def done(step, **result):
    gives = step.contract.shape.gives
    if step.kind == "search":
        usual = {"search": {"query": "ada"}, "total": 2, "rows": [{"label": "Ada", "summary": "London"}]}
    elif gives == "object":
        usual = {"data": {"price": "9.50", "days": 3}}
    else:
        usual = {"records": [snapshot(gives[:-2])]} if gives.endswith("[]") else {"record": snapshot(gives)}
    receipt = {
        "id": step.key,
        "summary": "Saved it.",
        "proposer": "Agent",
        "approver": "Sam",
        "assurance": "click",
        "saved_at": WHEN,
    }
    saved = receipt if step.kind == "write" else None
    return Outcome(key=step.key, state="done", result=usual | result, receipt=saved)


def waiting(step, expires_in=300):
    return Outcome(key=step.key, state="waiting", question="Save this?", expires_in=expires_in)


def withdrawn(step):
    return Outcome(key=step.key, state="withdrawn")


def journalled(run):
    """The run as it would be read back from the journal."""
    progress = {
        s.position: Progress.model_validate_json(s.progress.model_dump_json()) for s in run.steps.values()
    }
    plan = type(run.plan).model_validate_json(run.plan.model_dump_json())
    return Run(run.id, run.agent, plan, run.started_at, run.ending, progress)


class Desk:
    def __init__(self):
        self.engine, self.now, self.count = Engine(), 0.0, 0
        self.open, self.arguments = {}, {}

    def start(self, *steps, **world):
        self.count += 1
        run = Run(f"run{self.count}", "Agent", frozen(steps, **world))
        return self.resume(run)

    def resume(self, run):
        self.engine.start(run, self.now)
        self.tick()
        return run

    def tick(self, seconds=0):
        self.now += seconds
        for request in self.engine.tick(self.now):
            self.open[request.step.id] = request
            self.arguments[request.step.id] = self.engine.sending(request, self.now)

    def answer(self, id, outcome=done, **details):
        request = self.open.pop(id)
        self.engine.answered(request, outcome(request.step, **details), self.now)
        self.tick()

    def lose(self, id):
        self.engine.lost(self.open.pop(id), "its window did not load", self.now)
        self.tick()

    def finish(self, run):
        while self.open:
            self.answer(next(iter(self.open)))
        return run

    @property
    def asking(self):
        return {id: request.action for id, request in self.open.items()}
