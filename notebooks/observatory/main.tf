variable "telescopes" {
  type = set(string)
}

module "dome" {
  source     = "./dome"
  telescopes = var.telescopes
  rain_alarm = module.weather.rain_alarm
}

module "weather" {
  source = "./weather"
  roof   = module.dome.roof

  # The mast stands on the roof.
  depends_on = [module.dome]
}
