"""Renders a deployment to the bytes of each file in its folder."""

from collections.abc import Mapping
from functools import cache
from typing import NamedTuple

from bpgen.deployment import Deployment
from bpgen.terraform.build import compose
from bpgen.terraform.folder import DeploymentFolder
from bpgen.terraform.modules import module_files
from bpgen.terraform.readme import readme
from bpgen.terraform.root import Root

ROOT_FILE = "main.tf.json"

_GITIGNORE = b"""\
# Written by bpgen. State and plans can hold secrets; commit .terraform.lock.hcl.
.terraform/
*.tfstate
*.tfstate.*
*.tfplan
plan.json
crash*.log
.bpgen-work/
"""


class Rendered(NamedTuple):
    files: Mapping[str, bytes]  # by path in the deployment folder
    purchases: Mapping[str, str]


def render(deployment: Deployment) -> Rendered:
    """Writes nothing. Needs Node."""
    from bpgen.terraform.synth import synthesize  # imported late: `diff` does not need it

    folder = compose(deployment)
    files = {
        **supporting_files(folder),
        ROOT_FILE: synthesize(folder.root),
        "README.md": readme(deployment, folder).encode(),
        ".gitignore": _GITIGNORE,
    }
    for subfolder, root in folder.other_roots.items():
        root_files = {**_called_modules(root), ROOT_FILE: synthesize(root)}
        files |= {f"{subfolder}/{path}": data for path, data in root_files.items()}
    return Rendered(dict(sorted(files.items())), folder.purchases)


def supporting_files(folder: DeploymentFolder) -> dict[str, bytes]:
    """The modules, scripts and charts that the main root refers to."""
    return {**_called_modules(folder.root), **folder.files}


def _called_modules(root: Root) -> dict[str, bytes]:
    """The files of the bundled modules that a root calls."""
    files: dict[str, bytes] = {}
    for module in root.modules.values():
        if module.is_bundled:
            files |= _module_copy(module.source)
    return files


@cache
def _module_copy(name: str) -> Mapping[str, bytes]:
    return {f"modules/{name}/{path}": data for path, data in module_files(name).items()}
