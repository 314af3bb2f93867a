"""How a pool's machines are bought."""

import re
from typing import Annotated, Any, Literal, NamedTuple

from pydantic import BeforeValidator

from bpgen.blueprint.fields import (
    CloudName,
    Moment,
    ProjectId,
    Seconds,
    Section,
    about,
    matching,
    name_pattern,
    parsed,
)
from bpgen.catalog import CapacityType
from bpgen.catalog.orchestrators import COMPUTE_ENGINE, WITH_OWN_NODES, WITH_VM_SETTINGS
from bpgen.units import BadValueError

RESERVED: tuple[CapacityType, ...] = ("reservation", "future-reservation", "calendar")

_NAME = name_pattern(63)[0]
_PATH = re.compile(
    r"(?:(?:.*/)?projects/(?P<project>[-a-z0-9.:]+)/)?"
    r"(?:zones/(?P<zone>[-a-z0-9]+)/)?"
    rf"(?:reservations/)?(?P<name>{_NAME})"
    rf"(?:/reservationBlocks/(?P<block>{_NAME})(?:/reservationSubBlocks/(?P<sub_block>{_NAME}))?)?/?"
)
_CONSOLE = re.compile(
    r"https://console\.cloud\.google\.com/compute/reservations/details?/"
    rf"(?:(?:zones/)?(?P<zone>[a-z]+-[a-z]+[0-9]+-[a-z0-9]+)/)?(?:reservations/)?(?P<name>{_NAME})/?"
)
_PROJECT_QUERY = re.compile(r"(?:^|&)project=([-a-z0-9.:]+)")


class ReservationPath(NamedTuple):
    """A reservation's name, and any other parts of the path that was pasted."""

    name: str
    project: str | None = None
    zone: str | None = None
    block: str | None = None
    sub_block: str | None = None

    def __str__(self) -> str:
        parts = {
            "projects/": self.project,
            "zones/": self.zone,
            "reservations/" if self.project or self.zone else "": self.name,
            "reservationBlocks/": self.block,
            "reservationSubBlocks/": self.sub_block,
        }
        return "/".join(prefix + value for prefix, value in parts.items() if value)


def parse_reservation(text: str) -> ReservationPath:
    path, _, query = text.strip().partition("?")
    match = len(path) < 1000 and (_CONSOLE.fullmatch(path) or _PATH.fullmatch(path))
    if match:
        parts: dict[str, Any] = {"project": next(iter(_PROJECT_QUERY.findall(query)), None)}
        return ReservationPath(**parts | {k: v for k, v in match.groupdict().items() if v})
    raise BadValueError(
        "is not a reservation's name or path",
        "give its name, or projects/PROJECT/zones/ZONE/reservations/NAME",
    )


_RESERVATION = parsed(parse_reservation, str, "my-reservation")


class Capacity(Section):
    type: Annotated[CapacityType, about("The kind of capacity.")]
    name: Annotated[
        Annotated[ReservationPath, *_RESERVATION] | None,
        about(
            "The reservation's name, or its full path as pasted. Default: NAME-POOL.",
            if_list="a pool uses one reservation, so split it into a pool for each",
        ),
    ] = None
    project: Annotated[ProjectId | None, about("The project that owns a shared reservation.")] = (
        None
    )
    block: Annotated[
        CloudName | None, about("The reservation block to use.", only=WITH_VM_SETTINGS)
    ] = None
    sub_block: Annotated[
        CloudName | list[CloudName] | None,
        about("The sub-block to use, or a list with one per rack.", only=WITH_OWN_NODES),
    ] = None
    total: Annotated[
        int | None,
        about("The nodes that the reservation holds; checked against the pools using it.", ge=1),
    ] = None
    active: Annotated[
        bool, about("False renders the pool with no nodes, until its reservation starts.")
    ] = True
    request: Annotated[
        bool, about("Also create the reservation, in reservations/. Applying that is a purchase.")
    ] = False
    maintenance_interval: Annotated[
        Literal["periodic"] | None,
        about(
            "A3 Mega: state it if the reservation has it. The pool then uses `google-beta`.",
            only=["gke"],
        ),
    ] = None
    any_reservation: Annotated[
        bool,
        about(
            "On-demand: take machines from matching, automatically consumed reservations first.",
            only=WITH_VM_SETTINGS,
        ),
    ] = False
    start: Annotated[Moment | None, about("When a future or calendar reservation starts.")] = None
    duration: Annotated[
        Seconds | None,
        about("How long flex-start nodes, or a future or calendar reservation, last."),
    ] = None
    queued: Annotated[
        bool,
        about("Flex-start: wait in a queue until all of a job's nodes are free.", only=["gke"]),
    ] = False
    run: Annotated[
        Annotated[str, matching(r"[a-z0-9]{1,12}", "up to 12 lower-case letters and digits")]
        | None,
        about("Flex-start: change this to ask for the VMs again.", only=COMPUTE_ENGINE),
    ] = None


def _long_form(value: Any) -> Any:
    return {"type": value} if isinstance(value, str) else value


CapacityOrWord = Annotated[
    Capacity, BeforeValidator(_long_form, json_schema_input_type=CapacityType | Capacity)
]
