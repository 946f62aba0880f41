"""Why an operation of an apply failed, was skipped, or started when it did."""

import pytest

import tfnb

PAIRS = tfnb.parse("""resource "terraform_data" "a" { count = 2 }
resource "terraform_data" "b" {
  count = 2
  input = terraform_data.a[count.index].id
}""")
ENGINES = ["1.x", "per-instance"]


@pytest.mark.parametrize("engine", ENGINES)
def test_a_skipped_operation_is_traced_to_the_one_that_failed(engine):
    run = PAIRS.plan(engine=engine).apply(fail=["terraform_data.a[1]"])
    why = run.why("terraform_data.b[1]")
    assert why.summary.startswith("terraform_data.b[1] was skipped")
    assert [(step.address, step.line) for step in why.steps] == [("terraform_data.b[1]", 4), ("terraform_data.a[1]", 1)]
    assert why.culprit.rule.startswith("Simulated failure")
    assert ("hypothetical" in str(why)) == (engine == "per-instance")


def test_a_failure_names_what_it_held_up():
    run = PAIRS.plan(engine="per-instance").apply(fail=["terraform_data.a[1]"])
    assert str(run.why()) == str(run.why("terraform_data.a")) == str(run.why("terraform_data.a[1]"))
    assert run.why().notes == ("What waits for it was skipped: terraform_data.b[1].",)


@pytest.mark.parametrize("engine", ENGINES)
def test_a_value_can_be_what_failed(engine):
    config = tfnb.parse("""resource "terraform_data" "a" { input = "q" }
locals { n = tonumber(terraform_data.a.output) }
resource "terraform_data" "b" { input = local.n }""")
    run = config.plan(engine=engine).apply()
    assert [(step.address, step.line) for step in run.why("terraform_data.b").steps] == [
        ("terraform_data.b", 3),
        ("local.n", 2),
    ]
    assert run.why().culprit.line == 2


def test_a_failed_destroy_is_found_by_the_address_of_its_instance():
    plan = PAIRS.plan(state=PAIRS.plan().apply().state, destroy=True)
    run = plan.apply(fail=["terraform_data.b[0] (destroy)"])
    assert run.why("terraform_data.b[0]").summary == "terraform_data.b[0] (destroy) failed."
    assert run.why("terraform_data.a[0]").culprit.address == "terraform_data.b[0] (destroy)"


def test_a_read_that_is_deferred_and_still_too_early_gets_a_fix():
    config = tfnb.parse("""resource "terraform_data" "other" {}
resource "aws_vpc" "v" { cidr_block = "10.0.0.0/16" }
resource "aws_route_table" "t" {
  vpc_id = aws_vpc.v.id
  tags   = { Name = "x" }
}
data "aws_route_table" "t" {
  tags       = { Name = "x" }
  depends_on = [terraform_data.other]
}""")
    why = tfnb.compare(config, engines=["1.x"])["1.x"].error.explain()
    assert str(why) == str(config.plan().apply().why())
    assert why.culprit.line == 7
    assert "read during apply" in why.culprit.rule
    (fix,) = why.fixes
    assert "[terraform_data.other, aws_route_table.t]" in fix.diff
    assert not fix.config.plan().apply().errors


def test_an_operation_that_ran_says_what_it_waited_for_last():
    run = PAIRS.plan().apply(parallelism=1)
    why = run.why("terraform_data.b[1]")
    assert why.summary == "terraform_data.b[1] ran from 3s to 4s."
    assert why.steps[-1].rule.startswith("terraform_data.a[1] ended at 2s")
    assert why.notes == ("It was ready at 2s, but parallelism 1 left no free slot.",)
    assert run.why().summary == "The apply succeeded."


def test_an_address_with_no_operation():
    run = PAIRS.plan(state=PAIRS.plan().apply().state).apply()
    assert run.why("terraform_data.a[0]").summary == "terraform_data.a[0] had nothing to do in this apply."
    with pytest.raises(tfnb.Error, match="Unknown address"):
        run.why("terraform_data.c")


def test_an_operation_that_a_target_drops_from_the_apply():
    config = tfnb.parse("""resource "terraform_data" "a" { count = 2 }
resource "terraform_data" "b" { input = terraform_data.a[1].id }""")
    run = config.plan(target=["terraform_data.b"]).apply()
    assert run.skipped == ("terraform_data.a[0]",)
    assert run.why("terraform_data.a[0]").summary == "terraform_data.a[0] was skipped, though the plan lists it."
    assert tfnb.step(run).states["terraform_data.a[0]"] == "skipped"
