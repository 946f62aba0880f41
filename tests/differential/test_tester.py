"""The generator, the oracle and the shrinker. None of this needs Terraform."""

import re
import tomllib
from copy import deepcopy

import pytest

from differential import edits, flow, render, runner
from differential.model import Block, Choice, History, Plain, Ref, Repeat, Step, walk
from differential.shrink import shrink

VARIABLES = {"n": 2, "m": 0, "names": ["x"], "on": True, "text": "one"}


def text(history):
    return render.toml(render.case(history))


def resource(uid, name, repeat=None, **arguments):
    return Block(uid, "terraform_data", name, repeat, arguments)


def first_history(condition):
    return next(history for history in map(edits.history, range(500)) if condition(history))


@pytest.mark.parametrize("release", ["0.12", "0.13", "1.x"])
def test_a_seed_gives_one_case_and_its_toml_reads_back(release):
    for seed in range(10):
        assert tomllib.loads(text(edits.history(seed, release))) == render.case(edits.history(seed, release))


@pytest.mark.parametrize("release", ["0.12", "0.13"])
def test_older_releases_get_only_what_they_have(release):
    newer = re.compile(r"terraform_data|moved|removed|condition|replace")
    assert not any(newer.search(text(edits.history(seed, release))) for seed in range(40))


def test_the_oracle_follows_keys_through_a_module():
    inside = [
        Block(4, "variable", "in", arguments={"value": [Ref(1, "computed")]}),
        resource(5, "p", value=[Ref(4)]),
        resource(6, "q"),
        Block(7, "output", "out", arguments={"value": [Ref(5)]}),
    ]
    blocks = [
        resource(1, "a", Repeat("count", "n")),
        resource(2, "size", value=[Ref(1, "length")]),
        Block(3, "module", "m", Repeat("count", "like", 1), {"depends_on": [Ref(2)]}, inside),
        resource(8, "b", value=[Choice(Ref(3, "literal", 7, pick=1), Ref(1, "splat"))]),
    ]
    sources = flow.sources(Step(0, blocks, VARIABLES))
    assert sources["terraform_data.size"] == set()
    assert sources["module.m[1].terraform_data.p"] == {"terraform_data.a[1]", "terraform_data.size"}
    assert sources["module.m[0].terraform_data.q"] == {"terraform_data.size"}
    assert sources["terraform_data.b"] == {"module.m[1].terraform_data.p"}


def test_shrinking_leaves_only_what_the_fault_needs():
    def fails(history):
        return "create_before_destroy" in text(history)

    [step] = shrink(first_history(fails), fails).steps
    [block] = [block for block in walk(step.blocks) if block.kind != "module"]
    assert (block.arguments, block.repeat, step.options) == ({"lifecycle": ["create_before_destroy = true"]}, None, {})


def test_shrinking_keeps_the_steps_and_the_option_that_the_fault_needs():
    def fails(history):
        return any(step.options.get("destroy") for step in history.steps[1:])

    small = shrink(first_history(fails), fails)
    assert [(step.blocks, step.options) for step in small.steps] == [([], {}), ([], {"destroy": True})]


def test_shrinking_drops_single_terms_and_keeps_a_reference_with_its_target():
    blocks = [resource(1, "a"), resource(2, "b"), resource(3, "c", value=[Ref(1), Plain("var.text"), Ref(2)])]
    small = shrink(History("t", "1.x", [Step(0, blocks, VARIABLES)]), lambda history: ".b.id" in text(history))
    assert small.steps[0].blocks == [resource(2, "b"), resource(3, "c", value=[Ref(2)])]


def test_shrinking_is_bounded_and_leaves_its_input_alone():
    history, asked = edits.history(1), []
    original = deepcopy(history)
    small = shrink(history, lambda candidate: asked.append(text(candidate)), attempts=7)
    assert len(asked) == len(set(asked)) == 7
    assert text(small) == text(original)
    assert history == original


def test_only_generated_ids_are_taken_to_vary():
    values = ["a-0e3b1c52-9f5d-77aa-01bc-5d1e2f3a4b5c", "(5577006791947779410)", "t91-2", 3, None]
    assert runner.without_ids({"after": values}) == {"after": ["<varies>", "<varies>", "t91-2", 3, None]}


@pytest.mark.parametrize(
    ("difference", "kind"),
    [
        ('step 2 / changes / t.a["x"] / actions[0]: Terraform "create", tfnb "delete"', "changes / actions"),
        ("step 3 / order / t.a (destroy): Terraform [], tfnb []", "order"),
        ("errors: Terraform [], tfnb [{'cycle': ['t.a[0]', 't.b']}]", "Terraform [], tfnb [cycle]"),
        ("crash in plan.py walk: KeyError('t.a')", "crash in plan.py walk"),
    ],
)
def test_a_kind_of_difference_names_no_step_or_address(difference, kind):
    assert runner.kind(difference) == kind
