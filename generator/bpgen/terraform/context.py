"""What an orchestrator's builder receives."""

from collections.abc import Mapping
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
    stores: Mapping[str, Store]  # by volume

    @property
    def root(self) -> Root:
        return self.folder.root
