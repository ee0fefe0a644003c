"""A password covers one change, for one sign-in, once."""

import pytest

from tests.teams.people import Denied, Person


def invited(stack, email):
    return [role for (role,) in stack.sql("root", "SELECT role FROM invitation WHERE email = :e", e=email)]


def test_a_proof_covers_only_what_was_shown_and_only_once(stack, admin, email):
    shown = {"email": email, "role": "viewer"}
    proof = admin.proof("invite", **shown)
    for wrong in ({"password": "not the password"}, {"password": ""}, {"passkey": "{}"}, {"challenge": "x"}):
        with pytest.raises(Denied):
            admin.ask("invite", **shown, proof=proof | wrong)
    with pytest.raises(Denied, match="Something has changed"):
        admin.ask("invite", email=email, role="admin", proof=proof)
    assert invited(stack, email) == []

    admin.ask("invite", **shown, proof=proof)
    assert invited(stack, email) == ["viewer"]
    with pytest.raises(Denied, match="has been used"):
        admin.ask("invite", **shown, proof=proof)


def test_a_challenge_is_of_no_use_to_another_sign_in(stack, admin, email):
    proof = admin.proof("invite", email=email, role="viewer")
    with Person(stack, admin.account) as elsewhere, pytest.raises(Denied, match="Something has changed"):
        elsewhere.ask("invite", email=email, role="viewer", proof=proof)


def test_a_socket_that_has_not_yet_heard_of_a_sign_out_proves_nothing(stack, admin, email):
    proof = admin.proof("invite", email=email, role="viewer")
    stack.sql("root", "DELETE FROM sign_in WHERE account = :id", id=admin.account.id)
    with pytest.raises(Denied, match="access has changed"):
        admin.ask("invite", email=email, role="viewer", proof=proof)


def test_guessing_in_the_dialog_is_throttled(admin):
    proof = admin.proof("unlink-identity")
    for _ in range(5):
        with pytest.raises(Denied, match="password is wrong"):
            admin.ask("unlink-identity", proof=proof | {"password": "a guess"})
    with pytest.raises(Denied, match="Too many"):
        admin.ask("unlink-identity", proof=proof)


def test_a_passkey_cannot_be_enrolled_without_the_password(admin):
    unproven = admin.ask("begin-passkey", name="Laptop")["challenge"]
    with pytest.raises(Denied, match="Something has changed"):
        admin.ask("add-passkey", name="Laptop", challenge=unproven, answer="{}")
    proven = admin.do("begin-passkey", name="Laptop")["challenge"]
    with pytest.raises(Denied, match="not accepted"):
        admin.ask("add-passkey", name="Laptop", challenge=proven, answer='{"id": 1}')
