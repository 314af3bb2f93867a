"""The samples' own scripts, run by bash, with stand-ins for the programs that need hardware."""

import os
import subprocess

import pytest

from tests.gke.support import build, reserved, spot

HOST = "/home/kubernetes/bin"
# Where Google's guides say that each installer leaves its files, and one that jobs need.
INSTALLED = {
    "a4": (f"{HOST}/gib", "scripts/set_nccl_env.sh"),
    "a4x": (f"{HOST}/gib", "scripts/set_nccl_env.sh"),
    "mega": (f"{HOST}/nvidia/lib64", "nccl-env-profile.sh"),
    "high": (f"{HOST}/nvidia/lib64", "libnccl-net.so"),
}


@pytest.fixture(scope="module")
def built():
    return build(
        pools={
            "a4": spot("a4-highgpu-8g"),
            "a4x": reserved("a4x-highgpu-4g", "r"),
            "mega": spot("a3-megagpu-8g"),
            "high": spot("a3-highgpu-8g", nodes=1),
            "plain": spot("g2-standard-24", nodes=1),
        },
        gke={"addons": ["jobset", "leader-worker-set", "ray"]},
    )


def worker_pods(built, pool):
    def spec(kind):
        return built.one(kind, f"samples/{pool}/")["spec"]

    templates = [
        built.pod(pool, "job"),
        built.pod(pool, "nccl-test"),
        spec("JobSet")["replicatedJobs"][0]["template"]["spec"]["template"],
        spec("LeaderWorkerSet")["leaderWorkerTemplate"]["workerTemplate"],
        spec("RayCluster")["workerGroupSpecs"][0]["template"],
    ]
    return [template["spec"] for template in templates]


def run(folder, command, cwd=None, environment=None, **programs):
    """Each keyword is a program on the PATH, with its shell script."""
    (folder / "bin").mkdir()
    for name, script in programs.items():
        (folder / "bin" / name).write_text(f"#!/bin/sh\n{script}\n")
        (folder / "bin" / name).chmod(0o755)
    environment = {"PATH": f"{folder}/bin:{os.environ['PATH']}", **(environment or {})}
    options = {"capture_output": True, "text": True, "timeout": 300}
    return subprocess.run(command, cwd=cwd or folder, env=environment, **options)


def installer_step(pod):
    """The Pod's first container, and the folder of the node that it works in."""
    step = pod["initContainers"][0]
    (volume,) = (m["name"] for m in step["volumeMounts"] if m["mountPath"] == step["workingDir"])
    return step, next(each["hostPath"]["path"] for each in pod["volumes"] if each["name"] == volume)


@pytest.mark.parametrize("pool", INSTALLED)
def test_every_sample_waits_until_its_installer_has_copied_everything(built, tmp_path, pool):
    (folder, needed), node = INSTALLED[pool], tmp_path / "node"
    steps = [installer_step(pod) for pod in worker_pods(built, pool)]
    (command,) = {tuple(step["command"]) for step, _ in steps}
    assert {(path, step.get("restartPolicy")) for step, path in steps} == {(folder, None)}
    node.mkdir()
    # The installer acts while the script sleeps: it starts late, and copies on past that file.
    installer = f"""
        echo >>../sleeps
        case $(wc -l <../sleeps) in
          3) mkdir scripts && touch {needed} ;;
          4 | 5) echo more >>library.so ;;
        esac
    """

    result = run(tmp_path, command, node, sleep=installer)

    assert result.returncode == 0, result.stderr
    assert (node / "library.so").read_text() == "more\nmore\n"
    assert len((tmp_path / "sleeps").read_text()) == 6


def test_the_wait_ends_with_the_reason_where_no_installer_comes(built, tmp_path):
    step, _ = installer_step(built.pod("a4")["spec"])

    result = run(tmp_path, step["command"], sleep='echo "$1" >>sleeps')

    assert result.returncode == 1
    assert "gib is not installed after 20 minutes" in result.stderr
    assert sum(map(int, (tmp_path / "sleeps").read_text().split())) == 20 * 60


def test_a_pool_with_no_installer_waits_for_none(built):
    assert [pod for pod in worker_pods(built, "plain") if "initContainers" in pod] == []


@pytest.mark.parametrize(
    ("pool", "sourced", "expected"),
    [
        ("a4", "gib/scripts/set_nccl_env.sh", "NCCL_SOURCED=yes"),
        ("mega", "nvidia/lib64/nccl-env-profile.sh", "NCCL_SOURCED=yes"),
        ("high", "nothing", "NCCL_GPUDIRECTTCPX_SOCKET_IFNAME=eth1,eth2,eth3,eth4"),
        ("plain", "nothing", "NCCL_SOCKET_IFNAME=eth0"),
    ],
)
def test_ray_workers_start_with_nccls_settings(built, tmp_path, pool, sourced, expected):
    worker = worker_pods(built, pool)[-1]["containers"][0]
    (tmp_path / sourced).parent.mkdir(parents=True, exist_ok=True)
    (tmp_path / sourced).write_text("export NCCL_SOURCED=yes\n")
    # As KubeRay 1.7 joins them, in controllers/ray/common/pod.go.
    own = "".join(f" {word} " for word in worker.get("command", []) + worker.get("args", []))
    script = f"{own} && ulimit -n 256; ray start".replace("/usr/local/", f"{tmp_path}/")

    result = run(tmp_path, ["bash", "-c", script], ray="env")

    assert (result.returncode, result.stderr) == (0, "")
    assert expected in result.stdout.splitlines()


@pytest.mark.parametrize("machine", ["a4x-highgpu-4g", "a4x-maxgpu-4g-metal"])
def test_nvidias_image_uses_its_own_nccl_and_gib(tmp_path, machine):
    container = build(pools={"p": reserved(machine, "r")}).pod("p")["spec"]["containers"][0]
    *shell, script = container["command"]
    plugin = tmp_path / "opt/gcp/nccl-plugins/lib64/libnccl-net-gcp.so"
    plugin.parent.mkdir(parents=True)
    plugin.touch()
    script = script.replace(" /tmp/", " ./").replace("-e /opt/", f"-e {tmp_path}/opt/")
    environment = {each["name"]: each["value"] for each in container["env"]}
    environment["NCCL_NET_PLUGIN"] = "spcx"  # the image's own default

    result = run(tmp_path, [*shell, script], environment=environment, torchrun="env")

    shown = dict(line.partition("=")[::2] for line in result.stdout.splitlines())
    assert shown["NCCL_NET_PLUGIN"] == shown["NCCL_ENV_PLUGIN"] == "gcp"
    _, own, node, *_ = shown["LD_LIBRARY_PATH"].split(":")
    assert (own.endswith("-linux-gnu"), node) == (True, "/usr/local/nvidia/lib64")


def test_the_nccl_test_of_a_single_node_waits_for_no_other(built, tmp_path):
    command = built.pod("high", "nccl-test")["spec"]["containers"][0]["command"]
    programs = {"service": "", "ssh": "kill $PPID", "mpirun": 'echo "$@"'}

    result = run(tmp_path, command, environment={"JOB_COMPLETION_INDEX": "0"}, **programs)

    assert result.returncode == 0
    assert "-np 8 " in result.stdout
    assert "--host" not in result.stdout


def test_multislice_traffic_takes_the_claimed_nics(tmp_path):
    built = build(pools={"p": spot("ct6e-standard-4t", topology="4x4", slices=2, extra_nics=True)})
    (job,) = built.one("JobSet", "samples/p/")["spec"]["replicatedJobs"]
    *shell, script = job["template"]["spec"]["template"]["spec"]["containers"][0]["command"]
    command = [*shell, script.replace("/tmp/main.py", "main.py")]

    result = run(tmp_path, command, environment={"LIBTPU_INIT_ARGS": "--own"}, python3="env")

    flag = "--megascale_grpc_interface_prefixes=eth1,eth2,lo"  # Google's multislice guide
    assert f"LIBTPU_INIT_ARGS=--own {flag}" in result.stdout.splitlines()
