import tomllib

import pytest
from hypothesis import given
from hypothesis import strategies as st
from pydantic import ValidationError

from shared_domain.codes import Code, Refused
from tests.workflow.shop import (
    CASE,
    CREATE,
    CREDIT,
    CUSTOMER,
    JSON,
    QUICK,
    REFERENCE,
    WHAT,
    WHO,
    frozen,
    pick,
    step,
    to,
)
from workflow.playbooks import Playbook, expand, from_run

DATA = tomllib.loads("""
name = "goodwill"
title = "Goodwill credit"
description = "Credit a customer and note it."
inputs.customer = { label = "Customer", type = "customers.customer" }
inputs.amount = { label = "Amount", type = "decimal", default = "5.00" }

[[steps]]
id = "credit"
tool = "cases.credit"
args.amount."$bind" = "input/amount"

[[steps]]
id = "note"
tool = "customers.add_note"
args = { customer."$bind" = "input/customer", text = "Credited." }
""")
GOODWILL = Playbook.model_validate(DATA)
OPEN = to("selection/customers")
SELECTIONS = {"customers": {"entity": CUSTOMER, "id": "7", "label": "Lin Chen"}}


def test_signature():
    assert GOODWILL.signature == (
        "goodwill(customer: customers.customer, amount?: decimal): Credit a customer and note it."
    )


def test_expanding_fills_in_inputs_and_defaults():
    steps = expand(GOODWILL, {"customer": OPEN})
    assert [each.args for each in steps] == [{"amount": "5.00"}, {"customer": OPEN, "text": "Credited."}]
    assert expand(GOODWILL, {"customer": to("run1/who"), "amount": 0})[0].args == {"amount": 0}
    assert len(frozen(steps, selections=SELECTIONS).steps) == 3


@pytest.mark.parametrize(
    ("inputs", "message"),
    [
        ({}, "customer is required"),
        ({"customer": "7"}, "customer takes a customers.customer, as a $bind"),
        ({"customer": to("credit")}, "customer takes a customers.customer, as a $bind"),
        ({"customer": to("input/amount")}, "customer takes a customers.customer, as a $bind"),
        ({"customer": to("a b")}, "customer: A bind is"),
        ({"customer": OPEN, "amount": "ten"}, "amount does not fit format: decimal"),
        ({"customer": OPEN, "colour": "red"}, "colour is not an input of goodwill"),
    ],
)
def test_bad_inputs(inputs, message):
    with pytest.raises(Refused) as refusal:
        expand(GOODWILL, inputs)
    error = refusal.value.fault
    assert (error.code, error.expected) == (Code.INVALID_INPUT, GOODWILL.signature)
    assert message in error.message


@QUICK
@given(st.dictionaries(st.sampled_from(["customer", "amount", "x"]), JSON | st.just(OPEN)))
def test_any_inputs_expand_or_are_refused(inputs):
    try:
        assert expand(GOODWILL, inputs)[1].args["customer"] == inputs["customer"]
    except Refused as refusal:
        assert refusal.fault.code is Code.INVALID_INPUT


@pytest.mark.parametrize(
    ("inputs", "message"),
    [
        ({"amount": {"label": "Amount"}}, "input/customer is not among the inputs"),
        (DATA["inputs"] | {"spare": {"label": "Spare"}}, "no step uses the input spare"),
        (DATA["inputs"] | {"amount": {"label": "Amount", "default": 5}}, "bad default"),
        (DATA["inputs"] | {"amount": {"label": "Amount", "type": "money"}}, "should match pattern"),
    ],
)
def test_a_faulty_playbook_does_not_load(inputs, message):
    with pytest.raises(ValidationError, match=message):
        Playbook.model_validate(DATA | {"inputs": inputs})


def test_a_saved_run_expands_to_its_own_plan(desk):
    urgent = CREATE.model_copy(update={"args": CREATE.args | {"priority": "high"}})
    steps = [*WHO, *WHAT, urgent, CREDIT]
    saved = from_run(desk.finish(desk.start(*steps)), " Café  complaint ")
    playbook = Playbook.model_validate_json(saved.model_dump_json())
    assert playbook.signature == (
        "cafe_complaint(whos_query?: string, whats_query?: string, case_subject?: string, "
        "credit_amount?: decimal): Café complaint"
    )
    assert playbook.inputs["whos_query"].label == "Search customers"
    assert expand(playbook, {}) == steps
    assert expand(playbook, {"whos_query": "lin"})[0].args == {"query": "lin"}


def test_a_saved_run_leaves_out_inserted_steps(desk):
    steps = [*pick("it", CASE), step("see", "catalog.search_products", query=to("it.name"))]
    steps.append(step("again", "cases.create_case", customer=to("it.customer"), subject=to("it.name")))
    run = desk.finish(desk.start(*steps))
    assert "open:it.customer" in run.steps
    assert expand(from_run(run, "Again"), {}) == steps


def test_a_record_from_outside_the_run_becomes_one_input(desk):
    earlier = desk.finish(desk.start(*WHO))
    who = to(f"{earlier.id}/who")
    steps = [
        step("see", "customers.open_customer", customer=who),
        step("note", "customers.add_note", customer=who, text="Hello"),
    ]
    playbook = from_run(desk.finish(desk.start(*steps, runs={earlier.id: earlier})), "Greet")
    assert playbook.signature == "greet(customer?: customers.customer, note_text?: string): Greet"
    assert [each.args["customer"] for each in expand(playbook, {})] == [OPEN, OPEN]
    assert "Lovelace" not in playbook.model_dump_json()


def test_saving_needs_a_finished_run_and_a_title(desk):
    run = desk.start(*REFERENCE)
    with pytest.raises(Refused, match="finished"):
        from_run(run, "Too soon")
    with pytest.raises(Refused, match="title"):
        from_run(desk.finish(run), "  ")
