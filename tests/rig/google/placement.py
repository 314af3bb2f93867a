"""The placement that Google takes for an instance group, from its pages and not our catalog."""

import re

from tests.rig.google.errors import require

_BOUND, _ANY = {"RESERVATION_BOUND"}, {"FLEX_START", "SPOT", "RESERVATION_BOUND", "STANDARD"}
# compute/docs/instance-groups/about-workload-policies: the provisioning models that take a workload
# policy, and the most VMs under each maximum topology distance.
WORKLOAD_POLICIES = {
    r"a4x-.*": (_BOUND, {None: 18}),
    r"a4-.*": (_ANY - {"STANDARD"}, {None: 1500, "CLUSTER": 1500, "BLOCK": 150, "SUBBLOCK": 22}),
    r"a3-ultra.*": (_ANY - {"STANDARD"}, {None: 1500, "BLOCK": 256, "SUBBLOCK": 22}),
    r"a3-(mega|high)gpu-8g": (_BOUND | {"SPOT"}, {None: 1500, "BLOCK": 256}),
    r"h4d-.*": (_ANY - {"STANDARD"}, {None: 1500, "CLUSTER": 1500, "BLOCK": 150, "SUBBLOCK": 22}),
    r"(tpu7x|ct6e|ct5p)-.*": (_ANY, {None: float("inf")}),
}
# compute/docs/instances/placement-policies-overview. It omits C4A, but GKE's compact-placement page
# has that for Autopilot, so it is let through.
COMPACT_SERIES = (
    r"(a4x|a4|a3|a2|g4|g2|h4d|h3|c2d?|c3d?|c4[adn]?|n2d?|m[1-4]|m4n|z4[dm])-.*|z3-.*-metal"
)
MOST_COMPACT = 1500


def check(store, group, machine):
    """`machine` is the properties of the group's template."""
    name, size = machine["machineType"], group.body["targetSize"]
    model = machine["scheduling"]["provisioningModel"]
    workload = _workload_policy(group)
    # A template has the bare names of its policies.
    region = f"projects/{group.project}/regions/{group.location.rpartition('-')[0]}"
    names = machine.get("resourcePolicies", [])
    placements = [store.use(group, f"{region}/resourcePolicies/{each}").body for each in names]
    before = store.find("compute", group.path)
    if before and before.members:
        require(_workload_policy(before) == workload, "a group with VMs keeps its workload policy")
    if workload:
        require(not placements, "a workload policy cannot be used with a placement policy")
        _check_workload(store.use(group, workload).body, name, model, size)
    else:
        require(size <= 1 or not name.startswith("a4x-"), f"{name} needs a workload policy")
    if any(p.get("groupPlacementPolicy", {}).get("collocation") for p in placements):
        require(re.fullmatch(COMPACT_SERIES, name), f"{name} takes no compact placement policy")
        require(model != "FLEX_START", "a group's flex-start VMs take no compact placement policy")
        require(size <= MOST_COMPACT, f"a compact policy holds {MOST_COMPACT} VMs, not {size}")


def _workload_policy(group):
    link = group.body.get("resourcePolicies", {}).get("workloadPolicy")
    return link and link[link.index("projects/") :]


def _check_workload(policy, name, model, size):
    rows = (row for pattern, row in WORKLOAD_POLICIES.items() if re.fullmatch(pattern, name))
    models, limits = next(rows, ((), {}))
    require(model in models, f"{name} with the model {model} takes no workload policy")
    distance = policy.get("workloadPolicy", {}).get("maxTopologyDistance")
    require(distance in limits, f"{name} cannot be held to a {distance}")
    require(size <= limits[distance], f"this policy holds {limits[distance]} {name}, not {size}")
