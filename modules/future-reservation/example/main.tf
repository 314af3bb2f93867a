# Eight A4 machines for 30 days, in the zone of your google-beta provider.

module "march" {
  source = "../../future-reservation"

  project       = "acme-ml"
  name          = "b200-march"
  calendar_mode = true
  nodes         = 8
  machine       = { type = "a4-highgpu-8g" }

  window = {
    start = "2027-03-01T00:00:00Z"
    end   = "2027-03-31T00:00:00Z"
  }
}
