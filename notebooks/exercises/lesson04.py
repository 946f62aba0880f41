"""Lesson 4: build both layers in one apply."""

from tfnb.exercises import Attempt, Exercise, Goal, goals

_WORKSPACE = "azurerm_databricks_workspace"


def _scopes_of(user: str) -> Goal:
    wanted = [f"ice-{user}", f"snow-{user}"]

    def problem(attempt: Attempt) -> str | None:
        names = sorted(scope.attributes["name"] for scope in goals.instances(attempt, "databricks_secret_scope"))
        return None if names == wanted else f"For the user {user}, the scopes are: {', '.join(names) or 'none'}."

    mocks = {"data.databricks_current_user": {"alphanumeric": user}}
    return Goal(f"The scopes are {' and '.join(wanted)}", problem).given(mocks=mocks)


def _provider_follows_workspace(attempt: Attempt) -> str | None:
    providers = [node.address for node in attempt.graph.nodes if node.kind == "provider"]
    reached = {address for address in providers if "databricks" in address and "(close)" not in address}
    while more := {edge.target for edge in attempt.graph.edges if edge.source in reached} - reached:
        reached |= more
    return None if any(_WORKSPACE in address for address in reached) else "The provider does not use the workspace."


exercise = Exercise(
    "Both layers in one apply",
    goals=[
        goals.resources({_WORKSPACE: 1, "databricks_secret_scope": 2}).called(
            "One apply makes the workspace and two scopes"
        ),
        Goal("The provider is still configured from the workspace", _provider_follows_workspace),
        goals.all_of("The scopes are named after whoever is logged in", _scopes_of("admin"), _scopes_of("robot")),
        goals.second_plan_is_empty(),
    ],
    hint="First put the read off. Its result is then unknown during plan, which is fine for a name, but not for a key.",
    solution="""
        resource "azurerm_databricks_workspace" "lab" {
          name                = "glacier-lab"
          resource_group_name = "research"
          location            = "norwayeast"
          sku                 = "standard"
        }

        provider "databricks" {
          host = azurerm_databricks_workspace.lab.workspace_url
        }

        data "databricks_current_user" "scientist" {
          depends_on = [azurerm_databricks_workspace.lab]
        }

        locals {
          user = data.databricks_current_user.scientist.alphanumeric
        }

        resource "databricks_secret_scope" "team" {
          for_each = toset(["ice", "snow"])
          name     = "${each.key}-${local.user}"
        }
    """,
)
