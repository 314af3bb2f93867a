"""The shape of the hardware facts."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

Arch = Literal["x86_64", "arm64"]
CapacityType = Literal[
    "on-demand", "reservation", "future-reservation", "calendar", "flex-start", "spot"
]
Networking = Literal["multi-network", "dranet"]

JUMBO_MTU = 8896


class FabricVpc(NamedTuple):
    role: Literal["host", "data", "rdma"]
    nic_type: str
    nics: int = 1
    copies: int = 1
    mtu: int = JUMBO_MTU
    profile: str | None = None  # follows the zone in the network profile's name
    google_subnet_prefix: str | None = None  # set where the profile creates the only subnet


class Fabric(NamedTuple):
    id: str
    title: str
    vpcs: Sequence[FabricVpc]
    host_ipv6: bool = False

    @property
    def nics(self) -> int:
        return sum(vpc.nics * vpc.copies for vpc in self.vpcs)


@dataclass(frozen=True)
class GkeFacts:
    # Lowest patch by minor. Minors below the first are unsupported; others take any patch.
    floors: Mapping[str, str] = field(default_factory=dict)
    elastic_floor: str | None = None  # for flex-start and autoscaling
    networking: Sequence[Networking] = ("multi-network",)
    extra_nics: str | None = None  # the fabric that a pool gets only by asking for it
    images: Sequence[str] = ("cos",)
    custom_image: bool = False  # boots from an image that Google's account team hands over
    driver: Literal["default", "latest"] = "latest"
    periodic_maintenance: bool = False  # a pool must name that interval if its reservation has it
    hugepages_2m: int | None = None
    node_labels: Mapping[str, str] = field(default_factory=dict)
    slice_policy: bool = False  # multi-host slices need a workload policy, not compact placement
    autoscaling: bool = True
    auto_repair: bool = True
    shielded_nodes: bool = True
    release_channel: bool = True


@dataclass(frozen=True)
class Machine:
    name: str
    family: str
    title: str
    kind: Literal["gpu", "tpu", "cpu"]
    vcpus: int
    sold_as: Sequence[CapacityType]
    maybe_sold_as: Sequence[CapacityType] = ()  # no source says either way
    allowlisted: Sequence[CapacityType] = ()
    # Which reservations use the reservation-bound provisioning model: all, or only future and
    # calendar ones.
    reservation_bound: Literal["always", "future", "never"] = "never"
    arch: Arch = "x86_64"
    memory_gb: int | None = None
    accelerator: str | None = None  # the GPU type, or GKE's label for the TPU
    accelerators: int = 0
    accelerator_memory_gb: int = 0  # each
    oldest_driver: int | None = None  # the oldest NVIDIA branch that Google supports on it
    local_ssds: int = 0  # bundled with the machine
    local_ssd_gib: int = 0
    boot_disks: Sequence[str] = ()  # the first is the default; none where Google chooses
    boot_disk_gb: int = 200
    bare_metal: bool = False
    live_migrates: bool = False
    threads_per_core: int | None = None
    nic_type: str = "GVNIC"  # of nic0
    fabric: Fabric | None = None
    fabric_gbps: int | None = None  # per node
    collective: Literal["gib", "tcpxo", "tcpx"] | None = None  # the NCCL plugin
    nvlink: bool = True  # between the GPUs of one node, or of one rack
    rack_nodes: int | None = None  # nodes in one NVLink domain, where that is more than one
    cross_rack: bool = True
    placements: Mapping[str, int] = field(default_factory=dict)  # the most nodes under each
    flex_start_placement: bool = False
    topologies: Sequence[str] = ()
    max_slice_chips: int | None = None  # set where AxBxC in multiples of four is also offered
    images: str | None = None  # a set in images.toml; none where Compute Engine has no recipe
    zones: Sequence[str] = ()  # empty where unknown
    flex_start_zones: Sequence[str] = ()
    sla: bool = True
    gke: GkeFacts = field(default_factory=GkeFacts)
    unknown: Sequence[str] = ()
    single_source: str = ""

    @property
    def accelerator_noun(self) -> str:
        return "TPU chip" if self.kind == "tpu" else "GPU"

    @property
    def node_accelerator_memory_gb(self) -> int:
        return self.accelerators * self.accelerator_memory_gb

    @property
    def rack_topology(self) -> str | None:
        return f"1x{self.rack_nodes * self.accelerators}" if self.rack_nodes else None

    def zones_for(self, capacity: CapacityType) -> Sequence[str]:
        return (capacity == "flex-start" and self.flex_start_zones) or self.zones
