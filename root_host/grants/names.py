"""Which ids and labels a provider or site may have."""

import re

from shared_domain.codes import Refused
from shared_domain.hosting.settings import ROOT

MAX_LABEL = 40

# An id is part of variables' names, and must not read as the scope of a bind.
_ID = re.compile("[a-z][a-z0-9_]{0,31}")
_RESERVED = (ROOT, "admin", "input", "selection")


def checked_label(text: str, taken: list[str]) -> str:
    """Windows are told apart by label, so none may pose as another."""
    label = " ".join(text.split())
    if not 0 < len(label) <= MAX_LABEL or not label.isprintable():
        raise Refused(f"A label is 1 to {MAX_LABEL} visible characters.")
    if label.casefold() in (each.casefold() for each in ["Root", *taken]):
        raise Refused(f"The label {label} is taken. Choose another.")
    return label


def check_id(id_: str) -> None:
    if not _ID.fullmatch(id_):
        raise Refused("An id is up to 32 lower-case letters, digits and underscores, a letter first.")
    if id_ in _RESERVED:
        raise Refused(f"The id {id_} is reserved. Choose another.")
