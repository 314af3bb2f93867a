"""What differs from one customer or day to the next, for a test to switch on."""

from dataclasses import dataclass, field
from fnmatch import fnmatch

from tests.rig.google.errors import require


@dataclass
class Conditions:
    constraints: set = field(default_factory=set)  # organization policies that are enforced
    sold_out: set = field(default_factory=set)  # pairs of globs: a zone and a machine type
    new_customer: bool = False

    def require_machine(self, zone, machine, secure_boot):
        # The refusals are those in Cluster Toolkit's pull requests 3507 and 5908.
        shielded = secure_boot or "compute.requireShieldedVm" not in self.constraints
        require(shielded, "Constraint constraints/compute.requireShieldedVm violated")
        gone = any(fnmatch(zone, z) and fnmatch(machine, m) for z, m in self.sold_out)
        require(not gone, f"{zone} has no {machine}")
