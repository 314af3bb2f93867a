# Sends an email when a GPU has been hot for five minutes.

module "alerts" {
  source = "../../gke-alerts"

  project = "acme-ml"
  name    = "training"
  emails  = ["oncall@example.com"]

  alerts = {
    gpu-hot = {
      title   = "a GPU is too hot"
      query   = "DCGM_FI_DEV_GPU_TEMP{cluster='training'} > 87"
      seconds = 300
      advice  = "Checkpoint the job and move it off the node."
    }
  }
}
