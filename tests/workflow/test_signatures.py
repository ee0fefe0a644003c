import pytest

from shared_domain.contracts import Contract
from tests.workflow.shop import OFFERS, tool
from workflow.signatures import signature


@pytest.mark.parametrize(
    "line",
    [
        "cases.search_cases(query?: string) -> search<cases.case>",
        "cases.select_case(from: search<cases.case>) -> cases.case"
        "{customer: customers.customer, product: catalog.product}",
        "cases.select_cases(from: search<cases.case>) -> cases.case[]",
        "cases.create_case(customer: customers.customer, product?: catalog.product, subject: string, "
        "priority?: low|high) -> cases.case [Save]",
        "catalog.quote() -> object{price: string, days: integer, late: boolean}",
    ],
)
def test_signatures(line):
    provider, name = line.partition("(")[0].split(".")
    assert signature(provider, OFFERS[provider].tools[name]) == line


def test_plain_types():
    tags, either = {"type": "array", "items": {"type": "string"}}, {"type": ["string", "integer", "null"]}
    contract = tool("x", "read", "object", a=tags, b=either, c={})
    assert signature("lab", contract) == "lab.x(a: string[], b: string|integer, c: any) -> object"


def test_a_broken_contract_says_so():
    contract = Contract(name="x", description="", input_schema={})
    assert signature("lab", contract).startswith("lab.x cannot be used. The contract of x is broken")
