from tfnb.exercises import Exercise, goals

NETWORK, DATABASE, PRICES, PHOTOS = (f"terraform_data.{name}" for name in ("network", "database", "prices", "photos"))

exercise = Exercise(
    "Open the shop in the right order",
    durations={"terraform_data": 10, DATABASE: 60, PHOTOS: 60},
    goals=[
        goals.resources([NETWORK, DATABASE, PRICES, PHOTOS]).called("The same four resources"),
        goals.waits(DATABASE, NETWORK).called("The database waits for the network"),
        goals.waits(PRICES, DATABASE).called("The prices wait for the database"),
        goals.takes_at_most(80),
    ],
    hint="One depends_on is on the wrong block. To see the waits, run mine.graph() in a new cell.",
    solution="""
        resource "terraform_data" "network" {}

        resource "terraform_data" "database" {
          triggers_replace = terraform_data.network.id
        }

        resource "terraform_data" "prices" {
          input      = "prices.csv"
          depends_on = [terraform_data.database]
        }

        resource "terraform_data" "photos" {}
    """,
)
