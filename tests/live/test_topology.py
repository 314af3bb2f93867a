import json

import pytest

from tests.support import cli, write_blueprint

ZONE = "projects/acme-ml/zones/us-central1-b"
BLUEPRINT = """
    orchestrator: gke
    pools:
      racks: {machine: a4x-highgpu-4g, nodes: 36, capacity: {type: reservation, name: r}}
"""


def vm(name, place=None, machine="a4-highgpu-8g", **labels):
    """`place` is BLOCK/SUB-BLOCK."""
    body = {"kind": "compute#instance", "name": name, "labels": labels}
    body["machineType"] = f"https://www.googleapis.com/compute/v1/{ZONE}/machineTypes/{machine}"
    if place:
        known = dict(zip(["block", "subblock"], place.split("/"), strict=True))
        body["resourceStatus"] = {"physicalHostTopology": {**known, "host": f"h-{name}"}}
    return body


def pool_of(*places):
    return [vm(f"n{i}", place, **{"bpgen-pool": "train"}) for i, place in enumerate(places)]


def nodes(*arguments, saved=None):
    result = cli("topology", *arguments, "--format=json", stdin=saved and json.dumps(saved))
    assert result.exit_code == 0, result.stderr
    return {node["name"]: node for node in json.loads(result.stdout)["nodes"]}


def strays(found):
    return {name for name, node in found.items() if node["stray"]}


def test_live_racks_are_read_across_pages(google, tmp_path):
    google.page_size = 2
    members = [
        *[("demo", "racks-0", place) for place in ("b/r0", "b/r0", "b/r1")],
        *[("demo", "racks-1", "b/r1")] * 2,
        ("demo", "system", None),
        ("another", "racks-0", "c/r9"),
    ]
    for n, (owner, group, place) in enumerate(members):
        labels = {"bpgen-deployment": owner, "goog-k8s-node-pool-name": group}
        body = vm(f"n{n}", place, "a4x-highgpu-4g", **labels)
        google.seed("compute", f"{ZONE}/instances/n{n}", **body)

    found = nodes(write_blueprint(tmp_path, BLUEPRINT))
    assert set(found) == {"n0", "n1", "n2", "n3", "n4"}
    assert strays(found) == {"n2"}
    assert found["n2"] == {
        "name": "n2",
        "pool": "racks",
        "group": "racks-0",
        "machine": "a4x-highgpu-4g",
        "block": "b",
        "sub_block": "r1",
        "host": "h-n2",
        "stray": "outside sub-block r0, so not on its rack's NVLink",
    }
    assert {request.verb for request in google.requests} == {"GET"}


@pytest.mark.parametrize(
    ("edit", "fault", "words"),
    [
        ("name=demo", None, "has no VM"),
        ("name=demo", 403, "compute answered 403"),
        ("orchestrator=vertex", None, "does not show"),
    ],
)
def test_nothing_to_show(google, tmp_path, edit, fault, words):
    google.fail("compute.*", fault)
    result = cli("topology", write_blueprint(tmp_path, BLUEPRINT), "--set", edit)
    assert result.exit_code == 1
    assert words in result.stderr


@pytest.mark.parametrize(
    ("places", "expected"),
    [
        (["a/1", "a/2", "a/3"], set()),
        (["a/1", "a/2", "b/1"], {"n2"}),
        (["a/1"] * 3 + ["b/1"] * 2, set()),
        (["a/1", "a/1", None], set()),
    ],
)
def test_strays_are_the_few_outside_the_main_blocks(places, expected):
    assert strays(nodes("-", saved=pool_of(*places))) == expected


def test_report_and_gate_from_a_saved_file(google, tmp_path):
    path = tmp_path / "vms.json"
    path.write_text(json.dumps(pool_of("a/1", "a/2", "b/1", None)), encoding="utf-16")
    result = cli("topology", path, "--check")
    assert result.exit_code == 3
    assert result.stdout.splitlines() == [
        "train: 4 nodes in 2 blocks and 3 sub-blocks, 1 stray",
        "  block a",
        "    sub-block 1",
        "      n0  host h-n0",
        "    sub-block 2",
        "      n1  host h-n1",
        "  block b",
        "    sub-block 1",
        "      n2  host h-n2  stray: outside block a, which has 2 nodes of its pool",
        "  1 with no known location: stopped, or not placed densely",
    ]
    assert google.requests == []


def test_every_saved_form_reads_alike():
    labels = {
        "bpgen.dev/pool": "train",
        "cloud.google.com/gce-topology-block": "a",
        "cloud.google.com/gce-topology-subblock": "1",
        "cloud.google.com/gce-topology-host": "h-n0",
        "node.kubernetes.io/instance-type": "a4-highgpu-8g",
    }
    node = {"kind": "Node", "metadata": {"name": "n0", "labels": labels}}
    (instance,) = pool_of("a/1")
    how_to_spelling = {"block": "a", "subBlock": "1", "host": "h-n0"}
    forms = [
        {"kind": "List", "items": [node]},
        node,
        {"kind": "NodeList", "items": [{"metadata": node["metadata"]}]},
        [{"metadata": node["metadata"]}],
        instance,
        [instance | {"resourceStatus": {"physicalHostTopology": how_to_spelling}}],
        {"items": {"zones/us-central1-b": {"instances": [instance]}, "zones/other": {}}},
        [instance | {"resourceStatus": {"physicalHost": "/a/1/h-n0"}}],
    ]
    assert [nodes("-", saved=form) for form in forms] == [nodes("-", saved=[instance])] * len(forms)


@pytest.mark.parametrize(
    "text",
    [
        *["", "[]", "NAME STATUS", "[1]", '{"items": 3}', '[{"kind": "Pod"}]', '[{"labels": 1}]'],
        '{"kind": "PodList", "items": [{"metadata": {"name": "p"}}]}',
    ],
)
def test_other_input_gets_a_hint(text):
    result = cli("topology", "-", stdin=text)
    assert result.exit_code == 1
    assert "kubectl get nodes -o json" in result.stderr
