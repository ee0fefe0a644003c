"""A site's schema is untrusted."""

import pytest
from anyio.from_thread import start_blocking_portal

from root_host.grants.checker import Unusable, problem_with


@pytest.fixture(scope="module")
def check():
    with start_blocking_portal() as portal:
        yield lambda value, schema, *seconds: portal.call(problem_with, {"x": value}, schema, *seconds)


def taking(schema, **more):
    return {"type": "object", "properties": {"x": schema}, **more}


def test_it_names_the_argument(check):
    schema = taking({"$ref": "#/$defs/code"}, **{"$defs": {"code": {"pattern": "^[A-Z]+$"}}})
    assert check("AB", schema) is None
    assert check("ab", schema) == "arguments.x: 'ab' does not match '^[A-Z]+$'"


def test_a_schema_is_read_in_its_own_dialect(check):
    schema = taking(
        {"items": [{"type": "integer"}]}, **{"$schema": "http://json-schema.org/draft-07/schema#"}
    )
    assert check([1], schema) is None
    assert "arguments.x[0]" in check(["1"], schema)


@pytest.mark.parametrize("schema", [{"$ref": "#/properties/x"}, {"type": "thing"}, {"pattern": "("}])
def test_a_broken_schema_is_the_sites_fault(check, schema):
    with pytest.raises(Unusable, match="malformed"):
        check("a", taking(schema))


def test_a_remote_reference_is_never_fetched(check, sites):
    with pytest.raises(Unusable, match="leads outside"):
        check("a", taking({"$ref": f"http://127.0.0.1:{sites.server_port}/schema"}))
    assert sites.requests == []


DOUBLING = {f"d{n}": {"allOf": [{"$ref": f"#/$defs/d{n + 1}"}] * 2} for n in range(40)} | {"d40": {}}


@pytest.mark.parametrize(
    "schema",
    [taking({"pattern": "^(a+)+$"}), taking({"$ref": "#/$defs/d0"}, **{"$defs": DOUBLING})],
    ids=["pattern", "references"],
)
def test_an_endless_check_is_ended_and_the_next_one_works(check, schema):
    with pytest.raises(Unusable, match="took more than"):
        check("a" * 60 + "!", schema, 0.3)
    assert check("a", taking({"type": "string"})) is None
