"""The graph step: blocks, and what each waits for."""

from __future__ import annotations

from dataclasses import replace

from tfnb.addresses import without_keys
from tfnb.config import root_values
from tfnb.config.model import Configuration
from tfnb.engine.expansion import make_expansion
from tfnb.engine.moves import apply_moves
from tfnb.engine.records import CycleFound, Options
from tfnb.engine.validate import block_graph
from tfnb.errors import Error
from tfnb.graphs.blocks import with_orphans
from tfnb.graphs.model import Edge, Rule, Waits


def make_graph(configuration: Configuration, options: Options) -> Waits:
    blocks = block_graph(configuration, options.rules)
    moved, _ = apply_moves(blocks, options.state)
    waits = with_orphans(blocks, moved.objects.values()).waits
    if options.rules.per_instance and (waits.loops or blocks.self_references):
        return _judged_by_instances(waits, configuration, options)
    return waits


def _judged_by_instances(waits: Waits, configuration: Configuration, options: Options) -> Waits:
    """With recorded reads, a loop of blocks is a cycle only if instances read one another in a loop."""
    try:
        instances = make_expansion(configuration, replace(options, variables=root_values(configuration, None))).graph
    except Error as failure:
        if isinstance(found := failure.diagnostics[0].cause, CycleFound):
            return found.graph
        undecided = waits.only(waits.nodes)
        undecided.loops = tuple(loop._replace(possible=True) for loop in waits.loops)
        return undecided
    read = {without_keys(edge.target) for edge in instances.edges() if edge.rule is Rule.READ}
    whole = {
        node.removesuffix(" (outputs)") for node in map(without_keys, instances.nodes) if node.endswith(" (outputs)")
    }

    def is_real(edge: Edge) -> bool:
        target = waits.nodes[edge.target]
        return edge.rule is not Rule.WHOLE_MODULE or (
            target.kind == "output" and (edge.target in read or target.module in whole)
        )

    narrowed = replace(
        waits, edges_from={node: list(filter(is_real, edges)) for node, edges in waits.edges_from.items()}
    )
    narrowed.loops = ()
    return narrowed
