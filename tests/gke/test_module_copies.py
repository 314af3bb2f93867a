from bpgen import hcl
from bpgen.terraform.gke.module_copies import copy_module
from bpgen.terraform.modules import module_files

CHANGES = """
node_config {
  spot = true

  shielded_instance_config {
    enable_secure_boot = false
  }

  kubelet_config {
    cpu_manager_policy = var.cpu_policy
  }
}
"""
VARIABLE = '\nvariable "cpu_policy" {}\n'


def node_config(main):
    (pools,) = filter(None, (r.get('"google_container_node_pool"') for r in main["resource"]))
    return pools['"this"']["node_config"][0]


def test_a_copy_differs_only_in_the_merged_arguments_and_the_added_variables():
    original = dict(module_files("gke-node-pool"))
    resource = "google_container_node_pool.this"
    copy = copy_module("gke-node-pool", resource, hcl.loads(CHANGES), VARIABLE)

    expected = hcl.loads(original.pop("main.tf").decode())
    config = node_config(expected)
    config["spot"] = True
    config["shielded_instance_config"][0]["enable_secure_boot"] = False
    config["kubelet_config"] = [{"cpu_manager_policy": "${var.cpu_policy}", "__is_block__": True}]
    assert hcl.loads(copy.pop("main.tf").decode()) == expected
    assert copy == original | {"variables.tf": original["variables.tf"] + VARIABLE.encode()}
