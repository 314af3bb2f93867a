"""The apply rig: real Terraform, the fake Google API, and a real control plane for GKE."""

from contextlib import ExitStack
from pathlib import Path

from tests.rig import crds, loopback
from tests.rig.google import FakeGoogle
from tests.rig.kubernetes import Kubernetes
from tests.rig.terraform import Terraform
from tests.support import skip_unless


class Rig(ExitStack):
    """An empty project, `acme-ml`, with room for one GKE cluster."""

    def __init__(self):
        super().__init__()
        self.google = self.enter_context(FakeGoogle())
        self.kubernetes = None

    def terraform(self, folder, program="terraform"):
        """Initializes a root against the fake. Call it again after each render."""
        if not self.kubernetes and any(Path(folder).glob("modules/gke-*")):
            self.start_kubernetes()
        return Terraform(Path(folder), program, self.google.environment).init()

    def start_kubernetes(self, *, for_pods=False):
        skip_unless(crds.folder(), crds.MISSING)
        self.kubernetes = self.enter_context(Kubernetes(for_pods=for_pods))
        self.google.store.control_plane = self._control_plane

    def _control_plane(self):
        return self.kubernetes.ready().address, loopback.ca_file().read_bytes()
