"""Why something is a cycle."""

from __future__ import annotations

from collections.abc import Mapping
from functools import partial

from tfnb.addresses import without_keys
from tfnb.config import root_values
from tfnb.config.model import Configuration
from tfnb.engine.cycles import cycle_diagnostics
from tfnb.engine.planning import PlanWalk
from tfnb.engine.records import CycleFound, Options
from tfnb.engine.validate import block_graph
from tfnb.errors import Error
from tfnb.explain.fixes import ordering, unroll
from tfnb.explain.fixes.trial import Trial
from tfnb.explain.instances import walk_instances
from tfnb.explain.story import Story, listed
from tfnb.explain.waits import instance_of, tell_create_first, tell_edges
from tfnb.graphs.model import Loop, Rule, Waits
from tfnb.lang.values import Unknown, Value
from tfnb.providers import Catalog


def explain_cycle(waits: Waits, loop: Loop, configuration: Configuration, options: Options | None) -> Story:
    story = Story(rules=waits.rules, nodes=waits.nodes)
    tell_edges(story, waits, _from_an_instance(waits, loop).edges)
    first = story.links[0].address
    story.headline = f"{'Possible cycle' if loop.possible else 'Cycle'}: {first} ends up waiting for itself."
    if not any(link.culprit for link in story.links):
        _blame(story, loop)
    if loop.possible:
        story.notes.append("The loop runs through a module that tfnb cannot see into, so it may not be there.")
    elif waits.level == "operations":
        _tell_apply_cycle(story, waits, loop, configuration)
    else:
        _tell_reality(story, waits, loop, configuration, options)
    return story


def _from_an_instance(waits: Waits, loop: Loop) -> Loop:
    kinds = [waits.nodes[edge.source].kind for edge in loop.edges]
    start = next((at for at, kind in enumerate(kinds) if kind in ("resource", "data")), 0)
    return loop._replace(edges=loop.edges[start:] + loop.edges[:start])


def _blame(story: Story, loop: Loop) -> None:
    """A depends_on is the likeliest link to be needless. Of plain references, none is more to blame than another."""
    entries = [edge.range for edge in loop.edges if edge.rule is Rule.DEPENDS_ON]
    at = next((at for at, link in enumerate(story.links) if link.range in entries), len(story.links) - 1)
    story.links[at] = story.links[at]._replace(culprit=True)


def _tell_apply_cycle(story: Story, waits: Waits, loop: Loop, configuration: Configuration) -> None:
    graph = block_graph(configuration, waits.rules)
    for source in dict.fromkeys(edge.source for edge in loop.edges if edge.rule is Rule.CREATE_BEFORE_DESTROY):
        tell_create_first(story, graph, instance_of(source), waits.nodes[source].block)
    story.notes.append(
        "The configuration itself has no loop. This one arises only in the order of apply, because destroys also "
        "follow the dependencies that the state remembers. Making the change in two applies often avoids it."
    )


def _tell_reality(
    story: Story, waits: Waits, loop: Loop, configuration: Configuration, options: Options | None
) -> None:
    missing: list[str] = []
    if options is None:
        variables, missing = _default_variables(configuration)
        options = Options(waits.rules, Catalog(), variables=variables)
    walk = walk_instances(configuration, options)
    if missing:
        story.notes.append(
            f"Whether the loop is real between instances could not be decided: there is no value for {listed(missing)}."
        )
    else:
        story.notes.append(_verdict(walk, loop))
    graph = block_graph(configuration, waits.rules)
    hidden = [problem for cell in walk.cells.failed for problem in cell.errors] if walk else []
    others = [problem for problem in cycle_diagnostics(graph.waits) if not _touches(problem.cause, loop)]
    unrelated = [problem for problem in hidden if not isinstance(problem.cause, CycleFound)]
    story.trial = Trial(configuration, options, tolerated=(*others, *unrelated), only_validate=bool(missing))
    if walk:
        story.proposers.append(partial(unroll.write_keys_out, graph, walk))
    story.proposers.append(partial(ordering.break_loop, graph, loop))


def _default_variables(configuration: Configuration) -> tuple[Mapping[str, Value], list[str]]:
    """The root variables as they are without any given, and the names of those that then have no value."""
    try:
        return root_values(configuration, None), []
    except Error:
        declared = configuration.root.variables.values()
        values = {one.name: Unknown() if one.default is None else one.default for one in declared}
        return values, [f"var.{one.name}" for one in declared if one.default is None]


def _touches(cause: object, loop: Loop) -> bool:
    blocks = {without_keys(member) for member in loop.members}
    return isinstance(cause, CycleFound) and any(without_keys(member) in blocks for member in cause.loop.members)


def _verdict(walk: PlanWalk | None, loop: Loop) -> str:
    undecided = "Whether the loop is real between instances could not be decided"
    if walk is None:
        return f"{undecided}, because the configuration has another error."
    problems = [problem for cell in walk.cells.failed for problem in cell.errors]
    if any(_touches(problem.cause, loop) for problem in problems):
        return "The loop is real: the instances themselves need one another, so one of these links has to go."
    blocks = {without_keys(member) for member in loop.members}
    unfinished = (cell for cell in walk.visited if not hasattr(cell, "value"))
    if problems and any(
        without_keys(cell.name).removesuffix(" (expand)") in blocks or cell.kind == "module" for cell in unfinished
    ):
        return f"{undecided}, because of another error: {problems[0].summary}."
    return (
        "The loop is not real between instances: it is only between blocks, which Terraform orders before it works "
        'out any key. The hypothetical engine "per-instance" finds an order.'
    )
