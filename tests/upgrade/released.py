"""The released bpgen, taken from git history. Nothing is stored, so nothing can be refreshed."""

import subprocess
import sys

from bpgen.cdk import find_node
from tests.rig import loopback
from tests.rig.once import once
from tests.rig.terraform import offline_environment
from tests.support import REPOSITORY, skip_unless

COMMIT = "de3d1ba"  # 0.1.0


@once
def checkout():
    archive = subprocess.run(["git", "archive", COMMIT], cwd=REPOSITORY, capture_output=True)
    skip_unless(archive.returncode == 0, f"needs a clone whose history has {COMMIT}")
    folder = loopback.scratch() / COMMIT
    folder.mkdir()
    subprocess.run(["tar", "-x"], cwd=folder, input=archive.stdout, check=True)
    return folder


def render(blueprint, output):
    """Runs that release's `bpgen render`, and returns the deployment's folder."""
    result = subprocess.run(
        [sys.executable, "-m", "bpgen", "render", blueprint, "--output", output],
        cwd=checkout() / "generator",  # `-m` looks here before it looks at what is installed
        env=offline_environment(JSII_NODE=find_node()),
        capture_output=True,
        text=True,
    )
    assert result.returncode == 0, result.stderr
    (folder,) = output.iterdir()
    for copy in folder.glob("modules/*/*.tf"):
        original = checkout() / copy.relative_to(folder)
        assert copy.read_bytes() == original.read_bytes(), "another bpgen rendered this"
    return folder
