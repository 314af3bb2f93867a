"""Reads data/topics.toml. A topic, such as "machine type", is a report's name for a setting."""

from collections.abc import Sequence
from functools import cache
from typing import NamedTuple

from bpgen.reviews import data


class Topic(NamedTuple):
    keys: Sequence[str]
    advice: str | None = None
    explains: Sequence[str] = ()
    spares_pools: bool = False


@cache
def topic(name: str) -> Topic:
    return Topic(**{"keys": [name], **data.load("topics").get(name, {})})
