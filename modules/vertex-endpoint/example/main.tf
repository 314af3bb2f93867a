# Serves Gemma on one to four L4 GPUs. Read the model's licence before you accept it.

module "chat" {
  source = "../../vertex-endpoint"

  project      = "acme-ml"
  region       = "us-central1"
  name         = "chat"
  model        = { model_garden = "publishers/google/models/gemma3@gemma-3-1b-it" }
  accept_eula  = true
  max_replicas = 4

  machine = {
    type              = "g2-standard-12"
    accelerator_type  = "NVIDIA_L4"
    accelerator_count = 1
  }
}
