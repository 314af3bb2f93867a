# Give the instance-group module `placement = { kind = "compact", policy = module.compact.self_link }`.

module "compact" {
  source = "../../placement-policy"

  project = "acme-ml"
  region  = "us-central1"
  name    = "workers-compact"
}
