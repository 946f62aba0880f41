"""Types that tfnb has no model of."""

import json

import pytest

import tfnb

SERVER = """
variable "size" { default = "small" }
resource "acme_server" "a" {
  size  = var.size
  tags  = { Name = "a" }
  ports = toset([443, 80])
  disk { gigabytes = 10 }
  dynamic "nic" {
    for_each = ["x", "y"]
    content { name = nic.value }
  }
}
resource "acme_record" "a" {
  target = acme_server.a.ip
  serial = acme_server.a.disk[0].serial
}
"""


def actions(plan):
    return {address: list(change.actions) for address, change in plan.changes.items()}


def through_json(state, tmp_path):
    (tmp_path / "s.tfstate").write_text(json.dumps(state.to_json()))
    return tfnb.load_state(tmp_path / "s.tfstate")


def real_state(tmp_path, *resources):
    entries = [
        {
            "mode": "data" if address.startswith("data.") else "managed",
            "type": address.split(".")[-2],
            "name": address.split(".")[-1],
            "provider": f'provider["registry.terraform.io/hashicorp/{address.split(".")[-2].split("_")[0]}"]',
            "instances": [{"schema_version": 3, "attributes": attributes}],
        }
        for address, attributes in resources
    ]
    (tmp_path / "real.tfstate").write_text(json.dumps({"version": 4, "resources": entries}))
    return tfnb.load_state(tmp_path / "real.tfstate")


@pytest.fixture(params=["in memory", "through JSON"])
def state(request, tmp_path):
    state = tfnb.parse(SERVER).plan().apply().state
    return state if request.param == "in memory" else through_json(state, tmp_path)


def test_arguments_are_known_and_the_rest_is_not():
    record, server = (item["change"] for item in tfnb.parse(SERVER).plan().to_json()["resource_changes"])
    assert server["after"]["nic"] == [{"name": "x"}, {"name": "y"}]
    assert server["after_unknown"]["id"] is True
    assert record["after_unknown"]["target"] is record["after_unknown"]["serial"] is True


def test_it_settles(state):
    assert tfnb.parse(SERVER).plan(state=state).is_empty


def test_a_change_is_assumed_to_update(state):
    plan = tfnb.parse(SERVER).plan(state=state, variables={"size": "big"})
    assert actions(plan) == {"acme_server.a": ["update"]}
    assert sum("replaces=" in sentence for sentence in plan.assumptions) == 1
    assert tfnb.parse(SERVER).plan(state=plan.apply().state, variables={"size": "big"}).is_empty


def test_replaces_removes_the_guess_and_placeholders_follow(state):
    plan = tfnb.parse(SERVER).plan(state=state, variables={"size": "big"}, replaces={"acme_server": ["size"]})
    assert actions(plan) == {"acme_server.a": ["delete", "create"], "acme_record.a": ["update"]}
    assert not any("change to acme_server" in sentence for sentence in plan.assumptions)
    before, after = (each.instances[0].attributes["target"] for each in (state, plan.apply().state))
    assert before != after
    assert "acme_server.a.ip" in after


@pytest.mark.parametrize(
    ("old", "new", "expected"),
    [
        ('tags  = { Name = "a" }', "", ["update"]),
        ('tags  = { Name = "a" }', "tags = null", ["update"]),
        ("gigabytes = 10", "gigabytes = 11", ["update"]),
        ('["x", "y"]', "[]", ["update"]),
        ("size  = var.size", "size = sensitive(var.size)", ["update"]),
        ("size  = var.size", "size = var.size\n extra = null", None),
        ("gigabytes = 10", 'gigabytes = "10"', None),
        ('tags  = { Name = "a" }', 'tags = tomap({ Name = "a" })', None),
        ('tags  = { Name = "a" }', "lifecycle { ignore_changes = [tags, ip] }", None),
    ],
)
def test_edits(state, old, new, expected):
    config = tfnb.parse(SERVER.replace(old, new))
    plan = config.plan(state=state)
    assert actions(plan).get("acme_server.a") == expected
    assert config.plan(state=plan.apply().state).is_empty


def test_a_move_keeps_placeholders(state):
    moved = SERVER.replace('"acme_server" "a"', '"acme_server" "b"').replace("acme_server.a", "acme_server.b")
    plan = tfnb.parse(moved + "moved {\n from = acme_server.a\n to = acme_server.b\n}").plan(state=state)
    assert "acme_record.a" not in plan.changes


REAL = {
    "id": "i-1",
    "ip": "10.0.0.1",
    "size": "small",
    "port": "80",
    "image": "img-9",
    "zones": ["a", "b"],
    "tags": {"Name": "a", "Team": "x"},
    "policy": '{"B":["y"],"A":1}',
    "disk": [{"gigabytes": 10, "kind": "ssd"}],
    "timeouts": {"create": "5m", "delete": None},
    "groups": None,
    "monitoring": False,
}
WRITTEN = """
data "acme_image" "a" {}
resource "acme_server" "a" {
  size   = "small"
  port   = 80
  image  = data.acme_image.a.id
  zones  = ["b", "a"]
  tags   = { Name = "a", Team = "x" }
  policy = jsonencode({ A = 1, B = "y" })
  groups = []
  disk { gigabytes = "10" }
  timeouts { create = "5m" }
}
output "ip" { value = acme_server.a.ip }
"""


def test_a_real_state_is_compared_tolerantly(tmp_path):
    plan = tfnb.parse(WRITTEN).plan(state=real_state(tmp_path, ("acme_server.a", REAL)))
    assert not plan.changes
    assert plan.apply().outputs == {"ip": "10.0.0.1"}
    assert any("real Terraform made" in sentence for sentence in plan.assumptions)


@pytest.mark.parametrize(
    ("old", "new"),
    [("80", "81"), (', Team = "x"', ""), ('"b", "a"', '"a"'), ('"10"', "11"), ("A = 1", "A = 2"), ("[]", '["g"]')],
)
def test_a_real_change_to_a_real_object_shows_and_settles(tmp_path, old, new):
    config = tfnb.parse(WRITTEN.replace(old, new))
    plan = config.plan(state=real_state(tmp_path, ("acme_server.a", REAL)))
    assert actions(plan) == {"acme_server.a": ["update"]}
    state = plan.apply().state
    assert state.to_json()["resources"][-1]["instances"][0]["schema_version"] == 3
    assert not config.plan(state=through_json(state, tmp_path)).changes


def test_a_real_result_beats_a_stand_in(tmp_path):
    config = tfnb.parse(
        'data "aws_caller_identity" "a" {}\noutput "a" { value = data.aws_caller_identity.a.account_id }'
    )
    run = config.plan(state=real_state(tmp_path, ("data.aws_caller_identity.a", {"account_id": "42"}))).apply()
    assert run.outputs == config.plan(state=run.state).apply().outputs == {"a": "42"}


def test_the_seed_changes_only_generated_values():
    ids = [tfnb.parse(SERVER).plan().apply(seed=seed).state.instances[1].attributes["id"] for seed in (0, 0, 1)]
    assert ids[0] == ids[1] != ids[2]
