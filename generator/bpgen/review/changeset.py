"""What is known about one deployment before and after, resource by resource or call by call."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from bpgen.review.model import Action, Impact, Size


class Subject(NamedTuple):
    """What a person would say changes, such as a pool with all of its racks."""

    kind: str
    name: str

    def is_a(self, kind: str) -> bool:
        return kind == ("network" if self.kind == "fabric" else self.kind)


@dataclass(frozen=True)
class Reason:
    """One setting that differs."""

    topic: str
    impact: Impact
    values: tuple[str, str] | None = None  # only where both may be shown
    replaces: bool = False
    known: bool = True


@dataclass(frozen=True)
class Edit:
    """What happens to one resource or module call."""

    action: Action
    impact: Impact
    noun: str
    reasons: Sequence[Reason] = ()
    main: bool = True  # it is the subject itself, or one of its racks, and not something beside it
    group: str = ""
    cause: str | None = None  # where no setting explains it
    advice: str | None = None
    protected: bool = False
    tainted: bool = False


class BeforeAfter(NamedTuple):
    before: Size | None
    after: Size | None


@dataclass
class ChangeSet:
    deployment: str | None = None
    edits: dict[Subject, list[Edit]] = field(default_factory=lambda: defaultdict(list))
    # The subjects that have something there both before and after.
    standing: set[Subject] = field(default_factory=set)
    # Of every pool and reservation, changed or not, by rack or slice.
    sizes: dict[Subject, dict[str, BeforeAfter]] = field(default_factory=lambda: defaultdict(dict))
    # The pools on each fabric.
    wiring: dict[Subject, set[Subject]] = field(default_factory=lambda: defaultdict(set))
    resized_by_hand: set[Subject] = field(default_factory=set)
