"""Puts Node.js from conda-forge into this virtual environment, unless bpgen finds a recent one."""

import asyncio
import os
import subprocess
import sys
from pathlib import Path

from bpgen.cdk import OLDEST_NODE, find_node, is_new_enough

PACKAGE = "nodejs=22"
CONSTRAINTS = Path(__file__).parents[1] / "constraints.txt"


async def _fetch(prefix: Path) -> None:
    from rattler import VirtualPackage, install, solve

    records = await solve(["conda-forge"], [PACKAGE], virtual_packages=VirtualPackage.detect())
    await install(records, target_prefix=prefix, show_progress=False)


def main() -> None:
    if is_new_enough(find_node()):
        return
    if "JSII_NODE" in os.environ:
        sys.exit(f"JSII_NODE does not name Node.js {OLDEST_NODE} or later: correct it, or unset it")
    environment = Path(sys.prefix)
    print(f"Found no Node.js {OLDEST_NODE} or later; installing it into {environment}", flush=True)
    pip = [sys.executable, "-m", "pip", "install", "--quiet", "--constraint", str(CONSTRAINTS)]
    subprocess.run([*pip, "py-rattler"], check=True)
    try:
        asyncio.run(_fetch(environment / "node"))
    except Exception as error:  # rattler's errors share no base class
        sys.exit(f"could not get {PACKAGE} from conda-forge ({error}); put Node.js on PATH instead")
    link = environment / "bin/node"
    link.unlink(missing_ok=True)
    link.symlink_to("../node/bin/node")


if __name__ == "__main__":
    main()
