import pytest

from tests.rig.calls import NETWORKS, SUBNETS, accept, network, subnet


@pytest.fixture
def project(google):
    """An ordinary VPC, `host`, and one of each RDMA kind."""
    google.enable("compute", "container", "file", "servicenetworking")
    accept(google, "POST", "compute", NETWORKS, network("host"))
    for profile in ("roce", "roce-metal", "falcon"):
        accept(google, "POST", "compute", NETWORKS, network(profile, profile))
    for index, name in enumerate(["host", "roce", "falcon"]):
        accept(google, "POST", "compute", SUBNETS, subnet(name, name, f"10.{index}.0.0/24"))
    return google
