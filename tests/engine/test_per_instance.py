"""What the per-instance engine promises, beside what Terraform does with the same text."""

import dataclasses

import cases
import pytest

import tfnb

ENGINE = "per-instance"


def pair(link, repetition="count = 3"):
    return tfnb.parse(f"""
        variable "texts" {{ default = ["x", "y", "z"] }}
        resource "terraform_data" "a" {{
          {repetition}
        }}
        resource "terraform_data" "b" {{
          {link}
        }}
    """)


def short(names):
    return [name.replace("terraform_data.", "") for name in names]


def waits(plan):
    found = cases.waits_for(
        [(e.source, e.target) for e in plan.order.edges], {n.address for n in plan.order.nodes if n.action}
    )
    return {short([name])[0]: short(others) for name, others in found.items() if others}


def started(run):
    return short(event.name for event in run.events)


PAIRED = "count = 3\ndepends_on = [terraform_data.a[count.index]]"
ONE_TO_ONE = {"b[0]": ["a[0]"], "b[1]": ["a[1]"], "b[2]": ["a[2]"]}


@pytest.mark.parametrize(
    "link",
    [
        PAIRED,
        "count = 3\ninput = terraform_data.a[count.index].id",
        "count = length(terraform_data.a)\ninput = element(terraform_data.a[*].id, count.index)",
        "count = 3\nlifecycle { replace_triggered_by = [terraform_data.a[count.index]] }",
        'count = 3\nprovisioner "local-exec" { command = terraform_data.a[count.index].id }',
    ],
)
def test_each_instance_waits_for_its_own(link):
    assert waits(pair(link).plan(engine=ENGINE)) == ONE_TO_ONE


@pytest.mark.parametrize(
    "link",
    [
        'for_each = toset(["x", "y"])\ndepends_on = [terraform_data.a[each.key]]',
        "for_each = terraform_data.a\ninput = each.value.id",
    ],
)
def test_keys_pair_up_too(link):
    plan = pair(link, 'for_each = toset(["x", "y"])').plan(engine=ENGINE)
    assert waits(plan) == {'b["x"]': ['a["x"]'], 'b["y"]': ['a["y"]']}


def test_length_adds_no_edge_and_plain_depends_on_waits_for_all():
    assert waits(pair("count = length(terraform_data.a)").plan(engine=ENGINE)) == {}
    assert waits(pair("depends_on = [terraform_data.a]").plan(engine=ENGINE)) == {"b": ["a[0]", "a[1]", "a[2]"]}


def test_one_worker_alternates_where_terraform_runs_every_a_first():
    config = pair("count = 3\ninput = terraform_data.a[count.index].id")
    assert started(config.plan(engine=ENGINE).apply(parallelism=1)) == ["a[0]", "b[0]", "a[1]", "b[1]", "a[2]", "b[2]"]
    assert started(config.plan().apply(parallelism=1)) == ["a[0]", "a[1]", "a[2]", "b[0]", "b[1]", "b[2]"]


def test_targets_take_one_pair():
    config = pair(PAIRED)
    assert short(config.plan(engine=ENGINE, target=["terraform_data.b[1]"]).changes) == ["a[1]", "b[1]"]
    state = config.plan(engine=ENGINE).apply().state
    for refresh in (True, False):
        plan = config.plan(engine=ENGINE, state=state, destroy=True, target=["terraform_data.a[2]"], refresh=refresh)
        assert started(plan.apply()) == ["b[2] (destroy)", "a[2] (destroy)"]


def test_a_state_without_instance_edges_falls_back_to_blocks():
    config = pair("count = 3\ninput = terraform_data.a[count.index].id")
    plan = config.plan(engine=ENGINE, state=config.plan().apply().state, destroy=True, target=["terraform_data.a[2]"])
    assert short(plan.changes) == ["a[2]", "b[0]", "b[1]", "b[2]"]


def test_a_failure_skips_only_its_own_pair():
    run = pair(PAIRED).plan(engine=ENGINE).apply(fail=["terraform_data.a[1]"])
    assert short(run.skipped) == ["b[1]"]
    assert short(item.address for item in run.state.instances) == ["a[0]", "a[2]", "b[0]", "b[2]"]


SITE = """
variable "hub" {}
resource "terraform_data" "gate" {}
resource "terraform_data" "link" { input = [terraform_data.gate.id, var.hub] }
output "gate" { value = terraform_data.gate.id }
output "link" { value = terraform_data.link.id }
"""


@pytest.mark.parametrize(
    "gates",
    [
        "[for k in var.keys : module.m[k].gate]",
        '[module.m[("x")].gate, module.m[("y")].gate]',
        "[for m in module.m : m.gate]",
        "values(module.m)[*].gate",
    ],
)
def test_a_computed_module_key_is_no_cycle(gates):
    main = f"""
        variable "keys" {{ default = ["x", "y"] }}
        module "m" {{
          source   = "./m"
          for_each = toset(var.keys)
          hub      = terraform_data.hub.id
        }}
        resource "terraform_data" "hub" {{ input = {gates} }}
    """
    config = tfnb.parse({"main.tf": main, "m/main.tf": SITE})
    assert config.graph().cycles
    assert not config.graph(engine=ENGINE).cycles
    run = config.plan(engine=ENGINE).apply()
    assert [event.start for event in run.events] == [0, 0, 1, 2, 2]
    assert config.plan(engine=ENGINE, state=run.state).is_empty
    assert [e.start for e in config.plan(engine=ENGINE, state=run.state, destroy=True).apply().events] == [
        0,
        0,
        1,
        2,
        2,
    ]


@pytest.mark.parametrize(
    "link",
    [
        "count.index == 0 ? null : terraform_data.a[count.index - 1].id",
        "count.index == 4999 ? null : terraform_data.a[count.index + 1].id",
    ],
)
def test_a_long_chain(link):
    config = tfnb.parse(f'resource "terraform_data" "a" {{\ncount = 5000\ninput = {link}\n}}')
    run = config.plan(engine=ENGINE).apply()
    assert (run.duration, len(run.critical_path), run.errors) == (5000, 5000, ())
    assert config.plan(engine=ENGINE, state=run.state, destroy=True).apply().duration == 5000


def test_a_real_cycle_is_an_ordered_path_of_instances():
    config = tfnb.parse(
        'resource "terraform_data" "a" {\ncount = 3\ninput = terraform_data.a[(count.index + 1) % 3].id\n}'
    )
    with pytest.raises(tfnb.Error) as raised:
        config.plan(engine=ENGINE)
    assert short([raised.value.diagnostics[0].summary]) == ["Cycle: a[0], a[1], a[2]"]
    assert raised.value.diagnostics[0].range.text == "terraform_data.a[(count.index + 1) % 3].id"
    assert short(config.graph(engine=ENGINE).cycles[0].path) == ["a[0]", "a[1]", "a[2]"]


def test_an_unknown_index_or_condition_waits_for_every_element():
    for index in ("length(terraform_data.a[0].id) % 3", 'terraform_data.a[0].id == "" ? 1 : 2'):
        assert waits(pair(f"input = terraform_data.a[{index}].id").plan(engine=ENGINE)) == {
            "b": ["a[0]", "a[1]", "a[2]"]
        }


def test_an_untaken_arm_lends_its_type_and_no_edge():
    plan = pair("input = true ? 1 : terraform_data.a[0].id").plan(engine=ENGINE)
    assert waits(plan) == {}
    assert plan.apply().state.instances[-1].attributes["input"] == "1"


@pytest.mark.parametrize(
    "link",
    ['template = "x"\ndepends_on = [terraform_data.a[count.index]]', "template = terraform_data.a[count.index].input"],
)
def test_a_pending_change_defers_only_its_own_read(link):
    config = tfnb.parse(f"""
        variable "texts" {{ default = ["x", "y"] }}
        resource "terraform_data" "a" {{
          count = 2
          input = var.texts[count.index]
        }}
        data "template_file" "d" {{
          count = 2
          {link}
        }}
    """)
    plan = config.plan(engine=ENGINE, state=config.plan(engine=ENGINE).apply().state, variables={"texts": ["x", "z"]})
    assert short(plan.changes) == ["data.template_file.d[1]", "a[1]"]


def test_provider_defers_reads_can_be_switched_alone():
    config = tfnb.parse("""
        resource "azurerm_databricks_workspace" "lab" {
          name                = "lab"
          resource_group_name = "labs"
          location            = "westeurope"
          sku                 = "premium"
        }
        provider "databricks" { host = azurerm_databricks_workspace.lab.workspace_url }
        data "databricks_current_user" "me" {}
    """)
    for engine in ("1.x", ENGINE):
        with pytest.raises(tfnb.Error):
            config.plan(engine=engine)
    plan = config.plan(engine=dataclasses.replace(tfnb.Semantics.preset("1.x"), provider_defers_reads=True))
    assert plan.changes["data.databricks_current_user.me"].actions == ["read"]
    assert plan.apply().errors == ()
