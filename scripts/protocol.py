"""Write docs/protocol/: the JSON Schemas of the messages, and the test vectors."""

import json
from datetime import UTC, datetime
from pathlib import Path
from typing import Any
from unittest import mock

import rfc8785
from pydantic import BaseModel

from shared_domain.claims import Approval, Challenge, Launch, Parcel, Selection, Ticket
from shared_domain.codes import Code, Fault, fault
from shared_domain.contracts import Contract, Shape
from shared_domain.outcomes import Outcome, Receipt, Result
from shared_domain.seals import CLOCK_SKEW, Sealer
from shared_domain.snapshots import Snapshot

FOLDER = Path(__file__).parents[1] / "docs/protocol"
MODELS: dict[str, type[BaseModel]] = {
    "launch": Launch,
    "ticket": Ticket,
    "outcome": Outcome,
    "challenge": Challenge,
    "approval": Approval,
    "selection": Selection,
    "parcel": Parcel,
    "x-root": Shape,
    "result": Result,
    "snapshot": Snapshot,
    "fault": Fault,
}
APP, KEY, NOW = "rooms", "a key for test vectors, never for use", 1_800_000_000

BOOK = Contract(
    name="book_room",
    title="Book a room",
    description="Book a room for a customer.",
    input_schema={
        "type": "object",
        "properties": {"guest": {}, "nights": {"type": "integer", "minimum": 1}},
        "required": ["guest", "nights"],
        "additionalProperties": False,
        "x-root": {"kind": "write", "takes": {"guest": "customers.customer"}, "gives": "rooms.booking"},
    },
)
# What canonical JSON changes: the order of keys, the spelling of numbers, and escapes.
AWKWARD = Contract(
    name="rate", description='Zoë\'s "rate"\n€ 🛏', input_schema={"ﬁ": 1.0, "🛏": 1e21, "a": [0.5, None]}
)


def _claims() -> list[tuple[str, BaseModel]]:
    moment, key = datetime.fromtimestamp(NOW, UTC), "run7-2"
    who: dict[str, Any] = {"workspace": "acme", "operator": "17"}
    guest, booking = (
        Snapshot(
            provider=entity.partition(".")[0],
            entity=entity,
            id="4",
            version=1,
            label=label,
            fields={"name": label},
            taken_at=moment,
        )
        for entity, label in [("customers.customer", "Zoë Park"), ("rooms.booking", "Room 12")]
    )
    place = {"locale": "en-GB", "time_zone": "Europe/London", "currency": "GBP"}
    call = {"tool": BOOK.name, "fingerprint": BOOK.fingerprint, "patience": 300}
    arguments = {"guest": guest.model_dump(mode="json", exclude_none=True), "nights": 2}
    receipt = Receipt(
        id=key, summary="Booked Room 12", proposer="Agent", approver="Sam", assurance="click", saved_at=moment
    )
    result = Result(record=booking).model_dump(mode="json", exclude_none=True)
    return [
        ("launch", Launch(**who, **place, nonce="6e6f6e6365", sign_in="5f1c", name="Sam", role="operator")),
        ("ticket", Ticket(**who, **call, role="operator", agent="Agent", key=key, arguments=arguments)),
        (
            "outcome",
            Outcome(key=key, state="waiting", question="Save or reject: Book a room", expires_in=300),
        ),
        ("outcome", Outcome(key=key, state="done", result=result, receipt=receipt)),
        ("outcome", Outcome(key=key, state="failed", error=fault(Code.POLICY_REFUSED, "No room is free."))),
        (
            "challenge",
            Challenge(**who, key=key, digest="9c2e", title="Book a room", lines=[("Total", "£180")]),
        ),
        ("approval", Approval(**who, role="operator", key=key, digest="9c2e", assurance="passkey")),
        ("selection", Selection(**who, entity=booking.entity, id=booking.id, label=booking.label)),
        ("parcel", Parcel(**who, records=[booking])),
    ]


def _vectors() -> dict[str, Any]:
    sealer, claims = Sealer(APP, [KEY]), _claims()
    ticket = dict(claims)["ticket"]
    with mock.patch("time.time", return_value=NOW):
        seals = [
            {
                "purpose": purpose,
                "expires": NOW + 30,
                "json": each.model_dump_json(exclude_none=True),
                "seal": sealer.seal(purpose, each),
            }
            for purpose, each in claims
        ]
        refused = {
            "expired": sealer.seal("ticket", ticket, -CLOCK_SKEW - 1),
            "its expiry was altered": "2" + sealer.seal("ticket", ticket)[1:],
            "made for another purpose": sealer.seal("launch", ticket),
            "made for another app": Sealer("other", [KEY]).seal("ticket", ticket),
            "made with another key": Sealer(APP, [KEY.upper()]).seal("ticket", ticket),
        }
    fingerprints = [
        {
            "tool": {
                "name": it.name,
                "title": it.title,
                "description": it.description,
                "inputSchema": it.input_schema,
            },
            "canonical": rfc8785.dumps([it.name, it.title, it.description, it.input_schema]).decode(),
            "fingerprint": it.fingerprint,
        }
        for it in (BOOK, AWKWARD)
    ]
    return {
        "app": APP,
        "key": KEY,
        "now": NOW,
        "seals": seals,
        "refused_tickets": refused,
        "fingerprints": fingerprints,
    }


def files() -> dict[str, str]:
    dialect = {"$schema": "https://json-schema.org/draft/2020-12/schema"}
    made = {f"{name}.schema.json": dialect | model.model_json_schema() for name, model in MODELS.items()}
    made["vectors.json"] = _vectors()
    return {name: json.dumps(each, indent=2, ensure_ascii=False) + "\n" for name, each in made.items()}


if __name__ == "__main__":
    for name, text in files().items():
        (FOLDER / name).write_text(text, encoding="utf-8")
