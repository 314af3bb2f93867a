"""`python -m tests.review.record` regenerates plan.json against the fake Google API.

It is a real plan, without unset values and the parts that a review does not read.
"""

import json
import tempfile
from pathlib import Path

from tests.review.agreement import Applied
from tests.rig.cloud import Rig

PLAN = Path(__file__).with_name("plan.json")
BLUEPRINT = {
    "name": "llm-train",
    "pools": {
        "train": {
            "machine": "a4-highgpu-8g",
            "nodes": 32,
            "capacity": {"type": "reservation", "name": "b200-block"},
        },
        "eval": {"machine": "a3-highgpu-2g", "nodes": 4, "capacity": "spot"},
    },
    "storage": {"checkpoints": {"type": "bucket"}},
}
EDIT = {
    "pools": {
        "train": {"capacity": {"name": "b200-block-2"}},
        "eval": {"boot_disk": {"size_gb": 500}},
    }
}
KEPT = ("format_version", "terraform_version", "complete", "errored")
TYPES = ("network", "subnetwork", "node_pool", "bucket")


def _set(value):
    if isinstance(value, dict):
        entries = ((key, _set(entry)) for key, entry in value.items())
        return {key: entry for key, entry in entries if entry not in (None, "", [], {}, [{}])}
    return [_set(entry) for entry in value] if isinstance(value, list) else value


def main():
    with Rig() as rig, tempfile.TemporaryDirectory() as scratch:
        rig.google.seed_reservation("b200-block", "a4-highgpu-8g", 32)
        applied = Applied(rig, Path(scratch), BLUEPRINT)
        applied.edit(EDIT)
        plan = applied.terraform.plan().json
    changes = [
        change
        for change in plan["resource_changes"]
        if change["type"].endswith(TYPES) or change["change"]["actions"] != ["no-op"]
    ]
    lines = ",\n".join(json.dumps(_set(change)) for change in changes)
    head = json.dumps({key: plan[key] for key in KEPT})[:-1]
    PLAN.write_text(f'{head}, "resource_changes": [\n{lines}\n]}}\n', encoding="utf-8")


if __name__ == "__main__":
    main()
