from tfnb.exercises import Exercise, goals

CAMERA, MOUNT = "terraform_data.camera", "module.dome.terraform_data.mount"

exercise = Exercise(
    "First light",
    goals=[
        goals.applies(),
        goals.all_of(
            "The same eight resources, with each camera on its own mount",
            goals.resources({"module.dome": 4, "module.weather": 2, CAMERA: 2}),
            goals.paired(CAMERA, "input", MOUNT),
        ),
        goals.all_of(
            "The mast waits for the roof, and the shutter for the rain alarm",
            goals.waits("module.weather.terraform_data.mast", "module.dome.terraform_data.roof"),
            goals.waits("module.dome.terraform_data.shutter", "module.weather.terraform_data.rain_alarm"),
        ),
        goals.changes({MOUNT: "destroy", CAMERA: "destroy"})
        .after_apply(variables={"telescopes": ["south"]})
        .called("Retiring the north telescope destroys its mount and camera, and changes nothing else"),
    ],
    hint="One line has to go from main.tf. For the cameras: module.dome.mounts is already a map, keyed by telescope.",
    solution={
        "main.tf": """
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
            }
        """,
        "cameras.tf": """
            resource "terraform_data" "camera" {
              for_each = module.dome.mounts
              input    = each.value.id
            }
        """,
    },
)
