"""Explanations and fixes that turn on the keys of instances."""

import pytest

import tfnb


@pytest.mark.parametrize(
    ("items", "keys"),
    [
        ("[for one in terraform_data.named : one.id]", "ab"),
        ('[for k, one in terraform_data.named : one.id if k != "a"]', "b"),
        ("[for key in terraform_data.named : key.id]", "ab"),
        ("values(terraform_data.named)[*].id", "ab"),
        ('[for name in ["b", "a"] : terraform_data.named[name].id]', "ab"),
        ("[for one in terraform_data.counted : one.id]", "01"),
    ],
)
def test_a_set_of_unknowns_takes_the_keys_of_what_it_was_made_from(items, keys):
    config = tfnb.parse(f"""
        resource "terraform_data" "named" {{ for_each = toset(["a", "b"]) }}
        resource "terraform_data" "counted" {{ count = 2 }}
        resource "null_resource" "use" {{ for_each = toset({items}) }}""")
    with pytest.raises(tfnb.Error) as raised:
        config.plan()
    fix = raised.value.explain().fixes[0]
    assert [name for name in fix.config.plan().changes if "use" in name] == [f'null_resource.use["{k}"]' for k in keys]
    assert ("by position" in fix.note) == (keys == "01")


@pytest.mark.parametrize("argument", ["input", "triggers_replace"])
@pytest.mark.parametrize("index", [0, 2])
def test_both_ends_of_a_shifted_list_name_the_shift_and_offer_for_each(argument, index):
    config = tfnb.parse(f"""
        variable "names" {{ default = ["cy", "al", "bo"] }}
        resource "terraform_data" "user" {{
          count = length(var.names)
          {argument} = var.names[count.index]
        }}""")
    options = {"state": config.plan().apply().state, "variables": {"names": ["al", "bo"]}}
    why = config.plan(**options).why(f"terraform_data.user[{index}]")
    assert "the list shifted" in str(why)
    (fix,) = why.fixes
    assert [(change.actions, change.before[argument]) for change in fix.config.plan(**options).changes.values()] == [
        (["delete"], "cy")
    ]
    assert "- " + " " * 8 + "}" not in repr(fix)  # the file's last line only gains a newline

    options["variables"] = {"names": ["cy", "al"]}
    assert "shifted" not in str(config.plan(**options).why("terraform_data.user[2]"))


def test_a_key_may_look_like_the_name_of_an_operation():
    config = tfnb.parse("""
        resource "terraform_data" "a" { for_each = toset(["x (destroy)"]) }
        resource "terraform_data" "b" { input = terraform_data.a }""")
    order = config.plan(state=config.plan().apply().state, destroy=True).order
    why = order.why('terraform_data.a["x (destroy)"] (destroy)', "terraform_data.b (destroy)")
    assert 'terraform_data.b depends on terraform_data.a["x (destroy)"], and so' in str(why)


@pytest.mark.parametrize(("key", "line", "words"), [("count.index", 7, "key is computed"), ("0", 3, "drops the key")])
def test_a_loop_between_blocks_singles_out_the_key_that_was_widened(key, line, words):
    config = tfnb.parse(f"""resource "terraform_data" "a" {{
      count = 2
      input = count.index == 1 ? terraform_data.b[0].id : null
    }}
    resource "terraform_data" "b" {{
      count = 2
      input = terraform_data.a[{key}].id
    }}""")
    culprit = config.graph().cycles[0].explain().culprit
    assert culprit.line == line
    assert words in culprit.rule


def test_an_unknown_comes_by_each_value_and_not_by_the_keys_of_a_block():
    config = tfnb.parse("""resource "terraform_data" "a" {}
    resource "terraform_data" "b" {
      for_each = { k = terraform_data.a.id }
      input    = upper(each.value)
    }
    resource "terraform_data" "c" { input = terraform_data.b["k"].input }""")
    assert [step.line for step in config.plan().why("terraform_data.c", "input").steps] == [6, 4, 3, 1]
