"""What `bpgen.diff` and `bpgen.review` return: the commands' JSON, as typed objects."""

from typing import Any, Literal, get_args

from pydantic import BaseModel, ConfigDict

from bpgen.diagnostics import BpgenError
from bpgen.wording import join_or

Level = Literal["none", "safe", "grow", "shrink", "restart", "destroy", "data-loss"]  # worst last


class _Record(BaseModel):
    model_config = ConfigDict(frozen=True)

    def to_json(self) -> dict[str, Any]:
        return self.model_dump(mode="json")


class ReviewSize(_Record):
    nodes: int
    accelerators: int
    machine: str | None
    billing: str | None


class ReviewSource(_Record):
    file: str
    line: int
    path: str
    removed: bool


class ReviewChange(_Record):
    impact: Level
    subject: str
    nodes: int
    accelerators: int
    cause: str
    deployment: str | None
    before: ReviewSize | None
    after: ReviewSize | None
    details: tuple[str, ...]
    advice: tuple[str, ...]
    source: ReviewSource | None
    acknowledged: bool
    blocked: str | None


class ReviewNote(_Record):
    address: str
    detail: str


class Review(_Record):
    """What a change does to running clusters. docs/reviews.md explains each field."""

    impact: Level
    verdict: str
    changes: tuple[ReviewChange, ...]
    drift: tuple[ReviewNote, ...]
    tainted: tuple[ReviewNote, ...]
    moved: tuple[ReviewNote, ...]
    imported: tuple[ReviewNote, ...]

    def reaches(self, level: Level) -> bool:
        """Whether a change is blocked, or at `level` or worse. `--fail-on` tests the same."""
        levels = get_args(Level)
        if level not in levels:
            raise BpgenError(f"{level!r} is not a level; use {join_or(levels)}")
        if any(change.blocked for change in self.changes):
            return True
        return levels.index(self.impact) >= levels.index(level)
