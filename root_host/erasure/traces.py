"""Recognises erased records: by id in snapshots and rows, and by name in text."""

import re
from collections.abc import Collection, Iterable, Iterator
from typing import Any

from shared_domain.erasures import mention
from shared_domain.hosting.search import fold
from shared_domain.schemas import Json

_ID = re.compile(r'"id":"((?:[^"\\]|\\.)*)"')
# Scripts in which a word's end does not show: Thai and Lao, kana, Han and Hangul.
_UNSPACED = "\u0e00-\u0eff\u1100-\u11ff\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af"


def words_in(*texts: str) -> list[str]:
    return re.findall(r"[^\W_]+", fold(" ".join(texts)))


def _spelling(name: str) -> str:
    if "@" in name:
        return rf"(?<![\w.+-]){re.escape(fold(name))}(?![\w-]|\.\w)"
    letter, gap = rf"[^\W_{_UNSPACED}]", r"[\W_]*"
    return f"(?<!{letter}){gap.join(words_in(name))}(?!{letter})"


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
        told = [name for name in names if len(words_in(name)) > 1 or re.search(f"[{_UNSPACED}]", name)]
        self.names = list(map(words_in, told))
        self._pattern = re.compile("|".join(map(_spelling, told)))

    def has(self, entity: object, id_: object) -> bool:
        return mention(str(entity), id_) in self.records

    def is_namesake(self, record: Json) -> bool:
        """Another record of the same kind whose label is the name, or holds it."""
        other = record["entity"] in self._entities and not self.has(record["entity"], record["id"])
        return other and self.named_in(record["label"])

    def named_in(self, value: Any) -> bool:
        texts = (each for each in _within(value) if isinstance(each, str))
        return bool(self.names) and any(self._pattern.search(fold(text)) for text in texts)

    def may_be_in(self, stored: str) -> bool:
        """A quick look at journalled JSON, which spares parsing most runs."""
        if any("\\" in id_ or id_.replace(" ", "%20") in self._ids for id_ in _ID.findall(stored)):
            return True
        folded = fold(stored) if self.names else ""
        return any(all(word in folded for word in words) for words in self.names)
