# Four machines with two L4 GPUs each.

module "l4" {
  source = "../../reservation"

  project = "acme-ml"
  zone    = "us-central1-b"
  name    = "l4"
  nodes   = 4
  machine = { type = "g2-standard-24", gpu_type = "nvidia-l4", gpus = 2 }
}
