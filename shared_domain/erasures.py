"""How a provider tells Root that records were erased, and Root confirms it."""

from shared_domain.claims import Addressed


class Erasure(Addressed):
    """Sealed as `erasure` by the provider, and by Root as `forgotten` with nothing but the key."""

    key: str
    # Each as `entity:id`.
    records: list[str]
    # What they were called, to find them in typed text too.
    names: list[str]


def mention(entity: str, id_: object) -> str:
    return f"{entity}:{id_}".replace(" ", "%20")
