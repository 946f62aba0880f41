from tfnb.exercises import Exercise, goals

CANNON, HOSE, PUMP, METER = (f"terraform_data.{name}" for name in ("cannon", "hose", "pump", "meter"))

exercise = Exercise(
    "Make snow in one apply",
    goals=[
        goals.applies(),
        goals.all_of(
            "Each cannon has a hose that holds its id, whatever the slopes",
            goals.resources({CANNON: 3, HOSE: 3, PUMP: 1, METER: 1}),
            goals.paired(HOSE, "input", CANNON),
        ).given(variables={"slopes": ["bunny", "canyon", "gully"]}),
        goals.all_of(
            "There is a meter, with the pump's id, only when there is a pump",
            goals.paired(METER, "input", PUMP),
            goals.resources({CANNON: 1, HOSE: 1, PUMP: 0, METER: 0}).given(
                variables={"slopes": ["bunny"], "pumped": False}
            ),
        ),
    ],
    hint="What do you know before anything exists? The names of the slopes, and whether there is to be a pump.",
    solution="""
        variable "slopes" {
          default = ["bunny", "canyon"]
        }

        variable "pumped" {
          default = true
        }

        resource "terraform_data" "cannon" {
          for_each = toset(var.slopes)
        }

        resource "terraform_data" "hose" {
          for_each = terraform_data.cannon
          input    = each.value.id
        }

        resource "terraform_data" "pump" {
          count = var.pumped ? 1 : 0
        }

        resource "terraform_data" "meter" {
          count = var.pumped ? 1 : 0
          input = terraform_data.pump[0].id
        }
    """,
)
