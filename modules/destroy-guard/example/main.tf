# A destroy fails before it takes away any of the account's roles.

module "nodes" {
  source = "../../service-account"

  project       = "acme-ml"
  account_id    = "ml-nodes"
  display_name  = "ML nodes"
  project_roles = ["roles/logging.logWriter"]
}

module "guard" {
  source = "../../destroy-guard"

  name = "ml-nodes"

  depends_on = [module.nodes]
}
