"""Providers whose clocks are wrong, and Customers after a deploy."""

import time
from datetime import timedelta
from pkgutil import resolve_name

from shared_domain.hosting.database import Database


def _skewed(provider, seconds):
    """Both clocks that a provider decides by: that of its seals, and its database's."""
    true_time, true_now = time.time, Database.now
    time.time = lambda: true_time() + seconds
    Database.now = lambda self, session: true_now(self, session) + timedelta(seconds=seconds)
    return resolve_name(f"providers.{provider}.app:app").asgi()


def customers_fast():
    return _skewed("customers", 20)


def customers_slow():
    return _skewed("customers", -20)


def cases_slow():
    return _skewed("cases", -20)


def customers_deployed():
    resolve_name("providers.customers.app:app").tools["add_note"].description += " They are told of it."
    return customers_fast()
