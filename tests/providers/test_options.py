"""mocks=, schemas= and replaces=."""

import json

import pytest

import tfnb

IMAGES = """
data "acme_image" "a" {
  for_each = toset(["x", "y"])
  name     = each.key
}
data "acme_image" "b" {}
output "ids" { value = [data.acme_image.a["x"].id, data.acme_image.a["y"].id, data.acme_image.b.id] }
"""


def failure(text, **options):
    with pytest.raises(tfnb.Error) as raised:
        tfnb.parse(text).plan(**options)
    return raised.value.diagnostics[0]


def test_the_most_specific_mock_wins():
    mocks = {
        "data.acme_image": {"id": "type"},
        "data.acme_image.a": lambda arguments: {"id": f"block-{arguments['name']}"},
        'data.acme_image.a["y"]': {"id": "instance"},
    }
    assert tfnb.parse(IMAGES).plan(mocks=mocks).apply().outputs["ids"] == ["block-x", "instance", "type"]


def test_an_unmocked_result_is_a_placeholder_that_defers_nothing():
    plan = tfnb.parse(IMAGES).plan()
    assert not plan.changes
    assert plan.apply().outputs["ids"][2] == "<placeholder: data.acme_image.b.id>"
    assert sum("data.acme_image" in sentence for sentence in plan.assumptions) == 1


@pytest.mark.parametrize(("kind", "name"), [("acme_server", "ip"), ("random_pet", "id"), ("terraform_data", "id")])
def test_a_mock_of_a_managed_type_applies_on_creation(kind, name):
    config = tfnb.parse(f'resource "{kind}" "a" {{}}\noutput "a" {{ value = {kind}.a.{name} }}')
    mocks = {kind: {name: "mocked"}}
    run = config.plan(mocks=mocks).apply()
    assert run.outputs == {"a": "mocked"}
    assert config.plan(state=run.state, mocks=mocks).is_empty


def test_a_mock_added_later_takes_a_placeholders_place():
    text = 'resource "acme_server" "a" {}\n'
    state = tfnb.parse(text).plan().apply().state
    text += 'resource "terraform_data" "b" { count = acme_server.a.cores }'
    assert "terraform_data.b[1]" in tfnb.parse(text).plan(state=state, mocks={"acme_server": {"cores": 2}}).changes


def test_remote_state_falls_back_on_its_defaults():
    config = tfnb.parse("""
    data "terraform_remote_state" "a" {
      backend  = "s3"
      defaults = { a = 1, b = 2 }
    }
    output "a" { value = data.terraform_remote_state.a.outputs }""")
    mocks = {"data.terraform_remote_state": {"outputs": {"b": 3}}}
    assert config.plan(mocks=mocks).apply().outputs == {"a": {"a": 1, "b": 3}}


@pytest.mark.parametrize(
    ("options", "summary", "words"),
    [
        ({"mocks": []}, "Invalid mocks", "must be a dict"),
        ({"mocks": {1: {}}}, "Invalid mocks", "not a type or an address"),
        ({"mocks": {"a.b.c.d": {}}}, "Invalid mocks", "not an address"),
        ({"mocks": {"data.external": 3}}, "Invalid mocks", "dict of attributes"),
        ({"mocks": {"data.external": {"result": object()}}}, "Invalid mocks", "object"),
        ({"mocks": {"data.external": {"results": {}}}}, "Invalid mocks", 'Did you mean "result"'),
        ({"mocks": {"data.external": {"result": [1]}}}, "Invalid mocks", "map of string"),
        ({"mocks": {"data.external": lambda arguments: arguments["nope"]}}, "Mock failed", "KeyError"),
        ({"mocks": {"data.external": lambda arguments: None}}, "Invalid mocks", "NoneType"),
        ({"replaces": ["a"]}, "Invalid replaces", "list"),
        ({"replaces": {"acme_server": [1]}}, "Invalid replaces", "list of names"),
        ({"replaces": {"acme_server.a": ["x"]}}, "Invalid replaces", "not a resource type"),
        ({"replaces": {"null_resource": ["x"]}}, "Invalid replaces", "replace_triggered_by"),
        ({"schemas": {}}, "Invalid schemas", "provider_schemas"),
        ({"schemas": "no-such-file.json"}, "Invalid schemas", "no-such-file.json"),
        ({"schemas": __file__}, "Invalid schemas", "not JSON"),
    ],
)
def test_bad_options_name_their_cause(options, summary, words):
    found = failure('data "external" "a" { program = ["x"] }', **options)
    assert found.summary == summary
    assert words in found.detail


STRING = {"type": "string"}
DISK = {"attributes": {"size": {"type": "number", "optional": True}, "serial": STRING | {"computed": True}}}
SERVER = {
    "attributes": {
        "id": STRING | {"optional": True, "computed": True},
        "name": STRING | {"required": True},
        "note": STRING | {"optional": True},
        "zone": STRING | {"optional": True, "computed": True},
        "key": STRING | {"computed": True, "sensitive": True},
        "groups": {"type": ["set", "string"], "optional": True},
        "rule": {"type": ["set", ["object", {"port": "number", "note": "string"}]], "optional": True},
        "limits": {
            "nested_type": {"nesting_mode": "single", "attributes": {"cpu": STRING | {"optional": True}}},
            "optional": True,
        },
    },
    "block_types": {"disk": {"nesting_mode": "set", "block": DISK, "max_items": 2}},
}
SCHEMAS = {"provider_schemas": {"example.com/a/acme": {"resource_schemas": {"acme_server": {"block": SERVER}}}}}
TYPED = """
resource "acme_server" "a" {
  name   = 1
  note   = "n"
  zone   = "z"
  groups = ["b", "a"]
  limits = {}
  rule { port = "80" }
  disk { size = 1 }
  disk { size = 2 }
}
"""


def test_a_schema_gives_types_and_computed_attributes(tmp_path):
    (tmp_path / "schemas.json").write_text(json.dumps(SCHEMAS))
    plan = tfnb.parse(TYPED).plan(schemas=tmp_path / "schemas.json")
    change = plan.to_json()["resource_changes"][0]["change"]
    after = change["after"]
    assert (after["name"], after["groups"], after["limits"]) == ("1", ["a", "b"], {"cpu": None})
    assert after["rule"] == [{"note": None, "port": 80}]
    assert change["after_unknown"]["disk"] == [{"serial": True}] * 2
    assert change["after_sensitive"]["key"] is True
    assert not plan.assumptions


@pytest.mark.parametrize("reload", [False, True])
@pytest.mark.parametrize(
    ("old", "new", "changes"),
    [
        ("", "", False),
        ('"b", "a"', '"a", "b"', False),
        ('zone   = "z"', "", False),
        ('note   = "n"', "", True),
        ("size = 2", "size = 3", True),
        ("size = 2", "", True),
        ("disk { size = 2 }", "", True),
        ('rule { port = "80" }', "", True),
    ],
)
def test_edits_with_a_schema(tmp_path, reload, old, new, changes):
    state = tfnb.parse(TYPED).plan(schemas=SCHEMAS).apply().state
    if reload:
        (tmp_path / "terraform.tfstate").write_text(json.dumps(state.to_json()))
        state = tfnb.load_state(tmp_path)
    config = tfnb.parse(TYPED.replace(old, new))
    plan = config.plan(state=state, schemas=SCHEMAS)
    assert bool(plan.changes) == changes
    assert config.plan(state=plan.apply().state, schemas=SCHEMAS).is_empty


@pytest.mark.parametrize(
    ("text", "summary"),
    [
        ('resource "acme_servre" "a" {}', "Invalid resource type"),
        ('resource "acme_server" "a" {}', "Missing required argument"),
        (TYPED.replace("note ", "nota "), "Unsupported argument"),
        (TYPED.replace("rule {", "disk {}\nrule {"), "Too many disk blocks"),
        (TYPED + 'output "a" { value = acme_server.a.nmae }', "Unsupported attribute"),
        (TYPED + 'output "a" { value = acme_server.a.key }', "Output refers to sensitive values"),
    ],
)
def test_a_schema_catches_mistakes(text, summary):
    assert failure(text, schemas=SCHEMAS).summary == summary


def test_a_malformed_schema_is_named():
    schemas = {"provider_schemas": {"acme": {"resource_schemas": {"acme_server": {"block": {"attributes": 1}}}}}}
    assert "acme_server is malformed" in failure(TYPED, schemas=schemas).detail
