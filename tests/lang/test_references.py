"""Where a reference starts and stops, which decides the edges of the graph."""

import json

import pytest

from tfnb.errors import Source
from tfnb.lang.parse import parse_expression, parse_file, parse_json
from tfnb.lang.references import Step, body_references, references, static_reference


def expression(text):
    return parse_expression(Source("main.tf", text))


def names(found):
    return [reference.name for reference in found]


@pytest.mark.parametrize(
    ("text", "kind", "name", "key", "output", "rest"),
    [
        ("t.a", "resource", "t.a", None, None, ()),
        ("t.a.0.id", "resource", "t.a", 0, None, (Step("id", False),)),
        ('resource.t.a["k"]', "resource", "t.a", "k", None, ()),
        ("data.t.d[1][2]", "data", "data.t.d", 1, None, (Step(2, True),)),
        ("ephemeral.t.e", "ephemeral", "ephemeral.t.e", None, None, ()),
        ('module.m["k"].out.x', "module", "module.m", "k", "out", (Step("x", False),)),
        ("module.m.k.out", "module", "module.m", None, "k", (Step("out", False),)),
        ("module.m[*].out", "module", "module.m", None, None, ()),
        ('module.m[("k")].out', "module", "module.m", None, None, ()),
        ('module.m["${"k"}"].out', "module", "module.m", None, None, ()),
        ("(module.m).out", "module", "module.m", None, None, ()),
        ("var.n[0]", "var", "var.n", None, None, (Step(0, True),)),
        ("count.index", "count", "count.index", None, None, ()),
        ("self.id", "self", "self", None, None, (Step("id", False),)),
    ],
)
def test_parts(text, kind, name, key, output, rest):
    (found,) = references(expression(text))
    assert (found.kind, found.name, found.key, found.output, found.rest) == (kind, name, key, output, rest)


@pytest.mark.parametrize(
    ("text", "summary"),
    [
        *[(text, "Invalid reference") for text in ("word", "var", 'var["x"]', "data.t", 't["a"]', "t[*].a")],
        ('module.m["k"]["out"]', "Invalid reference"),
        ("action.t.a", "Invalid reference"),
        ("t.a[1.5]", "Invalid index key"),
        ("module.m[true]", "Invalid index key"),
        ("template.a", "Reserved symbol name"),
    ],
)
def test_invalid(text, summary):
    (found,) = references(expression(text))
    assert (found.kind, found.problem.summary) == ("invalid", summary)


def test_computed_key_stops_a_reference():
    module, key = references(expression("f(module.m[each.key].out)"))
    assert (module.output, module.span.text, module.node.span.text) == (None, "module.m", "module.m")
    assert module.stopped_by.key is key.node
    assert module.written.text == "module.m[each.key].out"


@pytest.mark.parametrize("text", ['module.m[("k")].out', '(module.m["k"]).out'])
def test_old_releases_see_through_parentheses(text):
    (found,) = references(expression(text), through_parentheses=True)
    assert (found.key, found.output, found.stopped_by) == ("k", "out", None)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("var.a ? var.b : var.c", ["var.a", "var.b", "var.c"]),
        ("t.a[var.i][*].b[var.j]", ["t.a", "var.i", "var.j"]),
        ("{ key = var.a, (var.b) = 1 }", ["var.a", "var.b"]),
        ("[[for k, v in v.a : v[var.i] if k], k.b]", ["v.a", "var.i", "k.b"]),
        ('"%{ for x in var.a }${x.y}${local.b}%{ endfor }"', ["var.a", "local.b"]),
        ('"$${var.a ${var.b}}"', ["var.b"]),
    ],
)
def test_source_order_and_loop_variables(text, expected):
    assert names(references(expression(text))) == expected


def test_bound_names():
    assert names(references(expression("x.a[y.b]"), bound=["x"])) == ["y.b"]


def test_static_reference():
    assert static_reference(expression("t.a[0]")).key == 0
    assert [static_reference(expression(text)) for text in ("t.a[i]", "t.a[*]", "(t.a)", '"t.a"')] == [None] * 4


def test_dynamic_blocks_bind_their_iterators():
    text = """
    dynamic "rule" {
      for_each = rule.a
      content {
        dynamic "port" {
          for_each = rule.value
          iterator = p
          content { n = [p.value, rule.key, port.b] }
        }
      }
    }
    last = var.c
    """
    assert names(body_references(parse_file(Source("main.tf", text)))) == ["rule.a", "port.b", "var.c"]


def test_dynamic_blocks_in_json():
    inner = {"for_each": "${rule.value}", "iterator": "p", "content": {"n": "${p.value}${port.b}"}}
    body = {
        "dynamic": {"rule": [{"for_each": "${rule.a}", "content": {"//": "${x.y}", "dynamic": {"port": inner}}}]},
        "tags": {"dynamic": ["${var.c}"]},
    }
    found = body_references(parse_json(Source("main.tf.json", json.dumps(body))))
    assert names(found) == ["rule.a", "port.b", "var.c"]
