"""The shape of the tree, and the place of each node."""

import dataclasses

import pytest

from tfnb.errors import Error, Source
from tfnb.lang import syntax
from tfnb.lang.parse import parse_expression, parse_file, parse_json, parse_template, reparse
from tfnb.lang.references import children


def expression(text):
    return parse_expression(Source("main.tf", text))


def shape(node):
    """The tree on one line."""
    match node:
        case syntax.Literal():
            return repr(node.value)
        case syntax.Name():
            return node.name
        case syntax.Expression():
            parts = [shape(getattr(node, field.name)) for field in dataclasses.fields(node)[1:]]
            return f"{type(node).__name__}({' '.join(filter(None, parts))})"
        case tuple():
            return " ".join(map(shape, node))
    return str(node) if node else ""


def texts(node):
    return [node.span.text, *(text for child in children(node) for text in texts(child))]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("1 - 2 - 3 * 4", "Binary(- Binary(- 1 2) Binary(* 3 4))"),
        ("a || b && c == d < e", "Binary(|| a Binary(&& b Binary(== c Binary(< d e))))"),
        ("-1-2", "Binary(- Unary(- 1) 2)"),
        ("!!a.b", "Unary(! Unary(! GetAttribute(a b)))"),
        ("a-1", "a-1"),
        ("a ? b : c ? d : e", "Conditional(a b Conditional(c d e))"),
        ("a.*.b[0]", "Index(Splat(a GetAttribute(SplatItem() b)) 0)"),
        ("a.*.b.0", "Splat(a Index(GetAttribute(SplatItem() b) 0))"),
        ("a[*].b[0]", "Splat(a Index(GetAttribute(SplatItem() b) 0))"),
        ("a[*].b[*].c", "Splat(a Splat(GetAttribute(SplatItem() b) GetAttribute(SplatItem() c)))"),
        ("provider::p::f(a, b...)", "Call(provider::p::f a b True)"),
        ("{ a = b, (c) : d\n null = 1 }", "ObjectOf('a' b Parentheses(c) d 'null' 1)"),
        ("{\n for k, v in x :\n k => v... if c\n}", "For(k v x k v c True)"),
        ("[for in in in : if if for]", "For(in in if for)"),
        ('"${a}"', "Interpolation(a)"),
        ('"${a}${b}"', "Template(a b)"),
        ('"${a~} "', "Template(a)"),
        ('"$${a ${b}}"', "Template('${a ' b '}')"),
        ('"%{ if a }x%{ endif }"', "Template(Conditional(a Template('x') Template()))"),
        ('"%{ for k, v in x ~} y%{ endfor }"', "Template(TemplateFor(For(k v x Template('y'))))"),
        ('"e\u0301\\u0065\\u0301"', "'\xe9\xe9'"),
        ("<<-E\n    a\n\n      b\n  E\n", repr("a\n\n  b\n")),
        ("<<-E\n  %{ if a ~}\n  b\n  %{ endif ~}\n  E\n", "Template(Conditional(a Template('  b\\n') Template()))"),
        ("<<E\n${\n<<E\nin\nE\n}\nE\n", "Template('in\\n' '\\n')"),
        ('<<E\r\n"\\n"\r\nE\r\n', repr('"\\n"\r\n')),
    ],
)
def test_shape(text, expected):
    assert shape(expression(text)) == expected


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
@pytest.mark.parametrize("mark", ["", "\ufeff"])
def test_spans_are_exact(newline, mark):
    text = 'r "é" b { # c\n\tx = a.b + 1 // c\n\ty = <<-E\n\t\t${f(c[0])}\n\tE\n\tn {}\n}'
    source = Source("main.tf", mark + text.replace("\n", newline))
    (block,) = parse_file(source).blocks
    assert (block.type, block.labels, block.header.text) == ("r", ("é", "b"), 'r "é" b')
    assert block.span.text == source.text.removeprefix(mark)
    assert block.body.span.text == block.span.text.removeprefix('r "é" b ')
    x, y = block.body.attributes.values()
    assert x.span.text == "x = a.b + 1"
    assert texts(x.expression) == ["a.b + 1", "a.b", "a", "1"]
    heredoc = "<<-E\n\t\t${f(c[0])}\n\tE".replace("\n", newline)
    assert texts(y.expression) == [heredoc, "f(c[0])", "c[0]", "c", "0", newline]
    assert block.body.blocks[0].span.line == 6


def test_template_file():
    assert shape(parse_template(Source("t", 'a "\\n" ${b}\n$${c}'))) == "Template('a \"\\\\n\" ' b '\\n${c}')"
    assert shape(parse_template(Source("t", "${b}"))) == "Interpolation(b)"
    assert shape(parse_template(Source("t", ""))) == "''"


def json_value(text, **options):
    return parse_json(Source("main.tf.json", f'{{"v": {text}}}'), **options).attributes["v"].expression


def test_json_keeps_repeated_keys():
    assert shape(json_value('{"a": [1, true], "a": -2}')) == "ObjectOf('a' TupleOf(1 True) 'a' -2)"


def test_json_joins_repeated_block_types():
    body = parse_json(Source("main.tf.json", '[{"locals": {"a": 1}}, {"locals": [{"b": 2}]}]'))
    assert body.from_json
    assert shape(body.attributes["locals"].expression) == "TupleOf(ObjectOf('a' 1) ObjectOf('b' 2))"


def test_json_spans_allow_for_escapes():
    text = r'"\ud83d\ude00\n${a[\"k\"]}"'
    assert shape(json_value(text)) == "Template('😀\\n' Index(a 'k'))"
    assert texts(json_value(text)) == [text, r"\ud83d\ude00\n", r"a[\"k\"]", "a", r"\"k\""]


def test_json_values_files_hold_no_templates():
    assert shape(json_value('"${a} $${b}"', templates=False)) == "'${a} $${b}'"


def test_json_template_fails_only_when_it_is_read():
    broken = json_value('"a ${1 +}"')
    with pytest.raises(Error, match="Invalid expression") as raised:
        list(children(broken))
    assert raised.value.diagnostics[0].range.text == "}"


@pytest.mark.parametrize("read", [expression, json_value])
def test_reparse_keeps_the_place(read):
    inner = reparse(read(r'"a.b[\"k\"]"'))
    assert shape(inner) == "Index(GetAttribute(a b) 'k')"
    assert texts(inner) == [r"a.b[\"k\"]", "a.b", "a", r"\"k\""]
    assert reparse(inner) is inner
