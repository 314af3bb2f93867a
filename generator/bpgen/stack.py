"""A bpgen deployment inside a team's own CDKTF app."""

from pathlib import Path

from bpgen.cdk.stacks import App, Construct, TerraformStack, populate
from bpgen.deployment import Deployment
from bpgen.terraform import compose
from bpgen.terraform.files import supporting_files
from bpgen.terraform.synth import describe


class BlueprintStack(TerraformStack):
    """The deployment's main Terraform root, without the separate root for reservation requests.

    `modules` holds each module call by name, for the app's own constructs to refer to.
    """

    def __init__(self, scope: Construct, id: str, deployment: Deployment) -> None:
        super().__init__(scope, id)
        folder = compose(deployment)
        self.modules = populate(self, describe(folder.root))
        directory = Path(App.of(self).outdir) / "stacks" / id
        for path, data in supporting_files(folder).items():
            (directory / path).parent.mkdir(parents=True, exist_ok=True)
            (directory / path).write_bytes(data)
