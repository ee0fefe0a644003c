import pytest
from hypothesis import given
from hypothesis import strategies as st

from shared_domain.codes import Code, Refused
from shared_domain.contracts import Contract
from tests.workflow.shop import (
    CASE,
    CREATE,
    CREDIT,
    CUSTOMER,
    JSON,
    OFFERS,
    PRODUCT,
    PURGE,
    QUICK,
    QUOTE,
    REFERENCE,
    TEXT,
    WHAT,
    WHO,
    frozen,
    offer,
    pick,
    snapshot,
    step,
    to,
    tool,
)
from workflow.plan import FrozenPlan, Source, Step
from workflow.prepare import InvalidPlan, owners_needed

LIN = {"entity": CUSTOMER, "id": "7", "label": "Lin Chen"}


def faults_of(steps, **world):
    with pytest.raises(InvalidPlan) as refusal:
        frozen(steps, **world)
    return refusal.value.faults


def create(**args):
    return Step(id="case", tool=CREATE.tool, args=CREATE.args | args)


def lab(contract):
    return OFFERS | {"lab": offer("lab", contract)}


def test_the_reference_pass_freezes():
    plan = frozen(REFERENCE)
    assert {each.id: each.after for each in plan.steps} == {
        "whos": [],
        "who": ["whos"],
        "whats": [],
        "what": ["whats"],
        "case": ["who", "what"],
    }
    assert (plan.steps[-1].origin, plan.steps[-1].args) == (
        "http://cases.localhost",
        {"subject": "Stopped charging"},
    )


@pytest.mark.parametrize(
    ("last", "code", "message"),
    [
        (step("case", "billing.pay"), Code.UNKNOWN_PROVIDER, "billing.pay"),
        (step("case", "cases.settle"), Code.TOOL_NOT_ALLOWED, "cases.settle"),
        (step("who", "catalog.quote"), Code.INVALID_INPUT, "Two steps"),
        (create(colour="red"), Code.INVALID_INPUT, "colour is not an argument"),
        (create(colour=None), Code.INVALID_INPUT, "colour is not an argument"),
        (create(subject=7), Code.INVALID_INPUT, "subject does not fit type"),
        (create(subject=None), Code.INVALID_INPUT, "subject is required"),
        (create(priority="soon"), Code.INVALID_INPUT, "priority does not fit enum"),
        (step("case", "cases.credit", amount="1e9"), Code.INVALID_INPUT, "decimal"),
        (step("case", "cases.credit", amount=2**60), Code.INVALID_INPUT, "too large"),
        (create(customer="7"), Code.INVALID_BIND, "never an id"),
        (create(customer=snapshot(CUSTOMER)), Code.INVALID_BIND, "never an id"),
        (create(customer=to("whos")), Code.INVALID_BIND, "is a search<"),
        (create(customer=to("what")), Code.INVALID_BIND, "is a catalog.product"),
        (create(customer=to("case")), Code.INVALID_BIND, "does not come before"),
        (create(customer=to("nobody")), Code.INVALID_BIND, "no step nobody"),
        (create(customer=to("input/who")), Code.INVALID_BIND, "playbook"),
        (create(customer=to("selection/customers")), Code.INVALID_BIND, "needs a record open"),
        (create(customer=to("run9/who")), Code.INVALID_BIND, "not a passed step"),
        (create(subject=to("who")), Code.INVALID_BIND, "subject takes a string"),
        (create(subject=to("who.age")), Code.INVALID_BIND, "no output age"),
        (create(subject=[to("who.name")]), Code.INVALID_BIND, "whole argument"),
    ],
)
def test_refusals(last, code, message):
    (found,) = faults_of([*WHO, *WHAT, last])
    assert (found.code, found.step) == (code, last.id)
    assert message in found.message


def test_every_fault_is_reported_once_with_its_signature():
    found = faults_of([step("who", "nowhere.x"), create(subject=1), step("credit", "cases.credit")])
    assert [(each.step, each.code) for each in found] == [
        ("who", Code.UNKNOWN_PROVIDER),
        ("case", Code.INVALID_BIND),
        ("case", Code.INVALID_INPUT),
        ("credit", Code.INVALID_INPUT),
    ]
    assert found[-1].expected == "cases.credit(amount: decimal) -> object [Save]"


def test_a_plan_has_a_step_and_fits_the_limits():
    assert faults_of([])[0].code is Code.INVALID_INPUT
    with pytest.raises(Refused, match="larger than"):
        frozen([step(f"s{n}", "catalog.archive", why={"x": "a" * 2000}) for n in range(200)])


@pytest.mark.parametrize(("output", "fits"), [("price", True), ("days", True), ("late", False)])
def test_an_output_fits_any_of_an_arguments_types(output, fits):
    steps = [QUOTE, step("credit", "cases.credit", amount=to(f"quote.{output}"))]
    if fits:
        assert frozen(steps).steps[1].binds == {"amount": Source(step="quote", output=output)}
    else:
        assert "takes a string or number" in faults_of(steps)[0].message


def test_a_list_has_no_outputs():
    steps = [*pick("all", PRODUCT, plural="s"), step("s", "cases.search_cases", query=to("all.name"))]
    assert "no output name" in faults_of(steps)[0].message


def test_a_second_hand_record_is_read_again_once():
    note = {"customer": to("it.customer"), "text": "Hi"}
    plan = frozen([*pick("it", CASE), *(step(id, "customers.add_note", **note) for id in "ab")])
    assert [each.id for each in plan.steps] == ["its", "it", "open:it.customer", "a", "b"]
    assert plan.steps[2].tool == "customers.open_customer"
    assert plan.steps[4].binds == {"customer": Source(step="open:it.customer")}


@pytest.mark.parametrize(("name", "steps"), [("customers.open_customer", 1), ("lab.peek", 2)])
def test_only_the_owners_open_takes_a_record_that_was_not_read_again(name, steps):
    offers = lab(tool("peek", "open", "lab.thing", customer=CUSTOMER))
    see = step("see", name, customer=to("selection/customers"))
    plan = frozen([see], offers=offers, selections={"customers": LIN})
    assert (len(plan.steps), plan.steps[0].tool) == (steps, "customers.open_customer")
    assert plan.steps[0].args == {"customer": LIN}


def test_a_window_selects_only_its_own_records():
    see = step("see", "customers.open_customer", customer=to("selection/cases"))
    assert faults_of([see], selections={"cases": LIN})[0].code is Code.INVALID_BIND


def test_a_record_that_cannot_be_read_again_is_refused():
    steps = [create(customer=to("selection/customers"), product=None)]
    offers = {"cases": OFFERS["cases"]}
    assert owners_needed(steps, offers) >= {"customers"}
    assert (
        "no allowed tool opens" in faults_of(steps, offers=offers, selections={"customers": LIN})[0].message
    )


def test_writes_follow_each_other_across_windows():
    assert [each.after for each in frozen([CREDIT, QUOTE, PURGE]).steps] == [[], [], ["credit"]]


def test_the_ticket_is_not_an_argument():
    offers = lab(tool("x", "read", "object", _ticket=TEXT))
    assert frozen([step("a", "lab.x")], offers=offers).steps[0].args == {}
    assert faults_of([step("a", "lab.x", _ticket="t")], offers=offers)[0].code is Code.INVALID_INPUT


def with_schema(**changes):
    schema = tool("x", "read", "object", text=TEXT).input_schema | changes
    return Contract(name="x", description="", input_schema=schema)


@pytest.mark.parametrize(
    "changes",
    [
        {"properties": {"text": {"$ref": "#/$defs/missing"}}},
        {"properties": {"text": {"$ref": "urn:example:elsewhere"}}},
        {"properties": {"text": {"$ref": "#/properties/text"}}},
        {"properties": {"text": {"pattern": "("}}},
        {"properties": {"text": {"type": 5}}},
        {"properties": {"text": {"maximum": 2**70}}},
        {"properties": ["text"]},
        {"required": "text"},
        {"x-root": None},
        {"x-root": {"kind": "read", "gives": "object", "output_schema": {"type": "thing"}}},
    ],
)
def test_a_broken_contract_is_a_fault_of_the_step_that_uses_it(changes):
    offers, steps = lab(with_schema(**changes)), [step("a", "lab.x", text="hi")]
    assert owners_needed(steps, offers) == set()
    (found,) = faults_of(steps, offers=offers)
    assert (found.code, found.step) == (Code.INVALID_OUTPUT, "a")
    assert "contract of x is broken" in found.message


def test_a_reference_within_the_schema_is_followed():
    offers = lab(with_schema(**{"$defs": {"short": TEXT}, "properties": {"text": {"$ref": "#/$defs/short"}}}))
    assert "does not fit type" in faults_of([step("a", "lab.x", text=1)], offers=offers)[0].message


KEYWORDS = ["type", "enum", "items", "anyOf", "$ref", "$id", "$schema", "pattern", "format", "multipleOf"]


@QUICK
@given(st.dictionaries(st.sampled_from(KEYWORDS), JSON, max_size=2), JSON)
def test_no_schema_crashes_prepare(schema, value):
    try:
        plan = frozen(
            [QUOTE, step("a", "lab.x", text=value)], offers=lab(with_schema(properties={"text": schema}))
        )
        assert plan.steps[1].args == {"text": value}
    except Refused as refusal:
        assert refusal.fault.code in (Code.INVALID_INPUT, Code.INVALID_BIND, Code.INVALID_OUTPUT)


TOOLS = [f"{provider}.{name}" for provider in OFFERS for name in OFFERS[provider].tools]
BINDS = ["who", "whos", "what", "who.name", "it.customer", "quote.price", "selection/customers", "last"]


@QUICK
@given(st.data())
def test_any_step_is_frozen_soundly_or_refused_with_its_code(data):
    name = data.draw(st.sampled_from([*TOOLS, "cases.nothing", "nobody"]))
    provider, _, short = name.partition(".")
    schema = OFFERS[provider].tools[short].input_schema if name in TOOLS else {"properties": {}}
    values = st.sampled_from(BINDS).map(to) | JSON
    args = data.draw(st.fixed_dictionaries({}, optional=dict.fromkeys(schema["properties"], values)))
    steps = [*WHO, *WHAT, *pick("it", CASE), QUOTE, Step(id="last", tool=name, args=args)]
    try:
        plan = frozen(steps, selections={"customers": LIN})
    except Refused as refusal:
        unknown = Code.TOOL_NOT_ALLOWED if provider in OFFERS else Code.UNKNOWN_PROVIDER
        assert refusal.fault.code in (
            (Code.INVALID_INPUT, Code.INVALID_BIND) if name in TOOLS else (unknown,)
        )
        return
    assert FrozenPlan.model_validate_json(plan.model_dump_json()).steps == plan.steps
    gives = {each.id: plan.contracts[each.tool].shape.gives for each in plan.steps}
    last, shape = plan.steps[-1], plan.contracts[name].shape
    for argument, type_ in shape.takes.items():
        if args.get(argument) is not None and shape.kind != "open":
            source = last.binds[argument]
            assert (gives[source.step], source.output) == (type_, None)
            assert source.step in last.after
