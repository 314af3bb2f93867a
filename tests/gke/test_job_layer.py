import pytest

from tests.gke.support import ADDONS, STORAGE, build, documents, reserved, spot

KUEUE = {"addons": ["kueue"]}
QUEUED = {"type": "flex-start", "queued": True, "duration": "2d"}
POOLS = {
    "a4": reserved("a4-highgpu-8g", "a", 32),
    "racks": reserved("a4x-highgpu-4g", "b", 36),
    "later": reserved("a3-ultragpu-8g", "c", 4, active=False),
    "loose": reserved("a3-megagpu-8g", "d", 4),
    "elastic": spot("a4-highgpu-8g", max_nodes=3),
    "queued": spot("a3-ultragpu-8g", capacity=QUEUED),
    "v6e": spot("ct6e-standard-4t", topology="4x4", slices=3, capacity=QUEUED),
    "many": spot("ct6e-standard-4t", topology="4x4", slices=3),
    "v5e": spot("ct5lp-hightpu-8t", topology="2x4", slices=2),
    "v7": spot("tpu7x-standard-4t", topology="2x2x2"),
    "cpu": spot("n2-standard-8"),
}


@pytest.fixture(scope="module")
def built():
    return build(pools=POOLS, gke={"addons": ["kueue", "jobset"]})


def queue(built, pool, kind):
    return built.one(kind, f"manifests/queue-{pool}.yaml")


@pytest.mark.parametrize(
    ("pool", "resource", "quota"),
    [
        ("a4", "nvidia.com/gpu", 256),
        ("racks", "nvidia.com/gpu", 144),
        ("later", "nvidia.com/gpu", 0),
        ("elastic", "nvidia.com/gpu", 24),
        ("v6e", "google.com/tpu", 48),
        ("v5e", "google.com/tpu", 16),
        ("cpu", "cpu", 16),
    ],
)
def test_quota_follows_the_pools_size(built, pool, resource, quota):
    (group,) = queue(built, pool, "ClusterQueue")["spec"]["resourceGroups"]
    (flavor,) = group["flavors"]
    asked = built.pod(pool)["spec"]["containers"][0]["resources"]

    assert {"name": resource, "nominalQuota": quota} in flavor["resources"]
    assert flavor["name"] == queue(built, pool, "ResourceFlavor")["metadata"]["name"]
    assert {*asked["requests"], *asked.get("limits", ())} <= set(group["coveredResources"])


def test_only_dense_pools_of_fixed_size_are_topology_aware(built):
    flavors = [flavor["spec"] for flavor in built.all("ResourceFlavor").values()]
    aware = {
        f["nodeLabels"]["bpgen.dev/pool"]: f["topologyName"] for f in flavors if "topologyName" in f
    }
    levels = [x["nodeLabel"] for x in built.all("Topology")[aware["racks"]]["spec"]["levels"]]
    annotations = built.pod("racks")["metadata"]["annotations"]

    assert aware.keys() == {"a4", "racks", "later"}
    assert levels == [
        "cloud.google.com/gce-topology-block",
        "cloud.google.com/gce-topology-subblock",
        "cloud.google.com/gke-nodepool",
        "cloud.google.com/gce-topology-host",
        "kubernetes.io/hostname",
    ]
    assert annotations["kueue.x-k8s.io/podset-required-topology"] == levels[2]


def test_queued_flex_start_waits_for_an_admission_check(built):
    strategy = queue(built, "queued", "ClusterQueue")["spec"]["admissionChecksStrategy"]
    tolerated = [each["key"] for each in built.pod("queued")["spec"]["tolerations"]]

    assert built.all("AdmissionCheck").keys() == {"queued", "v6e"}
    assert strategy == {"admissionChecks": [{"name": "queued"}]}
    assert queue(built, "queued", "ProvisioningRequestConfig")["spec"] == {
        "provisioningClassName": "queued-provisioning.gke.io",
        "managedResources": ["nvidia.com/gpu"],
        "parameters": {"maxRunDurationSeconds": "172800"},
    }
    assert "podSetUpdates" in queue(built, "v6e", "ProvisioningRequestConfig")["spec"]
    assert "cloud.google.com/gke-queued" in tolerated


@pytest.mark.parametrize(
    ("pool", "slices", "hosts", "chips", "accelerator", "shape"),
    [
        ("v6e", 1, 4, 4, "tpu-v6e-slice", "4x4"),  # a queued job gets one of its 3 slices
        ("many", 3, 4, 4, "tpu-v6e-slice", "4x4"),
        ("v5e", 1, 1, 8, "tpu-v5-lite-podslice", "2x4"),
        ("v7", 1, 2, 4, "tpu7x", "2x2x2"),
    ],
)
def test_the_jax_jobset_fills_each_slice(built, pool, slices, hosts, chips, accelerator, shape):
    jobset = built.one("JobSet", f"samples/{pool}/")
    (workers,) = jobset["spec"]["replicatedJobs"]
    job = workers["template"]["spec"]
    selector, (main,) = (job["template"]["spec"][key] for key in ("nodeSelector", "containers"))

    assert (workers["replicas"], job["parallelism"], job["completions"]) == (slices, hosts, hosts)
    assert main["resources"]["limits"] == {"google.com/tpu": chips}
    assert "import jax" in main["command"][-1]
    assert selector["cloud.google.com/gke-tpu-accelerator"] == accelerator
    assert selector["cloud.google.com/gke-tpu-topology"] == shape
    assert "cloud.google.com/gke-nodepool" not in selector
    assert ("cloud.google.com/placement-policy-name" in selector) == (pool == "v7")
    assert ("annotations" in jobset["metadata"]) == (hosts > 1)
    assert jobset["metadata"]["labels"] == {"kueue.x-k8s.io/queue-name": pool}


def test_kueue_leaves_dra_claims_alone_and_is_ready_before_its_queues(built):
    (values,) = documents(built.text("charts/kueue-values.yaml"))
    gates = {gate["name"]: gate["enabled"] for gate in values["controllerManager"]["featureGates"]}
    modules = built.folder.root.modules

    assert gates["KueueDRAIntegration"] is gates["KueueDRARejectWorkloadsWhenDRADisabled"] is False
    assert "chart_kueue" in modules["k8s_queue_a4"].needs
    assert {"chart_jobset", "chart_dra-driver"} <= modules["chart_kueue"].needs


def test_no_addon_is_installed_unasked_and_each_has_a_sample():
    pools = {"p": spot("g2-standard-8")}
    bare, full = build(pools=pools).folder, build(pools=pools, gke={"addons": ADDONS}).folder

    assert sorted(bare.files) == ["samples/p/job.yaml", "samples/p/nccl-test.yaml"]
    assert not [name for name in bare.root.modules if name.startswith(("chart_", "k8s_"))]
    for sample in ("jobset", "leader-worker-set", "ray-cluster"):
        assert b"kueue.x-k8s.io/queue-name: p" in full.files[f"samples/p/{sample}.yaml"]


def test_queues_are_written_for_a_kueue_that_the_user_installs():
    gke = {**KUEUE, "components": {"kueue": {"enabled": False}}}
    modules = build(pools={"p": spot("g2-standard-8")}, gke=gke).folder.root.modules

    assert "chart_kueue" not in modules
    assert "k8s_queue_p" in modules


def test_a_flavour_that_must_change_takes_a_new_name():
    def flavor(**pool):
        return build(pools={"p": spot("a4-highgpu-8g", **pool)}, gke=KUEUE).one("ResourceFlavor")

    assert flavor(nodes=2) == flavor(nodes=9, taints=[{"key": "mine"}])
    assert flavor(nodes=2)["metadata"] != flavor(max_nodes=2)["metadata"]


def test_editing_other_pools_changes_nothing_of_a_pools():
    def releases(pools):
        folder = build(pools=pools, storage=STORAGE, gke=KUEUE).folder
        calls = {name: call.inputs for name, call in folder.root.modules.items()}
        return calls | folder.files

    before = releases({name: POOLS[name] for name in ("a4", "racks", "loose")})
    after = releases(
        {"a4": POOLS["a4"], "racks": {**POOLS["racks"], "nodes": 54}, "queued": POOLS["queued"]}
    )

    changed = {key for key in before.keys() & after.keys() if before[key] != after[key]}
    assert changed == {"manifests/queue-racks.yaml"}
    assert all("loose" in key or "tcpxo" in key for key in before.keys() - after.keys())


@pytest.mark.parametrize("name", ["no", "on", "y", "null", "true"])
def test_a_pool_named_like_a_yaml_word_stays_text(name):
    built = build(pools={name: spot("g2-standard-8")}, gke=KUEUE)

    assert built.one("LocalQueue")["spec"] == {"clusterQueue": name}
