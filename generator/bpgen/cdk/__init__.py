"""CDKTF, in a process of its own.

Loading it takes most of a render's time. Apart, it loads on another core while bpgen checks the
blueprints, and it stays out of the process of whoever imports bpgen.
"""

import atexit
import json
import os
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
_NODE = (
    f"Node.js {OLDEST_NODE} or later: put it on PATH (https://nodejs.org/en/download), "
    "or run `make node` in a clone of bpgen and use its .venv"
)
_ONE_AT_A_TIME = threading.Lock()


def find_node() -> str | None:
    """What JSII_NODE names, or else the Python environment's own Node, or else the one on PATH."""
    if named := os.environ.get("JSII_NODE"):
        return shutil.which(named)
    return shutil.which("node", path=sysconfig.get_path("scripts")) or shutil.which("node")


class _Worker:
    def __init__(self) -> None:
        if not (node := find_node()):
            raise BpgenError(f"rendering needs {_NODE}")
        self.errors = tempfile.TemporaryFile()  # noqa: SIM115  # lives as long as the process
        self.process = subprocess.Popen(
            [sys.executable, "-P", Path(__file__).with_name("stacks.py")],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=self.errors,
            env={**os.environ, "JSII_NODE": node},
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
        last_words = self.errors.read().decode(errors="replace").strip().rpartition("\n")[2]
        raise BpgenError(f"CDKTF stopped ({last_words[:300]}); it needs {_NODE}")

    def stop(self) -> None:
        if os.getpid() == self.owner:
            # A blank line ends it. The end of input would not come while a fork holds the pipe.
            self.process.communicate(b"\n")
            self.errors.close()


@cache
def _worker() -> _Worker:
    return _Worker()


if hasattr(os, "register_at_fork"):  # two processes on one pipe would get each other's answers
    os.register_at_fork(after_in_child=_worker.cache_clear)


def warm_up() -> None:
    """Starts loading CDKTF, and returns at once."""
    with _ONE_AT_A_TIME, suppress(BpgenError):  # `synthesize` meets the same error, and reports it
        _worker()


def synthesize(description: dict[str, Any]) -> dict[str, Any]:
    """The Terraform JSON of a stack, as `stacks.populate` builds it from `description`."""
    with _ONE_AT_A_TIME:
        try:
            config: dict[str, Any] = _worker().ask(description)
        except BaseException:
            _worker.cache_clear()  # its next answer might be to this request
            raise
    return config
