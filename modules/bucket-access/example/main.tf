# Lets the nodes read a bucket of data sets.

module "read_datasets" {
  source = "../../bucket-access"

  bucket = "acme-ml-datasets"
  member = "serviceAccount:ml-nodes@acme-ml.iam.gserviceaccount.com"
  role   = "roles/storage.objectViewer"
}
