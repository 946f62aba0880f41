"""Answers that a reader finds by moving a control, which no saved output holds."""

import pytest
from course import lessons

import tfnb
from tfnb.exercises import why_it_fails


def config(number, name):
    return tfnb.parse(lessons.files(lessons.LESSONS[number - 1], name))


def next_actions(applied, **variables):
    plan = applied.plan(state=applied.plan().apply().state, variables=variables)
    return {address.removeprefix("terraform_data."): change.actions for address, change in plan.changes.items()}


def test_only_an_eleventh_server_takes_longer():
    seconds = {"terraform_data": 10, "terraform_data.database": 60, "terraform_data.web": 30}
    runs = (config(1, "shop").plan(variables={"servers": n}).apply(durations=seconds) for n in (2, 10, 11))
    assert [run.duration for run in runs] == [110, 110, 140]


def test_a_lift_may_close_but_not_open():
    resort = config(7, "resort")
    state = resort.plan(state=resort.plan(target="terraform_data.lift").apply().state).apply().state
    assert len(resort.plan(state=state, variables={"lifts": ["eagle"]}).changes) == 2
    with pytest.raises(tfnb.Error, match="Invalid for_each argument"):
        resort.plan(state=state, variables={"lifts": ["eagle", "summit"]})


def test_the_first_to_leave_does_the_most_harm():
    assert next_actions(config(9, "station"), crew=["ada", "ben", "cleo"]) == {"disk[3]": ["delete"]}
    assert len(next_actions(config(9, "station"), crew=["ben", "cleo", "dev"])) == 4


def test_an_untaken_arm_closes_the_loop_in_terraform_only():
    library, unlocked = config(11, "library"), {"locked_down": False}
    with pytest.raises(tfnb.Error, match="Cycle"):
        library.plan(variables=unlocked)
    assert len(library.plan(variables=unlocked, engine="per-instance").changes) == 3


def test_keys_by_position_shift_the_cameras():
    second_try = why_it_fails(config(12, "observatory")).fixes[0].config
    third_try = tfnb.parse({**second_try.files, **lessons.files(lessons.LESSONS[11], "third_try")})
    assert next_actions(third_try, telescopes=["south"]) == {
        'module.dome.terraform_data.mount["north"]': ["delete"],
        'camera["0"]': ["update"],
        'camera["1"]': ["delete"],
    }
