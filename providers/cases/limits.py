"""How much may still be credited or refunded on an order."""

from collections import defaultdict
from collections.abc import Sequence
from decimal import Decimal
from typing import Any

from sqlmodel import col

from providers.cases.models import Entry
from providers.cases.policy import default_policy, policies
from providers.kit import Context, Ref, Refused, to_minor
from shared_domain.shop import EntryKind, OrderCard

Order = Ref[OrderCard]


class Limits:
    """Makes entries that keep to the policy, given the ledger, pending requests and those made so far.

    The kit runs a write under the workspace's lock, so what this has read still holds at the commit.
    """

    def __init__(self, context: Context, orders: Sequence[Order]) -> None:
        self.context, self.policies = context, policies(context)
        self.entries: defaultdict[str, list[Entry]] = defaultdict(list)
        recorded = context.all(Entry, col(Entry.order_number).in_([each.fields.number for each in orders]))
        # A reversal frees nothing until it is approved.
        for entry in (*recorded, *(each for each in context.pending(Entry) if each.amount > 0)):
            self.entries[entry.order_number].append(entry)

    def entry(self, order: Order, kind: EntryKind, asked: Decimal | None, **details: Any) -> Entry:
        card = order.fields
        earlier = self.entries[card.number]
        if other := next((each for each in earlier if each.currency != card.currency), None):
            raise Refused(f"The order is in {card.currency}, but has entries in {other.currency}.")
        amount = None if asked is None else to_minor(asked, card.currency)
        if amount == 0:
            raise Refused("The amount must be more than zero.")
        refundable = to_minor(card.total - card.refunded_elsewhere, card.currency)
        entry = Entry(
            kind=kind,
            amount=self._refund(order, amount, refundable)
            if kind == "Refund"
            else self._credit(order, kind, amount),
            currency=card.currency,
            customer=card.customer,
            order_id=order.id,
            order_number=card.number,
            order_version=order.version,
            refundable=refundable,
            requested_by=self.context.requester,
            approved_by=self.context.person.name,
            **details,
        )
        earlier.append(entry)
        return entry

    def _sum(self, order: Order, *kinds: EntryKind) -> int:
        return sum(each.amount for each in self.entries[order.fields.number] if each.kind in kinds)

    def _money(self, order: Order, amount: int) -> str:
        return self.context.formats.money(amount, order.fields.currency)

    def _refund(self, order: Order, amount: int | None, refundable: int) -> int:
        # A colleague's Save may have brought a newer total since this one's was read.
        newer = [
            (each.order_version, each.refundable)
            for each in self.entries[order.fields.number]
            if each.order_id == order.id and each.order_version > order.version
        ]
        left = (max(newer)[1] if newer else refundable) - self._sum(order, "Refund")
        if left <= 0:
            raise Refused(f"Nothing is left to refund on {order.label}, counting pending refunds.")
        if amount and amount > left:
            raise Refused(f"At most {self._money(order, left)} can still be refunded on {order.label}.")
        return amount or left

    def _credit(self, order: Order, kind: EntryKind, amount: int | None) -> int:
        card = order.fields
        total = to_minor(card.total, card.currency)
        policy = self.policies.get(card.currency) or default_policy(total, card.currency)
        if not policy.cap_per_order:
            raise Refused(f"The policy allows no credits on orders in {card.currency}.")
        if kind == "Delay credit" and self._sum(order, kind) > 0:
            raise Refused(f"{order.label} already has a delay credit, pending or granted.")
        if kind == "Delay credit" and card.hours_late < policy.delay_hours:
            needed = f"A delay credit needs {policy.delay_hours} hours' delay"
            raise Refused(f"{needed}; {order.label} has {card.hours_late}.")
        cap = min(policy.cap_per_order, total)
        left = max(cap - self._sum(order, "Delay credit", "Goodwill credit"), 0)
        if not left or (amount or 0) > left:
            capped = f"Credits on {order.label} are capped at {self._money(order, cap)}"
            raise Refused(f"{capped}, of which {self._money(order, left)} is left.")
        return amount or min(policy.usual_credit, left)
