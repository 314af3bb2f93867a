"""The report, as `diff` and `review` both give it."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from enum import IntEnum
from typing import Literal, NamedTuple

from bpgen.wording import count

Action = Literal["create", "update", "replace", "delete", "forget", "unknown"]
PlanNoteKind = Literal["drift", "tainted", "moved", "imported"]


class Impact(IntEnum):
    NONE = 0
    SAFE = 1
    GROW = 2
    SHRINK = 3
    RESTART = 4
    DESTROY = 5
    DATA_LOSS = 6

    def __str__(self) -> str:
        return self.name.lower().replace("_", "-")

    @classmethod
    def named(cls, word: str) -> "Impact":
        return cls[word.upper().replace("-", "_")]


@dataclass(frozen=True)
class Size:
    """Some nodes, and how they are paid for. An autoscaled pool counts at its ceiling."""

    nodes: int = 0
    floor: int = 0
    accelerators: int = 0
    noun: str = "GPU"
    machine: str | None = None
    billing: str | None = None
    at_once: int | None = None  # how many nodes a rolling update takes down together

    def only(self, nodes: int) -> "Size":
        each = self.accelerators // self.nodes if self.nodes else 0
        return Size(nodes, nodes, nodes * each, self.noun, self.machine, self.billing)

    @property
    def amount(self) -> str:
        accelerators = f", {count(self.accelerators, self.noun)}" if self.accelerators else ""
        return count(self.nodes, "node") + accelerators

    def __str__(self) -> str:
        floor = f"{self.floor:,} to " if self.floor != self.nodes else ""
        return ", ".join(filter(None, [floor + self.amount, self.machine, self.billing]))


def total(sizes: Iterable[Size]) -> Size:
    parts = list(sizes)

    def common(values: Iterable[str | None]) -> str | None:
        first, *others = set(values) or {None}
        return None if others else first

    return Size(
        nodes=sum(part.nodes for part in parts),
        floor=sum(part.floor for part in parts),
        accelerators=sum(part.accelerators for part in parts),
        noun=common(part.noun for part in parts if part.accelerators) or "accelerator",
        machine=common(part.machine for part in parts),
        billing=common(part.billing for part in parts),
    )


@dataclass(frozen=True)
class Source:
    """The blueprint line behind a change."""

    file: str
    line: int
    path: str
    removed: bool = False  # the line is in the old version only

    def __str__(self) -> str:
        notes = ", ".join(filter(None, [self.path, "removed" * self.removed]))
        place = self.file if self.file == "--set" else f"{self.file}:{self.line}"
        return place + (f" ({notes})" if notes else "")


@dataclass(frozen=True)
class Change:
    impact: Impact
    verb: str
    subject: str
    cause: str
    touched: Size = Size()
    before: Size | None = None
    after: Size | None = None
    details: Sequence[str] = ()
    advice: Sequence[str] = ()
    topics: Sequence[str] = ()  # the settings that changed, worst first
    deployment: str | None = None
    source: Source | None = None
    acknowledged: bool = False

    @property
    def name(self) -> str:
        """Tells it from every other change in a report."""
        return f"{self.deployment}/{self.subject}" if self.deployment else self.subject


class PlanNote(NamedTuple):
    """Something in a plan that nobody's edit asked for, or that changes only the state."""

    kind: PlanNoteKind
    address: str
    detail: str = ""


@dataclass(frozen=True)
class Report:
    changes: Sequence[Change]  # worst first
    plan_notes: Sequence[PlanNote] = ()

    @property
    def impact(self) -> Impact:
        edits_state = any(note.kind in ("moved", "imported") for note in self.plan_notes)
        least = Impact.SAFE if edits_state else Impact.NONE
        return max((change.impact for change in self.changes), default=least)


def worst_first(changes: Iterable[Change]) -> list[Change]:
    """The order given breaks ties."""
    return sorted(changes, key=lambda c: (-c.impact, -c.touched.accelerators, -c.touched.nodes))
