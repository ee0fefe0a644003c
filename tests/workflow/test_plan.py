import pytest
from hypothesis import given
from hypothesis import strategies as st

from shared_domain.codes import Code, Refused
from tests.workflow.shop import QUICK
from workflow.plan import MAX_DEPTH, MAX_PLAN_BYTES, MAX_STEPS, NAME, Bind, bind_in, check_limits, size_of

NAMES = st.from_regex(NAME, fullmatch=True)


def refusal_of(check, value):
    with pytest.raises(Refused) as refusal:
        check(value)
    return refusal.value.fault.code


def nested(depth):
    return {"x": nested(depth - 1)} if depth else "leaf"


@QUICK
@given(st.builds(Bind, st.none() | NAMES, NAMES, st.none() | NAMES))
def test_a_bind_reads_back_as_written(bind):
    assert bind_in({"$bind": str(bind)}) == bind


@pytest.mark.parametrize("text", ["", "a.b.c", "a/b/c", "a b", "a\n", "/a", "a.", "a" * 41, 7, None])
def test_malformed_binds(text):
    assert refusal_of(bind_in, {"$bind": text}) is Code.INVALID_BIND


def test_a_bind_stands_alone():
    assert refusal_of(bind_in, {"$bind": "who", "id": "7"}) is Code.INVALID_BIND


@pytest.mark.parametrize(
    ("make", "most"),
    [
        (lambda n: {"steps": [{}] * n}, MAX_STEPS),
        (nested, MAX_DEPTH),
        (lambda n: {"x": "a" * n}, MAX_PLAN_BYTES - size_of({"x": ""})),
        (lambda n: {"x": "é" * n}, (MAX_PLAN_BYTES - size_of({"x": ""})) // 2),
    ],
)
def test_limits_are_exact(make, most):
    check_limits(make(most))
    assert refusal_of(check_limits, make(most + 1)) is Code.LIMIT_EXCEEDED


def test_a_huge_plan_is_refused_without_being_read_through():
    assert refusal_of(check_limits, {"x": [[[0] * 10_000] * 10_000] * 10}) is Code.LIMIT_EXCEEDED


@pytest.mark.parametrize("value", [float("nan"), float("inf"), "\ud800"])
def test_what_json_cannot_carry(value):
    assert refusal_of(check_limits, {"x": value}) is Code.INVALID_INPUT
