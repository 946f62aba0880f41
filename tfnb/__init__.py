"""See what Terraform will do with a configuration, and why.

>>> import tfnb
>>> config = tfnb.parse('resource "terraform_data" "a" { count = 2 }')
>>> list(config.plan().changes)
['terraform_data.a[0]', 'terraform_data.a[1]']
"""

from tfnb.api.config import Config, load, parse
from tfnb.api.graph import Cycle, Edge, Expansion, Graph, Node
from tfnb.api.plan import Change, Plan
from tfnb.api.run import Event, Run
from tfnb.api.state import Instance, State, load_state
from tfnb.errors import Diagnostic, Error
from tfnb.semantics import Semantics

__all__ = [
    "Change",
    "Config",
    "Cycle",
    "Diagnostic",
    "Edge",
    "Error",
    "Event",
    "Expansion",
    "Graph",
    "Instance",
    "Node",
    "Plan",
    "Run",
    "Semantics",
    "State",
    "load",
    "load_state",
    "parse",
]
