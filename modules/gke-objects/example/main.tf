# Installs a PriorityClass in the cluster that your helm provider points at.

module "priorities" {
  source = "../../gke-objects"

  name = "priorities"

  manifest = yamlencode({
    apiVersion = "scheduling.k8s.io/v1"
    kind       = "PriorityClass"
    metadata   = { name = "urgent" }
    value      = 1000
  })
}
