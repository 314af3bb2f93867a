"""Ordinary CPU machines, which their names describe."""

import re
from collections.abc import Mapping
from typing import Any

from bpgen.catalog.model import GkeFacts, Machine

_VCPUS = "[1-9][0-9]{0,2}"
_LOCAL_SSD_GIB = 375
_MAX_COMPACT = 1500


def lssd_types(known: Mapping[str, Any], series: str) -> Mapping[str, int]:
    """The series' types that come with local SSDs, and how many each has."""
    facts = known["lssd"].get(series)
    if not facts:
        return {}
    return {
        f"{series}-{shape}-{vcpus}-lssd": disks
        for shape in facts["shapes"]
        for vcpus, disks in facts["disks"].items()
    }


def describe(known: Mapping[str, Any], name: str) -> Machine | None:
    """`known` is series.toml."""
    series = name.partition("-")[0]
    local_ssds = lssd_types(known, series).get(name, 0)
    sized = re.fullmatch(
        rf"{re.escape(series)}-(?:(?:{'|'.join(known['shapes'])})-({_VCPUS})"
        rf"|custom-({_VCPUS})-[0-9]+(?:-ext)?)",
        name.removesuffix("-lssd") if local_ssds else name,
    )
    vcpus = int(sized[1] or sized[2]) if sized else known["shared_core"].get(name)
    if not vcpus or series not in known["x86_64"] + known["arm64"]:
        return None
    return Machine(
        name=name,
        family=series,
        title=series.upper(),
        kind="cpu",
        vcpus=vcpus,
        arch="arm64" if series in known["arm64"] else "x86_64",
        local_ssds=local_ssds,
        local_ssd_gib=local_ssds * _LOCAL_SSD_GIB,
        sold_as=("on-demand", "reservation", "future-reservation", "spot"),
        placements={} if series in known["no_compact_placement"] else {"compact": _MAX_COMPACT},
        live_migrates=True,
        images="general",
        gke=GkeFacts(images=("cos", "ubuntu")),
    )
