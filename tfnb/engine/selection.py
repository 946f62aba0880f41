"""Which of a finished plan walk's cells belong to the plan."""

from __future__ import annotations

from typing import Any

from tfnb import dag
from tfnb.engine.cells import FAILED, Cell
from tfnb.engine.modules import CallCell
from tfnb.engine.named_values import OutputCell
from tfnb.engine.planning import PlanWalk
from tfnb.engine.records import Options
from tfnb.engine.resources import InstanceCell, ResourceCell
from tfnb.graphs.targeting import names_block

Cells = dict[Cell[Any], Cell[Any] | None]  # each cell, and the one whose read pulled it in


def selected_cells(walk: PlanWalk) -> Cells:
    """With static references the graph was cut down before the walk. With recorded reads it is cut down now."""
    targets = walk.options.targets
    if not walk.rules.per_instance:
        return dict.fromkeys(walk.visited)
    if not targets:
        return _with_reads(walk.visited)
    cells = _with_reads([cell for cell in walk.visited if _is_targeted(cell, walk.options)])
    for output in walk.graph.modules[()].outputs.values():
        needed = _with_reads([walk.root.cell(OutputCell, output)])
        instances = [cell for cell in needed if isinstance(cell, InstanceCell | ResourceCell)]
        if instances and all(cell in cells for cell in instances):
            cells = needed | cells
    return cells


def _with_reads(cells: list[Cell[Any]]) -> Cells:
    return dag.reachable(cells, lambda cell: cell.reads)


def _is_targeted(cell: Cell[Any], options: Options) -> bool:
    if isinstance(cell, InstanceCell):
        return options.is_targeted(cell.address)
    # A block or module whose keys could not be worked out has no instances to carry its error.
    if isinstance(cell, ResourceCell) and not cell.instances:
        return any(names_block(target, cell.block.address) for target in options.targets)
    if isinstance(cell, CallCell) and cell.status == FAILED:
        call = f"{cell.module.static_prefix}module.{cell.call.name}."
        return any(target.block.startswith(call) or names_block(target, call) for target in options.targets)
    return False
