"""What an orchestrator's builder is handed."""

from collections.abc import Sequence
from typing import NamedTuple

from bpgen.deployment import Deployment
from bpgen.terraform.folder import DeploymentFolder
from bpgen.terraform.foundation import Foundation
from bpgen.terraform.root import Root
from bpgen.terraform.storage import Store


class BuildContext(NamedTuple):
    deployment: Deployment
    folder: DeploymentFolder
    foundation: Foundation
    stores: Sequence[Store]

    @property
    def root(self) -> Root:
        return self.folder.root
