"""Which of a finished plan walk's cells belong to the plan."""

from __future__ import annotations

from typing import Any

from tfnb import dag
from tfnb.addresses import Address
from tfnb.engine.cells import Cell
from tfnb.engine.modules import CallCell
from tfnb.engine.named_values import OutputCell
from tfnb.engine.planning import PlanWalk
from tfnb.engine.resources import InstanceCell, ResourceCell
from tfnb.graphs.targeting import contains, names_block

Cells = dict[Cell[Any], Cell[Any] | None]  # each cell, and the one whose read pulled it in


def selected_cells(walk: PlanWalk) -> Cells:
    """With static references the graph was cut down before the walk. With recorded reads it is cut down now."""
    targets = walk.options.targets
    if not walk.rules.per_instance:
        return dict.fromkeys(walk.visited)
    if not targets:
        return _with_reads(walk.visited)
    cells = _with_reads([cell for cell in walk.visited if any(_is_targeted(cell, target) for target in targets)])
    for output in walk.graph.modules[()].outputs.values():
        needed = _with_reads([walk.root.cell(OutputCell, output)])
        instances = [cell for cell in needed if isinstance(cell, InstanceCell)]
        if instances and all(cell in cells for cell in instances):
            cells = needed | cells
    return cells


def _with_reads(cells: list[Cell[Any]]) -> Cells:
    return dag.reachable(cells, lambda cell: cell.reads)


def _is_targeted(cell: Cell[Any], target: Address) -> bool:
    if isinstance(cell, InstanceCell):
        return contains(target, cell.address)
    # A block or module whose keys could not be worked out has no instances to carry its error.
    if isinstance(cell, ResourceCell):
        return not cell.instances and names_block(target, cell.block.address)
    if isinstance(cell, CallCell) and not hasattr(cell, "value"):
        names = [name for name, _ in (*cell.module.path, (cell.call.name, None))]
        return all(name == wanted for name, (wanted, _) in zip(names, target.module, strict=False)) and bool(
            target.module
        )
    return False
