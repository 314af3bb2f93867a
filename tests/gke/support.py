"""Reads back what a GKE blueprint puts in its folder."""

import tempfile
from dataclasses import dataclass

from ruamel.yaml import YAML

import bpgen
from bpgen.terraform import compose
from bpgen.terraform.folder import DeploymentFolder
from tests.support import write_blueprint

ADDONS = ["kueue", "jobset", "leader-worker-set", "ray"]
# The pools of one cluster sit in zones that do not all sell them.
ANY_ZONE = {"zone-not-listed": "One cluster holds every family"}
STORAGE = {
    "data": {"type": "bucket"},
    "home": {"type": "filestore"},
    "scratch": {"type": "lustre", "mount": "/mnt/scratch"},
}


def spot(machine, **more):
    size = {} if more.keys() & {"topology", "max_nodes"} else {"nodes": 2}
    return {"machine": machine, "capacity": "spot", **size, **more}


def reserved(machine, name, nodes=18, **capacity):
    capacity = {"type": "reservation", "name": name, **capacity}
    return {"machine": machine, "nodes": nodes, "capacity": capacity}


def documents(text):
    """As Kubernetes reads them, by YAML 1.1."""
    yaml = YAML(typ="safe")
    yaml.version = (1, 1)
    return list(yaml.load_all(text))


@dataclass
class Built:
    folder: DeploymentFolder

    def text(self, path):
        return self.folder.files[path].decode()

    def all(self, kind, below="manifests/"):
        texts = [self.text(path) for path in self.folder.files if path.startswith(below)]
        wanted = (each for text in texts if f"kind: {kind}\n" in text for each in documents(text))
        return {each["metadata"]["name"]: each for each in wanted if each["kind"] == kind}

    def one(self, kind, below="manifests/"):
        (only,) = self.all(kind, below).values()
        return only

    def pod(self, pool, sample="job"):
        return self.one("Job", f"samples/{pool}/{sample}.yaml")["spec"]["template"]

    def guide(self, topic):
        return " ".join(" ".join(self.folder.readme_sections[topic]).split())


def build(**blueprint):
    with tempfile.TemporaryDirectory() as folder:
        path = write_blueprint(folder, {"waive": ANY_ZONE, **blueprint})
        return Built(compose(bpgen.load(path)))
