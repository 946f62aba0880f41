variable "telescopes" {}
variable "rain_alarm" {}

resource "terraform_data" "roof" {}

# The shutter closes when the rain alarm sounds.
resource "terraform_data" "shutter" {
  input = [terraform_data.roof.id, var.rain_alarm]
}

resource "terraform_data" "mount" {
  for_each = var.telescopes
  input    = terraform_data.roof.id
}

output "roof" {
  value = terraform_data.roof.id
}

output "mounts" {
  value = terraform_data.mount
}
