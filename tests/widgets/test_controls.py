import pytest

import tfnb


def explore(declaration, *controls, **keywords):
    text = f'variable "v" {{\n{declaration}\n}}\noutput "v" {{ value = var.v }}'
    return tfnb.explore(tfnb.parse(text), *controls, **keywords)


def given(explorer):
    return explorer.plan.apply().outputs.get("v")


ALLOWED = 'validation {\ncondition = contains(["s", "m"], var.v)\nerror_message = "No."\n}'


@pytest.mark.parametrize(
    "declaration, kind, start",
    [
        ("default = 3", "IntSlider", 3),
        ("default = 8080", "IntText", 8080),
        ("default = 0.5", "FloatText", 0.5),
        ("default = true", "Checkbox", True),
        ('default = "web"', "Text", "web"),
        (f'default = "m"\n{ALLOWED}', "Dropdown", "m"),
        ('default = ["b", "a"]', "KeyPicker", ["b", "a"]),
        ("type = map(number)\ndefault = { a = 1 }", "KeyPicker", {"a": 1}),
        ("type = number", "IntSlider", 1),
        ("type = set(string)", "KeyPicker", ["a", "b", "c"]),
        (ALLOWED, "Dropdown", "s"),
    ],
)
def test_a_control_is_inferred(declaration, kind, start):
    explorer = explore(declaration)
    assert (type(explorer.controls["v"]).__name__, given(explorer)) == (kind, start)


@pytest.mark.parametrize(
    "declaration",
    ["default = null", 'default = ["a", "a"]', "type = object({ a = number })\ndefault = { a = 1 }", "type = any"],
)
def test_no_control_is_inferred_that_would_change_the_value(declaration):
    assert explore(declaration).controls == {}


@pytest.mark.parametrize(
    "declaration, offer, start, moved, result",
    [
        ("default = 30", (0, 10), 10, 4, 4),
        ("default = 2", range(0, 7, 2), 2, 99, 6),
        ("default = 0.5", (0.0, 1.0), 0.5, 0.1 + 0.2, 0.3),
        ("default = 2", 5, 5, 7, 7),
        ('default = "m"', ["s", "m"], "m", "s", "s"),
        ('default = "m"', {"small": "s", "medium": "m"}, "m", "s", "s"),
        ('default = ["a"]', ["a", "b", "c"], ["a"], ["a", "c"], ["a", "c"]),
        ('default = ["a"]', [["a"], ["b", "a"]], ["a"], ["b", "a"], ["b", "a"]),
        ("default = { a = 1, b = 2 }", ["a", "b"], {"a": 1, "b": 2}, ["b"], {"b": 2}),
        ("type = map(number)", {"a": 1, "b": 2}, {"a": 1, "b": 2}, [], {}),
    ],
)
def test_a_control_offers_what_was_given(declaration, offer, start, moved, result):
    explorer = explore(declaration, v=offer)
    assert given(explorer) == start
    explorer.controls["v"].value = moved
    assert given(explorer) == result


def test_ticking_a_box_changes_the_keys_and_setting_the_keys_ticks_the_boxes():
    explorer = explore('default = ["a", "b", "c"]')
    _, *boxes = explorer.controls["v"].children
    boxes[1].value = False
    assert given(explorer) == ["a", "c"]
    explorer.controls["v"].value = ["b"]
    assert [box.value for box in boxes] == [False, True, False]


def test_controls_start_at_the_values_that_a_plan_would_use():
    files = {"main.tf": 'variable "a" {}\nvariable "b" {}\nvariable "c" {}', "terraform.tfvars": "a = 4\nb = 4"}
    explorer = tfnb.explore(tfnb.parse(files), variables={"b": 5})
    assert {name: control.value for name, control in explorer.controls.items()} == {"a": 4, "b": 5}
    assert "No value for required variable" in repr(explorer)


def test_a_wrong_starting_value_is_not_papered_over():
    assert "Invalid value for input variable" in repr(explore("type = number", variables={"v": "many"}))


def test_a_mapping_names_variables_that_are_options_too():
    config = tfnb.parse('variable "engine" { default = "mysql" }\nvariable "n" { default = 1 }')
    explorer = tfnb.explore(config, {"engine": ["postgres", "mysql"]}, engine="0.13", infer=False)
    assert list(explorer.controls) == ["engine"]
    assert (explorer.controls["engine"].value, explorer.engine.label) == ("mysql", "0.13")


def test_of_many_variables_those_that_count_come_first():
    text = "".join(f'variable "v{n}" {{ default = 1 }}\n' for n in range(30))
    explorer = tfnb.explore(tfnb.parse(text + 'resource "terraform_data" "a" { count = var.v29 }'))
    assert list(explorer.controls) == ["v29", "v0", "v1", "v2", "v3", "v4"]


def test_a_sensitive_value_reaches_no_widget():
    config = tfnb.parse("""
    variable "key" { sensitive = true }
    resource "terraform_data" "a" { input = var.key }
    resource "terraform_data" "b" { for_each = toset([nonsensitive(var.key)]) }
    """)
    explorer = tfnb.explore(config, variables={"key": "hunter22"})
    assert explorer.controls == {}
    for button in explorer.reset_button, explorer.apply_button:
        button.click()
        explorer.address.index = len(explorer.address.options) - 1
        for explorer.view.value in "graph", "instances", "plan", "timeline":
            assert "hunter22" not in f"{explorer._repr_mimebundle_()} {explorer.address.get_state()}"
    with pytest.raises(tfnb.Error, match="Sensitive variable"):
        tfnb.explore(config, key=["a", "b"])


def test_text_stays_text():
    explorer = explore('default = ["<b>&"]')
    assert "<b>&" not in explorer._repr_mimebundle_()["text/html"]


@pytest.mark.parametrize(
    "keywords, message",
    [
        ({"vv": (0, 1)}, 'Did you mean "v"'),
        ({"controls": {"w": (0, 1)}}, 'no variable "w"'),
        ({"controls": ["v"]}, "is a mapping"),
        ({"v": (3, 1)}, "lowest, highest"),
        ({"v": (0, float("inf"))}, "lowest, highest"),
        ({"v": []}, "nothing to choose"),
        ({"v": object()}, "Give a range"),
        ({"view": "diff"}, "view is one of"),
        ({"engine": "2.0"}, "does not model"),
        ({"engine": ["1.x"]}, "no engine"),
    ],
)
def test_a_slip_in_the_call_raises(keywords, message):
    with pytest.raises(tfnb.Error, match=message):
        explore("default = 1", **keywords)
