"""Jobs to try on each pool. Terraform submits none of them."""

from collections.abc import Iterator
from typing import Any, NamedTuple

from bpgen import catalog
from bpgen.deployment import Deployment, Pool, gke, gke_jobs
from bpgen.deployment.gke_components import pool_components
from bpgen.terraform.context import BuildContext
from bpgen.terraform.gke.objects import Object, resource
from bpgen.terraform.gke.pod_fabric import nccl_plugin
from bpgen.terraform.gke.pods import pod_template, scheduling
from bpgen.terraform.templating import fill
from bpgen.terraform.yaml import to_yaml

_JOB_INDEX = "$JOB_COMPLETION_INDEX"
_RAY_HOME = "/home/ray"  # Ray's images keep their Python there
_PURPOSES = {
    "nccl-test": "Measures NCCL's all-reduce bandwidth on two nodes, or on a pool's only node.",
    "job": "A small job that shows what a Pod on this pool needs. It takes no add-on.",
    "jobset": "The sample job as a JobSet, which can span TPU slices. It needs that add-on.",
    "leader-worker-set": "One replica across nodes, like a model server's. It runs until deleted.",
    "ray-cluster": "A Ray cluster; give it your own image. It holds its nodes until deleted.",
}


def write_samples(context: BuildContext, pool: Pool) -> list[str]:
    """Returns the name of each file in samples/POOL/."""
    addons, kind = context.deployment.blueprint.gke.addons, pool.machine.kind
    samples = _Samples(context.deployment, pool)
    choices = {
        "nccl-test": (samples.nccl_test, kind == "gpu"),
        "job": (samples.job, True),
        "jobset": (samples.jobset, "jobset" in addons or kind == "tpu"),
        "leader-worker-set": (samples.leader_worker_set, "leader-worker-set" in addons),
        "ray-cluster": (samples.ray_cluster, "ray" in addons),
    }
    chosen = {name: build for name, (build, wanted) in choices.items() if wanted}

    def write() -> None:
        for name, build in chosen.items():
            header = f"# {_PURPOSES[name]}\n# bpgen rewrites this file: edit a copy.\n"
            context.folder.write(f"samples/{pool.name}/{name}.yaml", header + to_yaml(build()))

    context.folder.defer(write)
    return list(chosen)


class _Samples(NamedTuple):
    deployment: Deployment
    pool: Pool

    def nccl_test(self) -> Iterator[Object]:
        name, nodes = f"{self.pool.name}-nccl-test", self._nodes
        needed = pool_components(self.deployment, self.pool).values()
        if tests := next((c for c in needed if c.test_image), None):
            values = {"job": name, "nodes": nodes, "tests": tests.facts, **self._facts}
            script = fill("gke/scripts/nccl_test.sh.j2", **values)
            container = {"image": tests.test_image, "command": ["bash", "-c", script]}
        else:
            container = self._program("bandwidth", f"{name}-0.{name}", _JOB_INDEX)
        yield from self._indexed_job(name, nodes, container, storage=False)

    def job(self) -> Iterator[Object]:
        name = f"{self.pool.name}-job"
        container = self._program("sample", f"{name}-0.{name}", _JOB_INDEX)
        yield from self._indexed_job(name, self._nodes, container, storage=True)

    def jobset(self) -> Iterator[Object]:
        name, pool = f"{self.pool.name}-jobset", self.pool
        slices = gke_jobs.slices(pool)
        nics = gke.netdev_nics(pool) if slices > 1 else 0
        leader = f"{name}-workers-0-0.{name}"
        container = self._program("sample", leader, _JOB_INDEX, slice_nics=nics)
        pod = self._pod(name, container, spans_slices=pool.multi_host, restartPolicy="Never")
        workers = {
            "name": "workers",
            "replicas": slices,
            "template": {"spec": _gang(self._nodes, pod)},
        }
        spec = {"failurePolicy": {"maxRestarts": 2}, "replicatedJobs": [workers]}
        jobset = self._queued("jobset.x-k8s.io/v1alpha2", "JobSet", name, spec)
        if pool.multi_host:
            one_slice_each = {"alpha.jobset.sigs.k8s.io/exclusive-topology": gke.NODE_POOL_LABEL}
            jobset["metadata"]["annotations"] = one_slice_each
        yield from self._nvlink_domain(name, self._nodes)
        yield jobset

    def leader_worker_set(self) -> Iterator[Object]:
        name = f"{self.pool.name}-lws"
        container = self._program("sample", "$LWS_LEADER_ADDRESS", "$LWS_WORKER_INDEX", stays=True)
        group = {
            "size": self._nodes,
            "restartPolicy": "RecreateGroupOnPodRestart",
            "workerTemplate": self._pod(name, container),
        }
        spec = {"replicas": 1, "leaderWorkerTemplate": group}
        yield from self._nvlink_domain(name, self._nodes)
        yield self._queued("leaderworkerset.x-k8s.io/v1", "LeaderWorkerSet", name, spec)

    def ray_cluster(self) -> Iterator[Object]:
        name, pool = f"{self.pool.name}-ray", self.pool
        worker = {"image": catalog.table("gke")["images"]["ray"][pool.machine.arch]}
        if pool.machine.kind == "gpu":
            # KubeRay appends `&& ray start` to this, in one shell.
            worker["args"] = [fill("gke/scripts/nccl_env.sh.j2", **self._facts).rstrip()]
        replicas = self._nodes // pool.slice_hosts
        workers = {
            "groupName": "workers",
            **dict.fromkeys(("replicas", "minReplicas", "maxReplicas"), replicas),
            "numOfHosts": pool.slice_hosts,
            "rayStartParams": {},
            "template": self._pod(name, worker, image_home=_RAY_HOME),
        }
        head = {"rayStartParams": {"num-cpus": "0"}, "template": {"spec": self._ray_head()}}
        spec = {"headGroupSpec": head, "workerGroupSpecs": [workers]}
        yield from self._nvlink_domain(name, self._nodes)
        yield self._queued("ray.io/v1", "RayCluster", name, spec)

    def _ray_head(self) -> Object:
        images, machine = catalog.table("gke")["images"]["ray"], self.pool.machine
        if gke.is_autopilot(self.deployment):
            place, image, millicores, mebibytes = {}, images["x86_64"], 1000, 4096
        else:
            # Kueue would send it to the pool's nodes in any case, so it must fit beside a worker.
            place, image = scheduling(self.deployment, self.pool), images[machine.arch]
            millicores = min(1000, machine.vcpus * 100)
            mebibytes = min(4096, (machine.memory_gb or machine.vcpus) * 128)
        requests = {"cpu": f"{millicores}m", "memory": f"{mebibytes}Mi"}
        if self.pool.capacity.queued:
            # A request for nodes may hold one kind of Pod, and each that asks for this is in it.
            requests.pop(gke.counted_resource(self.pool)[0], None)
        head = {"name": "head", "image": image, "resources": {"requests": requests}}
        return {**place, "containers": [head]}

    @property
    def _nodes(self) -> int:
        return gke_jobs.nodes(self.pool)

    @property
    def _facts(self) -> dict[str, Any]:
        component = nccl_plugin(self.deployment, self.pool)
        return {"machine": self.pool.machine, "plugin": component and component.plugin}

    def _program(
        self, program: str, leader: str, rank: str, *, stays: bool = False, slice_nics: int = 0
    ) -> Object:
        script = fill(
            "gke/scripts/job.sh.j2",
            program=f"gke/scripts/{self.pool.machine.kind}_{program}.py.j2",
            nodes=self._nodes,
            leader=leader,
            rank=rank,
            stays=stays,
            slice_nics=slice_nics,
            **self._facts,
        )
        return {"image": gke_jobs.image(self.pool), "command": ["bash", "-c", script]}

    def _pod(self, job: str, container: Object, **options: Any) -> Object:
        return pod_template(self.deployment, self.pool, job, container, **options)

    def _indexed_job(
        self, name: str, nodes: int, container: Object, *, storage: bool
    ) -> Iterator[Object]:
        """With the Service through which its Pods find each other, as NAME-INDEX.NAME."""
        selector = {"batch.kubernetes.io/job-name": name}
        service = {"clusterIP": "None", "publishNotReadyAddresses": True, "selector": selector}
        pod = self._pod(name, container, storage=storage, restartPolicy="Never", subdomain=name)
        yield resource("v1", "Service", name, gke.NAMESPACE, spec=service)
        yield from self._nvlink_domain(name, nodes)
        yield self._queued("batch/v1", "Job", name, _gang(nodes, pod))

    def _nvlink_domain(self, job: str, nodes: int) -> Iterator[Object]:
        if self.pool.machine.rack_nodes:
            spec = {
                "numNodes": nodes,
                "channel": {"resourceClaimTemplate": {"name": f"{job}-nvlink"}},
            }
            yield resource(
                "resource.nvidia.com/v1beta1", "ComputeDomain", job, gke.NAMESPACE, spec=spec
            )

    def _queued(self, api_version: str, kind: str, name: str, spec: Object) -> Object:
        workload = resource(api_version, kind, name, gke.NAMESPACE, spec=spec)
        if "kueue" in self.deployment.blueprint.gke.addons:
            workload["metadata"]["labels"] = {"kueue.x-k8s.io/queue-name": self.pool.name}
        return workload


def _gang(nodes: int, pod: Object) -> Object:
    """A Job's spec, for Pods that all run at once and fail together."""
    return {
        "completionMode": "Indexed",
        "completions": nodes,
        "parallelism": nodes,
        "backoffLimit": 0,
        "template": pod,
    }
