"""The Cycle error, wherever the loop was found."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import replace
from itertools import pairwise
from typing import Any

from tfnb.addresses import natural_order, without_keys
from tfnb.engine.cells import Cell
from tfnb.engine.records import CycleFound
from tfnb.errors import Diagnostic, Error
from tfnb.graphs.model import Edge, Loop, Node, Rule, Waits

_LONGEST_SHOWN = 12
_BLAME = {Rule.DEPENDS_ON: 0, Rule.WHOLE_MODULE: 1, Rule.REFERENCE: 2}  # whose line the error shows


def cycle_diagnostics(graph: Waits, keyless: bool = False) -> list[Diagnostic]:
    """One for each cycle that is certain. In a destroy plan, Terraform names the members without their keys."""
    found = [
        _diagnostic(graph, loop, sorted(loop.members, key=natural_order)) for loop in graph.loops if not loop.possible
    ]
    return [replace(each, summary=without_keys(each.summary)) for each in found] if keyless else found


def instance_cycle(cells: list[Cell[Any]]) -> Error:
    """An unfinished cell was entered again. Each of these was reading the next, and the last the first."""
    blocks = cells[0].module.walk.graph
    graph = Waits(blocks.waits.rules, "instances")
    for cell in cells:
        graph.add(cell_node(cell))
    edges = tuple(
        Edge(a.name, b.name, Rule.READ, blocks.as_written(a.reads.get(b))) for a, b in pairwise([*cells, cells[0]])
    )
    for edge in edges:
        graph.edges_from[edge.source].append(edge)
    return Error(_diagnostic(graph, Loop(frozenset(graph.nodes), edges), graph.nodes))


def cell_node(cell: Cell[Any]) -> Node:
    return Node(cell.name, cell.kind, cell.span, cell.module.prefix[:-1])


def _diagnostic(graph: Waits, loop: Loop, members: Iterable[str]) -> Diagnostic:
    names = ", ".join(_printed_name(graph.nodes[member], graph) for member in members)
    steps = [
        f"  {edge.source} waits for {edge.target}" + (f" ({edge.range})" if edge.range else "") for edge in loop.edges
    ]
    if len(steps) > _LONGEST_SHOWN:
        steps[_LONGEST_SHOWN - 2 : -1] = [f"  ... {len(steps) - _LONGEST_SHOWN + 1} more"]
    blamed = sorted((edge for edge in loop.edges if edge.range), key=lambda edge: _BLAME.get(edge.rule, len(_BLAME)))
    detail = "\n".join(["Nothing here can go first:", *steps])
    return Diagnostic(f"Cycle: {names}", detail, blamed[0].range if blamed else None, cause=CycleFound(graph, loop))


def _printed_name(node: Node, graph: Waits) -> str:
    """Terraform adds "(expand)" to a node that stands for one value in each module instance."""
    per_module = node.kind in ("local", "output", "check") or (node.kind == "variable" and node.module)
    suffixed = per_module and graph.rules.module_meta_arguments and not graph.rules.per_instance
    return f"{node.address} (expand)" if suffixed else node.address
