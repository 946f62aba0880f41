"""What each instance really needs, found by walking the configuration again with recorded reads."""

from __future__ import annotations

from dataclasses import replace
from weakref import WeakKeyDictionary

from tfnb import dag
from tfnb.config.model import Configuration
from tfnb.engine.cells import DONE
from tfnb.engine.plan import walk_for_plan
from tfnb.engine.plan_record import PlanRecord
from tfnb.engine.planning import PlanWalk
from tfnb.engine.records import Options
from tfnb.errors import Error
from tfnb.explain.lookup import instance_cell

_walks: WeakKeyDictionary[PlanRecord, PlanWalk | None] = WeakKeyDictionary()


def walk_instances(configuration: Configuration, options: Options) -> PlanWalk | None:
    rules = replace(options.rules, dependencies_from="recorded reads", separate_refresh_walk=False, planning_reads=True)
    try:
        return walk_for_plan(configuration, replace(options, rules=rules, targets=(), destroy=False))
    except Error:
        return None


def really_needs(plan: PlanRecord, users: list[str], other: str) -> bool | None:
    """Whether any of these instances reads or names `other`, by any route. None when that cannot be told."""
    if plan not in _walks:
        _walks[plan] = walk_instances(plan.configuration, plan.options)
    walk = _walks[plan]
    if walk is None:
        return None
    cells = [cell for name in (*users, other) if (cell := instance_cell(walk, name)) and cell.status == DONE]
    if not users or len(cells) <= len(users):
        return None
    return cells[-1] in dag.reachable(cells[:-1], lambda cell: cell.reads)
