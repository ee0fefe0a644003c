"""docs/protocol.md, its schemas and its vectors say what the code does."""

import hashlib
import json
import re
from unittest import mock

import pytest
from jsonschema import Draft202012Validator

from scripts.protocol import FOLDER, files
from shared_domain.claims import Ticket
from shared_domain.seals import BadSeal, Sealer
from tests.ops.programs import CHECKOUT

PAGE = FOLDER.with_suffix(".md").read_text()
VECTORS = json.loads((FOLDER / "vectors.json").read_text())
KEY, APP, NOW = (VECTORS[name] for name in ("key", "app", "now"))
LISTING = {}
exec(re.search(r"```python\n(.*?)```", PAGE, re.S)[1], LISTING)


def test_the_files_are_as_the_models_give_them():
    written = {file.name: file.read_text() for file in FOLDER.iterdir()}
    assert written == files(), "Run `python scripts/protocol.py`, and bring docs/protocol.md up to date."
    assert set(re.findall(r"\(protocol/(\S+?)\)", PAGE)) == set(written)


@pytest.mark.parametrize("vector", VECTORS["seals"], ids=lambda each: each["purpose"])
def test_the_listing_makes_and_reads_each_seal(vector):
    purpose = vector["purpose"]
    assert LISTING["seal"](KEY, APP, purpose, vector["json"], vector["expires"]) == vector["seal"]
    claims = LISTING["unseal"](KEY, APP, purpose, vector["seal"], NOW)
    assert claims == json.loads(vector["json"])
    schema = Draft202012Validator(json.loads((FOLDER / f"{purpose}.schema.json").read_text()))
    assert schema.is_valid(claims)
    assert not schema.is_valid({})


@pytest.mark.parametrize("why", VECTORS["refused_tickets"])
def test_the_listing_and_root_refuse_the_same(why):
    token = VECTORS["refused_tickets"][why]
    with pytest.raises(ValueError, match="expired" if why == "expired" else "altered"):
        LISTING["unseal"](KEY, APP, "ticket", token, NOW)
    with mock.patch("time.time", return_value=NOW), pytest.raises(BadSeal):
        Sealer(APP, [KEY]).unseal("ticket", token, Ticket)


@pytest.mark.parametrize("vector", VECTORS["fingerprints"], ids=lambda each: each["tool"]["name"])
def test_a_fingerprint_is_as_described(vector):
    assert json.loads(vector["canonical"]) == list(vector["tool"].values())
    assert hashlib.sha256(vector["canonical"].encode()).hexdigest()[:32] == vector["fingerprint"]


def sent(folder, pattern):
    scripts = "".join(file.read_text() for file in (CHECKOUT / folder).glob("*.js"))
    return set(re.findall(pattern + r'"([\w-]+)"', scripts))


def documented(heading):
    table = PAGE.partition(f"| {heading} |")[2].partition("\n\n")[0]
    return set(re.findall(r"`([\w-]+)`", " ".join(re.findall(r"(?m)^\|([^|]+)", table))))


def test_every_message_of_the_channel_is_documented():
    assert documented("The page sends") == sent("providers/kit/static", r"root\.(?:ask|tell)\(")
    by_root = sent("root_host/static", r"(?:peer\??\.(?:ask|tell)\(|askAll\(|askFrame\(\w+, )")
    assert documented("Root sends") == by_root
