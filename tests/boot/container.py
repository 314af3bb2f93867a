"""A machine made of namespaces: it boots in seconds, but has no kernel or cgroup controllers."""

import contextlib
import os
import re
import signal
import subprocess
from pathlib import Path

from tests.boot import image
from tests.boot.machine import DIE_WITH_TESTS, Machine, eventually

_ENTER = Path(__file__).with_name("container.sh")


class Container(Machine):
    cgroup = None

    def power_on(self, shared):
        """It sees the folder `shared` at /srv. Its own files last from one boot to the next."""
        self.cgroup = _own_cgroup() / f"bpgen-{os.getpid()}-{id(self)}"
        self.cgroup.mkdir()
        unshare = "unshare --net --mount --uts --ipc --pid --cgroup --kill-child"
        join = f'echo $$ >{self.cgroup}/cgroup.procs && exec {unshare} bash "$@"'
        folders = [image.for_containers(), self.folder, shared]
        with self.console.open("a") as console:
            self.process = subprocess.Popen(
                [*DIE_WITH_TESTS, "sh", "-c", join, "-", _ENTER, *folders, *self.boot_options],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=console,
            )
        with self.process.stdin, self.process.stdout:
            assert self.process.stdout.readline(), self.console.read_text()
            peer = f"peer name eth0 address {self.mac} netns {self.process.pid}"
            self.network.plug(f"link add {{}} type veth {peer}")

    def connect(self):
        super().connect()
        # This kernel may have no NFS client, so a share is the folder that the server would export.
        self.write("/usr/sbin/mount.nfs", '#!/bin/bash\nexec mount --bind "/srv/${1/:/}" "$2"\n')

    def shut_down(self):
        init = Path(f"/proc/{self.process.pid}/task/{self.process.pid}/children").read_text()
        os.kill(int(init), signal.SIGRTMIN + 4)
        self.process.wait(timeout=300)
        self.crash()

    def crash(self):
        super().crash()
        if self.cgroup:
            eventually(self._remove_cgroups, f"the processes of {self.name} to end")
            self.cgroup = None

    def _remove_cgroups(self):
        with contextlib.suppress(OSError):
            for folder, _, _ in os.walk(self.cgroup, topdown=False):
                Path(folder).rmdir()
        return not self.cgroup.exists()


def _own_cgroup():
    tree = re.search(r"^\S+ (\S+) cgroup2 ", Path("/proc/mounts").read_text(), re.M)[1]
    return Path(tree + re.search(r"^0::(.*)", Path("/proc/self/cgroup").read_text(), re.M)[1])
