"""Following one change to the next, back to a first cause."""

from __future__ import annotations

from tfnb.engine.planning import PlanWalk
from tfnb.explain.differences import tell_change
from tfnb.explain.lookup import instance_cell
from tfnb.explain.orphans import tell_orphan
from tfnb.explain.reads import tell_read
from tfnb.explain.story import Next, Story


def follow(story: Story, walk: PlanWalk, question: Next | None) -> None:
    asked = set()
    while question and question not in asked:
        asked.add(question)
        question = _tell(story, walk, *question)


def _tell(story: Story, walk: PlanWalk, name: str, attribute: str | None) -> Next | None:
    if name in walk.orphans:
        return tell_orphan(story, walk, walk.orphans[name])
    cell = instance_cell(walk, name)
    if cell is None or cell.change is None:
        story.add(name, f"{name} is not part of this plan, so nothing is known of it.", cell.span if cell else None)
        return None
    return (tell_change if cell.kind == "resource" else tell_read)(story, walk, cell, attribute)
