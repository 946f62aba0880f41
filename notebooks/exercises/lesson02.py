"""Lesson 2: make two pairs independent, both when they are created and when they are destroyed."""

from exercises import labels

from tfnb.exercises import Exercise, Goal, goals


def _takes_only(disk: str, server: str) -> Goal:
    return goals.changes({disk: "destroy", server: "destroy"}).after_apply(destroy=True, target=disk)


exercise = Exercise(
    "Keep the games apart",
    goals=[
        labels.makes(["chess disk", "chess server", "poker disk", "poker server"]),
        goals.all_of(
            "Each server waits for its own disk",
            labels.waits("chess server", "chess disk"),
            labels.waits("poker server", "poker disk"),
        ),
        goals.all_of(
            "Neither server waits for the other game's disk",
            labels.about(["chess server", "poker disk"], goals.does_not_wait),
            labels.about(["poker server", "chess disk"], goals.does_not_wait),
        ),
        goals.all_of(
            "A targeted destroy of a disk takes its own server, and nothing else",
            labels.about(["poker disk", "poker server"], _takes_only),
            labels.about(["chess disk", "chess server"], _takes_only),
        ),
    ],
    hint="Arrows join blocks. While both disks come from one block, state cannot say which of them a server needs.",
    solution="""
        resource "terraform_data" "chess_disk" {
          input = "chess disk"
        }

        resource "terraform_data" "chess_server" {
          input            = "chess server"
          triggers_replace = terraform_data.chess_disk.id
        }

        resource "terraform_data" "poker_disk" {
          input = "poker disk"
        }

        resource "terraform_data" "poker_server" {
          input            = "poker server"
          triggers_replace = terraform_data.poker_disk.id
        }
    """,
)
