import re

import pytest
from hypothesis import given, seed, settings
from hypothesis import strategies as st

from root_host.grants.addresses import require_own_host, split
from shared_domain.codes import Refused


@pytest.mark.parametrize(
    ("typed", "origin", "path"),
    [
        (" HTTPS://Tools.Example.com:443/A b?c#d ", "https://tools.example.com", "/A%20b?c#d"),
        ("tools.example.com", "https://tools.example.com", "/"),
        ("bücher.example/x", "https://xn--bcher-kva.example", "/x"),
        ("shelf.localhost:9000", "http://shelf.localhost:9000", "/"),
        ("http://0x7f.1:9000", "http://127.0.0.1:9000", "/"),
    ],
)
def test_an_address_is_read_as_a_browser_reads_it(typed, origin, path):
    assert split(typed) == (origin, path)


@pytest.mark.parametrize(
    ("typed", "reason"),
    [
        ("http://tools.example.com", "https"),
        ("http://localhost.example.com", "https"),
        ("http://tools.example.com\\.localhost", "https"),
        ("javascript:alert(1)", "not a web address"),
        ("file:///notes.html", "not a web address"),
        ("", "not a web address"),
        ("https://sam:secret@tools.example.com", "password"),
        ("https://*.example.com", "host name"),
        ("https://a.example;script-src", "host name"),
        ("https://root.example.com.", "host name"),
    ],
)
def test_what_cannot_go_into_a_header_is_refused(typed, reason):
    with pytest.raises(Refused, match=reason):
        split(typed)


@seed(1)
@settings(max_examples=200, deadline=None, database=None)
@given(st.sampled_from(["", "https://", "http://"]), st.text("a1.:/\\@;*\"' \n%é[]-", max_size=14))
def test_any_origin_is_plain(scheme, rest):
    try:
        origin, path = split(scheme + rest)
    except Refused:
        return
    assert re.fullmatch(r"https?://[a-z0-9.-]+(:\d+)?", origin)
    assert path.startswith("/")


def test_a_host_is_shared_whatever_the_port():
    apps = {"Root": "https://desk.example.com", "Cases": "https://cases.example.com"}
    require_own_host("https://tools.example.com", apps)
    with pytest.raises(Refused, match="host of Cases"):
        require_own_host("https://cases.example.com:8443", apps)
