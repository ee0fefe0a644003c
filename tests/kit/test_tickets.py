import time

import pytest

from providers.kit.serving.requests import handle
from shared_domain.claims import Ticket
from shared_domain.codes import Code, Refused
from shared_domain.seals import Sealer
from tests.kit.library import Book

NEW = {"title": "Emma"}


def refusal(window, **arguments):
    with pytest.raises(Refused) as refused:
        window.request("call", tool="create_book", arguments=arguments)
    assert (window.html, window.go("/books") and window.banner) == ("", "")
    return refused.value.fault


def test_no_ticket_shows_the_gateway_call_to_use(sam):
    fault = refusal(sam, **NEW)
    assert fault.code == Code.TICKET_REQUIRED
    assert "library.create_book" in fault.recovery


def forged(kind, sam, window, monkeypatch):
    genuine, sealer = sam.ticket("create_book", NEW, "key"), sam.service.sealer
    claims = sealer.unseal("ticket", genuine, Ticket)
    if kind == "expired":
        now = time.time()
        monkeypatch.setattr(time, "time", lambda: now + 62)
    return {
        "expired": genuine,
        "altered": genuine[:20] + "AB"[genuine[20] == "A"] + genuine[21:],
        "other provider": Sealer("town", sealer.keys).seal("ticket", claims),
        "other purpose": sealer.seal("outcome", claims),
        "other operator": window("Kim").ticket("create_book", NEW, "key"),
        "other workspace": window(workspace="elsewhere").ticket("create_book", NEW, "key"),
        "other tool": sam.ticket("search_books", {}, "key"),
    }[kind]


@pytest.mark.parametrize(
    "kind",
    [
        "expired",
        "altered",
        *(f"other {it}" for it in ("provider", "purpose", "operator", "workspace", "tool")),
    ],
)
def test_a_bad_ticket_opens_nothing(sam, window, kind, monkeypatch):
    assert refusal(sam, _ticket=forged(kind, sam, window, monkeypatch)).code == Code.TICKET_INVALID


def test_arguments_beside_the_ticket_must_be_its_own(sam):
    assert refusal(sam, _ticket=sam.ticket("create_book", NEW, "key"), title="X").code == Code.TICKET_INVALID


@pytest.mark.parametrize("tool", ["undo", "edit_rules", "approve_request", "decline_request"])
def test_what_is_for_people_only_has_no_tool(sam, tool):
    assert tool not in [each["name"] for each in sam.request("tools")["tools"]]
    assert sam.call(tool).error.code == Code.TOOL_DRIFT


def test_a_launch_token_works_once(sam):
    service, person = sam.service, sam.person.model_copy(update={"nonce": sam.person.workspace})
    token = service.sealer.seal("launch", person)
    assert service.visitor(service.launch(token)) == person
    for attempt in (service.launch, service.visitor):
        with pytest.raises(Refused) as refused:
            attempt(token)
        assert refused.value.fault.code == Code.AUTH_REQUIRED


@pytest.mark.parametrize("body", [b"", b"[]", b'{"ids": 3}', b'{"key": "a\\u0000"}', b'{"place": "\\ud800"}'])
def test_a_malformed_body_is_refused(sam, body):
    with pytest.raises(Refused) as refused:
        handle(sam.service, sam.person, "view", body)
    assert refused.value.fault.code == Code.INVALID_INPUT


@pytest.mark.parametrize(
    "place", ["/nowhere", "/books/99999999999", "/op/none", "/books?shelf=Attic", "//[", "/books?donor=%00"]
)
def test_a_bad_place_shows_why(sam, place):
    assert "Nothing here" in sam.go(place)


def test_workspaces_see_nothing_of_each_other(sam, book, window):
    stranger = window("Sam", workspace=f"{sam.person.workspace}-other")
    assert stranger.run("search_books", query="dune").total == 0
    assert stranger.call("open_book", book=book).error.code == Code.SNAPSHOT_STALE
    assert stranger.call("shelve_books", books=[book], shelf="Science").error.code == Code.SNAPSHOT_STALE
    assert "Dune" not in stranger.go(f"/books/{book.id}") + stranger.go("/activity")
    assert stranger.request("find", query="dune")["found"] == []
    assert "no such entry" in stranger.undo(sam.saved)
    with pytest.raises(Refused):
        stranger.request("parcel", entity="library.book", ids=[book.id])
    assert len(sam.rows(Book)) == 1


@pytest.mark.parametrize("name", ["save", "reject", "enter", "pick"])
def test_a_colleague_cannot_answer_for_the_operator(sam, kim, name):
    sam.call("create_book", **NEW)
    with pytest.raises(Refused) as refused:
        kim.request(name, key=sam.step)
    assert refused.value.fault.code == Code.FORBIDDEN
    assert "Emma" not in kim.go(sam.place)
    assert sam.settle().state == "waiting"
