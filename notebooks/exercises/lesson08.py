from tfnb.exercises import Exercise, goals

WIFI, TILL = "terraform_data.wifi", "module.shop.terraform_data.till"

exercise = Exercise(
    "Spare the till",
    goals=[
        goals.resources([WIFI, TILL]).called("The same two resources"),
        goals.waits(TILL, WIFI).called("The till is set up after the Wi-Fi"),
        goals.changes({WIFI: "update"})
        .after_apply(variables={"channel": 11})
        .called("A new channel updates the Wi-Fi, and nothing else"),
        goals.changes({TILL: "replace"})
        .after_apply(variables={"currency": "CHF"})
        .called("A new currency still replaces the till"),
    ],
    hint="The module has a variable, wifi_id, that nobody uses yet. Which block inside it really has to wait?",
    solution={
        "shop/main.tf": """
            variable "currency" {}

            variable "wifi_id" {
              default = null
            }

            data "template_file" "currency" {
              template = var.currency
            }

            resource "terraform_data" "till" {
              triggers_replace = data.template_file.currency.rendered
              depends_on       = [var.wifi_id]
            }
        """,
        "main.tf": """
            variable "channel" {
              default = 6
            }

            variable "currency" {
              default = "EUR"
            }

            resource "terraform_data" "wifi" {
              input = var.channel
            }

            module "shop" {
              source   = "./shop"
              currency = var.currency
              wifi_id  = terraform_data.wifi.id
            }
        """,
    },
)
