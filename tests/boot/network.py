"""A network namespace with one bridge and no route out. Every test machine is plugged into it."""

import ctypes
import os
import socket
import subprocess
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from tests.boot.image import install, output

GATEWAY = "10.255.255.254"  # the bridge's own address, where the mock metadata server listens
_CLONE_NEWNET = 0x40000000


class Network:
    def __init__(self):
        install({"ip": "iproute2"})
        self._holder = subprocess.Popen(
            ["unshare", "--net", "sh", "-c", "echo; exec cat"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
        )
        assert self._holder.stdout.readline(), "could not make a network namespace"
        self._path = Path(f"/proc/{self._holder.pid}/ns/net")
        self.enter = ["nsenter", f"--net={self._path}"]
        self._thread = ThreadPoolExecutor(1, initializer=self._join)
        self._ports = 0
        self.ip("link set lo up", "link add bridge0 up type bridge")
        self.ip(f"address add {GATEWAY}/8 dev bridge0")

    def close(self):
        self._thread.shutdown()
        self._holder.communicate()

    def ip(self, *commands):
        output(*self.enter, "ip", "-batch", "-", input="\n".join(commands))

    def plug(self, create):
        """Puts a new link on the bridge. `create` is an `ip` command with {} for its name."""
        self._ports += 1
        name = f"port{self._ports}"
        self.ip(create.format(name), f"link set {name} master bridge0 up")
        return name

    def inside(self, function, *arguments):
        """A socket stays in the namespace of the thread that made it."""
        return self._thread.submit(function, *arguments).result()

    def connect(self, address, port):
        connection = self.inside(socket.socket)
        connection.settimeout(60)
        try:
            connection.connect((address, port))
        except OSError:
            connection.close()
            raise
        return connection

    def _join(self):
        with self._path.open() as namespace:
            if ctypes.CDLL(None, use_errno=True).setns(namespace.fileno(), _CLONE_NEWNET):
                raise OSError(os.strerror(ctypes.get_errno()))
