"""Changes that cannot be applied: how they are reported, and that no gate passes them."""

import pytest

import bpgen
from bpgen.reviews.gate import LEVELS
from tests.review.support import entry, plan_of, real_plan, review, reviewed

HOME = "module.storage_home.google_filestore_instance.this"
KEPT = {"deletion_protection_enabled": True}
CLUSTER = entry(
    "module.cluster.google_container_cluster.this", "delete", {"deletion_protection": True}
)


def test_every_format_gives_the_reason_and_the_key_that_lifts_it():
    plan = plan_of(entry(HOME, "delete", KEPT))
    why = "it is protected from deletion. To go ahead, first set `storage.home.keep` to false"
    assert reviewed(plan)["changes"][0]["blocked"].startswith(why)
    assert bpgen.review(plan).changes[0].blocked.startswith(why)
    assert f"  - **blocked**: {why}" in review(plan, "--format", "markdown").stdout
    lines = review(plan).stdout.splitlines()
    assert lines[0] == "DATA-LOSS: deletes storage home; blocked: it is protected from deletion"
    assert lines[3].strip().startswith(f"blocked: {why}")
    assert lines[-1] == "1 change: 1 data-loss; 1 blocked."


def test_other_changes_are_not_blocked():
    assert [change["blocked"] for change in reviewed(real_plan())["changes"]] == [None, None]


def test_a_blocked_change_is_not_hidden_by_worse_ones():
    buckets = [entry(f"google_storage_bucket.b{n}", "delete", {}) for n in range(900)]
    plan = plan_of(*buckets, CLUSTER)
    assert reviewed(plan)["verdict"].endswith("; cluster is blocked: it is protected from deletion")
    text = review(plan, "--format", "markdown").stdout
    assert "Omitted" in text
    assert "`deletion_protection` to false" in text


@pytest.mark.parametrize("level", LEVELS)
def test_it_trips_every_gate_even_if_acknowledged(level):
    result = review(plan_of(CLUSTER), "--fail-on", level, "--acknowledge", "cluster")
    assert result.exit_code == 3
    assert "Not acknowledged: `cluster` is blocked" in result.stderr
    assert "(acknowledged)" not in result.stdout
    assert bpgen.review(plan_of(CLUSTER)).reaches(level)


def test_without_a_gate_it_is_only_reported():
    assert review(plan_of(CLUSTER)).exit_code == 0
