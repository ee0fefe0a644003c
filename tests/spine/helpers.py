import secrets

from tests.harness.desktop import step


def new_customer(id_="new"):
    """A one-step write, and the name that only it would store."""
    name = f"Test {secrets.randbelow(10**9):09}"
    return [step(id_, "customers.create_customer", name=name, email=f"{name[5:]}@example.com")], name


def stored(stack, name):
    return len(stack.sql("customers", "SELECT id FROM customer WHERE name = :name", name=name))


def ending(report):
    return report["status"], report["error"]["code"]
