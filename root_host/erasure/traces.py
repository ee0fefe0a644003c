"""Recognises erased records: by id in snapshots and rows, and by name in text."""

import re
from collections.abc import Collection, Iterable, Iterator
from typing import Any

from shared_domain.erasures import mention
from shared_domain.hosting.search import fold
from shared_domain.schemas import Json

_ID = re.compile(r'"id":"((?:[^"\\]|\\.)*)"')


def words_in(*texts: str) -> list[str]:
    return re.findall(r"[^\W_]+", fold(" ".join(texts)))


def _within(value: Any) -> Iterator[Any]:
    yield value
    for item in value.values() if isinstance(value, dict) else value if isinstance(value, list) else ():
        yield from _within(item)


def records_within(value: Any) -> list[Json]:
    """Snapshots at any depth of some JSON, and selections."""
    return [
        each for each in _within(value) if isinstance(each, dict) and {"entity", "id", "label"} <= each.keys()
    ]


class Traces:
    def __init__(self, records: Iterable[str], names: Collection[str]) -> None:
        self.records = set(records)
        self._ids = {each.partition(":")[2] for each in self.records}
        self._entities = {each.partition(":")[0] for each in self.records}
        self.words = words_in(*(name.partition("@")[0] for name in names))
        # A name of one word, such as "Open", would be found in text that is not about them.
        self.names = [
            words for words in map(words_in, names) if len(words) > 1 or not "".join(words).isascii()
        ]
        # Only Latin letters and digits continue a word, since some scripts have no spaces.
        spellings = "|".join(r"[\W_]*".join(words) for words in self.names)
        self._pattern = re.compile(rf"(?<![a-z0-9])(?:{spellings})(?![a-z0-9])")

    def has(self, entity: object, id_: object) -> bool:
        return mention(str(entity), id_) in self.records

    def is_namesake(self, record: Json) -> bool:
        return record["entity"] in self._entities and words_in(str(record["label"])) in self.names

    def named_in(self, value: Any) -> bool:
        texts = (each for each in _within(value) if isinstance(each, str))
        return bool(self.names) and any(self._pattern.search(fold(text)) for text in texts)

    def may_be_in(self, stored: str) -> bool:
        """A quick look at journalled JSON, which spares parsing most runs."""
        if any("\\" in id_ or id_.replace(" ", "%20") in self._ids for id_ in _ID.findall(stored)):
            return True
        folded = fold(stored) if self.names else ""
        return any(all(word in folded for word in words) for words in self.names)
