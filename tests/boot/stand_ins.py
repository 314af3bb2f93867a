"""What a test machine needs before GPUDirect can be set up on it."""

APERTURE = "0000:05:00.1"


def give_docker_service(machine):
    unit = "[Service]\nExecStart=/usr/bin/sleep infinity"
    machine.write("/etc/systemd/system/docker.service", unit)


def give_aperture(machine):
    """The PCI device through which TCPXO reaches a NIC's memory, by Google's IDs for it."""
    machine.run(f"""set -e
        mount -t tmpfs tmpfs /sys/bus/pci/devices; cd /sys/bus/pci/devices
        mkdir {APERTURE}; cd {APERTURE}
        echo 0x1ae0 >vendor; echo 0x0084 >device; install -m 600 /dev/null resource0""")
