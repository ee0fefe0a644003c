import pytest

from shared_domain.codes import Code, Refused
from tests.workflow.shop import CUSTOMER, OFFERS, PRODUCT, snapshot, tool
from workflow.validation import checked_result

TOOLS = OFFERS["customers"].tools
ADA = snapshot(CUSTOMER)


@pytest.mark.parametrize(
    ("name", "result", "message"),
    [
        ("select_customer", None, "input"),
        ("select_customer", {"records": [ADA]}, "record: missing"),
        ("select_customer", {"record": ADA | {"version": "new"}}, "record.version"),
        ("select_customer", {"record": snapshot(CUSTOMER, name=7)}, "fields.name does not fit type"),
        ("select_customer", {"record": snapshot(PRODUCT)}, "expected its own"),
        ("select_customer", {"record": ADA | {"provider": "catalog"}}, "expected its own"),
        ("select_customers", {"record": ADA, "records": [snapshot(PRODUCT)]}, "expected its own"),
        ("select_customers", {"records": [ADA] * 501}, "at most 500"),
        ("search_customers", {"search": {}, "rows": []}, "total: missing"),
        ("purge", {}, "data: missing"),
        ("purge", {"data": {"x": "a" * 1_000_000}}, "larger than"),
        ("purge", {"data": {"x": float("nan")}}, "not valid JSON"),
    ],
)
def test_a_malformed_result_is_refused_naming_the_field(name, result, message):
    with pytest.raises(Refused, match=message) as refusal:
        checked_result("customers", TOOLS[name], result)
    assert refusal.value.fault.code is Code.INVALID_OUTPUT


def test_a_provider_cannot_give_another_apps_entity():
    forged = snapshot(CUSTOMER) | {"provider": "lab"}
    with pytest.raises(Refused, match="expected its own"):
        checked_result("lab", tool("x", "open", CUSTOMER), {"record": forged})


def test_a_record_that_was_not_promised_is_dropped():
    result = checked_result("customers", TOOLS["purge"], {"data": {"gone": 3}, "record": ADA})
    assert (result.data, result.record) == ({"gone": 3}, None)


def test_a_dangling_reference_in_an_output_schema_is_a_clean_fault():
    with pytest.raises(Refused, match="cannot be applied"):
        checked_result("lab", tool("x", "read", "object", output_schema={"$ref": "#/gone"}), {"data": {}})
