"""The compensation policy: a person sets it, and an agent may read it."""

from decimal import Decimal
from typing import Any

from pydantic import BaseModel, Field

from providers.cases.models import Policy
from providers.cases.records import app
from providers.kit import Amount, Change, Context, Input, Refused, create, to_major, to_minor, update
from shared_domain.shop import Currency


class Terms(BaseModel):
    currency: str
    delay_hours: int
    usual_credit: Decimal
    cap_per_order: Decimal


class Shares(BaseModel):
    delay_hours: int
    usual_percent: int
    cap_percent: int


class Policies(BaseModel):
    policies: list[Terms]
    otherwise: Shares


# No amount suits both dollars and won, so until one is set a credit is a share of its order.
DEFAULT = Shares(delay_hours=48, usual_percent=5, cap_percent=10)


class EditPolicy(Input):
    currency: Currency = Field(description="Three letters, such as EUR. The amounts below are in it.")
    delay_hours: int = Field(DEFAULT.delay_hours, ge=1, le=8760, title="Hours late for a delay credit")
    usual_credit: Amount = Field(description="Given when a request names no amount.")
    cap_per_order: Amount = Field(description="For all of an order's credits together. 0 turns credits off.")


def policies(context: Context) -> dict[str, Policy]:
    """Those that an admin has set, by currency."""
    return {each.currency: each for each in context.all(Policy)}


def default_policy(total: int, currency: str) -> Policy:
    """For one order, in a currency that has none. Shares round down, to one minor unit at least."""
    usual, cap = (max(total * percent // 100, 1) for percent in (DEFAULT.usual_percent, DEFAULT.cap_percent))
    return Policy(currency=currency, delay_hours=DEFAULT.delay_hours, usual_credit=usual, cap_per_order=cap)


def _terms(policy: Policy) -> Terms:
    return Terms(
        currency=policy.currency,
        delay_hours=policy.delay_hours,
        usual_credit=to_major(policy.usual_credit, policy.currency),
        cap_per_order=to_major(policy.cap_per_order, policy.currency),
    )


@app.read()
def read_policy(_form: Input, context: Context) -> Policies:
    """Hours late for a delay credit, usual credit and cap: by currency, else as shares of the order."""
    return Policies(policies=[_terms(each) for each in policies(context).values()], otherwise=DEFAULT)


@app.write(tool=False, needs="administer", approval=True)
def edit_policy(form: EditPolicy, context: Context) -> Change:
    """Set what may be credited on orders in one currency."""
    usual, cap = to_minor(form.usual_credit, form.currency), to_minor(form.cap_per_order, form.currency)
    if usual > cap > 0 or usual == 0 < cap:
        raise Refused("The usual credit must be more than zero and no more than the cap.")
    values: dict[str, Any] = {"delay_hours": form.delay_hours, "usual_credit": usual, "cap_per_order": cap}
    stored = context.first(Policy, Policy.currency == form.currency)
    money = context.formats.money
    return Change(
        update(stored, **values) if stored else create(Policy(currency=form.currency, **values)),
        summary=f"Set the policy for {form.currency}",
        consequences=[
            f"An order that is {form.delay_hours} hours late can get {money(usual, form.currency)}, "
            f"and no order more than {money(cap, form.currency)} in all.",
            "Credits already granted stay. Pending ones are checked again when they are approved.",
        ],
        place="/policy",
    )


@app.page("Policy", "scale")
def policy(context: Context, _query: Any) -> dict[str, Any]:
    stored, own = policies(context), context.person.currency
    return {
        "policies": [(each, _terms(each)) for each in stored.values()],
        "default": DEFAULT,
        "unset": "" if own in stored else own,
    }
