"""No real binary can check the per-instance engine, so these properties do, on generated histories."""

from dataclasses import replace
from functools import partial
from random import Random

import pytest
from differential import edits, flow, render, runner
from differential.model import walk
from differential.shrink import shrink
from hypothesis import Phase, given, settings
from hypothesis import strategies as st

import tfnb

SEEDS = st.integers(0, 2**32)
# A smaller seed is not a smaller history, so `assert_holds` does the shrinking.
seeded = settings(derandomize=True, database=None, deadline=None, max_examples=80, phases=[Phase.generate])


def generated(seed):
    return edits.history(seed, plugins=0.6)


def assert_holds(violations, history):
    if any(violations(history)):
        small = shrink(history, lambda smaller: any(violations(smaller)))
        pytest.fail("\n".join([*violations(small), render.toml(render.case(small))]), pytrace=False)


def plan(step, engine, state, **options):
    config = tfnb.parse(render.files(step))
    return config.plan(state=state, engine=engine, variables=render.variables(step), **step.options | options)


def untargeted(step):
    return replace(step, options={name: value for name, value in step.options.items() if name != "target"})


def replaced(plan):
    return {address for address, change in plan.changes.items() if len(change.actions) == 2}


def ignores_changes(step):
    return any("ignore_changes" in line for block in walk(step.blocks) for line in block.terms("lifecycle"))


def comparable(run):
    """Attributes and outputs, with each generated id named after the object that has it."""
    owners = {item.attributes["id"]: item.address for item in run.state.instances if item.mode == "managed"}

    def named(value):
        if isinstance(value, dict):
            return {key: named(item) for key, item in value.items()}
        return runner.GENERATED_ID.sub(lambda found: f"<id of {owners.get(found[0], 'an old object')}>", repr(value))

    objects = {item.address: dict(item.attributes) for item in run.state.instances}
    for address, attributes in objects.items():
        if "template_file" in address:
            del attributes["id"]  # a hash of a text that may hold ids
    return named(objects | {f"output.{name}": value for name, value in run.outputs.items()})


def state_differences(history):
    """Each engine carries its own state forward. A step that fails on 1.x is left out for both."""
    real_state = state = None
    for number, step in enumerate(map(untargeted, history.steps), 1):
        try:
            real_plan = plan(step, "1.x", real_state)
        except tfnb.Error:
            continue
        real = real_plan.apply()
        if real.errors:
            continue
        try:
            planned = plan(step, "per-instance", state)
        except tfnb.Error as error:
            yield f"step {number}: only per-instance fails to plan: {error}"
            return
        if extra := replaced(planned) - replaced(real_plan):
            yield f"step {number}: only per-instance replaces {sorted(extra)}"
        # 1.x defers more reads, and so replaces more. That shows in the end only under ignore_changes, where a
        # replacement takes up the ignored value. There, and only there, ask for the same replacements.
        if ignores_changes(step) and replaced(planned) != replaced(real_plan):
            planned = plan(step, "per-instance", state, replace=sorted(replaced(real_plan)))
        run = planned.apply()
        yield from (f"step {number}: only per-instance fails to apply: {error}" for error in run.errors)
        want, got = comparable(real), comparable(run)
        for name in sorted(want.keys() | got.keys()):
            if want.get(name) != got.get(name):
                yield f"step {number}: {name} is {want.get(name)} on 1.x, but {got.get(name)}"
        real_state, state = real.state, run.state


def scheduled_runs(history, schedule):
    """Each step that plans, with its plan and a run under random durations and parallelism."""
    random, state = Random(schedule), None
    for number, step in enumerate(history.steps, 1):
        try:
            planned = plan(step, "per-instance", state)
        except tfnb.Error:
            continue
        addresses = sorted(address for address in planned.changes if "(deposed" not in address)
        durations = {address: random.choice([1, 1, 2, 5, 30]) for address in addresses}
        run = planned.apply(durations=durations, parallelism=random.choice([1, 2, 3, 10, 100]))
        state = run.state
        yield number, step, planned, run


def overtaken(first, then):
    """`first` is None if it was planned and never started."""
    return first is None or first.status != "done" or first.end > then.start


def has_gap(value):
    """An unknown is exported as None, and no generated expression is null. Only two arguments are ever left out."""
    if isinstance(value, dict):
        value = [item for name, item in value.items() if item or name not in ("triggers_replace", "filename")]
    return any(map(has_gap, value)) if isinstance(value, list) else value is None


def early_reads(history, schedule):
    for number, step, planned, run in scheduled_runs(history, schedule):
        made = {
            address for address, change in planned.changes.items() if {"create", "update", "read"} & {*change.actions}
        }
        events, sources = {event.address: event for event in run.events if event.action != "delete"}, flow.sources(step)
        for address, event in events.items():
            for source in sorted(sources[address] & made):
                if overtaken(events.get(source), event):
                    yield f"step {number}: {address} starts at {event.start}, before {source} has finished"
        stored = {item.address: item.attributes for item in run.state.instances} | {"the outputs": dict(run.outputs)}
        yield from (f"step {number}: an unknown reached {name}" for name, value in stored.items() if has_gap(value))


def early_destroys(history, schedule):
    """An object's dependents are those that read it when the last whole, successful apply left them."""
    sources = {}
    for number, step, planned, run in scheduled_runs(history, schedule):
        if step.options.get("destroy") and step.options.get("refresh", True):  # dependencies are refreshed first
            now = flow.sources(step)
            sources = {name: read & now.get(name, read) for name, read in sources.items()}
        changes = planned.to_json().get("resource_changes", [])
        deleted = {  # from the address in the old state to the one in this run
            change.get("previous_address", change["address"]): change["address"]
            for change in changes
            if "delete" in change["change"]["actions"] and change["mode"] == "managed"
        }
        events = {event.address: event for event in run.events if event.action == "delete"}
        for old, dependent in deleted.items():
            for source in sorted(deleted[name] for name in sources.get(old, set()) & deleted.keys()):
                if source in events and overtaken(events.get(dependent), events[source]):
                    yield f"step {number}: {source} is destroyed at {events[source].start}, before {dependent} is gone"
        whole = not run.errors and not step.options.keys() & {"target", "destroy"}
        sources = flow.sources(step) if whole else {}


@seeded
@given(SEEDS)
def test_it_reaches_the_same_state_wherever_terraform_succeeds(seed):
    assert_holds(state_differences, generated(seed))


@seeded
@given(SEEDS, SEEDS)
def test_no_operation_reads_an_unfinished_instance(seed, schedule):
    assert_holds(partial(early_reads, schedule=schedule), generated(seed))


@seeded
@given(SEEDS, SEEDS)
def test_nothing_is_destroyed_before_its_dependents(seed, schedule):
    assert_holds(partial(early_destroys, schedule=schedule), generated(seed))
