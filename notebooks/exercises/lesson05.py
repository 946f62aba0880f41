"""Lesson 5: use what the configuration manages, on every release."""

from tfnb.exercises import Exercise, Goal, goals


def _serves(soup: str) -> Goal:
    text = f"Today: {soup}"
    return goals.all_of(
        f"The menu and the poster offer {soup}",
        goals.attribute("local_file.menu", "content", text),
        goals.attribute("null_resource.poster", "triggers", {"text": text}),
    )


def _works_on(engine: str) -> Goal:
    return goals.all_of(
        f"On {engine}: one apply, then an empty plan, and a new soup reaches the poster at once",
        _serves("leek"),
        goals.second_plan_is_empty(),
        _serves("pea").after_apply(variables={"soup": "pea"}),
    ).given(engine=engine)


exercise = Exercise(
    "Soup of the day",
    goals=[
        *map(_works_on, ["1.x", "0.13", "0.12"]),
        goals.waits("null_resource.poster", "local_file.menu").called("The poster is made after the menu"),
    ],
    hint="depends_on gets you two releases out of three. Does the poster need to read the file at all?",
    solution="""
        variable "soup" {
          default = "leek"
        }

        resource "local_file" "menu" {
          filename = "menu.txt"
          content  = "Today: ${var.soup}"
        }

        resource "null_resource" "poster" {
          triggers = { text = local_file.menu.content }
        }
    """,
)
