"""What a user does to a deployment, done on the rig."""

import re
import shlex
import threading
from dataclasses import dataclass

import pytest

from tests.rig.cloud import Rig
from tests.support import render

BPGEN = threading.RLock()  # bpgen is for one thread at a time: CDKTF has one pipe to Node


def scenario(function):
    """Makes a slow test of a function that takes an empty `Project`."""

    @pytest.mark.slow
    def test(outcomes):
        outcomes[function].result()

    test.scenario = function
    return test


@dataclass
class Change:
    """What an apply did, as Google and Kubernetes saw it. A replacement is in the first two."""

    created: set
    deleted: set
    edited: set


class Project(Rig):
    def __init__(self, scratch):
        super().__init__()
        self.scratch = scratch

    def seed_network(self, owner, **ranges):
        """Someone else's VPC, `corp`, with the subnet `ml`, whose path is returned."""
        network = self.google.seed("compute", f"projects/{owner}/global/networks/corp")
        path = f"projects/{owner}/regions/us-central1/subnetworks/ml"
        secondary = [{"rangeName": name, "ipCidrRange": cidr} for name, cidr in ranges.items()]
        subnet = {"ipCidrRange": "172.16.0.0/20", "secondaryIpRanges": secondary}
        self.google.seed("compute", path, network=network["selfLink"], **subnet)
        return path

    def render(self, blueprint, *overrides, program="terraform"):
        with BPGEN:
            self.folder = render(self.scratch, blueprint, *overrides)
        self.root = self.terraform(self.folder, program)

    def apply(self, blueprint, *overrides, program="terraform"):
        self.render(blueprint, *overrides, program=program)
        before, first_request = self._identities(), len(self.google.requests)
        self.root.apply()
        after = self._identities()

        created = {key for key in after if after[key][0] != before.get(key, [None])[0]}
        deleted = {key for key in before if before[key][0] != after.get(key, [None])[0]}
        edited = {key for key in before.keys() - deleted if before[key] != after[key]}
        self.writes = [r.method for r in self.google.requests[first_request:] if r.writes]
        return Change(*(_labels(keys) for keys in (created, deleted, edited)))

    def _identities(self):
        """Each thing's identity, which a replacement changes, and its present content."""
        found = {
            (kind, name): (number, repr(self.google.named(kind)[name]))
            for (kind, name), number in self.google.inventory().items()
            if not name.startswith("gke-")  # the instance groups behind node pools
        }
        releases = self.kubernetes.releases() if self.google.named("container.clusters") else {}
        for name, release in releases.items():
            found["helm", name] = (release["info"]["first_deployed"], release["version"])
        return found

    def named(self, kind):
        return {short(name): body for name, body in self.google.named(kind).items()}

    def teardown_commands(self):
        """As the folder's README gives them: the teardown, then those that delete kept data."""
        readme = (self.folder / "README.md").read_text(encoding="utf-8")
        section = readme.partition("\n## Tear down\n")[2].replace("\\\n", "")
        lines = re.findall(r"^terraform (.*)", section, re.M)
        return [[*shlex.split(line), "-auto-approve"] for line in lines]

    def tear_down(self, ok=(0,)):
        return self.root.run(*self.teardown_commands()[0], ok=ok)

    def left(self):
        """All that exists now, but for what the test seeded."""
        found = self.google.inventory().items()
        return _labels(key for key, number in found if number not in self.google.seeded)

    def assert_settles_and_goes(self):
        self.root.assert_settled()
        self.tear_down()
        assert self.left() == set()

    def assert_objects_are_valid(self):
        """Helm drops unknown fields without a word, so what it installed is checked again."""
        releases = self.kubernetes.releases().values()
        local = [r["manifest"] for r in releases if "manifest" in r.get("config", {})]
        assert self.kubernetes.objections("\n---\n".join(local)) == ""

    def assert_teardown_is_refused(self):
        before = self.google.inventory()
        assert re.search("prevent_destroy|deletion_policy", self.tear_down(ok=(1,)).stderr)
        assert self.google.inventory() == before

    def node_pool_size(self, name):
        (link,) = self.google.named("container.nodePools")[name]["instanceGroupUrls"]
        return self.google.named("compute.instanceGroupManagers")[last(link)]["targetSize"]


def short(name):
    """A name without the hash that keeps it apart from other deployments' names."""
    return re.sub(r"-[0-9a-f]{6}\b", "", name)


def last(link):
    return short(link.rpartition("/")[2])


def _labels(keys):
    return {f"{kind} {short(name)}" for kind, name in keys}
