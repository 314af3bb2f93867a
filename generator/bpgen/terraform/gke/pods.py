"""The Pod that takes one whole node of a pool, with its fabric and the cluster's storage."""

from pathlib import PurePosixPath
from typing import Any

from bpgen.deployment import Deployment, Pool, Volume, gke, gke_jobs
from bpgen.terraform.gke.objects import Object, mounts
from bpgen.terraform.gke.pod_fabric import HOST_LIBRARIES, PodParts, add_fabric, libraries
from bpgen.terraform.gke.volumes import BUCKET_DRIVER, BUCKET_OPTIONS, job_account

_TPU_PORTS = (8080, 8431, 8471)  # multislice, metrics, and between the hosts of a slice


def machine_tolerations(pool: Pool) -> list[Object]:
    """For the taints that GKE puts on the pool's nodes by itself."""
    keys = {
        gke.counted_resource(pool)[0]: pool.machine.accelerators,
        "kubernetes.io/arch": pool.machine.arch == "arm64",
        "cloud.google.com/gke-queued": pool.capacity.queued,
    }
    return [{"key": k, "operator": "Exists", "effect": "NoSchedule"} for k in keys if keys[k]]


def scheduling(deployment: Deployment, pool: Pool, **selector: str) -> Object:
    """The part of a Pod's spec that puts it on the pool."""
    own = [{"key": taint.key, "operator": "Exists"} for taint in pool.spec.taints]
    return {
        "nodeSelector": gke.pool_selector(deployment, pool) | selector,
        "tolerations": machine_tolerations(pool) + own,
    }


def pod_template(
    deployment: Deployment,
    pool: Pool,
    job: str,
    container: Object,
    *,
    spans_slices: bool = False,
    storage: bool = True,
    image_home: str | None = None,
    **spec: Any,
) -> Object:
    """On NVL72 machines it claims the channel of the ComputeDomain that is named after `job`.

    No volume is mounted over `image_home`, a folder that the image cannot do without.
    """
    machine, parts = pool.machine, PodParts()
    on_host = spans_slices and gke_jobs.slices_use_host_network(deployment, pool)
    add_fabric(parts, deployment, pool, job, container["image"])
    if storage:
        _add_storage(parts, deployment, on_host, image_home)
    selector = _place(parts, deployment, pool, spans_slices)
    counted, per_node = gke.counted_resource(pool)
    main = {
        "name": "main",
        **container,
        "env": libraries(parts) if machine.kind == "gpu" else None,
        "ports": [{"containerPort": port} for port in _TPU_PORTS if machine.kind == "tpu"],
        "securityContext": {"capabilities": {"add": ["IPC_LOCK"]}}
        if _pins(deployment, pool)
        else None,
        "resources": {
            # Room is left for sidecars and GKE's Pods. With no limit, the job can use the rest.
            "requests": {
                "cpu": f"{machine.vcpus * 400}m",
                "memory": f"{machine.memory_gb // 2}Gi" if machine.memory_gb else None,
            },
            "limits": {counted: per_node} if machine.accelerators else None,
            "claims": [{"name": name} for name in parts.claims],
        },
        "volumeMounts": mounts(parts.mounts, HOST_LIBRARIES),
    }
    return {
        "metadata": {"annotations": parts.annotations} if parts.annotations else None,
        "spec": {
            **spec,
            "hostNetwork": on_host or None,
            "dnsPolicy": "ClusterFirstWithHostNet" if on_host else None,
            "serviceAccountName": job_account(deployment) if storage else None,
            **scheduling(deployment, pool, **selector),
            "resourceClaims": [
                {"name": name, "resourceClaimTemplateName": template}
                for name, template in parts.claims.items()
            ],
            "initContainers": parts.init_containers,
            "containers": [main],
            "volumes": parts.volumes,
        },
    }


def _pins(deployment: Deployment, pool: Pool) -> bool:
    """Whether the job locks memory for its NICs. Autopilot does not grant that."""
    machine = pool.machine
    return bool(machine.fabric) and machine.kind != "tpu" and not gke.is_autopilot(deployment)


def _place(
    parts: PodParts, deployment: Deployment, pool: Pool, spans_slices: bool
) -> dict[str, str]:
    """Keeps a job's Pods together, and returns the node labels that this takes."""
    machine, selector = pool.machine, {}
    if gke.is_autopilot(deployment):
        return {}  # the ComputeClass says it all, and GKE refuses a selector that repeats it
    if machine.accelerator and pool.topology:
        selector["cloud.google.com/gke-tpu-accelerator"] = machine.accelerator
        selector["cloud.google.com/gke-tpu-topology"] = pool.topology
    placement = gke.node_placement(deployment, pool)
    if placement and placement.policy_name and machine.gke.slice_policy:
        selector["cloud.google.com/placement-policy-name"] = placement.policy_name

    levels = gke.topology_levels(deployment, pool)
    if levels and "kueue" in deployment.blueprint.gke.addons:
        if machine.rack_nodes:
            parts.annotations["kueue.x-k8s.io/podset-required-topology"] = gke.NODE_POOL_LABEL
        else:
            parts.annotations["kueue.x-k8s.io/podset-preferred-topology"] = levels[1]
    elif pool.accelerator_topology and not (spans_slices or pool.capacity.queued):
        selector[gke.NODE_POOL_LABEL] = pool.groups[0].name
    return selector


def _add_storage(
    parts: PodParts, deployment: Deployment, on_host: bool, image_home: str | None
) -> None:
    for volume in deployment.storage:
        hides_home = image_home and PurePosixPath(image_home).is_relative_to(volume.mount)
        path = f"/volumes/{volume.name}" if hides_home else volume.mount
        parts.mount({"name": f"volume-{volume.name}", **_source(volume, on_host)}, path)
        if volume.type == "bucket":
            parts.annotations["gke-gcsfuse/volumes"] = "true"


def _source(volume: Volume, on_host: bool) -> Object:
    if not (on_host and volume.type == "bucket"):
        return {"persistentVolumeClaim": {"claimName": volume.name}}
    # On the host's network, the bucket's claim would sign in as the node, which has no access.
    attributes = {
        "bucketName": volume.cloud_name,
        "mountOptions": ",".join(BUCKET_OPTIONS),
        "hostNetworkPodKSA": "true",
    }
    return {"csi": {"driver": BUCKET_DRIVER, "volumeAttributes": attributes}}
