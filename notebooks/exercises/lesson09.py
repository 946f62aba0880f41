from tfnb.exercises import Attempt, Exercise, Goal, goals


def loses_only(site: str) -> Goal:
    """Freezers are told apart by what is in them, since the learner chooses their addresses."""

    def problem(attempt: Attempt) -> str | None:
        for address, change in attempt.plan.changes.items():
            if change.before is None:
                return f"The plan would create {address}, a new and empty freezer."
            held = change.before.get("triggers_replace")
            if held == site and change.actions != ["delete"]:
                return f"The plan would reuse {address}, the {site} freezer's address, for another site."
            if held != site and "delete" in change.actions:
                return f"The plan would thaw the {held} freezer, {address}."
        left = [each.attributes.get("triggers_replace") for each in attempt.run.state.instances]
        return f"The {site} freezer is still there." if site in left else None

    return Goal(f"The {site} freezer is destroyed, and no other", problem)


exercise = Exercise(
    "Keep the ice frozen",
    before="""
        resource "terraform_data" "freezer" {
          count            = 3
          triggers_replace = ["dome", "ridge", "coast"][count.index]
        }
    """,
    goals=[
        loses_only("dome"),
        goals.resources({"terraform_data": 2}).called("Two freezers are left"),
        loses_only("ridge")
        .after_apply(variables={"sites": ["coast"]})
        .called("Taking ridge off the list later destroys only its freezer"),
    ],
    hint="Key the freezers by site. The state has ridge at freezer[1] and coast at freezer[2]: say where each went.",
    solution="""
        variable "sites" {
          default = ["ridge", "coast"]
        }

        resource "terraform_data" "freezer" {
          for_each         = toset(var.sites)
          triggers_replace = each.key
        }

        moved {
          from = terraform_data.freezer[1]
          to   = terraform_data.freezer["ridge"]
        }

        moved {
          from = terraform_data.freezer[2]
          to   = terraform_data.freezer["coast"]
        }
    """,
)
