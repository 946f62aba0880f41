variable "roof" {}

resource "terraform_data" "mast" {
  input = var.roof
}

resource "terraform_data" "rain_alarm" {
  input = terraform_data.mast.id
}

output "rain_alarm" {
  value = terraform_data.rain_alarm.id
}
