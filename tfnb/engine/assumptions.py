"""The guesses that a plan must own up to."""

from __future__ import annotations

from collections.abc import Iterator

from tfnb.config.model import Configuration
from tfnb.engine.planning import PlanWalk
from tfnb.engine.records import PlannedChange
from tfnb.engine.resources import Block, InstanceCell
from tfnb.engine.selection import Cells


def gather_assumptions(configuration: Configuration, walk: PlanWalk, cells: Cells) -> tuple[str, ...]:
    """Also marks each change with the guesses behind it."""
    guesses: dict[object, tuple[str, ...]] = {}
    for cell in cells:
        if isinstance(cell, InstanceCell) and (change := cell.change):
            kind = (cell.owner.block, change.actions, change.changed)
            if kind not in guesses:
                guesses[kind] = tuple(_behind(cell.owner.block, change))
            change.assumptions = guesses[kind]
    sentences = [sentence for group in guesses.values() for sentence in group]
    sentences += [f"{sentence} ({span})" for sentence, span in configuration.not_simulated]
    for loop in walk.graph.waits.loops:
        if loop.possible:
            path = " -> ".join(edge.source for edge in loop.edges)
            sentences.append(f"A cycle is possible through a module that tfnb cannot see, and assumed absent: {path}.")
    return tuple(dict.fromkeys(sentences))


def _behind(block: Block, change: PlannedChange) -> Iterator[str]:
    if block.resource.mode != "managed":
        yield from block.data.assumptions()
        return
    yield from block.managed.assumptions("replace" if len(change.actions) == 2 else change.actions[0], change.changed)
    if block.resource.type == "terraform_data" and not block.walk.rules.modern_language:
        yield "Terraform has had terraform_data only since 1.4. It is simulated here as if it were older."
