"""The results of expanding and of planning."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING

from tfnb.config.model import Configuration
from tfnb.engine.records import Options, OutputChange, PlannedChange
from tfnb.errors import Diagnostic
from tfnb.graphs.blocks import BlockGraph
from tfnb.graphs.model import Waits
from tfnb.state import Snapshot

if TYPE_CHECKING:
    from tfnb.engine.dependencies import Configured
    from tfnb.engine.planning import PlanWalk
    from tfnb.engine.selection import Cells


@dataclass(frozen=True, eq=False)
class ExpansionRecord:
    blocks: BlockGraph  # `.waits` is the plan graph
    instances: dict[str, list[str]]  # every resource and data block, empty ones too, to its instances
    graph: Waits  # how the instances would wait for one another if all were new


@dataclass(frozen=True, eq=False)
class PlanRecord:
    configuration: Configuration
    options: Options
    blocks: BlockGraph
    walk: PlanWalk  # the cells: every value, and what each one read
    prior: Snapshot  # the state after moves and refresh, which apply starts from
    changes: dict[str, PlannedChange]  # by name, in natural order, with no-ops
    outputs: dict[str, OutputChange]
    assumptions: tuple[str, ...]
    warnings: tuple[Diagnostic, ...]
    build_order: Callable[[], Waits]
    cells: Cells  # those that belong to the plan; with recorded reads, each with the one that pulled it in
    configured: Configured
    destroyed_with: dict[str, str | None]  # in a destroy plan: each instance, and the dependency that took it along

    @property
    def order(self) -> Waits:
        """The apply graph, built on first use."""
        return self.build_order()
