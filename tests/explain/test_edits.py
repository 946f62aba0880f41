"""Edits change what they must, and nothing else."""

import pytest

import tfnb
from tfnb.explain.fixes import edits

HCL = 'resource "t" "r" %s\n'
JSON = '{"resource": {"t": {"r": %s}}}'


def edited(name, template, body, make):
    resource = tfnb.parse({name: template % body})._configuration.root.resources["t.r"]
    return edits.edited_texts(make(resource))[name]


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("{}", "{\n  depends_on = [a.b]\n}"),
        ("{ x = 1 }", "{\n  x = 1\n\n  depends_on = [a.b]\n}"),
        ("{\n\tx = 1 # why\n}", "{\n\tx = 1 # why\n\n\tdepends_on = [a.b]\n}"),
        ("{\r\n  x = 1\r\n}", "{\r\n  x = 1\r\n\r\n  depends_on = [a.b]\r\n}"),
        ("{\n  x = <<E\n}\nE\n}", "{\n  x = <<E\n}\nE\n\n  depends_on = [a.b]\n}"),
        ("{ depends_on = [] }", "{ depends_on = [a.b] }"),
        ("{ depends_on = [c.d] }", "{ depends_on = [c.d, a.b] }"),
        ("{\n  depends_on = [\n    c.d # why\n  ]\n}", "{\n  depends_on = [\n    c.d, # why\n    a.b\n  ]\n}"),
        ("{\n  depends_on = [\n    c.d,\n  ]\n}", "{\n  depends_on = [\n    c.d,\n    a.b,\n  ]\n}"),
    ],
)
def test_adding_a_dependency(before, after):
    assert edited("main.tf", HCL, before, lambda r: edits.add_dependencies(r.block, ["a.b"])) == HCL % after


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("{}", '{"depends_on": ["a.b"]}'),
        ('{"x": 1}', '{"x": 1, "depends_on": ["a.b"]}'),
        ('{"depends_on": ["c.d"]}', '{"depends_on": ["c.d", "a.b"]}'),
    ],
)
def test_adding_a_dependency_in_json(before, after):
    assert edited("main.tf.json", JSON, before, lambda r: edits.add_dependencies(r.block, ["a.b"])) == JSON % after


@pytest.mark.parametrize(
    ("name", "before", "at", "after"),
    [
        ("main.tf", "{\n  x = 1\n\n  depends_on = [a.b]\n}", 0, "{\n  x = 1\n}"),
        ("main.tf", "{ depends_on = [a.b, c.d] }", 0, "{ depends_on = [c.d] }"),
        ("main.tf", "{ depends_on = [a.b, c.d] }", 1, "{ depends_on = [a.b] }"),
        (
            "main.tf",
            "{\n  depends_on = [\n    a.b, # 1\n    c.d, # 2\n  ]\n}",
            1,
            "{\n  depends_on = [\n    a.b, # 1\n  ]\n}",
        ),
        ("main.tf.json", '{"x": 1, "depends_on": ["a.b"]}', 0, '{"x": 1}'),
        ("main.tf.json", '{"depends_on": [\n"a.b",\n"c.d"\n]}', 1, '{"depends_on": [\n"a.b"\n]}'),
    ],
)
def test_removing_a_dependency(name, before, at, after):
    template = JSON if name.endswith(".json") else HCL
    text = edited(name, template, before, lambda r: [edits.remove_dependency(r.block, r.depends_on[at])])
    assert text == template % after


def test_a_fix_writes_no_file(tmp_path):
    text = (
        'resource "local_file" "n" {\n  filename = "n"\n  content = ""\n}\ndata "local_file" "n" { filename = "n" }\n'
    )
    (tmp_path / "main.tf").write_text(text)
    with pytest.raises(tfnb.Error) as caught:
        tfnb.load(tmp_path).plan()
    assert "depends_on" in caught.value.explain().fixes[0].config.files["main.tf"]
    assert {path.name: path.read_text() for path in tmp_path.iterdir()} == {"main.tf": text}
