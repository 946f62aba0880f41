"""Lesson 6: settle a plan on 0.13, where an empty block is forgotten."""

from tfnb.exercises import Attempt, Exercise, Goal, goals


def _flyer_is_right(attempt: Attempt) -> str | None:
    mascot, coupon = (
        "".join(pet.attributes["id"] for pet in goals.instances(attempt, f"random_pet.{name}"))
        for name in ("mascot", "coupon")
    )
    return goals.output("flyer", f"Greetings from {mascot}! {coupon}").problem(attempt)


def _flyer(words: str, coupons: int) -> Goal:
    pets = goals.resources({"random_pet.mascot": 1, "random_pet.coupon": coupons})
    return goals.all_of(words, pets, Goal("The flyer is right", _flyer_is_right))


exercise = Exercise(
    "A quiet plan between sales",
    goals=[
        goals.second_plan_is_empty().called("On 0.13, the second plan is empty"),
        _flyer("Between sales there is no coupon, and the flyer has only the mascot", coupons=0),
        _flyer("During a sale there is one coupon, and it is on the flyer", coupons=1).given(variables={"sale": True}),
    ],
    hint="Use the coupon only under a condition that the refresh walk can work out without asking about the coupon.",
    solution="""
        variable "sale" {
          default = false
        }

        resource "random_pet" "coupon" {
          count = var.sale ? 1 : 0
        }

        resource "random_pet" "mascot" {}

        data "template_file" "flyer" {
          template = "Greetings from $${mascot}! $${coupon}"
          vars = {
            mascot = random_pet.mascot.id
            coupon = var.sale ? random_pet.coupon[0].id : ""
          }
        }

        output "flyer" {
          value = data.template_file.flyer.rendered
        }
    """,
    engine="0.13",
)
