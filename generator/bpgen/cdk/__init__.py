"""Runs CDKTF in a worker process.

Loading CDKTF takes most of a render's time. A separate process can load it on another core while
bpgen checks the blueprints, and keeps it out of programs that import bpgen.
"""

import atexit
import json
import os
import re
import shutil
import subprocess
import sys
import sysconfig
import tempfile
import threading
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any

from bpgen.diagnostics import BpgenError

OLDEST_NODE = 20
_NODE_REQUIREMENT = (
    f"Node.js {OLDEST_NODE} or later: put it on PATH (https://nodejs.org/en/download), "
    "or run `make node` in a clone of bpgen and use its .venv"
)
_LIMITS_ADVICE = (
    "check the limits on open files, memory and processes (`ulimit -a`), and the room in TMPDIR"
)
_WORKER_LOCK = threading.Lock()


def find_node() -> str | None:
    """Looks at JSII_NODE, then in the Python environment, then on PATH."""
    if named := os.environ.get("JSII_NODE"):
        return shutil.which(named)
    return shutil.which("node", path=sysconfig.get_path("scripts")) or shutil.which("node")


def is_new_enough(node: str | None) -> bool:
    if not node:
        return False
    printed = subprocess.run([node, "--version"], capture_output=True).stdout
    version = re.match(rb"v(\d+)", printed)
    return version is not None and int(version[1]) >= OLDEST_NODE


class _Worker:
    def __init__(self, node: str) -> None:
        self.node = node
        self.errors = tempfile.TemporaryFile()  # noqa: SIM115  # lives as long as the process
        self.process = subprocess.Popen(
            [sys.executable, "-P", Path(__file__).with_name("stacks.py")],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=self.errors,
            # Python passes over a TMPDIR that it cannot use, and Node does not.
            env={**os.environ, "JSII_NODE": node, "TMPDIR": tempfile.gettempdir()},
        )
        self.owner = os.getpid()
        atexit.register(self.stop)

    def ask(self, request: Any) -> Any:
        assert self.process.stdin
        assert self.process.stdout
        with suppress(BrokenPipeError):
            self.process.stdin.write(json.dumps(request).encode() + b"\n")
            self.process.stdin.flush()
        if answer := self.process.stdout.readline():
            return json.loads(answer)
        self.errors.seek(0)
        last_error = self.errors.read().decode(errors="replace").strip().rpartition("\n")[2]
        advice = _LIMITS_ADVICE if is_new_enough(self.node) else f"it needs {_NODE_REQUIREMENT}"
        raise BpgenError(f"CDKTF stopped ({last_error[:300]}); {advice}")

    def stop(self) -> None:
        if os.getpid() == self.owner:
            # A blank line stops it. Closing the pipe is not enough if a forked child has a copy.
            with suppress(KeyboardInterrupt):
                self.process.communicate(b"\n")
            self.errors.close()


@cache
def _worker() -> _Worker:
    if not (node := find_node()):
        raise BpgenError(f"rendering needs {_NODE_REQUIREMENT}")
    try:
        return _Worker(node)
    except OSError as error:
        raise BpgenError(f"cannot start CDKTF ({error.strerror}); {_LIMITS_ADVICE}") from None


if hasattr(os, "register_at_fork"):  # two processes on one pipe would get each other's answers
    os.register_at_fork(after_in_child=_worker.cache_clear)


def warm_up() -> None:
    """Starts loading CDKTF, and returns at once."""
    with _WORKER_LOCK, suppress(BpgenError):  # `synthesize` will hit the error and report it
        _worker()


def synthesize(description: dict[str, Any]) -> dict[str, Any]:
    """The Terraform JSON of a stack. `description` comes from `terraform.synth.describe`."""
    with _WORKER_LOCK:
        try:
            config: dict[str, Any] = _worker().ask(description)
        except BaseException:
            _worker.cache_clear()  # its next answer could be the late answer to this request
            raise
    return config
