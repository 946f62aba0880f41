"""Graphs of blocks, instances or operations."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING

from tfnb.config import root_values
from tfnb.config.model import Configuration
from tfnb.engine.expansion import make_expansion
from tfnb.engine.plan_record import ExpansionRecord, PlanRecord
from tfnb.engine.records import Options
from tfnb.errors import Error
from tfnb.graphs.model import Edge, Loop, Node, Waits
from tfnb.providers import Catalog

if TYPE_CHECKING:
    from tfnb.api.explanation import Explanation

__all__ = ["Cycle", "Edge", "Expansion", "Graph", "Node"]


@dataclass(frozen=True, eq=False, repr=False)
class Graph:
    """What waits for what."""

    _waits: Waits
    _configuration: Configuration
    _plan: PlanRecord | None = None  # the plan that this is the order of

    @cached_property
    def nodes(self) -> tuple[Node, ...]:
        return tuple(self._waits.nodes.values())

    @cached_property
    def edges(self) -> tuple[Edge, ...]:
        """In each, `source` waits for `target`."""
        return tuple(self._waits.edges())

    @cached_property
    def cycles(self) -> tuple[Cycle, ...]:
        return tuple(Cycle(loop, self) for loop in self._waits.loops)

    def why(self, a: str, b: str) -> Explanation:
        """The path by which `a` waits for `b`, or word that it does not."""
        from tfnb.api.explanation import of_wait

        return of_wait(self._waits, self._configuration, self._plan, a, b)

    def _empty_blocks(self) -> frozenset[str]:
        """The blocks that have no instances with the default variables, if that much can be worked out."""
        try:
            options = Options(self._waits.rules, Catalog(), variables=root_values(self._configuration, None))
            instances = make_expansion(self._configuration, options).instances
        except Error:
            return frozenset()
        return frozenset(block for block in instances if not instances[block])


@dataclass(frozen=True, eq=False, repr=False)
class Cycle:
    """Nodes that all wait for one another."""

    _loop: Loop
    _graph: Graph

    @property
    def members(self) -> frozenset[str]:
        """The set that Terraform prints."""
        return self._loop.members

    @property
    def path(self) -> tuple[str, ...]:
        """A shortest loop: each waits for the next, and the last for the first."""
        return tuple(edge.source for edge in self._loop.edges)

    @property
    def possible(self) -> bool:
        """The loop runs through a module that tfnb cannot see into, so it may not be there."""
        return self._loop.possible

    def explain(self) -> Explanation:
        from tfnb.api.explanation import of_cycle

        return of_cycle(self._graph._waits, self._loop, self._graph._configuration)


@dataclass(frozen=True, eq=False, repr=False)
class Expansion:
    """The instances of every resource and data block."""

    _record: ExpansionRecord
    _configuration: Configuration

    @cached_property
    def instances(self) -> tuple[str, ...]:
        return tuple(instance for instances in self._record.instances.values() for instance in instances)

    @cached_property
    def graph(self) -> Graph:
        """How the instances would wait for one another if all were new."""
        return Graph(self._record.graph, self._configuration)
