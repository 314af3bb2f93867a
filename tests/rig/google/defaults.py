"""What Compute Engine fills in. Unless it says otherwise, each is from the discovery document."""

import re

from tests.rig.google.errors import require

# AttachedDiskInitializeParams.diskType. The first that matches the machine type counts.
BOOT_DISKS = {
    r"(c3d?|m3)-.*": "pd-balanced",
    r"([a-z][12][a-z]?)-.*": "pd-standard",
    r".*": "hyperdisk-balanced",
}
# managed-lustre/docs/connect-from-compute-engine names these as needing Hyperdisk.
HYPERDISK_ONLY = r"(c4|c4a|n4)-.*"


def fill(body, defaults):
    for key, value in defaults.items():
        if isinstance(value, dict):
            fill(body.setdefault(key, {}), value)
        else:
            body.setdefault(key, value)


def machine(properties):
    """A template's properties, or an instance."""
    scheduling = properties.setdefault("scheduling", {})
    preemptible = scheduling.setdefault("preemptible", False)
    on_maintenance = "TERMINATE" if preemptible else "MIGRATE"
    fill(scheduling, {"automaticRestart": not preemptible, "onHostMaintenance": on_maintenance})
    scheduling.setdefault("provisioningModel", "STANDARD")  # the provider reads one back
    migrates = scheduling["onHostMaintenance"] == "MIGRATE"
    require(not (preemptible and migrates), "a preemptible VM cannot be migrated")
    for nic in properties["networkInterfaces"]:
        nic.setdefault("stackType", "IPV4_ONLY")
    for index, disk in enumerate(properties["disks"]):
        disk["index"] = index
        fill(disk, {"deviceName": f"persistent-disk-{index}", "mode": "READ_WRITE"})
        if disk.setdefault("type", "PERSISTENT") == "PERSISTENT" and "initializeParams" in disk:
            _disk_type(disk["initializeParams"], properties["machineType"].rpartition("/")[2])


def _disk_type(wanted, name):
    default = next(kind for pattern, kind in BOOT_DISKS.items() if re.fullmatch(pattern, name))
    kind = wanted.setdefault("diskType", default).rpartition("/")[2]
    fits = kind.startswith("hyperdisk") or not re.fullmatch(HYPERDISK_ONLY, name)
    require(fits, f"{kind} cannot be used by {name}")


def instance(body):
    shielded = {"enableSecureBoot": False, "enableVtpm": True, "enableIntegrityMonitoring": True}
    fill(body, {"status": "RUNNING", "shieldedInstanceConfig": shielded})


def group(body):
    """A zonal group."""
    repairs = {"defaultActionOnFailure": "REPAIR", "forceUpdateOnRepair": "NO"}
    repairs["onFailedHealthCheck"] = "DEFAULT_ACTION"
    standby = {"mode": "MANUAL", "initialDelaySec": 0}
    fill(body, {"targetSize": 0, "instanceLifecyclePolicy": repairs, "standbyPolicy": standby})
    for key in ("maxSurge", "maxUnavailable"):
        body.setdefault("updatePolicy", {}).setdefault(key, {"fixed": 1})
