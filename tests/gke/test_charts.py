"""Each chart's values against its own source, at the tags named here."""

import pytest

import bpgen
from tests.gke.support import build, documents, reserved, spot
from tests.support import write_blueprint

# From pkg/features/kube_features.go. Kueue exits on a gate that it does not know.
DRA_OFF = {
    "KueueDRAIntegration": False,
    "KueueDRAIntegrationExtendedResource": False,
    "KueueDRAIntegrationPartitionableDevices": False,
    "KueueDRARejectWorkloadsWhenDRADisabled": False,
}
NO_TIMEOUT = {"DisableWaitForPodsReady": True}
OWN_TIMEOUT = """\
managerConfig:
  controllerManagerConfigYaml: |
    kind: Configuration
    waitForPodsReady: {timeout: 48h}
"""


def gates(capacity="flex-start", orchestrator="gke", **kueue):
    built = build(
        orchestrator=orchestrator,
        pools={"p": spot("a4-highgpu-8g", capacity=capacity)},
        gke={"addons": ["kueue"], "components": {"kueue": kueue}},
    )
    (values,) = documents(built.text("charts/kueue-values.yaml"))
    return {g["name"]: g["enabled"] for g in values["controllerManager"].get("featureGates", [])}


@pytest.mark.parametrize(
    ("version", "expected"),
    [
        ("0.15.0", {}),
        ("v0.17.8", {}),
        ("0.18.0-rc.0", {}),
        ("0.18.0", DRA_OFF),
        ("0.19.0", DRA_OFF | NO_TIMEOUT),
        ("0.21.0-rc.0", DRA_OFF),
    ],
)
def test_kueue_is_given_only_the_gates_that_its_version_has(version, expected):
    assert gates(version=version) == expected


@pytest.mark.parametrize("orchestrator", ["gke", "gke-autopilot"])
def test_a_job_may_wait_for_flex_start_nodes_beyond_kueues_timeout(orchestrator):
    assert gates(orchestrator=orchestrator) == DRA_OFF | NO_TIMEOUT
    assert (
        gates(orchestrator=orchestrator, values="a: 1 # waitForPodsReady") == DRA_OFF | NO_TIMEOUT
    )


def test_the_timeout_stays_where_it_does_no_harm_or_the_user_sets_it():
    assert gates("spot") == DRA_OFF
    assert gates({"type": "flex-start", "queued": True}) == DRA_OFF
    assert gates(values=OWN_TIMEOUT) == DRA_OFF


@pytest.mark.parametrize(
    ("name", "too_old", "oldest"),
    [
        ("kueue", "0.14.8", "0.15.0"),
        ("jobset", "0.7.3", "0.8.0"),
        ("leader-worker-set", "v0.5.1", "v0.6.0"),
        ("dra-driver", "25.3.0-rc.2", "25.3.0"),
    ],
)
def test_a_chart_that_is_too_old_is_refused(tmp_path, name, too_old, oldest):
    def errors(version):
        gke = {
            "addons": ["kueue", "jobset", "leader-worker-set"],
            "components": {name: {"version": version}},
        }
        blueprint = {"pools": {"p": reserved("a4x-highgpu-4g", "r")}, "gke": gke}
        found = bpgen.validate(write_blueprint(tmp_path, blueprint))
        return [(d.code, d.path) for d in found if d.severity == "error"]

    assert errors(too_old) == [("gke-chart-version", f"gke.components.{name}.version")]
    assert errors(oldest) == []
