"""A `vms` node in QEMU: an A3 Mega, on an image that has none of what GPUDirect needs."""

from pathlib import Path

import pytest

from tests.boot.stand_ins import APERTURE, give_aperture, give_docker_service
from tests.boot.vm import Vm

pytestmark = [pytest.mark.slow, pytest.mark.boot]

BLUEPRINT = """
    orchestrator: vms
    pools:
      mega: {machine: a3-megagpu-8g, nodes: 1, capacity: spot, startup_script: date >/data/booted}
    storage:
      data: {type: filestore}
"""
APT = """case $* in
  *docker.io) mv /tmp/docker /usr/local/bin ;;
  download*) grep -qs gpudirect-tcpxo-apt /etc/apt/sources.list.d/* && dpkg-deb -b /tmp/deb . ;;
esac"""
CONTROL = "Package: dmabuf-import-helper\nVersion: 1.1\nArchitecture: all\n"


@pytest.fixture(scope="module")
def vm(lab):
    lab.apply(BLUEPRINT)
    lab.serve_files()
    vm = lab.power_on(lab.new(*lab.names("mega"), Vm)).without_downloads()

    vm.stand_in("apt-get", APT)
    vm.write("/tmp/deb/DEBIAN/control", CONTROL)
    for path in Path(__file__).with_name("import-helper").iterdir():
        vm.write(f"/tmp/deb/usr/src/dmabuf-import-helper-1.1/{path.name}", path.read_text())
    vm.stand_in("docker", "echo Buffer manager initialization complete")
    give_docker_service(vm)
    vm.write("/var/lib/tcpxo/lib64/nccl-env-profile.sh", "")
    vm.run("mv /usr/local/bin/docker /tmp")  # until it is installed
    give_aperture(vm)
    return vm.start_script().wait_until_ready()


def test_it_has_its_storage_before_the_users_script_runs(lab, vm):
    assert vm.run("findmnt -no FSTYPE /data") == "nfs4\n"
    assert len(list(lab.shared.glob("*/*/booted"))) == 1
    assert vm.run("findmnt -no FSTYPE /mnt/localssd") == "ext4\n"
    assert "raid0" in vm.read("/proc/mdstat")
    vm.run("touch /data/mine /mnt/localssd/mine", "researcher")


def test_it_builds_the_kernel_module_and_starts_gpudirect(vm):
    assert "no GPUDirect" not in vm.log()
    assert "installed" in vm.run("dkms status dmabuf-import-helper")
    vm.run("test -c /dev/dmabuf_import_helper")
    vm.run(f"test -w /dev/aperture_devices/{APERTURE}/resource0", "researcher")
    assert vm.calls("apt-get install")[-1].endswith("nvidia-container-toolkit")
    assert vm.run("systemctl is-active gpudirect-receiver") == "active\n"

    shown = vm.run("source /etc/bpgen/fabric.sh; printenv NCCL_FASTRAK_IFNAME", "researcher")
    assert shown.strip().split(",") == [f"enp{n}s0f0" for n in range(1, 9)]
