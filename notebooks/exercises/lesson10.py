from tfnb.exercises import Exercise, goals

CERTIFICATE, LICENCE, GATEWAY = (f"terraform_data.{name}" for name in ("certificate", "licence", "gateway"))
YEAR_2 = {"year": 2}

exercise = Exercise(
    "Renew with no gap and no second licence",
    goals=[
        goals.changes({CERTIFICATE: "replace", LICENCE: "replace", GATEWAY: "update"})
        .after_apply(variables=YEAR_2)
        .called("Year 2 replaces the certificate and the licence, and updates the gateway"),
        goals.all_of(
            "The gateway changes over to both new ones before the old certificate goes",
            goals.waits(GATEWAY, CERTIFICATE),
            goals.waits(GATEWAY, LICENCE),
            goals.waits(f"{CERTIFICATE} (destroy)", GATEWAY),
        ).after_apply(variables=YEAR_2),
        goals.waits(LICENCE, f"{LICENCE} (destroy)")
        .after_apply(variables=YEAR_2)
        .called("The old licence goes before the new one is made"),
    ],
    hint="The setting spreads to all that a block depends on, and false does not stop it. Which one block needs it?",
    solution="""
        variable "year" {
          default = 1
        }

        resource "terraform_data" "certificate" {
          triggers_replace = var.year

          lifecycle {
            create_before_destroy = true
          }
        }

        resource "terraform_data" "licence" {
          triggers_replace = var.year
        }

        resource "terraform_data" "gateway" {
          input = [terraform_data.certificate.id, terraform_data.licence.id]
        }
    """,
)
