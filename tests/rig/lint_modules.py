"""`terraform fmt -check` and tflint over modules/. With --fix, formats them first."""

import subprocess
import sys
from pathlib import Path

from tests.rig import tools
from tests.rig.terraform import offline_environment

MODULES = Path(__file__).parents[2] / "modules"

if __name__ == "__main__":
    check = [] if "--fix" in sys.argv else ["-check", "-diff"]
    # Not --recursive: an example is a snippet, and has none of the files that a module must have.
    tflint = [tools.program("tflint"), f"--config={MODULES / '.tflint.hcl'}"]
    commands = [
        [tools.program("terraform"), "fmt", "-recursive", *check],
        *([*tflint, f"--chdir={main.parent.name}"] for main in sorted(MODULES.glob("*/main.tf"))),
    ]
    codes = [subprocess.run(c, cwd=MODULES, env=offline_environment()).returncode for c in commands]
    sys.exit(max(codes))
